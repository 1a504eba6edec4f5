; What passes infer is proved of the target. Each promise stands beside code that breaks it.
target triple = "amdgcn-amd-amdhsa"
@g = addrspace(1) global i32 0
@escaped = addrspace(1) global ptr addrspace(1) null

; EXPECT: valid
define void @src_argument_memory(ptr addrspace(1) noundef %p) {
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) %p
  ret void
}
define void @tgt_argument_memory(ptr addrspace(1) noundef %p) memory(argmem: readwrite) {
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) %p
  ret void
}

; EXPECT: not valid
define void @src_other_memory(ptr addrspace(1) noundef %p) {
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) @g
  ret void
}
define void @tgt_other_memory(ptr addrspace(1) noundef %p) memory(argmem: readwrite) {
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) @g
  ret void
}

; EXPECT: not valid
define void @src_loaded_pointer(ptr addrspace(1) noundef %p) {
  %q = load ptr addrspace(1), ptr addrspace(1) %p
  store i32 0, ptr addrspace(1) %q
  ret void
}
define void @tgt_loaded_pointer(ptr addrspace(1) noundef %p) memory(argmem: readwrite) {
  %q = load ptr addrspace(1), ptr addrspace(1) %p
  store i32 0, ptr addrspace(1) %q
  ret void
}

; EXPECT: valid
define void @src_only_read(ptr addrspace(1) noundef %p) {
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) @g
  ret void
}
define void @tgt_only_read(ptr addrspace(1) noundef readonly captures(none) %p) {
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) @g
  ret void
}

; EXPECT: not valid
define void @src_also_written(ptr addrspace(1) noundef %p) {
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) %p
  ret void
}
define void @tgt_also_written(ptr addrspace(1) noundef readonly %p) {
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) %p
  ret void
}

; EXPECT: not valid
define void @src_captured(ptr addrspace(1) noundef %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4
  store ptr addrspace(1) %q, ptr addrspace(1) @escaped
  ret void
}
define void @tgt_captured(ptr addrspace(1) noundef captures(none) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4
  store ptr addrspace(1) %q, ptr addrspace(1) @escaped
  ret void
}

; EXPECT: valid
define void @src_initialised(ptr addrspace(1) noundef %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4
  store i32 0, ptr addrspace(1) %q
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) %p
  ret void
}
define void @tgt_initialised(ptr addrspace(1) noundef initializes((4, 8)) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4
  store i32 0, ptr addrspace(1) %q
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) %p
  ret void
}

; EXPECT: not valid
define void @src_read_first(ptr addrspace(1) noundef %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4
  store i32 0, ptr addrspace(1) %q
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) %p
  ret void
}
define void @tgt_read_first(ptr addrspace(1) noundef initializes((0, 8)) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4
  store i32 0, ptr addrspace(1) %q
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) %p
  ret void
}

; EXPECT: not valid
define void @src_sometimes_initialised(ptr addrspace(1) noundef %p, i1 noundef %c) {
  br i1 %c, label %set, label %end
set:
  store i32 0, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
define void @tgt_sometimes_initialised(ptr addrspace(1) noundef initializes((0, 4)) %p, i1 noundef %c) {
  br i1 %c, label %set, label %end
set:
  store i32 0, ptr addrspace(1) %p
  br label %end
end:
  ret void
}

; EXPECT: valid
define i32 @src_returned(i32 %a, i32 %b) {
  ret i32 %a
}
define i32 @tgt_returned(i32 returned %a, i32 %b) {
  ret i32 %a
}

; EXPECT: not valid
define i32 @src_other_returned(i32 %a, i32 %b) {
  ret i32 %a
}
define i32 @tgt_other_returned(i32 %a, i32 returned %b) {
  ret i32 %a
}

; EXPECT: valid
define i32 @src_unused_input() {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %y
}
define i32 @tgt_unused_input() "amdgpu-no-workitem-id-z" "amdgpu-no-queue-ptr" {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %y
}

; EXPECT: not valid
define i32 @src_used_input() {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %y
}
define i32 @tgt_used_input() "amdgpu-no-workitem-id-y" {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %y
}

; EXPECT: not valid
define void @src_input_of_a_callee() {
  call void @outside()
  ret void
}
define void @tgt_input_of_a_callee() "amdgpu-no-workitem-id-y" {
  call void @outside()
  ret void
}

; EXPECT: valid
define i64 @src_other_service() {
  %all = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %all, i64 80
  %v = load i64, ptr addrspace(4) %at
  ret i64 %v
}
define i64 @tgt_other_service() "amdgpu-no-heap-ptr" {
  %all = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %all, i64 80
  %v = load i64, ptr addrspace(4) %at
  ret i64 %v
}

; EXPECT: not valid
define i64 @src_used_service() {
  %all = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %all, i64 80
  %v = load i64, ptr addrspace(4) %at
  ret i64 %v
}
define i64 @tgt_used_service() "amdgpu-no-hostcall-ptr" {
  %all = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %all, i64 80
  %v = load i64, ptr addrspace(4) %at
  ret i64 %v
}

; EXPECT: valid
define amdgpu_kernel void @src_store_after_load(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q, i32 noundef %n) {
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) %q
  ret void
}
define amdgpu_kernel void @tgt_store_after_load(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q, i32 noundef %n) {
  %v = load i32, ptr addrspace(1) %p, !amdgpu.noclobber !0
  store i32 %v, ptr addrspace(1) %q
  ret void
}

