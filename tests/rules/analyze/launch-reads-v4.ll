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

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
attributes #1 = { convergent "target-cpu"="gfx90a" }
!1 = !{i32 80, i32 4, i32 1}
!llvm.module.flags = !{!9}
!9 = !{i32 1, !"amdhsa_code_object_version", i32 400}
