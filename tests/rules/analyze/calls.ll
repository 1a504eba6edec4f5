; Arguments, calls, and what a function inherits from the kernels that reach it.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @kernel_arguments(i32 noundef %n) #0 !reqd_work_group_size !0 {
  %v = add i32 %n, 1 ; EXPECT: uniform
  ret void
}

define spir_kernel void @spir_kernel_arguments(i32 noundef %n) #0 {
  %v = add i32 %n, 1 ; EXPECT: uniform
  ret void
}

define void @function_arguments(i32 inreg noundef %s, i32 noundef %v) #0 {
  %scalar = add i32 %s, 1 ; EXPECT: uniform
  %vector = add i32 %v, 1 ; EXPECT: divergent
  ret void
}

define amdgpu_ps void @shader_arguments(i32 inreg noundef %s, i32 noundef %v) #0 {
  %scalar = add i32 %s, 1 ; EXPECT: uniform
  %vector = add i32 %v, 1 ; EXPECT: divergent
  ret void
}

; A pure function can still read the lane id.
define amdgpu_kernel void @results(i32 noundef %n, ptr %f, ptr addrspace(3) %l) #0 !reqd_work_group_size !0 {
  %pure = call i32 @pure(i32 %n) ; EXPECT: not uniform
  %known = call i32 @llvm.ctpop.i32(i32 %n) ; EXPECT: uniform
  %indirect = call i32 %f(i32 %n) ; EXPECT: not uniform
  %vector = call i32 asm "v_mbcnt_lo_u32_b32 $0, -1, 0", "=v"() ; EXPECT: not uniform
  %live = call i1 @llvm.amdgcn.live.mask() ; EXPECT: not uniform
  %append = call i32 @llvm.amdgcn.ds.append.p3(ptr addrspace(3) %l, i1 false) ; EXPECT: not uniform
  %matrix = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float 1.0, float 1.0, <4 x float> zeroinitializer, i32 0, i32 0, i32 0) ; EXPECT: not uniform
  ret void
}

define internal void @private_helper() #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6 ; EXPECT: uniform
  ret void
}

define void @exported_helper() #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6 ; EXPECT: divergent
  ret void
}

define internal void @shared_helper() #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6 ; EXPECT: divergent
  ret void
}

define internal void @helper_whose_address_is_taken() #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6 ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @row_kernel(ptr addrspace(1) %p) #0 !reqd_work_group_size !0 {
  call void @private_helper()
  call void @exported_helper()
  call void @shared_helper()
  call void @helper_whose_address_is_taken()
  store ptr @helper_whose_address_is_taken, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @ragged_kernel() #0 !reqd_work_group_size !1 {
  call void @shared_helper()
  ret void
}

declare i32 @pure(i32) memory(none) nounwind willreturn

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
!0 = !{i32 256, i32 1, i32 1}
!1 = !{i32 65, i32 2, i32 1}
