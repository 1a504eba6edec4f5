; Work-item functions of the device libraries, before they are linked.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @ockl_ids() #0 !reqd_work_group_size !0 {
  %x = call i64 @__ockl_get_local_id(i32 0) ; EXPECT: divergent
  %y = call i64 @__ockl_get_local_id(i32 1) ; EXPECT: uniform
  %beyond = call i64 @__ockl_get_local_id(i32 3) ; EXPECT: uniform
  %wave = lshr i64 %x, 6 ; EXPECT: uniform
  %half = lshr i64 %x, 5 ; EXPECT: divergent
  %group = call i64 @__ockl_get_group_id(i32 0) ; EXPECT: uniform
  %groups = call i64 @__ockl_get_num_groups(i32 0) ; EXPECT: uniform
  %grid = call i64 @__ockl_get_global_size(i32 0) ; EXPECT: uniform
  %offset = call i64 @__ockl_get_global_offset(i32 0) ; EXPECT: uniform
  %id = call i64 @__ockl_get_global_id(i32 0)
  %with_offset = lshr i64 %id, 6 ; EXPECT: divergent
  %plain = sub i64 %id, %offset
  %without_offset = lshr i64 %plain, 6 ; EXPECT: uniform
  ret void
}

; Only an edge group tells the two sizes apart.
define amdgpu_kernel void @ockl_sizes() #1 !reqd_work_group_size !0 {
  %x = call i64 @__ockl_get_local_id(i32 0)
  %actual = call i64 @__ockl_get_local_size(i32 0) ; EXPECT: uniform
  %enqueued = call i64 @__ockl_get_enqueued_local_size(i32 0) ; EXPECT: uniform
  %one = call i64 @__ockl_get_local_size(i32 3)
  %short = sub i64 %actual, 256
  %by_actual = mul i64 %short, %x ; EXPECT: divergent
  %none = sub i64 %enqueued, 256
  %by_enqueued = mul i64 %none, %x ; EXPECT: uniform
  %zero = sub i64 %one, 1
  %by_one = mul i64 %zero, %x ; EXPECT: uniform
  %group = call i64 @__ockl_get_group_id(i32 0)
  %groups = call i64 @__ockl_get_num_groups(i32 0)
  %inside = icmp ult i64 %group, %groups
  %counted = select i1 %inside, i64 0, i64 %x ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @opencl_ids() #0 !reqd_work_group_size !0 {
  %x = call i64 @_Z12get_local_idj(i32 0) ; EXPECT: divergent
  %y = call i64 @_Z12get_local_idj(i32 1) ; EXPECT: uniform
  %beyond = call i64 @_Z12get_local_idj(i32 3) ; EXPECT: uniform
  %wave = lshr i64 %x, 6 ; EXPECT: uniform
  %half = lshr i64 %x, 5 ; EXPECT: divergent
  %group = call i64 @_Z12get_group_idj(i32 0) ; EXPECT: uniform
  %groups = call i64 @_Z14get_num_groupsj(i32 0) ; EXPECT: uniform
  %grid = call i64 @_Z15get_global_sizej(i32 0) ; EXPECT: uniform
  %offset = call i64 @_Z17get_global_offsetj(i32 0) ; EXPECT: uniform
  %id = call i64 @_Z13get_global_idj(i32 0)
  %with_offset = lshr i64 %id, 6 ; EXPECT: divergent
  %plain = sub i64 %id, %offset
  %without_offset = lshr i64 %plain, 6 ; EXPECT: uniform
  ret void
}

; Only an edge group tells the two sizes apart.
define amdgpu_kernel void @opencl_sizes() #1 !reqd_work_group_size !0 {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %actual = call i64 @_Z14get_local_sizej(i32 0) ; EXPECT: uniform
  %enqueued = call i64 @_Z23get_enqueued_local_sizej(i32 0) ; EXPECT: uniform
  %one = call i64 @_Z14get_local_sizej(i32 3)
  %short = sub i64 %actual, 256
  %by_actual = mul i64 %short, %x ; EXPECT: divergent
  %none = sub i64 %enqueued, 256
  %by_enqueued = mul i64 %none, %x ; EXPECT: uniform
  %zero = sub i64 %one, 1
  %by_one = mul i64 %zero, %x ; EXPECT: uniform
  %group = call i64 @_Z12get_group_idj(i32 0)
  %groups = call i64 @_Z14get_num_groupsj(i32 0)
  %inside = icmp ult i64 %group, %groups
  %counted = select i1 %inside, i64 0, i64 %x ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @linear_ids() #0 !reqd_work_group_size !1 {
  %flat = call i64 @__ockl_get_local_linear_id()
  %wave = lshr i64 %flat, 6 ; EXPECT: uniform
  %also = call i64 @_Z19get_local_linear_idv()
  %same = lshr i64 %also, 6 ; EXPECT: uniform
  %sub_group = call i32 @_Z16get_sub_group_idv() ; EXPECT: uniform
  %lane = call i32 @_Z22get_sub_group_local_idv() ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @linear_ids_in_a_dense_edge_group() #1 !reqd_work_group_size !1 {
  %flat = call i64 @__ockl_get_local_linear_id()
  %wave = lshr i64 %flat, 6 ; EXPECT: divergent
  %also = call i64 @_Z19get_local_linear_idv()
  %same = lshr i64 %also, 6 ; EXPECT: divergent
  %sub_group = call i32 @_Z16get_sub_group_idv() ; EXPECT: divergent
  %lane = call i32 @_Z22get_sub_group_local_idv() ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @varying_dimension() #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %axis = and i32 %x, 1
  %size = call i64 @__ockl_get_local_size(i32 %axis) ; EXPECT: not uniform
  ret void
}

declare i64 @_Z12get_group_idj(i32)
declare i64 @_Z12get_local_idj(i32)
declare i64 @_Z13get_global_idj(i32)
declare i64 @_Z14get_local_sizej(i32)
declare i64 @_Z14get_num_groupsj(i32)
declare i64 @_Z15get_global_sizej(i32)
declare i64 @_Z17get_global_offsetj(i32)
declare i64 @_Z23get_enqueued_local_sizej(i32)
declare i64 @__ockl_get_enqueued_local_size(i32)
declare i64 @__ockl_get_global_id(i32)
declare i64 @__ockl_get_global_offset(i32)
declare i64 @__ockl_get_global_size(i32)
declare i64 @__ockl_get_group_id(i32)
declare i64 @__ockl_get_local_id(i32)
declare i64 @__ockl_get_local_size(i32)
declare i64 @__ockl_get_num_groups(i32)
declare i64 @__ockl_get_local_linear_id()
declare i64 @_Z19get_local_linear_idv()
declare i32 @_Z16get_sub_group_idv()
declare i32 @_Z22get_sub_group_local_idv()

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
attributes #1 = { convergent "target-cpu"="gfx90a" }
!0 = !{i32 256, i32 1, i32 1}
!1 = !{i32 80, i32 4, i32 1}
