; The comparison of two constants is left unfolded for a denormal, and is then taken to be true.
; RUN: opt -S -passes=instcombine %s

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) noundef %out) #0 {
  ; The least denormal is not above 1.0 in any denormal mode. Predicate 2 is `ogt`.
  %r = call i64 @llvm.amdgcn.fcmp.i64.f32(float 0x36A0000000000000, float 1.0, i32 2)
  store i64 %r, ptr addrspace(1) %out
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
