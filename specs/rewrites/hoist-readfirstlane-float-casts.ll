; Moving readfirstlane from the result of a float conversion to its operand. Each wrong twin rebuilds the
; conversion carelessly.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define float @src_fptrunc(double %v) #0 {
  %q = fptrunc double %v to float
  %r = call float @llvm.amdgcn.readfirstlane.f32(float %q)
  ret float %r
}
define float @tgt_fptrunc(double %v) #0 {
  %f = call double @llvm.amdgcn.readfirstlane.f64(double %v)
  %r = fptrunc double %f to float
  ret float %r
}

; The value passes through a narrower type.
; EXPECT: invalid
define float @src_fptrunc_wrong(double %v) #0 {
  %q = fptrunc double %v to float
  %r = call float @llvm.amdgcn.readfirstlane.f32(float %q)
  ret float %r
}
define float @tgt_fptrunc_wrong(double %v) #0 {
  %f = call double @llvm.amdgcn.readfirstlane.f64(double %v)
  %g = fptrunc double %f to half
  %r = fpext half %g to float
  ret float %r
}

; EXPECT: valid
define double @src_fpext(float %v) #0 {
  %q = fpext float %v to double
  %r = call double @llvm.amdgcn.readfirstlane.f64(double %q)
  ret double %r
}
define double @tgt_fpext(float %v) #0 {
  %f = call float @llvm.amdgcn.readfirstlane.f32(float %v)
  %r = fpext float %f to double
  ret double %r
}

; The value passes through a narrower type.
; EXPECT: invalid
define double @src_fpext_wrong(float %v) #0 {
  %q = fpext float %v to double
  %r = call double @llvm.amdgcn.readfirstlane.f64(double %q)
  ret double %r
}
define double @tgt_fpext_wrong(float %v) #0 {
  %f = call float @llvm.amdgcn.readfirstlane.f32(float %v)
  %g = fptrunc float %f to half
  %r = fpext half %g to double
  ret double %r
}

; EXPECT: valid
define i32 @src_fptoui(float %v) #0 {
  %q = fptoui float %v to i32
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_fptoui(float %v) #0 {
  %f = call float @llvm.amdgcn.readfirstlane.f32(float %v)
  %r = fptoui float %f to i32
  ret i32 %r
}

; Values from 2^31 on become poison.
; EXPECT: invalid
define i32 @src_fptoui_wrong(float %v) #0 {
  %q = fptoui float %v to i32
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_fptoui_wrong(float %v) #0 {
  %f = call float @llvm.amdgcn.readfirstlane.f32(float %v)
  %r = fptosi float %f to i32
  ret i32 %r
}

; EXPECT: valid
define i32 @src_fptosi(float %v) #0 {
  %q = fptosi float %v to i32
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_fptosi(float %v) #0 {
  %f = call float @llvm.amdgcn.readfirstlane.f32(float %v)
  %r = fptosi float %f to i32
  ret i32 %r
}

; Negative values become poison.
; EXPECT: invalid
define i32 @src_fptosi_wrong(float %v) #0 {
  %q = fptosi float %v to i32
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}
define i32 @tgt_fptosi_wrong(float %v) #0 {
  %f = call float @llvm.amdgcn.readfirstlane.f32(float %v)
  %r = fptoui float %f to i32
  ret i32 %r
}

; EXPECT: valid
define float @src_uitofp(i32 %v) #0 {
  %q = uitofp i32 %v to float
  %r = call float @llvm.amdgcn.readfirstlane.f32(float %q)
  ret float %r
}
define float @tgt_uitofp(i32 %v) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = uitofp i32 %f to float
  ret float %r
}

; The new cast has the other signedness.
; EXPECT: invalid
define float @src_uitofp_wrong(i32 %v) #0 {
  %q = uitofp i32 %v to float
  %r = call float @llvm.amdgcn.readfirstlane.f32(float %q)
  ret float %r
}
define float @tgt_uitofp_wrong(i32 %v) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = sitofp i32 %f to float
  ret float %r
}

; EXPECT: valid
define float @src_sitofp(i32 %v) #0 {
  %q = sitofp i32 %v to float
  %r = call float @llvm.amdgcn.readfirstlane.f32(float %q)
  ret float %r
}
define float @tgt_sitofp(i32 %v) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = sitofp i32 %f to float
  ret float %r
}

; The new cast has the other signedness.
; EXPECT: invalid
define float @src_sitofp_wrong(i32 %v) #0 {
  %q = sitofp i32 %v to float
  %r = call float @llvm.amdgcn.readfirstlane.f32(float %q)
  ret float %r
}
define float @tgt_sitofp_wrong(i32 %v) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = uitofp i32 %f to float
  ret float %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
