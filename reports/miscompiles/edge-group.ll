; Rows of an edge group may be shorter than a wave.
; RUN: opt -S -passes=amdgpu-uniform-intrinsic-combine %s

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %y, i32 0)
  %row = getelementptr [64 x i32], ptr addrspace(1) %out, i32 %y
  %at = getelementptr i32, ptr addrspace(1) %row, i32 %x
  store i32 %r, ptr addrspace(1) %at
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
!0 = !{i32 64, i32 4, i32 1}
