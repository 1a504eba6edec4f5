; AMD's inline assembly, each kind of instruction beside its nearest wrong reading.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @integers(i32 %n) #0 !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = call i32 asm "v_lshrrev_b32 $0, 6, $1", "=v,v"(i32 %t) ; EXPECT: uniform
  %reversed = call i32 asm "v_lshrrev_b32 $0, $1, 6", "=v,v"(i32 %t) ; EXPECT: divergent
  ; Unlike PTX's, an amount wraps.
  %wrapped = call i32 asm "v_lshrrev_b32 $0, 33, $1", "=v,v"(i32 %t) ; EXPECT: divergent
  %field = call i32 asm "v_bfe_u32 $0, $1, 6, 2", "=v,v"(i32 %t) ; EXPECT: uniform
  %swapped = call i32 asm "v_bfe_u32 $0, $1, 2, 6", "=v,v"(i32 %t) ; EXPECT: divergent
  %lane = call i32 asm "v_mbcnt_lo_u32_b32 $0, -1, 0\0Av_mbcnt_hi_u32_b32 $0, -1, $0", "=v"()
  %first = xor i32 %t, %lane ; EXPECT: uniform
  %low_lane = call i32 asm "v_mbcnt_lo_u32_b32 $0, -1, 0 ; v_mbcnt_hi_u32_b32 $0, -1, $0", "=v"()
  %not_first = xor i32 %t, %low_lane ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @registers(i32 %n) #0 !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %hidden = call i32 asm sideeffect "", "=v,0"(i32 %n) ; EXPECT: uniform
  %hidden_id = call i32 asm sideeffect "", "=v,0"(i32 %t) ; EXPECT: divergent
  %untied = call i32 asm sideeffect "", "=v,v"(i32 %n) ; EXPECT: unknown
  ; Without `&`, the first move may overwrite the second's source.
  %early = call i32 asm "v_mov_b32 $0, $2\0Av_mov_b32 $0, $1", "=&v,v,v"(i32 %n, i32 %t) ; EXPECT: uniform
  %shared = call i32 asm "v_mov_b32 $0, $2\0Av_mov_b32 $0, $1", "=v,v,v"(i32 %n, i32 %t) ; EXPECT: unknown
  ; LLVM 22 gives an `s` input that differs by lane a vector register.
  %from_scalar = call i32 asm "v_mov_b32 $0, $1", "=v,s"(i32 %n) #1 ; EXPECT: uniform
  %from_vector = call i32 asm "v_mov_b32 $0, $1", "=v,s"(i32 %t) #1 ; EXPECT: not uniform
  %named = call i32 asm "v_mov_b32 $0, v0", "=v"() ; EXPECT: unknown
  ; Whatever writes it, a wave has one value in a scalar register. An `i1` there has a bit for each lane.
  %scalar = call i32 asm sideeffect "s_getreg_b32 $0, hwreg(4)", "=s"() ; EXPECT: uniform
  %mask = call i1 asm sideeffect "v_cmp_class_f32 $0, $1, 3", "=s,v"(i32 %t) ; EXPECT: unknown
  %both = call { i32, i32 } asm sideeffect "; def $0, $1", "=s,=v"()
  %in_scalar = extractvalue { i32, i32 } %both, 0 ; EXPECT: uniform
  %in_vector = extractvalue { i32, i32 } %both, 1 ; EXPECT: unknown
  ret void
}

define amdgpu_kernel void @floats(float %x) #0 !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = uitofp i32 %t to float
  %product = call float asm "v_mul_f32 $0, $1, $1", "=v,v"(float %x) ; EXPECT: uniform
  ; It adds to its destination.
  %onto_shared = call float asm "v_fmac_f32 $0, $1, $1", "=v,v,0"(float %x, float 1.0) ; EXPECT: uniform
  %onto_own = call float asm "v_fmac_f32 $0, $1, $1", "=v,v,0"(float %x, float %own) ; EXPECT: not uniform
  ; It leaves the high half as it was, on some GPUs.
  %half = call half asm "v_cvt_f16_f32 $0, $1", "=v,v"(float %x) ; EXPECT: uniform
  %word = call i32 asm "v_cvt_f16_f32 $0, $1", "=v,v"(float %x) ; EXPECT: unknown
  ret void
}

define amdgpu_kernel void @lanes(i32 %n) #0 !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %read = call i32 asm "v_readlane_b32 $0, $1, 5", "=s,v"(i32 %t) #1
  %fifth = and i32 %read, 63
  %differs = call i32 asm "v_writelane_b32 $0, 7, 5", "=v,0"(i32 %fifth) #1 ; EXPECT: divergent
  %agrees = call i32 asm "v_writelane_b32 $0, 5, 7", "=v,0"(i32 %fifth) #1 ; EXPECT: uniform
  %votes = call i64 asm "v_cmp_lt_u32 $0, $1, 9", "=s,v"(i32 %t) #1 ; EXPECT: uniform
  %chosen = call i32 asm "v_cndmask_b32 $0, 0, 1, $1", "=v,s"(i64 %votes) #1 ; EXPECT: divergent
  %rotated = call i32 asm "v_add_u32_dpp $0, $1, $1 row_ror:1", "=v,v"(i32 %n) #1 ; EXPECT: uniform
  ; The first lane of each row has no source: it is skipped, or reads 0.
  %skipped = call i32 asm "v_add_u32_dpp $0, $1, $1 row_shr:1", "=v,v,0"(i32 %n, i32 0) #1 ; EXPECT: divergent
  %kept = call i32 asm "v_max_u32_dpp $0, $0, $0 row_shr:1", "=v,0"(i32 %n) #1 ; EXPECT: uniform
  %zeroed = call i32 asm "v_min_u32_dpp $0, $0, $0 row_shr:1 bound_ctrl:0", "=v,0"(i32 %n) #1 ; EXPECT: divergent
  %awaited = call i32 asm sideeffect "ds_bpermute_b32 $0, $1, $2\0As_waitcnt lgkmcnt(0)", "=v,v,v"(i32 %n, i32 %t) #1 ; EXPECT: uniform
  %in_flight = call i32 asm sideeffect "ds_bpermute_b32 $0, $1, $2\0As_waitcnt vmcnt(0)", "=v,v,v"(i32 %n, i32 %t) #1 ; EXPECT: unknown
  ret void
}

