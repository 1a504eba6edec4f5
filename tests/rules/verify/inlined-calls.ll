; An inlined call keeps what its flags, its convention and its callee's float mode mean.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: not valid
define float @src_flag_on_inlined_call(float noundef %x) #0 {
  %r = call float @same(float %x)
  ret float %r
}
define float @tgt_flag_on_inlined_call(float noundef %x) #0 {
  %r = call nnan float @same(float %x)
  ret float %r
}
define float @same(float %x) {
  ret float %x
}
define fastcc float @fast(float %x) {
  ret float %x
}

; EXPECT: not valid
define float @src_convention_dropped(float noundef %x) #0 {
  %r = call fastcc float @fast(float %x)
  ret float %r
}
define float @tgt_convention_dropped(float noundef %x) #0 {
  %r = call float @fast(float %x)
  ret float %r
}
define float @flush(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fadd float %x, %x
  ret float %r
}

; EXPECT: not valid
define float @src_float_mode_changed(float noundef %x) #0 {
  %r = call float @flush(float %x)
  ret float %r
}
define float @tgt_float_mode_changed(float noundef %x) #0 {
  %r = fadd float %x, %x
  ret float %r
}

define range(i32 0, 4) i32 @small_result(i32 %v) {
  ret i32 %v
}

define i32 @small_argument(i32 range(i32 0, 4) %v) {
  ret i32 %v
}

; A call's own range does not lift its callee's.
; EXPECT: not valid
define i32 @src_two_ranges_of_a_result(i32 noundef range(i32 0, 8) %v) {
  ret i32 %v
}
define i32 @tgt_two_ranges_of_a_result(i32 noundef range(i32 0, 8) %v) {
  %r = call range(i32 0, 8) i32 @small_result(i32 %v)
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_two_ranges_of_an_argument(i32 noundef range(i32 0, 8) %v) {
  ret i32 %v
}
define i32 @tgt_two_ranges_of_an_argument(i32 noundef range(i32 0, 8) %v) {
  %r = call i32 @small_argument(i32 range(i32 0, 8) %v)
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
