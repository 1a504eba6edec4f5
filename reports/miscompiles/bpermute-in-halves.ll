; On gfx10 and gfx11, ds.bpermute stays within each half of a wave64.
; RUN: opt -S -passes=instcombine %s

target triple = "amdgcn-amd-amdhsa"

define i32 @k(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 160, i32 %v)
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" }