; From gfx11 on, `bound_ctrl:0` no longer means `bound_ctrl:1`.
define amdgpu_kernel void @bound_control(i32 %n) #2 !reqd_work_group_size !0 {
  %off = call i32 asm "v_mov_b32_dpp $0, $0 row_shr:1 bound_ctrl:0", "=v,0"(i32 %n) #1 ; EXPECT: uniform
  %on = call i32 asm "v_mov_b32_dpp $0, $0 row_shr:1 bound_ctrl:1", "=v,0"(i32 %n) #1 ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @bound_control_on_any_gpu(i32 %n) convergent !reqd_work_group_size !0 {
  %r = call i32 asm "v_mov_b32_dpp $0, $0 row_shr:1 bound_ctrl:0", "=v,0"(i32 %n) #1 ; EXPECT: unknown
  ret void
}

; An anchor does not say which lanes run it.
define amdgpu_kernel void @tokens() #0 !reqd_work_group_size !0 {
  %entry = call token @llvm.experimental.convergence.entry()
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %of_all = call i64 asm "v_cmp_lt_u32 $0, $1, 9", "=s,v"(i32 %t) #1 [ "convergencectrl"(token %entry) ] ; EXPECT: uniform
  %anchor = call token @llvm.experimental.convergence.anchor()
  %of_some = call i64 asm "v_cmp_lt_u32 $0, $1, 9", "=s,v"(i32 %t) #1 [ "convergencectrl"(token %anchor) ] ; EXPECT: unknown
  ret void
}

define amdgpu_kernel void @rows_of_sixteen(i32 %n) #2 !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own_row = call i32 @llvm.amdgcn.permlane16.i32(i32 0, i32 %t, i32 0, i32 0, i1 false, i1 false) ; EXPECT: divergent
  %other_row = call i32 @llvm.amdgcn.permlanex16.i32(i32 0, i32 %t, i32 0, i32 0, i1 false, i1 false)
  %rows = add i32 %own_row, %other_row ; EXPECT: uniform
  %shared = call i32 @llvm.amdgcn.permlanex16.i32(i32 %t, i32 %n, i32 %n, i32 %n, i1 false, i1 false) ; EXPECT: uniform
  %some = icmp ult i32 %t, 20
  br i1 %some, label %partial, label %end
partial:
  ; A lane whose source is inactive keeps its old value.
  %gaps = call i32 @llvm.amdgcn.permlanex16.i32(i32 0, i32 %n, i32 1985229328, i32 -19088744, i1 false, i1 false) ; EXPECT: divergent
  %filled = call i32 @llvm.amdgcn.permlanex16.i32(i32 %n, i32 %n, i32 1985229328, i32 -19088744, i1 false, i1 false) ; EXPECT: uniform
  %fetched = call i32 @llvm.amdgcn.permlanex16.i32(i32 %n, i32 %n, i32 1985229328, i32 -19088744, i1 true, i1 false) ; EXPECT: not uniform
  ret void
end:
  ret void
}

define amdgpu_kernel void @buffers(<4 x i32> %buffer, ptr addrspace(8) %resource, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %same = call float @llvm.amdgcn.struct.buffer.load.f32(<4 x i32> %buffer, i32 %n, i32 4, i32 0, i32 0) ; EXPECT: uniform
  %indexed = call float @llvm.amdgcn.struct.buffer.load.f32(<4 x i32> %buffer, i32 %t, i32 4, i32 0, i32 0) ; EXPECT: divergent
  %typed = call float @llvm.amdgcn.raw.ptr.tbuffer.load.f32(ptr addrspace(8) %resource, i32 %n, i32 0, i32 22, i32 0) ; EXPECT: uniform
  %volatile = call float @llvm.amdgcn.struct.ptr.buffer.load.f32(ptr addrspace(8) %resource, i32 %n, i32 0, i32 0, i32 -2147483648) ; EXPECT: not uniform
  %atomic = call i32 @llvm.amdgcn.struct.ptr.atomic.buffer.load.i32(ptr addrspace(8) %resource, i32 %n, i32 0, i32 0, i32 0) ; EXPECT: unknown
  ret void
}

; It is a function, whatever its name.
declare i32 @asm(i32)
define amdgpu_kernel void @call_of_asm(i32 %n) #0 {
  %r = call i32 @asm(i32 %n) ; EXPECT: unknown
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
attributes #1 = { convergent nounwind }
attributes #2 = { convergent "target-cpu"="gfx1100" "uniform-work-group-size"="true" }

!0 = !{i32 128, i32 1, i32 1}
