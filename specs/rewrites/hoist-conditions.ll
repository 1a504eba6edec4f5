; The side conditions of moving a lane read up through an operator.

target triple = "amdgcn-amd-amdhsa"

; A constant is uniform.
; EXPECT: valid
define i32 @src_constant_operand(i32 noundef %v) #0 {
  %q = lshr i32 %v, 6
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_constant_operand(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = lshr i32 %f, 6
  ret i32 %r
}

; So is another broadcast.
; EXPECT: valid
define i32 @src_broadcast_operand(i32 noundef %v, i32 noundef %w) #0 {
  %u = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %w)
  %q = add i32 %v, %u
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_broadcast_operand(i32 noundef %v, i32 noundef %w) #0 {
  %u = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %w)
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = add i32 %f, %u
  ret i32 %r
}

; If neither operand is uniform, both must be read.
; EXPECT: valid
define i32 @src_both_operands(i32 noundef %v, i32 noundef %w) #0 {
  %q = add i32 %v, %w
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_both_operands(i32 noundef %v, i32 noundef %w) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %g = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %w)
  %r = add i32 %f, %g
  ret i32 %r
}

; A broadcast stops being uniform at a join.
; EXPECT: invalid
define i32 @src_broadcast_from_a_branch(i32 noundef %v, i32 noundef %w, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %u = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %w)
  br label %join
join:
  %p = phi i32 [ %u, %then ], [ 0, %entry ]
  %q = add i32 %v, %p
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_broadcast_from_a_branch(i32 noundef %v, i32 noundef %w, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %u = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %w)
  br label %join
join:
  %p = phi i32 [ %u, %then ], [ 0, %entry ]
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = add i32 %f, %p
  ret i32 %r
}

; An operator in an earlier block may be repeated after the read.
; EXPECT: valid
define i32 @src_operator_comes_down(i32 noundef %v, i1 noundef %c) #0 {
entry:
  %q = add i32 %v, 1
  br i1 %c, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_operator_comes_down(i32 noundef %v, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %g = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %f = add i32 %g, 1
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; The read may not join it there, where another lane can be first.
; EXPECT: invalid
define i32 @src_read_goes_up(i32 noundef %v, i1 noundef %c) #0 {
entry:
  %q = add i32 %v, 1
  br i1 %c, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_read_goes_up(i32 noundef %v, i1 noundef %c) #0 {
entry:
  %g = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %f = add i32 %g, 1
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; Another user of the operator must keep the per-lane result.
; EXPECT: invalid
define i32 @src_second_user(i32 noundef %v) #0 {
  %q = add i32 %v, 1
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  %r = xor i32 %f, %q
  ret i32 %r
}
define i32 @tgt_second_user(i32 noundef %v) #0 {
  %g = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %f = add i32 %g, 1
  %r = xor i32 %f, %f
  ret i32 %r
}

; Freezing before the broadcast picks one of the outcomes that freezing after it allows.
; EXPECT: valid
define i32 @src_freeze_goes_up(i32 %v) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = freeze i32 %f
  ret i32 %r
}
define i32 @tgt_freeze_goes_up(i32 %v) #0 {
  %q = freeze i32 %v
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}

; Freezing after the broadcast lets each lane choose for itself.
; EXPECT: invalid
define i32 @src_freeze_goes_down(i32 %v) #0 {
  %q = freeze i32 %v
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_freeze_goes_down(i32 %v) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = freeze i32 %f
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
