; The source gives all lanes one value, and undef need not.
; RUN: opt -S -passes=instcombine %s

target triple = "amdgcn-amd-amdhsa"

define i32 @k() #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 undef)
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
