; The block has 40 threads, so lane 50 was never launched and has no id: its register holds anything.
; The target need not store 50.
target triple = "amdgcn-amd-amdhsa"

; EXPECT: not valid
define amdgpu_kernel void @src_whole_wave_id_of_unlaunched_lane(ptr addrspace(1) %o) #1 !reqd_work_group_size !0 {
  store i32 50, ptr addrspace(1) %o
  ret void
}

define amdgpu_kernel void @tgt_whole_wave_id_of_unlaunched_lane(ptr addrspace(1) %o) #1 !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %t, i32 50)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  store i32 %r, ptr addrspace(1) %o
  ret void
}

attributes #1 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
!0 = !{i32 40, i32 1, i32 1}
