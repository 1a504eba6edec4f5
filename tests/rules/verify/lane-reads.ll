; What each intrinsic that moves a value between lanes reads.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_first_is_lowest_active(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_first_is_lowest_active(i32 noundef %v) #0 {
  %on = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %wide = call i64 @llvm.cttz.i64(i64 %on, i1 true)
  %index = trunc i64 %wide to i32
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %index)
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_first_is_not_lane_zero(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_first_is_not_lane_zero(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 0)
  ret i32 %r
}

; Lane 0 is first whenever it is active.
; EXPECT: valid
define i32 @src_lane_zero_is_first(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 0)
  ret i32 %r
}
define i32 @tgt_lane_zero_is_first(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_index_wraps_at_32(i32 noundef %v) #1 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 33)
  ret i32 %r
}
define i32 @tgt_index_wraps_at_32(i32 noundef %v) #1 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 1)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_index_wraps_at_64(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 65)
  ret i32 %r
}
define i32 @tgt_index_wraps_at_64(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 1)
  ret i32 %r
}

; With no GPU named, both sizes count.
; EXPECT: invalid
define i32 @src_index_in_either_wave(i32 noundef %v) #3 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 33)
  ret i32 %r
}
define i32 @tgt_index_in_either_wave(i32 noundef %v) #3 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 1)
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_index_becomes_divergent(i32 noundef %v, i32 noundef %w) #0 {
  %index = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %w)
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %index)
  ret i32 %r
}
define i32 @tgt_index_becomes_divergent(i32 noundef %v, i32 noundef %w) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %w)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_writelane(i32 noundef %v, i32 inreg noundef %s) #0 {
  %r = call i32 @llvm.amdgcn.writelane.i32(i32 %s, i32 67, i32 %v)
  ret i32 %r
}
define i32 @tgt_writelane(i32 noundef %v, i32 inreg noundef %s) #0 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %hit = icmp eq i32 %lane, 3
  %r = select i1 %hit, i32 %s, i32 %v
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_writelane_wrong(i32 noundef %v, i32 inreg noundef %s) #0 {
  %r = call i32 @llvm.amdgcn.writelane.i32(i32 %s, i32 67, i32 %v)
  ret i32 %r
}
define i32 @tgt_writelane_wrong(i32 noundef %v, i32 inreg noundef %s) #0 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %hit = icmp eq i32 %lane, 67
  %r = select i1 %hit, i32 %s, i32 %v
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_writelane_value_becomes_divergent(i32 noundef %v, i32 noundef %w) #0 {
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %w)
  %r = call i32 @llvm.amdgcn.writelane.i32(i32 %first, i32 0, i32 %v)
  ret i32 %r
}
define i32 @tgt_writelane_value_becomes_divergent(i32 noundef %v, i32 noundef %w) #0 {
  %r = call i32 @llvm.amdgcn.writelane.i32(i32 %w, i32 0, i32 %v)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_permlane64(i32 noundef %v) #2 {
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_permlane64(i32 noundef %v) #2 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %other = xor i32 %lane, 32
  %r = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %v, i32 %other)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_permlane64_wrong(i32 noundef %v) #2 {
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_permlane64_wrong(i32 noundef %v) #2 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %other = xor i32 %lane, 16
  %r = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %v, i32 %other)
  ret i32 %r
}

; The address counts bytes.
; EXPECT: valid
define i32 @src_bpermute(i32 noundef %v) #0 {
  %on = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %full = icmp eq i64 %on, -1
  call void @llvm.assume(i1 %full)
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 160, i32 %v)
  ret i32 %r
}
define i32 @tgt_bpermute(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 40)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_bpermute_wrong(i32 noundef %v) #0 {
  %on = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %full = icmp eq i64 %on, -1
  call void @llvm.assume(i1 %full)
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 160, i32 %v)
  ret i32 %r
}
define i32 @tgt_bpermute_wrong(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 32)
  ret i32 %r
}

; On gfx10 and gfx11 each half of a wave64 keeps to itself.
; EXPECT: invalid
define i32 @src_bpermute_in_halves(i32 noundef %v) #2 {
  %on = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %full = icmp eq i64 %on, -1
  call void @llvm.assume(i1 %full)
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 160, i32 %v)
  ret i32 %r
}
define i32 @tgt_bpermute_in_halves(i32 noundef %v) #2 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 40)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_bpermute_on_gfx12(i32 noundef %v) #4 {
  %on = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %full = icmp eq i64 %on, -1
  call void @llvm.assume(i1 %full)
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 160, i32 %v)
  ret i32 %r
}
define i32 @tgt_bpermute_on_gfx12(i32 noundef %v) #4 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 40)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_shuffle(i32 noundef %v, i32 inreg noundef %l) #0 {
  %r = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %v, i32 %l)
  ret i32 %r
}
define i32 @tgt_shuffle(i32 noundef %v, i32 inreg noundef %l) #0 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_shuffle_wrong(i32 noundef %v, i32 inreg noundef %l) #0 {
  %r = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %v, i32 %l)
  ret i32 %r
}
define i32 @tgt_shuffle_wrong(i32 noundef %v, i32 inreg noundef %l) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}

; EXPECT: valid
define i64 @src_wide_value(i64 noundef %v) #0 {
  %r = call i64 @llvm.amdgcn.readfirstlane.i64(i64 %v)
  ret i64 %r
}
define i64 @tgt_wide_value(i64 noundef %v) #0 {
  %halves = bitcast i64 %v to <2 x i32>
  %a = extractelement <2 x i32> %halves, i32 0
  %b = extractelement <2 x i32> %halves, i32 1
  %fa = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %a)
  %fb = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %b)
  %one = insertelement <2 x i32> poison, i32 %fa, i32 0
  %two = insertelement <2 x i32> %one, i32 %fb, i32 1
  %r = bitcast <2 x i32> %two to i64
  ret i64 %r
}

; EXPECT: invalid
define i64 @src_wide_value_wrong(i64 noundef %v) #0 {
  %r = call i64 @llvm.amdgcn.readfirstlane.i64(i64 %v)
  ret i64 %r
}
define i64 @tgt_wide_value_wrong(i64 noundef %v) #0 {
  %halves = bitcast i64 %v to <2 x i32>
  %a = extractelement <2 x i32> %halves, i32 0
  %b = extractelement <2 x i32> %halves, i32 1
  %fa = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %a)
  %fb = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %b)
  %one = insertelement <2 x i32> poison, i32 %fa, i32 0
  %two = insertelement <2 x i32> %one, i32 %b, i32 1
  %r = bitcast <2 x i32> %two to i64
  ret i64 %r
}

; A divergent value spoils only the lane that is written.
; EXPECT: invalid by the inactive-lane rule
define i32 @src_writelane_keeps_the_other_lanes(i32 noundef %v, i32 noundef %old) #0 {
  %r = call i32 @llvm.amdgcn.writelane.i32(i32 %v, i32 0, i32 %old)
  ret i32 %r
}
define i32 @tgt_writelane_keeps_the_other_lanes(i32 noundef %v, i32 noundef %old) #0 {
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %same = icmp eq i32 %v, %first
  %other = select i1 %same, i32 %old, i32 0
  %r = call i32 @llvm.amdgcn.writelane.i32(i32 %first, i32 0, i32 %other)
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
attributes #1 = { convergent "target-cpu"="gfx1100" }
attributes #2 = { convergent "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" }
attributes #3 = { convergent }
attributes #4 = { convergent "target-cpu"="gfx1201" "target-features"="+wavefrontsize64" }
