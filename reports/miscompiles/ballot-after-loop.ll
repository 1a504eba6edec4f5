; A flag that is uniform on each trip is voted on after lanes have left on different trips.
; RUN: opt -S -passes=amdgpu-uniform-intrinsic-combine %s

target triple = "amdgcn-amd-amdhsa"

define i1 @k(i32 noundef %v) #0 {
entry:
  %last = and i32 %v, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %late = icmp ne i32 %i, 0
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %late)
  %early = icmp eq i64 %votes, 0
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  %again = call i64 @llvm.amdgcn.ballot.i64(i1 %early)
  %r = icmp ne i64 %again, 0
  ret i1 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
