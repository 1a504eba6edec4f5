; Lanes leave the loop by different exits, each of which gives a constant.
; RUN: opt -S -passes=amdgpu-uniform-intrinsic-combine %s

target triple = "amdgcn-amd-amdhsa"

define i32 @k(i32 noundef %v, i32 inreg noundef %n) #0 {
entry:
  %last = and i32 %n, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %done = icmp ugt i32 %i, %last
  br i1 %done, label %exit, label %latch
latch:
  %next = add i32 %i, 1
  %found = icmp eq i32 %i, %v
  br i1 %found, label %exit, label %loop
exit:
  %which = phi i32 [ 0, %loop ], [ 1, %latch ]
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %which, i32 0)
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
