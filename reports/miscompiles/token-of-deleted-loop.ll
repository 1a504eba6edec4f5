; loop-deletion removes a loop whose token is used after it, and leaves `token poison` in the bundle.
; RUN: opt -S -passes=loop-deletion %s

target triple = "amdgcn-amd-amdhsa"

define i64 @f() #0 {
entry:
  %start = call token @llvm.experimental.convergence.entry()
  br label %loop

loop:
  %trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %start) ]
  br i1 true, label %exit, label %loop

exit:
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 true) [ "convergencectrl"(token %trip) ]
  ret i64 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
