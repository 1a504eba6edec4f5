; The mask has no low bits, but it differs by lane.
; RUN: opt -S -passes=amdgpu-uniform-intrinsic-combine %s

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %mask = shl i32 %x, 6
  %v = and i32 %x, %mask
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 0)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %r, ptr addrspace(1) %at
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
!0 = !{i32 128, i32 1, i32 1}
