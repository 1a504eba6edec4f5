; indvars sinks the call of `convergence.entry` past a loop that does not use it, and so out of the entry block.
; RUN: opt -S -passes=indvars %s

target triple = "amdgcn-amd-amdhsa"

define i64 @f(i1 noundef %done) #0 {
entry:
  %start = call token @llvm.experimental.convergence.entry()
  br label %loop

loop:
  br i1 %done, label %exit, label %loop

exit:
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 true) [ "convergencectrl"(token %start) ]
  ret i64 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
