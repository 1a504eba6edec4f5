; Ballots, and the intrinsics that read them.

target triple = "amdgcn-amd-amdhsa"

; Predicate 36 is `ult`, and 40 is `slt`.
; EXPECT: valid
define i64 @src_icmp(i32 noundef %v, i32 noundef %w) #0 {
  %c = icmp ult i32 %v, %w
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  ret i64 %r
}
define i64 @tgt_icmp(i32 noundef %v, i32 noundef %w) #0 {
  %r = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %v, i32 %w, i32 36)
  ret i64 %r
}

; EXPECT: invalid
define i64 @src_icmp_wrong(i32 noundef %v, i32 noundef %w) #0 {
  %c = icmp ult i32 %v, %w
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  ret i64 %r
}
define i64 @tgt_icmp_wrong(i32 noundef %v, i32 noundef %w) #0 {
  %r = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %v, i32 %w, i32 40)
  ret i64 %r
}

; Predicate 4 is `olt`, and 12 is `ult`.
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

; EXPECT: valid
define i1 @src_inverse(i1 noundef %c) #0 {
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %r = call i1 @llvm.amdgcn.inverse.ballot.i64(i64 %votes)
  ret i1 %r
}
define i1 @tgt_inverse(i1 noundef %c) #0 {
  ret i1 %c
}

; EXPECT: invalid
define i1 @src_inverse_wrong(i1 noundef %c) #0 {
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %r = call i1 @llvm.amdgcn.inverse.ballot.i64(i64 %votes)
  ret i1 %r
}
define i1 @tgt_inverse_wrong(i1 noundef %c) #0 {
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %r = icmp ne i64 %votes, 0
  ret i1 %r
}

; Inactive lanes vote neither way.
; EXPECT: valid
define i64 @src_complement(i1 noundef %c) #0 {
  %not = xor i1 %c, true
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 %not)
  ret i64 %r
}
define i64 @tgt_complement(i1 noundef %c) #0 {
  %on = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %r = xor i64 %votes, %on
  ret i64 %r
}

; EXPECT: invalid
define i64 @src_complement_wrong(i1 noundef %c) #0 {
  %not = xor i1 %c, true
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 %not)
  ret i64 %r
}
define i64 @tgt_complement_wrong(i1 noundef %c) #0 {
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %r = xor i64 %votes, -1
  ret i64 %r
}

; EXPECT: valid
define i64 @src_wide_ballot_in_wave32(i1 noundef %c) #1 {
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  ret i64 %r
}
define i64 @tgt_wide_ballot_in_wave32(i1 noundef %c) #1 {
  %votes = call i32 @llvm.amdgcn.ballot.i32(i1 %c)
  %r = zext i32 %votes to i64
  ret i64 %r
}

; EXPECT: invalid
define i64 @src_wide_ballot_in_wave32_wrong(i1 noundef %c) #1 {
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  ret i64 %r
}
define i64 @tgt_wide_ballot_in_wave32_wrong(i1 noundef %c) #1 {
  %votes = call i32 @llvm.amdgcn.ballot.i32(i1 %c)
  %r = sext i32 %votes to i64
  ret i64 %r
}

; EXPECT: valid
define i32 @src_low_count_in_wave32() #1 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  ret i32 %lane
}
define i32 @tgt_low_count_in_wave32() #1 {
  %r = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_low_count_in_wave64() #0 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  ret i32 %lane
}
define i32 @tgt_low_count_in_wave64() #0 {
  %r = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_count_ignores_the_active_set(i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_count_ignores_the_active_set(i1 noundef %c) #0 {
entry:
  %f = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; EXPECT: valid
define i32 @src_known_wave_size() #0 {
  %r = call i32 @llvm.amdgcn.wavefrontsize()
  ret i32 %r
}
define i32 @tgt_known_wave_size() #0 {
  ret i32 64
}

; EXPECT: invalid
define i32 @src_open_wave_size() #3 {
  %r = call i32 @llvm.amdgcn.wavefrontsize()
  ret i32 %r
}
define i32 @tgt_open_wave_size() #3 {
  ret i32 64
}

; EXPECT: valid
define i32 @src_signed_minimum(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.min.i32(i32 %v, i32 0)
  ret i32 %r
}
define i32 @tgt_signed_minimum(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.min.i32(i32 %v, i32 1)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_signed_minimum_wrong(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.min.i32(i32 %v, i32 0)
  ret i32 %r
}
define i32 @tgt_signed_minimum_wrong(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.umin.i32(i32 %v, i32 0)
  ret i32 %r
}

; Only the full wave tells them apart.
; EXPECT: invalid
define i1 @src_one_lane_in_64() #0 {
  %on = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %r = icmp eq i64 %on, -1
  ret i1 %r
}
define i1 @tgt_one_lane_in_64() #0 {
  ret i1 false
}

; EXPECT: invalid
define i1 @src_ballot_spreads_poison(i1 %c) #0 {
  ret i1 false
}
define i1 @tgt_ballot_spreads_poison(i1 %c) #0 {
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %none = and i64 %votes, 0
  %r = trunc i64 %none to i1
  ret i1 %r
}

; EXPECT: valid
define i1 @src_ballot_of_defined_values(i1 noundef %c) #0 {
  ret i1 false
}
define i1 @tgt_ballot_of_defined_values(i1 noundef %c) #0 {
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %none = and i64 %votes, 0
  %r = trunc i64 %none to i1
  ret i1 %r
}

; It fails to select on wave64, so it is not the low half.
; EXPECT: unknown
define i32 @src_narrow_ballot_in_wave64(i1 noundef %c) "target-cpu"="gfx90a" convergent {
  %wide = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %r = trunc i64 %wide to i32
  ret i32 %r
}
define i32 @tgt_narrow_ballot_in_wave64(i1 noundef %c) "target-cpu"="gfx90a" convergent {
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 %c)
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
attributes #1 = { convergent "target-cpu"="gfx1100" }
attributes #2 = { convergent "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" }
attributes #3 = { convergent }
attributes #4 = { convergent "target-cpu"="gfx1201" "target-features"="+wavefrontsize64" }
