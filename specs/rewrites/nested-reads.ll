; Every nesting of two lane reads. The inner one makes the value uniform, so it is the outer one that can
; go.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_first_of_first(i32 noundef %v) #0 {
  %q = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_first_of_first(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_first_of_first_drops_both(i32 noundef %v) #0 {
  %q = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_first_of_first_drops_both(i32 noundef %v) #0 {
  ret i32 %v
}

; EXPECT: valid
define i32 @src_first_of_lane(i32 noundef %v, i32 inreg noundef %l) #0 {
  %q = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_first_of_lane(i32 noundef %v, i32 inreg noundef %l) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_first_of_lane_keeps_outer(i32 noundef %v, i32 inreg noundef %l) #0 {
  %q = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_first_of_lane_keeps_outer(i32 noundef %v, i32 inreg noundef %l) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_lane_of_first(i32 noundef %v, i32 inreg noundef %l) #0 {
  %q = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_lane_of_first(i32 noundef %v, i32 inreg noundef %l) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_lane_of_first_keeps_outer(i32 noundef %v, i32 inreg noundef %l) #0 {
  %q = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_lane_of_first_keeps_outer(i32 noundef %v, i32 inreg noundef %l) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_lane_of_lane(i32 noundef %v, i32 inreg noundef %l, i32 inreg noundef %k) #0 {
  %q = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %k)
  ret i32 %r
}
define i32 @tgt_lane_of_lane(i32 noundef %v, i32 inreg noundef %l, i32 inreg noundef %k) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_lane_of_lane_keeps_outer(i32 noundef %v, i32 inreg noundef %l, i32 inreg noundef %k) #0 {
  %q = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %k)
  ret i32 %r
}
define i32 @tgt_lane_of_lane_keeps_outer(i32 noundef %v, i32 inreg noundef %l, i32 inreg noundef %k) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %k)
  ret i32 %r
}

; Fewer lanes still agree on the inner result.
; EXPECT: valid
define i32 @src_first_of_first_in_a_branch(i32 noundef %v, i1 noundef %c) #0 {
entry:
  %q = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  br i1 %c, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_first_of_first_in_a_branch(i32 noundef %v, i1 noundef %c) #0 {
entry:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_first_of_first_in_a_branch_keeps_outer(i32 noundef %v, i1 noundef %c) #0 {
entry:
  %q = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  br i1 %c, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_first_of_first_in_a_branch_keeps_outer(i32 noundef %v, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; Lanes that left on different trips hold different inner results.
; EXPECT: invalid
define i32 @src_first_of_first_after_a_loop(i32 noundef %v) #0 {
entry:
  %last = and i32 %v, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %q = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_first_of_first_after_a_loop(i32 noundef %v) #0 {
entry:
  %last = and i32 %v, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %q = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %q
}

; EXPECT: valid
define i32 @src_swap_of_swap(i32 noundef %v) #1 {
  %q = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_swap_of_swap(i32 noundef %v) #1 {
  ret i32 %v
}

; EXPECT: invalid
define i32 @src_swap_of_swap_keeps_one(i32 noundef %v) #1 {
  %q = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_swap_of_swap_keeps_one(i32 noundef %v) #1 {
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_lane_of_swap(i32 noundef %v) #1 {
  %q = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 3)
  ret i32 %r
}
define i32 @tgt_lane_of_swap(i32 noundef %v) #1 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 35)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_lane_of_swap_keeps_index(i32 noundef %v) #1 {
  %q = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 3)
  ret i32 %r
}
define i32 @tgt_lane_of_swap_keeps_index(i32 noundef %v) #1 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 3)
  ret i32 %r
}

attributes #0 = { convergent }
attributes #1 = { convergent "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" }
