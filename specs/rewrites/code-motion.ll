; Moving readfirstlane between blocks. Its operand must be uniform in the larger of the two sets of lanes:
; at the new place when it is hoisted, and at the old place when it is sunk.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_hoist_uniform(i32 inreg noundef %s, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %s)
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_hoist_uniform(i32 inreg noundef %s, i1 noundef %c) #0 {
entry:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %s)
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_hoist_varying(i32 noundef %v, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_hoist_varying(i32 noundef %v, i1 noundef %c) #0 {
entry:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; Being uniform at the old place is not enough.
; EXPECT: invalid
define i32 @src_hoist_uniform_only_inside(i32 noundef %v, i32 inreg noundef %s) #0 {
entry:
  %same = icmp eq i32 %v, %s
  br i1 %same, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_hoist_uniform_only_inside(i32 noundef %v, i32 inreg noundef %s) #0 {
entry:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %same = icmp eq i32 %v, %s
  br i1 %same, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; All lanes or none take the branch, so any operand will do.
; EXPECT: valid
define i32 @src_hoist_over_uniform_branch(i32 noundef %v, i1 inreg noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_hoist_over_uniform_branch(i32 noundef %v, i1 inreg noundef %c) #0 {
entry:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; EXPECT: valid
define i32 @src_sink_uniform(i32 inreg noundef %s, i1 noundef %c) #0 {
entry:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %s)
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_sink_uniform(i32 inreg noundef %s, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %s)
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_sink_varying(i32 noundef %v, i1 noundef %c) #0 {
entry:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_sink_varying(i32 noundef %v, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; Being uniform at the new place is not enough.
; EXPECT: invalid
define i32 @src_sink_uniform_only_inside(i32 noundef %v, i32 inreg noundef %s) #0 {
entry:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %same = icmp eq i32 %v, %s
  br i1 %same, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_sink_uniform_only_inside(i32 noundef %v, i32 inreg noundef %s) #0 {
entry:
  %same = icmp eq i32 %v, %s
  br i1 %same, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; Lanes leave on different trips, but those that stay agree.
; EXPECT: valid
define i32 @src_hoist_uniform_from_loop(i32 inreg noundef %s, i32 noundef %w) #0 {
entry:
  %last = and i32 %w, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %s)
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}
define i32 @tgt_hoist_uniform_from_loop(i32 inreg noundef %s, i32 noundef %w) #0 {
entry:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %s)
  %last = and i32 %w, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}

; An operand that is only loop-invariant changes when the first lane leaves.
; EXPECT: invalid
define i32 @src_hoist_invariant_from_loop(i32 noundef %v, i32 noundef %w) #0 {
entry:
  %last = and i32 %w, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}
define i32 @tgt_hoist_invariant_from_loop(i32 noundef %v, i32 noundef %w) #0 {
entry:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %last = and i32 %w, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}

; No lane leaves early.
; EXPECT: valid
define i32 @src_hoist_invariant_from_uniform_loop(i32 noundef %v, i32 inreg noundef %n) #0 {
entry:
  %last = and i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}
define i32 @tgt_hoist_invariant_from_uniform_loop(i32 noundef %v, i32 inreg noundef %n) #0 {
entry:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %last = and i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}

; The counter is uniform on each trip, but not after the exit.
; EXPECT: invalid
define i32 @src_sink_out_of_loop(i32 noundef %w) #0 {
entry:
  %last = and i32 %w, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %f
}
define i32 @tgt_sink_out_of_loop(i32 noundef %w) #0 {
entry:
  %last = and i32 %w, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = add i32 %i, 0
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  %late = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  ret i32 %late
}

attributes #0 = { convergent }
