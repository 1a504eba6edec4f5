; Moving permlane64 from the result of a float operator to one operand. The other operand must be uniform:
; in each `_varying` twin a lane ends up using its own %w, where it should get the %w of the lane that is
; read.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define float @src_fadd(float %v, float inreg noundef %s) #0 {
  %q = fadd float %v, %s
  %r = call float @llvm.amdgcn.permlane64.f32(float %q)
  ret float %r
}
define float @tgt_fadd(float %v, float inreg noundef %s) #0 {
  %f = call float @llvm.amdgcn.permlane64.f32(float %v)
  %r = fadd float %f, %s
  ret float %r
}

; EXPECT: invalid
define float @src_fadd_varying(float %v, float noundef %w) #0 {
  %q = fadd float %v, %w
  %r = call float @llvm.amdgcn.permlane64.f32(float %q)
  ret float %r
}
define float @tgt_fadd_varying(float %v, float noundef %w) #0 {
  %f = call float @llvm.amdgcn.permlane64.f32(float %v)
  %r = fadd float %f, %w
  ret float %r
}

; EXPECT: valid
define float @src_fsub(float %v, float inreg noundef %s) #0 {
  %q = fsub float %s, %v
  %r = call float @llvm.amdgcn.permlane64.f32(float %q)
  ret float %r
}
define float @tgt_fsub(float %v, float inreg noundef %s) #0 {
  %f = call float @llvm.amdgcn.permlane64.f32(float %v)
  %r = fsub float %s, %f
  ret float %r
}

; EXPECT: invalid
define float @src_fsub_varying(float %v, float noundef %w) #0 {
  %q = fsub float %w, %v
  %r = call float @llvm.amdgcn.permlane64.f32(float %q)
  ret float %r
}
define float @tgt_fsub_varying(float %v, float noundef %w) #0 {
  %f = call float @llvm.amdgcn.permlane64.f32(float %v)
  %r = fsub float %w, %f
  ret float %r
}

; EXPECT: valid
define float @src_fmul(float %v, float inreg noundef %s) #0 {
  %q = fmul float %v, %s
  %r = call float @llvm.amdgcn.permlane64.f32(float %q)
  ret float %r
}
define float @tgt_fmul(float %v, float inreg noundef %s) #0 {
  %f = call float @llvm.amdgcn.permlane64.f32(float %v)
  %r = fmul float %f, %s
  ret float %r
}

; EXPECT: invalid
define float @src_fmul_varying(float %v, float noundef %w) #0 {
  %q = fmul float %v, %w
  %r = call float @llvm.amdgcn.permlane64.f32(float %q)
  ret float %r
}
define float @tgt_fmul_varying(float %v, float noundef %w) #0 {
  %f = call float @llvm.amdgcn.permlane64.f32(float %v)
  %r = fmul float %f, %w
  ret float %r
}

; EXPECT: valid
define float @src_fdiv(float %v, float inreg noundef %s) #0 {
  %q = fdiv float %v, %s
  %r = call float @llvm.amdgcn.permlane64.f32(float %q)
  ret float %r
}
define float @tgt_fdiv(float %v, float inreg noundef %s) #0 {
  %f = call float @llvm.amdgcn.permlane64.f32(float %v)
  %r = fdiv float %f, %s
  ret float %r
}

; EXPECT: invalid
define float @src_fdiv_varying(float %v, float noundef %w) #0 {
  %q = fdiv float %v, %w
  %r = call float @llvm.amdgcn.permlane64.f32(float %q)
  ret float %r
}
define float @tgt_fdiv_varying(float %v, float noundef %w) #0 {
  %f = call float @llvm.amdgcn.permlane64.f32(float %v)
  %r = fdiv float %f, %w
  ret float %r
}

; EXPECT: valid
define float @src_frem(float %v, float inreg noundef %s) #0 {
  %q = frem float %v, %s
  %r = call float @llvm.amdgcn.permlane64.f32(float %q)
  ret float %r
}
define float @tgt_frem(float %v, float inreg noundef %s) #0 {
  %f = call float @llvm.amdgcn.permlane64.f32(float %v)
  %r = frem float %f, %s
  ret float %r
}

; EXPECT: invalid
define float @src_frem_varying(float %v, float noundef %w) #0 {
  %q = frem float %v, %w
  %r = call float @llvm.amdgcn.permlane64.f32(float %q)
  ret float %r
}
define float @tgt_frem_varying(float %v, float noundef %w) #0 {
  %f = call float @llvm.amdgcn.permlane64.f32(float %v)
  %r = frem float %f, %w
  ret float %r
}

; A unary operator needs no condition.
; EXPECT: valid
define float @src_fneg(float %v) #0 {
  %q = fneg float %v
  %r = call float @llvm.amdgcn.permlane64.f32(float %q)
  ret float %r
}
define float @tgt_fneg(float %v) #0 {
  %f = call float @llvm.amdgcn.permlane64.f32(float %v)
  %r = fneg float %f
  ret float %r
}

; Subtracting from +0 is not a negation: it gives +0 for +0.
; EXPECT: invalid
define float @src_fneg_as_fsub(float %v) #0 {
  %q = fneg float %v
  %r = call float @llvm.amdgcn.permlane64.f32(float %q)
  ret float %r
}
define float @tgt_fneg_as_fsub(float %v) #0 {
  %f = call float @llvm.amdgcn.permlane64.f32(float %v)
  %r = fsub float 0.0, %f
  ret float %r
}

attributes #0 = { convergent "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" }
