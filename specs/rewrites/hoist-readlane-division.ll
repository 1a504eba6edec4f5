; Moving readlane from the result of a division to one operand. The other operand must be uniform: in each
; `_varying` twin a lane ends up using its own %w, where it should get the %w of the lane that is read. In
; each `_divisor` rule, reading an inactive lane gave a poison result and now gives a poison divisor.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_udiv(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %q = udiv i32 %v, %s
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_udiv(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = udiv i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_udiv_varying(i32 %v, i32 noundef %w, i32 inreg noundef %l) #0 {
  %q = udiv i32 %v, %w
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_udiv_varying(i32 %v, i32 noundef %w, i32 inreg noundef %l) #0 {
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = udiv i32 %f, %w
  ret i32 %r
}

; EXPECT: invalid by the inactive-lane rule
define i32 @src_udiv_divisor(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %q = udiv i32 %s, %v
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_udiv_divisor(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = udiv i32 %s, %f
  ret i32 %r
}

; EXPECT: valid
define i32 @src_urem(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %q = urem i32 %v, %s
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_urem(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = urem i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_urem_varying(i32 %v, i32 noundef %w, i32 inreg noundef %l) #0 {
  %q = urem i32 %v, %w
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_urem_varying(i32 %v, i32 noundef %w, i32 inreg noundef %l) #0 {
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = urem i32 %f, %w
  ret i32 %r
}

; EXPECT: invalid by the inactive-lane rule
define i32 @src_urem_divisor(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %q = urem i32 %s, %v
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_urem_divisor(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = urem i32 %s, %f
  ret i32 %r
}

; A poison dividend may be the least integer, which overflows when it is divided by -1.
; EXPECT: invalid by the inactive-lane rule
define i32 @src_sdiv(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %q = sdiv i32 %v, %s
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_sdiv(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = sdiv i32 %f, %s
  ret i32 %r
}

; EXPECT: valid
define i32 @src_sdiv_not_by_minus_one(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %fits = icmp ne i32 %s, -1
  call void @llvm.assume(i1 %fits)
  %q = sdiv i32 %v, %s
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_sdiv_not_by_minus_one(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %fits = icmp ne i32 %s, -1
  call void @llvm.assume(i1 %fits)
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = sdiv i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_sdiv_varying(i32 %v, i32 noundef %w, i32 inreg noundef %l) #0 {
  %q = sdiv i32 %v, %w
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_sdiv_varying(i32 %v, i32 noundef %w, i32 inreg noundef %l) #0 {
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = sdiv i32 %f, %w
  ret i32 %r
}

; EXPECT: invalid by the inactive-lane rule
define i32 @src_sdiv_divisor(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %q = sdiv i32 %s, %v
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_sdiv_divisor(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = sdiv i32 %s, %f
  ret i32 %r
}

; A poison dividend may be the least integer, which overflows when it is divided by -1.
; EXPECT: invalid by the inactive-lane rule
define i32 @src_srem(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %q = srem i32 %v, %s
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_srem(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = srem i32 %f, %s
  ret i32 %r
}

; EXPECT: valid
define i32 @src_srem_not_by_minus_one(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %fits = icmp ne i32 %s, -1
  call void @llvm.assume(i1 %fits)
  %q = srem i32 %v, %s
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_srem_not_by_minus_one(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %fits = icmp ne i32 %s, -1
  call void @llvm.assume(i1 %fits)
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = srem i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_srem_varying(i32 %v, i32 noundef %w, i32 inreg noundef %l) #0 {
  %q = srem i32 %v, %w
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_srem_varying(i32 %v, i32 noundef %w, i32 inreg noundef %l) #0 {
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = srem i32 %f, %w
  ret i32 %r
}

; EXPECT: invalid by the inactive-lane rule
define i32 @src_srem_divisor(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %q = srem i32 %s, %v
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_srem_divisor(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = srem i32 %s, %f
  ret i32 %r
}

; The divisor can move if the lane is known to be active.
; EXPECT: valid
define i32 @src_udiv_divisor_of_active_lane(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %on = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %wide = zext i32 %l to i64
  %from = lshr i64 %on, %wide
  %active = trunc i64 %from to i1
  call void @llvm.assume(i1 %active)
  %q = udiv i32 %s, %v
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_udiv_divisor_of_active_lane(i32 %v, i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %on = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %wide = zext i32 %l to i64
  %from = lshr i64 %on, %wide
  %active = trunc i64 %from to i1
  call void @llvm.assume(i1 %active)
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = udiv i32 %s, %f
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