; EXPECT: not valid
define amdgpu_kernel void @src_store_before_load(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q, i32 noundef %n) {
  store i32 1, ptr addrspace(1) %q
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) %q
  ret void
}
define amdgpu_kernel void @tgt_store_before_load(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q, i32 noundef %n) {
  store i32 1, ptr addrspace(1) %q
  %v = load i32, ptr addrspace(1) %p, !amdgpu.noclobber !0
  store i32 %v, ptr addrspace(1) %q
  ret void
}

; EXPECT: not valid
define amdgpu_kernel void @src_store_on_the_trip_before(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q, i32 noundef %n) {
entry:
  br label %loop
loop:
  %more = phi i1 [ true, %entry ], [ false, %loop ]
  %v = load i32, ptr addrspace(1) %p, !tbaa !1
  store i32 -1, ptr addrspace(1) %q, !tbaa !1
  br i1 %more, label %loop, label %end
end:
  ret void
}
define amdgpu_kernel void @tgt_store_on_the_trip_before(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q, i32 noundef %n) {
entry:
  br label %loop
loop:
  %more = phi i1 [ true, %entry ], [ false, %loop ]
  %v = load i32, ptr addrspace(1) %p, !tbaa !1, !amdgpu.noclobber !0
  store i32 -1, ptr addrspace(1) %q, !tbaa !1
  br i1 %more, label %loop, label %end
end:
  ret void
}

; EXPECT: valid
define amdgpu_kernel void @src_store_of_another_type(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q, i32 noundef %n) {
entry:
  br label %loop
loop:
  %more = phi i1 [ true, %entry ], [ false, %loop ]
  %v = load i32, ptr addrspace(1) %p, !tbaa !1
  store float 1.0, ptr addrspace(1) %q, !tbaa !2
  br i1 %more, label %loop, label %end
end:
  ret void
}
define amdgpu_kernel void @tgt_store_of_another_type(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q, i32 noundef %n) {
entry:
  br label %loop
loop:
  %more = phi i1 [ true, %entry ], [ false, %loop ]
  %v = load i32, ptr addrspace(1) %p, !tbaa !1, !amdgpu.noclobber !0
  store float 1.0, ptr addrspace(1) %q, !tbaa !2
  br i1 %more, label %loop, label %end
end:
  ret void
}

; EXPECT: valid
define amdgpu_kernel void @src_whole_waves_branch(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q, i32 noundef %n) "target-cpu"="gfx90a" "uniform-work-group-size"="true" !reqd_work_group_size !7 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %c = icmp ult i32 %x, 64
  br i1 %c, label %set, label %end
set:
  store i32 0, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
define amdgpu_kernel void @tgt_whole_waves_branch(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q, i32 noundef %n) "target-cpu"="gfx90a" "uniform-work-group-size"="true" !reqd_work_group_size !7 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %c = icmp ult i32 %x, 64
  br i1 %c, label %set, label %end, !amdgpu.uniform !0
set:
  store i32 0, ptr addrspace(1) %p
  br label %end
end:
  ret void
}

; EXPECT: invalid
define amdgpu_kernel void @src_lanes_part(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q, i32 noundef %n) "target-cpu"="gfx90a" "uniform-work-group-size"="true" !reqd_work_group_size !7 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %c = icmp ult i32 %x, 63
  br i1 %c, label %set, label %end
set:
  store i32 0, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
define amdgpu_kernel void @tgt_lanes_part(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q, i32 noundef %n) "target-cpu"="gfx90a" "uniform-work-group-size"="true" !reqd_work_group_size !7 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %c = icmp ult i32 %x, 63
  br i1 %c, label %set, label %end, !amdgpu.uniform !0
set:
  store i32 0, ptr addrspace(1) %p
  br label %end
end:
  ret void
}

declare void @outside()

!0 = !{}
!1 = !{!3, !3, i64 0}
!2 = !{!4, !4, i64 0}
!3 = !{!"int", !5, i64 0}
!4 = !{!"float", !5, i64 0}
!5 = !{!"char", !6, i64 0}
!6 = !{!"types"}
!7 = !{i32 128, i32 1, i32 1}
