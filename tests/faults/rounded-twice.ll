; Lanes agree where a float is rounded once, as on a GPU.
target triple = "amdgcn-amd-amdhsa"

define void @long_to_float(i1 noundef %c) {
  %above_a_tie = select i1 %c, i64 1152921573326323713, i64 1152921573326324225
  %signed = sitofp i64 %above_a_tie to float ; EXPECT: not divergent
  %unsigned = uitofp i64 %above_a_tie to float ; EXPECT: not divergent
  %negative = sub i64 0, %above_a_tie
  %negated = sitofp i64 %negative to float ; EXPECT: not divergent
  %at_a_tie = select i1 %c, i64 1152921573326323713, i64 1152921573326323712
  %apart = sitofp i64 %at_a_tie to float ; EXPECT: divergent
  ret void
}

define void @round(i1 noundef %c) {
  %below_a_half = select i1 %c, float 0x3FDFFFFFE0000000, float 0.25
  %v = call float @llvm.round.f32(float %below_a_half) ; EXPECT: not divergent
  %at_a_half = select i1 %c, float 0x3FDFFFFFE0000000, float 0.5
  %apart = call float @llvm.round.f32(float %at_a_half) ; EXPECT: divergent
  ret void
}

define void @fraction(i1 noundef %c) {
  %a = select i1 %c, float 0xBD00000000000000, float 0.5
  %rest = call float @llvm.amdgcn.fract.f32(float %a) ; EXPECT: divergent
  %v = fcmp olt float %rest, 1.0 ; EXPECT: not divergent
  ret void
}
