; These call an unknown function, so they can be compared only block by block.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: not invalid
define void @src_freeze_leaves_a_loop(i32 %v, i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %f = freeze i32 %v
  call void @use(i32 %f)
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define void @tgt_freeze_leaves_a_loop(i32 %v, i32 inreg noundef %n) #0 {
entry:
  %f = freeze i32 %v
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %f)
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; It would choose anew on each trip.
; EXPECT: not valid
define void @src_freeze_enters_a_loop(i32 %v, i32 inreg noundef %n) #0 {
entry:
  %f = freeze i32 %v
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %f)
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define void @tgt_freeze_enters_a_loop(i32 %v, i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %f = freeze i32 %v
  call void @use(i32 %f)
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; EXPECT: not valid
define void @src_active_mask_reused_in_a_loop(i32 noundef %v) #0 {
entry:
  %before = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %now = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %f = trunc i64 %now to i32
  call void @use(i32 %f)
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %v
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define void @tgt_active_mask_reused_in_a_loop(i32 noundef %v) #0 {
entry:
  %before = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %f = trunc i64 %before to i32
  call void @use(i32 %f)
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %v
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; EXPECT: valid
define void @src_load_broadcast_inside(i32 noundef %v, ptr addrspace(1) inreg noundef %p) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %f = load i32, ptr addrspace(1) %p
  call void @use(i32 %f)
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %v
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define void @tgt_load_broadcast_inside(i32 noundef %v, ptr addrspace(1) inreg noundef %p) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %read = load i32, ptr addrspace(1) %p
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %read)
  call void @use(i32 %f)
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %v
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The callee may change memory between trips.
; EXPECT: not valid
define i32 @src_load_broadcast_after_the_exit(i32 noundef %v, ptr addrspace(1) inreg noundef %p) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %f = load i32, ptr addrspace(1) %p
  call void @use(i32 %f)
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %v
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %f
}
define i32 @tgt_load_broadcast_after_the_exit(i32 noundef %v, ptr addrspace(1) inreg noundef %p) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %f = load i32, ptr addrspace(1) %p
  call void @use(i32 %f)
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %v
  br i1 %done, label %exit, label %loop
exit:
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %f)
  ret i32 %r
}

; EXPECT: valid
define void @src_assumption_before_the_call(i32 noundef %v, i32 inreg noundef %s) #0 {
  %same = icmp eq i32 %v, %s
  call void @llvm.assume(i1 %same)
  %f = add i32 %v, 0
  call void @use(i32 %f)
  ret void
}
define void @tgt_assumption_before_the_call(i32 noundef %v, i32 inreg noundef %s) #0 {
  %same = icmp eq i32 %v, %s
  call void @llvm.assume(i1 %same)
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  call void @use(i32 %f)
  ret void
}

; The callee may never return.
; EXPECT: not valid
define void @src_assumption_after_the_call(i32 noundef %v, i32 inreg noundef %s) #0 {
  %f = add i32 %v, 0
  call void @use(i32 %f)
  %same = icmp eq i32 %v, %s
  call void @llvm.assume(i1 %same)
  ret void
}
define void @tgt_assumption_after_the_call(i32 noundef %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  call void @use(i32 %f)
  %same = icmp eq i32 %v, %s
  call void @llvm.assume(i1 %same)
  ret void
}

; EXPECT: not valid
define i32 @src_division_passes_a_call(i32 noundef %v) #0 {
  call void @use(i32 0)
  %r = udiv i32 1, %v
  ret i32 %r
}
define i32 @tgt_division_passes_a_call(i32 noundef %v) #0 {
  %r = udiv i32 1, %v
  call void @use(i32 0)
  ret i32 %r
}

; EXPECT: not valid
define void @src_termination_promised(i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %f = add i32 %i, 0
  call void @use(i32 %f)
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define void @tgt_termination_promised(i32 inreg noundef %n) #0 willreturn {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %f = add i32 %i, 0
  call void @use(i32 %f)
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @use(i32) convergent

; Nothing is known of a pattern that is not modelled, least of all that it is uniform.
; EXPECT: not valid
define i32 @src_unmodelled_result_added(i32 noundef %v) #0 {
  ret i32 0
}
define i32 @tgt_unmodelled_result_added(i32 noundef %v) #0 {
  %rotated = call i32 @llvm.amdgcn.ds.swizzle(i32 %v, i32 49184)
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %rotated)
  %r = sub i32 %rotated, %first
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
