; LLVM replaces what the declaration of an intrinsic states with its own attributes.
target triple = "amdgcn-amd-amdhsa"

declare noundef range(i32 0, 1) i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @range_on_a_declaration() {
  %x = call i32 @llvm.amdgcn.workitem.id.x() ; EXPECT: divergent
  ret void
}
