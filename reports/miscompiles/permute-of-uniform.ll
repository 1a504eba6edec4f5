; ds.permute with address 0 writes only lane 0.
; RUN: opt -S -passes=amdgpu-uniform-intrinsic-combine %s

target triple = "amdgcn-amd-amdhsa"

define i32 @k(i32 inreg noundef %s) #0 {
  %v = call i32 @llvm.amdgcn.ds.permute(i32 0, i32 %s)
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 0)
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
