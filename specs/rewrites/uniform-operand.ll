; A lane read of a constant or a uniform value is that value. Of a varying one it is not.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_readfirstlane_of_constant() #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 77)
  ret i32 %r
}
define i32 @tgt_readfirstlane_of_constant() #0 {
  ret i32 77
}

; EXPECT: valid
define i32 @src_readfirstlane_of_poison() #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 poison)
  ret i32 %r
}
define i32 @tgt_readfirstlane_of_poison() #0 {
  ret i32 poison
}

; EXPECT: valid
define i32 @src_readfirstlane_of_uniform(i32 inreg noundef %s) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %s)
  ret i32 %r
}
define i32 @tgt_readfirstlane_of_uniform(i32 inreg noundef %s) #0 {
  ret i32 %s
}

; EXPECT: invalid
define i32 @src_readfirstlane_of_varying(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_readfirstlane_of_varying(i32 noundef %v) #0 {
  ret i32 %v
}

; EXPECT: valid
define i32 @src_readfirstlane_of_uniform_sum(i32 inreg noundef %s, i32 inreg noundef %t) #0 {
  %q = add i32 %s, %t
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_readfirstlane_of_uniform_sum(i32 inreg noundef %s, i32 inreg noundef %t) #0 {
  %r = add i32 %s, %t
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_readfirstlane_of_mixed_sum(i32 inreg noundef %s, i32 noundef %v) #0 {
  %q = add i32 %s, %v
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_readfirstlane_of_mixed_sum(i32 inreg noundef %s, i32 noundef %v) #0 {
  %r = add i32 %s, %v
  ret i32 %r
}

; EXPECT: valid
define i32 @src_readlane_of_constant(i32 inreg noundef %l) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 77, i32 %l)
  ret i32 %r
}
define i32 @tgt_readlane_of_constant(i32 inreg noundef %l) #0 {
  ret i32 77
}

; EXPECT: valid
define i32 @src_readlane_of_poison(i32 inreg noundef %l) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 poison, i32 %l)
  ret i32 %r
}
define i32 @tgt_readlane_of_poison(i32 inreg noundef %l) #0 {
  ret i32 poison
}

; EXPECT: valid
define i32 @src_readlane_of_uniform(i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %s, i32 %l)
  ret i32 %r
}
define i32 @tgt_readlane_of_uniform(i32 inreg noundef %s, i32 inreg noundef %l) #0 {
  ret i32 %s
}

; EXPECT: invalid
define i32 @src_readlane_of_varying(i32 noundef %v, i32 inreg noundef %l) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  ret i32 %r
}
define i32 @tgt_readlane_of_varying(i32 noundef %v, i32 inreg noundef %l) #0 {
  ret i32 %v
}

; EXPECT: valid
define i32 @src_readlane_of_uniform_sum(i32 inreg noundef %s, i32 inreg noundef %t, i32 inreg noundef %l) #0 {
  %q = add i32 %s, %t
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_readlane_of_uniform_sum(i32 inreg noundef %s, i32 inreg noundef %t, i32 inreg noundef %l) #0 {
  %r = add i32 %s, %t
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_readlane_of_mixed_sum(i32 inreg noundef %s, i32 noundef %v, i32 inreg noundef %l) #0 {
  %q = add i32 %s, %v
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_readlane_of_mixed_sum(i32 inreg noundef %s, i32 noundef %v, i32 inreg noundef %l) #0 {
  %r = add i32 %s, %v
  ret i32 %r
}

; EXPECT: valid
define i32 @src_permlane64_of_constant() #0 {
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 77)
  ret i32 %r
}
define i32 @tgt_permlane64_of_constant() #0 {
  ret i32 77
}

; EXPECT: valid
define i32 @src_permlane64_of_poison() #0 {
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 poison)
  ret i32 %r
}
define i32 @tgt_permlane64_of_poison() #0 {
  ret i32 poison
}

; EXPECT: valid
define i32 @src_permlane64_of_uniform(i32 inreg noundef %s) #0 {
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %s)
  ret i32 %r
}
define i32 @tgt_permlane64_of_uniform(i32 inreg noundef %s) #0 {
  ret i32 %s
}

; EXPECT: invalid
define i32 @src_permlane64_of_varying(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_permlane64_of_varying(i32 noundef %v) #0 {
  ret i32 %v
}

; EXPECT: valid
define i32 @src_permlane64_of_uniform_sum(i32 inreg noundef %s, i32 inreg noundef %t) #0 {
  %q = add i32 %s, %t
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_permlane64_of_uniform_sum(i32 inreg noundef %s, i32 inreg noundef %t) #0 {
  %r = add i32 %s, %t
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_permlane64_of_mixed_sum(i32 inreg noundef %s, i32 noundef %v) #0 {
  %q = add i32 %s, %v
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_permlane64_of_mixed_sum(i32 inreg noundef %s, i32 noundef %v) #0 {
  %r = add i32 %s, %v
  ret i32 %r
}

; The reverse fold reads a lane that may be inactive.
; EXPECT: invalid by the inactive-lane rule
define i32 @src_readlane_added(i32 inreg noundef %s) #0 {
  ret i32 %s
}
define i32 @tgt_readlane_added(i32 inreg noundef %s) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %s, i32 0)
  ret i32 %r
}

; The first active lane always exists.
; EXPECT: valid
define i32 @src_readfirstlane_added(i32 inreg noundef %s) #0 {
  ret i32 %s
}
define i32 @tgt_readfirstlane_added(i32 inreg noundef %s) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %s)
  ret i32 %r
}

; The source gives every lane the same value, and plain undef need not.
; EXPECT: invalid
define i32 @src_readfirstlane_of_undef() #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 undef)
  ret i32 %r
}
define i32 @tgt_readfirstlane_of_undef() #0 {
  ret i32 undef
}

; Any one constant will do.
; EXPECT: valid
define i32 @src_readfirstlane_of_undef_to_zero() #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 undef)
  ret i32 %r
}
define i32 @tgt_readfirstlane_of_undef_to_zero() #0 {
  ret i32 0
}

; On wave32 the instruction writes nothing, so any value may stand for its result. The reverse fold is wrong.
; EXPECT: valid
define i32 @src_permlane64_in_wave32(i32 noundef %v) #1 {
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_permlane64_in_wave32(i32 noundef %v) #1 {
  ret i32 %v
}

attributes #0 = { convergent "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" }
attributes #1 = { convergent "target-cpu"="gfx1100" }
