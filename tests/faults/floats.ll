; Fast-math flags on operations that only move floats, and comparisons across lanes.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: not valid
define float @src_nsz_fneg(float noundef %v) #0 {
  %r = fneg float %v
  ret float %r
}
define float @tgt_nsz_fneg(float noundef %v) #0 {
  %r = fneg nsz float %v
  ret float %r
}

; EXPECT: not valid
define float @src_nsz_select(float noundef %v, i1 noundef %c) #0 {
  %r = select i1 %c, float %v, float 1.0
  ret float %r
}
define float @tgt_nsz_select(float noundef %v, i1 noundef %c) #0 {
  %r = select nsz i1 %c, float %v, float 1.0
  ret float %r
}

; EXPECT: invalid
define float @src_nnan_rfl(float noundef %v) #0 {
  %r = call float @llvm.amdgcn.readfirstlane.f32(float %v)
  ret float %r
}
define float @tgt_nnan_rfl(float noundef %v) #0 {
  %r = call nnan float @llvm.amdgcn.readfirstlane.f32(float %v)
  ret float %r
}

; EXPECT: invalid
define float @src_nnan_added(float noundef %v) #0 {
  %r = fadd float %v, 1.0
  ret float %r
}
define float @tgt_nnan_added(float noundef %v) #0 {
  %r = fadd nnan float %v, 1.0
  ret float %r
}

; EXPECT: valid
define i64 @src_fcmp(float noundef %v) #0 {
  %c = fcmp olt float %v, 1.0
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  ret i64 %r
}
define i64 @tgt_fcmp(float noundef %v) #0 {
  %r = call i64 @llvm.amdgcn.fcmp.i64.f32(float %v, float 1.0, i32 4)
  ret i64 %r
}

; EXPECT: invalid
define i64 @src_fcmp_wrong(float noundef %v) #0 {
  %c = fcmp olt float %v, 1.0
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  ret i64 %r
}
define i64 @tgt_fcmp_wrong(float noundef %v) #0 {
  %r = call i64 @llvm.amdgcn.fcmp.i64.f32(float %v, float 1.0, i32 12)
  ret i64 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
