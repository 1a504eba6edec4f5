; Moving readfirstlane from the result of an integer operator to one operand. The other operand must be
; uniform: in each `_varying` twin a lane ends up using its own %w, where it should get the %w of the lane
; that is read. Poison flags may stay.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_add(i32 %v, i32 inreg noundef %s) #0 {
  %q = add nsw i32 %v, %s
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_add(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = add nsw i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_add_varying(i32 %v, i32 noundef %w) #0 {
  %q = add nsw i32 %v, %w
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_add_varying(i32 %v, i32 noundef %w) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = add nsw i32 %f, %w
  ret i32 %r
}

; EXPECT: valid
define i32 @src_sub(i32 %v, i32 inreg noundef %s) #0 {
  %q = sub nuw i32 %s, %v
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_sub(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = sub nuw i32 %s, %f
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_sub_varying(i32 %v, i32 noundef %w) #0 {
  %q = sub nuw i32 %w, %v
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_sub_varying(i32 %v, i32 noundef %w) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = sub nuw i32 %w, %f
  ret i32 %r
}

; EXPECT: valid
define i32 @src_mul(i32 %v, i32 inreg noundef %s) #0 {
  %q = mul i32 %v, %s
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_mul(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = mul i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_mul_varying(i32 %v, i32 noundef %w) #0 {
  %q = mul i32 %v, %w
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_mul_varying(i32 %v, i32 noundef %w) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = mul i32 %f, %w
  ret i32 %r
}

; EXPECT: valid
define i32 @src_and(i32 %v, i32 inreg noundef %s) #0 {
  %q = and i32 %v, %s
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_and(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = and i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_and_varying(i32 %v, i32 noundef %w) #0 {
  %q = and i32 %v, %w
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_and_varying(i32 %v, i32 noundef %w) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = and i32 %f, %w
  ret i32 %r
}

; EXPECT: valid
define i32 @src_or(i32 %v, i32 inreg noundef %s) #0 {
  %q = or disjoint i32 %v, %s
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_or(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = or disjoint i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_or_varying(i32 %v, i32 noundef %w) #0 {
  %q = or disjoint i32 %v, %w
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_or_varying(i32 %v, i32 noundef %w) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = or disjoint i32 %f, %w
  ret i32 %r
}

; EXPECT: valid
define i32 @src_xor(i32 %v, i32 inreg noundef %s) #0 {
  %q = xor i32 %v, %s
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_xor(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = xor i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_xor_varying(i32 %v, i32 noundef %w) #0 {
  %q = xor i32 %v, %w
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_xor_varying(i32 %v, i32 noundef %w) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = xor i32 %f, %w
  ret i32 %r
}

; EXPECT: valid
define i32 @src_shl(i32 %v, i32 inreg noundef %s) #0 {
  %q = shl nuw i32 %v, %s
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_shl(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = shl nuw i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_shl_varying(i32 %v, i32 noundef %w) #0 {
  %q = shl nuw i32 %v, %w
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_shl_varying(i32 %v, i32 noundef %w) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = shl nuw i32 %f, %w
  ret i32 %r
}

; EXPECT: valid
define i32 @src_lshr(i32 %v, i32 inreg noundef %s) #0 {
  %q = lshr exact i32 %v, %s
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_lshr(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = lshr exact i32 %f, %s
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_lshr_varying(i32 %v, i32 noundef %w) #0 {
  %q = lshr exact i32 %v, %w
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_lshr_varying(i32 %v, i32 noundef %w) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = lshr exact i32 %f, %w
  ret i32 %r
}

; EXPECT: valid
define i32 @src_ashr(i32 %v, i32 inreg noundef %s) #0 {
  %q = ashr i32 %s, %v
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_ashr(i32 %v, i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = ashr i32 %s, %f
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_ashr_varying(i32 %v, i32 noundef %w) #0 {
  %q = ashr i32 %w, %v
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_ashr_varying(i32 %v, i32 noundef %w) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = ashr i32 %w, %f
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
