; A read may give a part of what a wider one did, and constants may be folded.
target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_third_word(ptr addrspace(1) noundef %p) {
  %all = load <4 x i32>, ptr addrspace(1) %p, align 16
  %v = extractelement <4 x i32> %all, i64 2
  ret i32 %v
}
define i32 @tgt_third_word(ptr addrspace(1) noundef %p) {
  %at = getelementptr inbounds i8, ptr addrspace(1) %p, i64 8
  %v = load i32, ptr addrspace(1) %at, align 8
  ret i32 %v
}

; EXPECT: invalid
define i32 @src_another_word(ptr addrspace(1) noundef %p) {
  %all = load <4 x i32>, ptr addrspace(1) %p, align 16
  %v = extractelement <4 x i32> %all, i64 2
  ret i32 %v
}
define i32 @tgt_another_word(ptr addrspace(1) noundef %p) {
  %at = getelementptr inbounds i8, ptr addrspace(1) %p, i64 4
  %v = load i32, ptr addrspace(1) %at, align 4
  ret i32 %v
}

; EXPECT: invalid
define i32 @src_too_aligned(ptr addrspace(1) noundef %p) {
  %all = load <4 x i32>, ptr addrspace(1) %p, align 16
  %v = extractelement <4 x i32> %all, i64 2
  ret i32 %v
}
define i32 @tgt_too_aligned(ptr addrspace(1) noundef %p) {
  %at = getelementptr inbounds i8, ptr addrspace(1) %p, i64 8
  %v = load i32, ptr addrspace(1) %at, align 16
  ret i32 %v
}

; EXPECT: valid
define i32 @src_high_half(ptr addrspace(1) noundef %p) {
  %all = load i64, ptr addrspace(1) %p, align 8
  %high = lshr i64 %all, 32
  %v = trunc i64 %high to i32
  ret i32 %v
}
define i32 @tgt_high_half(ptr addrspace(1) noundef %p) {
  %at = getelementptr inbounds i8, ptr addrspace(1) %p, i64 4
  %v = load i32, ptr addrspace(1) %at, align 4
  ret i32 %v
}

; EXPECT: valid
define i32 @src_second_dword(ptr addrspace(8) inreg noundef %d, i32 noundef %at) {
  %all = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %d, i32 %at, i32 0, i32 0)
  %v = extractelement <2 x i32> %all, i64 1
  ret i32 %v
}
define i32 @tgt_second_dword(ptr addrspace(8) inreg noundef %d, i32 noundef %at) {
  %next = add i32 %at, 4
  %v = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %d, i32 %next, i32 0, i32 0)
  ret i32 %v
}

; EXPECT: not valid
define i32 @src_third_dword(ptr addrspace(8) inreg noundef %d, i32 noundef %at) {
  %all = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %d, i32 %at, i32 0, i32 0)
  %v = extractelement <2 x i32> %all, i64 1
  ret i32 %v
}
define i32 @tgt_third_dword(ptr addrspace(8) inreg noundef %d, i32 noundef %at) {
  %next = add i32 %at, 8
  %v = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %d, i32 %next, i32 0, i32 0)
  ret i32 %v
}

; A format converts a record, so the next dword is no channel of it.
; EXPECT: not valid
define i32 @src_next_record(ptr addrspace(8) inreg noundef %d, i32 noundef %at) {
  %all = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.format.v2i32(ptr addrspace(8) %d, i32 %at, i32 0, i32 0)
  %v = extractelement <2 x i32> %all, i64 1
  ret i32 %v
}
define i32 @tgt_next_record(ptr addrspace(8) inreg noundef %d, i32 noundef %at) {
  %next = add i32 %at, 4
  %v = call i32 @llvm.amdgcn.raw.ptr.buffer.load.format.i32(ptr addrspace(8) %d, i32 %next, i32 0, i32 0)
  ret i32 %v
}

; EXPECT: valid
define float @src_blue_channel(<8 x i32> inreg noundef %image, i32 noundef %x) {
  %all = call <3 x float> @llvm.amdgcn.image.load.1d.v3f32.i32.v8i32(i32 13, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %v = extractelement <3 x float> %all, i64 1
  ret float %v
}
define float @tgt_blue_channel(<8 x i32> inreg noundef %image, i32 noundef %x) {
  %v = call float @llvm.amdgcn.image.load.1d.f32.i32.v8i32(i32 4, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret float %v
}

; EXPECT: not valid
define float @src_green_channel(<8 x i32> inreg noundef %image, i32 noundef %x) {
  %all = call <3 x float> @llvm.amdgcn.image.load.1d.v3f32.i32.v8i32(i32 13, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %v = extractelement <3 x float> %all, i64 1
  ret float %v
}
define float @tgt_green_channel(<8 x i32> inreg noundef %image, i32 noundef %x) {
  %v = call float @llvm.amdgcn.image.load.1d.f32.i32.v8i32(i32 2, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret float %v
}

; EXPECT: valid
define float @src_sum_of_constants(float noundef %x) {
  %i = add i32 1, 2
  %c = sitofp i32 %i to float
  %d = fadd contract float %c, 0.5
  %r = fmul float %x, %d
  ret float %r
}
define float @tgt_sum_of_constants(float noundef %x) {
  %r = fmul float %x, 3.5
  ret float %r
}

; EXPECT: invalid
define float @src_wrong_sum(float noundef %x) {
  %r = fadd float 3.0, 0.5
  ret float %r
}
define float @tgt_wrong_sum(float noundef %x) {
  ret float 3.25
}

; A GPU may flush it.
; EXPECT: not valid
define float @src_denormal_product(float noundef %x) {
  ret float 0x3800000000000000
}
define float @tgt_denormal_product(float noundef %x) {
  %r = fmul float 0x3810000000000000, 0.5
  ret float %r
}

; EXPECT: valid
define float @src_halved(float noundef %x) {
  %r = fdiv float %x, 2.0
  ret float %r
}
define float @tgt_halved(float noundef %x) {
  %r = fmul float %x, 0.5
  ret float %r
}

; EXPECT: invalid
define float @src_third(float noundef %x) {
  %r = fdiv float %x, 3.0
  ret float %r
}
define float @tgt_third(float noundef %x) {
  %r = fmul float %x, 0x3FD5555560000000
  ret float %r
}

; EXPECT: valid
define float @src_doubled(float noundef %x) {
  %r = fadd float %x, %x
  ret float %r
}
define float @tgt_doubled(float noundef %x) {
  %r = fmul float %x, 2.0
  ret float %r
}

; EXPECT: valid
define float @src_times_one(float noundef %x) {
  %r = fmul float %x, 1.0
  ret float %r
}
define float @tgt_times_one(float noundef %x) {
  ret float %x
}

; It may quiet a NaN.
; EXPECT: not valid
define float @src_product_added(float noundef %x) {
  ret float %x
}
define float @tgt_product_added(float noundef %x) {
  %r = fmul float %x, 1.0
  ret float %r
}

; EXPECT: invalid
define float @src_plus_zero(float noundef %x) {
  %r = fadd float %x, 0.0
  ret float %r
}
define float @tgt_plus_zero(float noundef %x) {
  ret float %x
}
