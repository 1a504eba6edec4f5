; The launch is the one that the source states, and code that sees beyond the model is not judged.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define amdgpu_kernel void @src_shape_in_the_source(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %wave, ptr addrspace(1) %at
  ret void
}
define amdgpu_kernel void @tgt_shape_in_the_source(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %wave)
  store i32 %r, ptr addrspace(1) %at
  ret void
}

; EXPECT: invalid
define amdgpu_kernel void @src_shape_nowhere(ptr addrspace(1) noundef %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %wave, ptr addrspace(1) %at
  ret void
}
define amdgpu_kernel void @tgt_shape_nowhere(ptr addrspace(1) noundef %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %wave)
  store i32 %r, ptr addrspace(1) %at
  ret void
}

; EXPECT: not valid
define amdgpu_kernel void @src_shape_only_in_the_target(ptr addrspace(1) noundef %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %wave, ptr addrspace(1) %at
  ret void
}
define amdgpu_kernel void @tgt_shape_only_in_the_target(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %wave)
  store i32 %r, ptr addrspace(1) %at
  ret void
}

; EXPECT: not valid
define amdgpu_kernel void @src_shape_added_alone(ptr addrspace(1) noundef %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %wave, ptr addrspace(1) %at
  ret void
}
define amdgpu_kernel void @tgt_shape_added_alone(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %wave, ptr addrspace(1) %at
  ret void
}

; EXPECT: not valid
define amdgpu_kernel void @src_size_limit_added(ptr addrspace(1) noundef %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %wave, ptr addrspace(1) %at
  ret void
}
define amdgpu_kernel void @tgt_size_limit_added(ptr addrspace(1) noundef %out) #0 "amdgpu-flat-work-group-size"="1,64" {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %wave, ptr addrspace(1) %at
  ret void
}

; EXPECT: not valid
define amdgpu_kernel void @src_whole_groups_added(ptr addrspace(1) noundef %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %wave, ptr addrspace(1) %at
  ret void
}
define amdgpu_kernel void @tgt_whole_groups_added(ptr addrspace(1) noundef %out) #0 "uniform-work-group-size"="true" {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %wave, ptr addrspace(1) %at
  ret void
}

; EXPECT: not valid
define i32 @src_wave_size_changed() #2 {
  %r = call i32 @llvm.amdgcn.wavefrontsize()
  ret i32 %r
}
define i32 @tgt_wave_size_changed() #1 {
  %r = call i32 @llvm.amdgcn.wavefrontsize()
  ret i32 %r
}

; EXPECT: valid
define amdgpu_kernel void @src_whole_groups(ptr addrspace(1) noundef %out) #0 "uniform-work-group-size"="true" !reqd_work_group_size !3 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = call i32 @llvm.amdgcn.workitem.id.y()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %wave, ptr addrspace(1) %at
  ret void
}
define amdgpu_kernel void @tgt_whole_groups(ptr addrspace(1) noundef %out) #0 "uniform-work-group-size"="true" !reqd_work_group_size !3 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = call i32 @llvm.amdgcn.workitem.id.y()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %wave)
  store i32 %r, ptr addrspace(1) %at
  ret void
}

; EXPECT: invalid
define amdgpu_kernel void @src_edge_groups(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !3 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = call i32 @llvm.amdgcn.workitem.id.y()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %wave, ptr addrspace(1) %at
  ret void
}
define amdgpu_kernel void @tgt_edge_groups(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !3 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = call i32 @llvm.amdgcn.workitem.id.y()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %wave)
  store i32 %r, ptr addrspace(1) %at
  ret void
}

; EXPECT: unknown
define i32 @src_whole_quad_mode(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.strict.wqm.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_whole_quad_mode(i32 noundef %v) #0 {
  ret i32 %v
}

; EXPECT: not valid
define i32 @src_unknown_callee(i32 inreg noundef %s) #0 {
  %q = call i32 @opaque(i32 %s)
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_unknown_callee(i32 inreg noundef %s) #0 {
  %r = call i32 @opaque(i32 %s)
  ret i32 %r
}

; Two anchors need not gather the same lanes.
; EXPECT: not valid
define i64 @src_anchor() #0 {
  ret i64 0
}
define i64 @tgt_anchor() #0 {
  %one = call token @llvm.experimental.convergence.anchor()
  %a = call i64 @llvm.amdgcn.ballot.i64(i1 true) [ "convergencectrl"(token %one) ]
  %two = call token @llvm.experimental.convergence.anchor()
  %b = call i64 @llvm.amdgcn.ballot.i64(i1 true) [ "convergencectrl"(token %two) ]
  %r = xor i64 %a, %b
  ret i64 %r
}

; Ids are not packed here, but a block may still be smaller than a wave.
; EXPECT: not valid
define spir_kernel void @src_unpacked_kernel_reads_a_lane(ptr addrspace(1) noundef %p, i32 noundef %n) #0 {
  store i32 %n, ptr addrspace(1) %p
  ret void
}
define spir_kernel void @tgt_unpacked_kernel_reads_a_lane(ptr addrspace(1) noundef %p, i32 noundef %n) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %n, i32 40)
  store i32 %r, ptr addrspace(1) %p
  ret void
}

declare i32 @opaque(i32)

attributes #0 = { convergent "target-cpu"="gfx90a" }
attributes #1 = { convergent "target-cpu"="gfx1100" }
attributes #2 = { convergent "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" }
!0 = !{i32 256, i32 1, i32 1}
!3 = !{i32 64, i32 4, i32 1}
