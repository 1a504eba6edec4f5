; Right rewrites whose runs differ only by something that LLVM knows and a run does not show.
target triple = "amdgcn-amd-amdhsa"

; The kernarg segment holds the arguments.
; EXPECT: not invalid
define amdgpu_kernel void @src_segment(ptr addrspace(1) noundef %out, i32 noundef %n) {
  store i32 %n, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @tgt_segment(ptr addrspace(1) noundef %out, i32 noundef %n) {
  %segment = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()
  %at = getelementptr i8, ptr addrspace(4) %segment, i64 8
  %loaded = load i32, ptr addrspace(4) %at
  store i32 %loaded, ptr addrspace(1) %out
  ret void
}

; LLVM trusts a required size on any function.
; EXPECT: not invalid
define i32 @src_kernel() #0 !reqd_work_group_size !0 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  ret i32 %lane
}

define i32 @tgt_kernel() #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 64) i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %x
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }
!0 = !{i32 64, i32 1, i32 1}

@table = addrspace(1) global [16 x i32] zeroinitializer

; They differ only where %i + 1 wraps, and there the source reads far outside @table.
; EXPECT: not invalid
define i32 @src_bounds(i32 noundef %i) {
  %next = add i32 %i, 1
  %wide = sext i32 %next to i64
  %p = getelementptr inbounds [16 x i32], ptr addrspace(1) @table, i64 0, i64 %wide
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}

define i32 @tgt_bounds(i32 noundef %i) {
  %wide = sext i32 %i to i64
  %base = getelementptr [16 x i32], ptr addrspace(1) @table, i64 0, i64 %wide
  %p = getelementptr i8, ptr addrspace(1) %base, i64 4
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}
