; Inactive lanes hold the second operand.
; RUN: opt -S -passes=amdgpu-uniform-intrinsic-combine %s

target triple = "amdgcn-amd-amdhsa"

define i32 @k(i32 inreg noundef %s) #0 {
  %v = call i32 @llvm.amdgcn.set.inactive.i32(i32 %s, i32 0)
  %read = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %read)
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
