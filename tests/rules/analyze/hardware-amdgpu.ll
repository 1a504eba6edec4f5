; What AMDGPU's hardware leaves different in each lane, beside the nearest value that it does not.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @registers() #0 {
  %vector = call i32 @llvm.read_register.i32(metadata !{!"v0"}) ; EXPECT: not uniform
  %accumulator = call i32 @llvm.read_register.i32(metadata !{!"a0"}) ; EXPECT: not uniform
  %scalar = call i32 @llvm.read_register.i32(metadata !{!"m0"}) ; EXPECT: uniform
  %mode = call i32 @llvm.amdgcn.s.getreg(i32 63489) ; EXPECT: uniform
  %clock = call i64 @llvm.amdgcn.s.memtime() ; EXPECT: uniform
  ret void
}

; On wave32 the instruction writes nothing, and llc reads the unwritten register.
define amdgpu_kernel void @permlane64_on_wave32(i32 %s) #1 !reqd_work_group_size !0 {
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %s) ; EXPECT: not uniform
  ret void
}

define amdgpu_kernel void @permlane64_on_wave64(i32 %s) #2 !reqd_work_group_size !0 {
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %s) ; EXPECT: uniform
  ret void
}

; An image instruction writes one register for each bit of its first operand. A gather writes four.
define amdgpu_kernel void @channels(<8 x i32> %image, <4 x i32> %sampler, i32 %x, float %u) #0 {
  %two = call <4 x float> @llvm.amdgcn.image.load.1d.v4f32.i32.v8i32(i32 5, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %unwritten = extractelement <4 x float> %two, i32 2
  %frozen = freeze float %unwritten ; EXPECT: not uniform
  %four = call <4 x float> @llvm.amdgcn.image.load.1d.v4f32.i32.v8i32(i32 15, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %written = extractelement <4 x float> %four, i32 2
  %kept = freeze float %written ; EXPECT: uniform
  %gathered = call <4 x float> @llvm.amdgcn.image.gather4.lz.2d.v4f32.f32.v8i32.v4i32(i32 1, float %u, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0) ; EXPECT: uniform
  ret void
}

; With coarse derivatives a quad has one level of detail, which may come from an inactive lane.
define amdgpu_ps void @derivatives(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float inreg %u) #0 {
  %coarse = call float @llvm.amdgcn.image.sample.cd.1d.f32.f32.f32.v8i32.v4i32(i32 1, float %u, float %u, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0) ; EXPECT: not uniform
  %fine = call float @llvm.amdgcn.image.sample.d.1d.f32.f32.f32.v8i32.v4i32(i32 1, float %u, float %u, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0) ; EXPECT: uniform
  ret void
}

; A predicate of the wrong kind gives poison.
define amdgpu_kernel void @predicates(i32 %s) #0 {
  %of_floats = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %s, i32 0, i32 1)
  %frozen = freeze i64 %of_floats ; EXPECT: not uniform
  %of_integers = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %s, i32 0, i32 32)
  %kept = freeze i64 %of_integers ; EXPECT: uniform
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx900" }
attributes #1 = { convergent "target-cpu"="gfx1100" "uniform-work-group-size"="true" }
attributes #2 = { convergent "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" "uniform-work-group-size"="true" }

!0 = !{i32 64, i32 1, i32 1}
