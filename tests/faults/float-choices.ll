; A float operation may have several results, but it has one at a time.
target triple = "amdgcn-amd-amdhsa"

; The source returns 0. The target returns bits(x) ^ bits(x * 1.0), which is not 0 for a signalling NaN
; or a flushed denormal.
; EXPECT: not valid
define i32 @src_times_one_both_ways(float noundef %x) {
  %a = fmul float %x, 1.0
  ret i32 0
}
define i32 @tgt_times_one_both_ways(float noundef %x) {
  %a = select i1 true, float %x, float %x
  %b = fmul float %x, 1.0
  %i = bitcast float %a to i32
  %j = bitcast float %b to i32
  %r = xor i32 %i, %j
  ret i32 %r
}

; The source stores one value twice. The target stores x * 1.0 and x, which differ for a signalling NaN.
; EXPECT: not valid
define void @src_times_one_by_form(float noundef %x, ptr addrspace(1) %p, ptr addrspace(3) %q) {
  %a = fmul float %x, 1.0
  store float %a, ptr addrspace(1) %p
  store float %a, ptr addrspace(3) %q
  ret void
}
define void @tgt_times_one_by_form(float noundef %x, ptr addrspace(1) %p, ptr addrspace(3) %q) {
  %a = fmul float %x, 1.0
  store float %a, ptr addrspace(1) %p
  store float %x, ptr addrspace(3) %q
  ret void
}

; The source stores one value twice. For x = -0.0 the target may store +0.0 and -0.0.
; EXPECT: not valid
define void @src_nsz_by_form(float noundef %x, i1 noundef %c, ptr addrspace(1) %p, ptr addrspace(3) %q) {
  %a = select nsz i1 %c, float %x, float %x
  store float %a, ptr addrspace(1) %p
  store float %a, ptr addrspace(3) %q
  ret void
}
define void @tgt_nsz_by_form(float noundef %x, i1 noundef %c, ptr addrspace(1) %p, ptr addrspace(3) %q) {
  %a = select nsz i1 %c, float %x, float %x
  store float %a, ptr addrspace(1) %p
  store float %x, ptr addrspace(3) %q
  ret void
}

; Under preserve-sign a denormal result may be flushed; LLVM's constant folder does just this.
; EXPECT: not invalid
define float @src_flushed_denormal() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fmul float 0x3810000000000000, 0.5
  ret float %r
}
define float @tgt_flushed_denormal() "denormal-fp-math"="preserve-sign,preserve-sign" {
  ret float 0.0
}

; With a preserve-sign input mode a denormal operand must be treated as zero, so the comparison is true.
; EXPECT: not invalid
define i1 @src_denormal_is_zero() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %c = fcmp oeq float 0x36A0000000000000, 0.0
  ret i1 %c
}
define i1 @tgt_denormal_is_zero() "denormal-fp-math"="preserve-sign,preserve-sign" {
  ret i1 true
}

; LangRef leaves the exponent of an infinity or a NaN unspecified, so any value refines it.
; EXPECT: not invalid
define i32 @src_frexp_of_infinity() {
  %f = call {float, i32} @llvm.frexp.f32.i32(float 0x7FF0000000000000)
  %r = extractvalue {float, i32} %f, 1
  ret i32 %r
}
define i32 @tgt_frexp_of_infinity() {
  ret i32 7
}
