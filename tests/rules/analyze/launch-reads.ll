; The launch as the dispatch packet and the version 5 implicit arguments give it. `%wave` is uniform exactly
; if `%width` is the stride that the hardware packs rows with.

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

define amdgpu_kernel void @packet_next_field() #0 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %width.at = getelementptr i8, ptr addrspace(4) %base, i64 6
  %width.raw = load i16, ptr addrspace(4) %width.at
  %width = zext i16 %width.raw to i32
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = mul i32 %y, %width
  %flat = add i32 %row, %x
  %wave = lshr i32 %flat, 6 ; EXPECT: divergent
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
  %wave = lshr i32 %flat, 6 ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @implicit_remainder() #0 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %width.at = getelementptr i8, ptr addrspace(4) %base, i64 18
  %width.raw = load i16, ptr addrspace(4) %width.at
  %width = zext i16 %width.raw to i32
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = mul i32 %y, %width
  %flat = add i32 %row, %x
  %wave = lshr i32 %flat, 6 ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @wide_load() #0 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %both.at = getelementptr i8, ptr addrspace(4) %base, i64 12
  %both = load i32, ptr addrspace(4) %both.at
  %width = and i32 %both, 65535
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = mul i32 %y, %width
  %flat = add i32 %row, %x
  %wave = lshr i32 %flat, 6 ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @wide_load_upper_half() #0 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %both.at = getelementptr i8, ptr addrspace(4) %base, i64 12
  %both = load i32, ptr addrspace(4) %both.at
  %width = lshr i32 %both, 16
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = mul i32 %y, %width
  %flat = add i32 %row, %x
  %wave = lshr i32 %flat, 6 ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @actual_size() #0 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %full.at = getelementptr i8, ptr addrspace(4) %base, i64 0
  %full = load i32, ptr addrspace(4) %full.at
  %inner = icmp ult i32 %group, %full
  %offset = select i1 %inner, i64 12, i64 18
  %width.at = getelementptr i8, ptr addrspace(4) %base, i64 %offset
  %width.raw = load i16, ptr addrspace(4) %width.at
  %width = zext i16 %width.raw to i32
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = mul i32 %y, %width
  %flat = add i32 %row, %x
  %wave = lshr i32 %flat, 6 ; EXPECT: uniform
  ret void
}

; An edge group may keep the enqueued stride.
define amdgpu_kernel void @actual_size_with_holes() #1 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %full.at = getelementptr i8, ptr addrspace(4) %base, i64 0
  %full = load i32, ptr addrspace(4) %full.at
  %inner = icmp ult i32 %group, %full
  %offset = select i1 %inner, i64 12, i64 18
  %width.at = getelementptr i8, ptr addrspace(4) %base, i64 %offset
  %width.raw = load i16, ptr addrspace(4) %width.at
  %width = zext i16 %width.raw to i32
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = mul i32 %y, %width
  %flat = add i32 %row, %x
  %wave = lshr i32 %flat, 6 ; EXPECT: divergent
  ret void
}

; Or it may be packed by its actual size.
define amdgpu_kernel void @enqueued_size_when_dense() #1 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %width.at = getelementptr i8, ptr addrspace(4) %base, i64 12
  %width.raw = load i16, ptr addrspace(4) %width.at
  %width = zext i16 %width.raw to i32
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = mul i32 %y, %width
  %flat = add i32 %row, %x
  %wave = lshr i32 %flat, 6 ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @no_remainder() #0 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %left.at = getelementptr i8, ptr addrspace(4) %base, i64 18
  %left.raw = load i16, ptr addrspace(4) %left.at
  %left = zext i16 %left.raw to i32
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %v = mul i32 %left, %x ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @some_remainder() #1 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %left.at = getelementptr i8, ptr addrspace(4) %base, i64 18
  %left.raw = load i16, ptr addrspace(4) %left.at
  %left = zext i16 %left.raw to i32
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %v = mul i32 %left, %x ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @count_of_whole_groups() #0 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %full.at = getelementptr i8, ptr addrspace(4) %base, i64 0
  %full = load i32, ptr addrspace(4) %full.at
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %inner = icmp ult i32 %group, %full
  %v = select i1 %inner, i32 0, i32 %x ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @count_omits_the_edge_group() #1 !reqd_work_group_size !1 {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %full.at = getelementptr i8, ptr addrspace(4) %base, i64 0
  %full = load i32, ptr addrspace(4) %full.at
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %inner = icmp ult i32 %group, %full
  %v = select i1 %inner, i32 0, i32 %x ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @grid_in_work_items() #0 !reqd_work_group_size !0 {
  %base = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %size.at = getelementptr i8, ptr addrspace(4) %base, i64 12
  %size = load i32, ptr addrspace(4) %size.at
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %start = mul i32 %group, 256
  %id = add i32 %start, %x
  %inside = icmp ult i32 %id, %size ; EXPECT: uniform
  %left = urem i32 %size, 256
  %v = mul i32 %left, %x ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @ragged_grid() #1 !reqd_work_group_size !0 {
  %base = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %size.at = getelementptr i8, ptr addrspace(4) %base, i64 12
  %size = load i32, ptr addrspace(4) %size.at
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %start = mul i32 %group, 256
  %id = add i32 %start, %x
  %inside = icmp ult i32 %id, %size ; EXPECT: uniform
  %left = urem i32 %size, 256
  %v = mul i32 %left, %x ; EXPECT: divergent
  ret void
}

; The offset is any uniform number.
define amdgpu_kernel void @global_offset() #0 !reqd_work_group_size !0 {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %offset.at = getelementptr i8, ptr addrspace(4) %base, i64 40
  %offset.raw = load i64, ptr addrspace(4) %offset.at
  %offset = trunc i64 %offset.raw to i32
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %same = add i32 %offset, 1 ; EXPECT: uniform
  %id = add i32 %offset, %x
  %wave = lshr i32 %id, 6 ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @dimensions() #0 !reqd_work_group_size !0 {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count.at = getelementptr i8, ptr addrspace(4) %base, i64 64
  %count.raw = load i16, ptr addrspace(4) %count.at
  %count = zext i16 %count.raw to i32
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %four = icmp ugt i32 %count, 3
  %never = select i1 %four, i32 %x, i32 0 ; EXPECT: uniform
  %three = icmp ugt i32 %count, 2
  %maybe = select i1 %three, i32 %x, i32 0 ; EXPECT: not uniform
  ret void
}

; It never wraps, but it may be negative as an int.
define amdgpu_kernel void @global_id() #0 !reqd_work_group_size !0 {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %start = mul i32 %group, 256
  %id = add i32 %start, %x
  %unsigned = udiv i32 %id, 64 ; EXPECT: uniform
  %signed = sdiv i32 %id, 64 ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @few_groups() #0 "amdgpu-max-num-workgroups"="100,1,1" !reqd_work_group_size !0 {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %start = mul i32 %group, 256
  %id = add i32 %start, %x
  %signed = sdiv i32 %id, 64 ; EXPECT: uniform
  %last = icmp eq i32 %group, 99
  %v = select i1 %last, i32 %x, i32 0 ; EXPECT: divergent
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
attributes #1 = { convergent "target-cpu"="gfx90a" }
!0 = !{i32 256, i32 1, i32 1}
!1 = !{i32 80, i32 4, i32 1}
!llvm.module.flags = !{!9}
!9 = !{i32 1, !"amdhsa_code_object_version", i32 500}
