; Moving permlane64 from the result of a division to one operand. The other operand must be uniform: in each
; `_varying` twin a lane ends up using its own %w, where it should get the %w of the lane that is read. In
; each `_divisor` rule, reading an inactive lane gave a poison result and now gives a poison divisor.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_udiv(i32 %v, i32 inreg noundef %s) #0 {
  %q = udiv i32 %v, %s
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_udiv(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = udiv i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_udiv_varying(i32 %v, i32 noundef %w) #0 {
  %q = udiv i32 %v, %w
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_udiv_varying(i32 %v, i32 noundef %w) #0 {
  %f = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = udiv i32 %f, %w
  ret i32 %r
}

; EXPECT: invalid by the inactive-lane rule
define i32 @src_udiv_divisor(i32 %v, i32 inreg noundef %s) #0 {
  %q = udiv i32 %s, %v
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_udiv_divisor(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = udiv i32 %s, %f
  ret i32 %r
}

; EXPECT: valid
define i32 @src_urem(i32 %v, i32 inreg noundef %s) #0 {
  %q = urem i32 %v, %s
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_urem(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = urem i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_urem_varying(i32 %v, i32 noundef %w) #0 {
  %q = urem i32 %v, %w
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_urem_varying(i32 %v, i32 noundef %w) #0 {
  %f = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = urem i32 %f, %w
  ret i32 %r
}

; EXPECT: invalid by the inactive-lane rule
define i32 @src_urem_divisor(i32 %v, i32 inreg noundef %s) #0 {
  %q = urem i32 %s, %v
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_urem_divisor(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = urem i32 %s, %f
  ret i32 %r
}

; A poison dividend may be the least integer, which overflows when it is divided by -1.
; EXPECT: invalid by the inactive-lane rule
define i32 @src_sdiv(i32 %v, i32 inreg noundef %s) #0 {
  %q = sdiv i32 %v, %s
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_sdiv(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = sdiv i32 %f, %s
  ret i32 %r
}

; EXPECT: valid
define i32 @src_sdiv_not_by_minus_one(i32 %v, i32 inreg noundef %s) #0 {
  %fits = icmp ne i32 %s, -1
  call void @llvm.assume(i1 %fits)
  %q = sdiv i32 %v, %s
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_sdiv_not_by_minus_one(i32 %v, i32 inreg noundef %s) #0 {
  %fits = icmp ne i32 %s, -1
  call void @llvm.assume(i1 %fits)
  %f = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = sdiv i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_sdiv_varying(i32 %v, i32 noundef %w) #0 {
  %q = sdiv i32 %v, %w
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_sdiv_varying(i32 %v, i32 noundef %w) #0 {
  %f = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = sdiv i32 %f, %w
  ret i32 %r
}

; EXPECT: invalid by the inactive-lane rule
define i32 @src_sdiv_divisor(i32 %v, i32 inreg noundef %s) #0 {
  %q = sdiv i32 %s, %v
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_sdiv_divisor(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = sdiv i32 %s, %f
  ret i32 %r
}

; A poison dividend may be the least integer, which overflows when it is divided by -1.
; EXPECT: invalid by the inactive-lane rule
define i32 @src_srem(i32 %v, i32 inreg noundef %s) #0 {
  %q = srem i32 %v, %s
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_srem(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = srem i32 %f, %s
  ret i32 %r
}

; EXPECT: valid
define i32 @src_srem_not_by_minus_one(i32 %v, i32 inreg noundef %s) #0 {
  %fits = icmp ne i32 %s, -1
  call void @llvm.assume(i1 %fits)
  %q = srem i32 %v, %s
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_srem_not_by_minus_one(i32 %v, i32 inreg noundef %s) #0 {
  %fits = icmp ne i32 %s, -1
  call void @llvm.assume(i1 %fits)
  %f = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = srem i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_srem_varying(i32 %v, i32 noundef %w) #0 {
  %q = srem i32 %v, %w
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_srem_varying(i32 %v, i32 noundef %w) #0 {
  %f = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = srem i32 %f, %w
  ret i32 %r
}

; EXPECT: invalid by the inactive-lane rule
define i32 @src_srem_divisor(i32 %v, i32 inreg noundef %s) #0 {
  %q = srem i32 %s, %v
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_srem_divisor(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  %r = srem i32 %s, %f
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" }
