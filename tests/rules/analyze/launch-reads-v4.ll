; In code object version 4 the implicit arguments start with the global offset, and hold no sizes.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @packet() #0 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %width.at = getelementptr i8, ptr addrspace(4) %base, i64 4
  %width.raw = load i16, ptr addrspace(4) %width.at
  %width = zext i16 %width.raw to i32
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = mul i32 %y, %width
  %flat = add i32 %row, %x
  %wave = lshr i32 %flat, 6 ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @implicit() #0 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %width.at = getelementptr i8, ptr addrspace(4) %base, i64 12
  %width.raw = load i16, ptr addrspace(4) %width.at
  %width = zext i16 %width.raw to i32
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = mul i32 %y, %width
  %flat = add i32 %row, %x
  %wave = lshr i32 %flat, 6 ; EXPECT: not uniform
  ret void
}

define amdgpu_kernel void @actual_size() #0 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %size.at = getelementptr i8, ptr addrspace(4) %base, i64 4
  %size.raw = load i16, ptr addrspace(4) %size.at
  %size = zext i16 %size.raw to i32
  %grid.at = getelementptr i8, ptr addrspace(4) %base, i64 12
  %grid = load i32, ptr addrspace(4) %grid.at
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %start = mul i32 %group, %size
  %left = sub i32 %grid, %start
  %width = call i32 @llvm.umin.i32(i32 %left, i32 %size)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = mul i32 %y, %width
  %flat = add i32 %row, %x
  %wave = lshr i32 %flat, 6 ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @actual_size_with_holes() #1 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %size.at = getelementptr i8, ptr addrspace(4) %base, i64 4
  %size.raw = load i16, ptr addrspace(4) %size.at
  %size = zext i16 %size.raw to i32
  %grid.at = getelementptr i8, ptr addrspace(4) %base, i64 12
  %grid = load i32, ptr addrspace(4) %grid.at
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %start = mul i32 %group, %size
  %left = sub i32 %grid, %start
  %width = call i32 @llvm.umin.i32(i32 %left, i32 %size)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = mul i32 %y, %width
  %flat = add i32 %row, %x
  %wave = lshr i32 %flat, 6 ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @global_offset() #0 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %x = call i64 @__ockl_get_local_id(i32 0)
  %offset = call i64 @__ockl_get_global_offset(i32 1)
  %v4.at = getelementptr i8, ptr addrspace(4) %base, i64 8
  %v4 = load i64, ptr addrspace(4) %v4.at
  %none = sub i64 %offset, %v4
  %same = mul i64 %none, %x ; EXPECT: uniform
  %v5.at = getelementptr i8, ptr addrspace(4) %base, i64 48
  %v5 = load i64, ptr addrspace(4) %v5.at
  %some = sub i64 %offset, %v5
  %other = mul i64 %some, %x ; EXPECT: not uniform
  ret void
}

; Library code that is not yet linked reads either layout, and the module's own version does not say which.
define amdgpu_kernel void @unresolved_version() #0 !reqd_work_group_size !1 {
  %version = load i32, ptr addrspace(4) @__oclc_ABI_version
  %is_new = icmp sgt i32 %version, 499
  %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %new.at = getelementptr i8, ptr addrspace(4) %implicit, i64 12
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %old.at = getelementptr i8, ptr addrspace(4) %packet, i64 4
  %width.at = select i1 %is_new, ptr addrspace(4) %new.at, ptr addrspace(4) %old.at
  %width.raw = load i16, ptr addrspace(4) %width.at ; EXPECT: uniform
  %width = zext i16 %width.raw to i32
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = mul i32 %y, %width
  %flat = add i32 %row, %x
  %wave = lshr i32 %flat, 6 ; EXPECT: not uniform
  ret void
}

@__oclc_ABI_version = external addrspace(4) constant i32
declare i64 @__ockl_get_global_offset(i32)
declare i64 @__ockl_get_local_id(i32)

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
attributes #1 = { convergent "target-cpu"="gfx90a" }
!1 = !{i32 80, i32 4, i32 1}
!llvm.module.flags = !{!9}
!9 = !{i32 1, !"amdhsa_code_object_version", i32 400}
