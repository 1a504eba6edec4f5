target triple = "amdgcn-amd-amdhsa"

; A division that loses !fpmath keeps the source's terms, so it is taken to equal one that still has it.
; The target compares a correctly rounded quotient with an approximate one, and may return false.
; EXPECT: not valid
define i1 @src_fpmath(float noundef %x, float noundef %y) {
  %a = fdiv float %x, %y, !fpmath !0
  %b = fdiv float %x, %y, !fpmath !0
  ret i1 true
}
define i1 @tgt_fpmath(float noundef %x, float noundef %y) {
  %a = fdiv float %x, %y
  %b = fdiv float %x, %y, !fpmath !0
  %i = bitcast float %a to i32
  %j = bitcast float %b to i32
  %r = icmp eq i32 %i, %j
  ret i1 %r
}

; The same through a phi, for a dropped fast-math flag. The target may return something other than 0.
; EXPECT: not valid
define i32 @src_afn(float noundef %x, float noundef %y, i1 noundef %c) {
e:
  %a = fdiv afn float %x, %y
  br label %l
l:
  %p = phi float [%a, %e]
  %i = bitcast float %p to i32
  ret i32 0
}
define i32 @tgt_afn(float noundef %x, float noundef %y, i1 noundef %c) {
e:
  %a = fdiv float %x, %y
  br label %l
l:
  %p = phi float [%a, %e]
  %b = fdiv afn float %x, %y
  %i = bitcast float %p to i32
  %j = bitcast float %b to i32
  %r = xor i32 %i, %j
  ret i32 %r
}

!0 = !{float 2.5}
