; Which cross-lane results are uniform. Every lane of these kernels is active unless a branch says
; otherwise.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @broadcasts(i32 noundef %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x) ; EXPECT: uniform
  %chosen = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 %n) ; EXPECT: uniform
  %votes = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %x, i32 %n, i32 36) ; EXPECT: uniform
  %real = uitofp i32 %x to float
  %float_votes = call i64 @llvm.amdgcn.fcmp.i64.f32(float %real, float 9.0, i32 4) ; EXPECT: uniform
  %odd = trunc i32 %x to i1
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %odd) ; EXPECT: uniform
  %bit = call i1 @llvm.amdgcn.inverse.ballot.i64(i64 %mask) ; EXPECT: divergent
  %all = call i1 @llvm.amdgcn.inverse.ballot.i64(i64 -1) ; EXPECT: uniform
  %sum = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %x, i32 0) ; EXPECT: uniform
  %written = call i32 @llvm.amdgcn.writelane.i32(i32 %n, i32 3, i32 0) ; EXPECT: divergent
  %rewritten = call i32 @llvm.amdgcn.writelane.i32(i32 %n, i32 3, i32 %n) ; EXPECT: uniform
  %size = call i32 @llvm.amdgcn.wavefrontsize() ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @lane_ids() #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %start = sub i32 %x, %lane ; EXPECT: uniform
  %sticks_at_32 = sub i32 %x, %low ; EXPECT: divergent
  %of_constants = call i32 @llvm.amdgcn.mbcnt.lo(i32 1, i32 0) ; EXPECT: divergent
  %of_no_bits = call i32 @llvm.amdgcn.mbcnt.lo(i32 0, i32 7) ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @lane_ids_in_wave32(i32 noundef %n) #2 !reqd_work_group_size !0 {
  %high = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %n) ; EXPECT: uniform
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 %n) ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @permutes(i32 noundef %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %gathered = call i32 @llvm.amdgcn.ds.bpermute(i32 160, i32 %x) ; EXPECT: uniform
  %address = shl i32 %x, 2
  %own = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %x) ; EXPECT: divergent
  %scattered = call i32 @llvm.amdgcn.ds.permute(i32 0, i32 %n) ; EXPECT: not uniform
  %shuffled = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %x, i32 %n) ; EXPECT: uniform
  %by_lane = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %x, i32 %x) ; EXPECT: divergent
  %in_each_half = call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 0) ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @halves_of_wave64_on_gfx11() #3 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %gathered = call i32 @llvm.amdgcn.ds.bpermute(i32 160, i32 %x) ; EXPECT: divergent
  %swapped = call i32 @llvm.amdgcn.permlane64.i32(i32 %x) ; EXPECT: divergent
  ret void
}

; It is uniform, but nothing ties it to the linear id.
define amdgpu_kernel void @wave_id() #2 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %id = call i32 @llvm.amdgcn.wave.id() ; EXPECT: uniform
  %rank = lshr i32 %x, 5
  %same = icmp eq i32 %id, %rank
  %v = select i1 %same, i32 0, i32 %x ; EXPECT: not uniform
  ret void
}

; A lane whose source is inactive gets something else than its neighbours.
define void @inactive_sources(i32 inreg noundef %s, i32 noundef %v) #3 {
  %swapped = call i32 @llvm.amdgcn.permlane64.i32(i32 %s) ; EXPECT: not uniform
  %address = shl i32 %v, 2
  %gathered = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %s) ; EXPECT: not uniform
  %shuffled = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %s, i32 %v) ; EXPECT: not uniform
  %swizzled = call i32 @llvm.amdgcn.ds.swizzle(i32 %s, i32 1055) ; EXPECT: not uniform
  %mirrored = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %s, i32 320, i32 15, i32 15, i1 false) ; EXPECT: not uniform
  %read = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 5) ; EXPECT: uniform
  %frozen = freeze i32 %read ; EXPECT: not uniform
  ret void
}

define amdgpu_kernel void @dpp(i32 noundef %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %kept = call i32 @llvm.amdgcn.update.dpp.i32(i32 %n, i32 %n, i32 273, i32 15, i32 15, i1 false) ; EXPECT: uniform
  %row_starts_keep_old = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %n, i32 273, i32 15, i32 15, i1 false) ; EXPECT: divergent
  %row_starts_get_zero = call i32 @llvm.amdgcn.update.dpp.i32(i32 %n, i32 %n, i32 273, i32 15, i32 15, i1 true) ; EXPECT: divergent
  %masked_row = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %n, i32 228, i32 7, i32 15, i1 false) ; EXPECT: divergent
  %masked_bank = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %n, i32 228, i32 15, i32 7, i1 false) ; EXPECT: divergent
  %all_masked = call i32 @llvm.amdgcn.update.dpp.i32(i32 %n, i32 %x, i32 228, i32 0, i32 15, i1 false) ; EXPECT: uniform
  %quad_leader = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 0, i32 15, i32 15, i1 false) ; EXPECT: divergent
  ret void
}

; Each arm saw its own lanes.
define void @ballot_after_a_join(i1 noundef %c) #0 {
entry:
  br i1 %c, label %one, label %two
one:
  %a = call i64 @llvm.amdgcn.ballot.i64(i1 true) ; EXPECT: uniform
  br label %join
two:
  %b = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  br label %join
join:
  %mask = phi i64 [ %a, %one ], [ %b, %two ] ; EXPECT: divergent
  ret void
}

define void @waterfall(i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %mine = icmp eq i32 %v, %first
  br i1 %mine, label %work, label %latch
work:
  %inside = add i32 %v, 1 ; EXPECT: uniform
  br label %latch
latch:
  br i1 %mine, label %exit, label %loop
exit:
  %after = add i32 %first, 1 ; EXPECT: divergent
  ret void
}

; Inactive lanes hold a value too, which need not be the same.
define void @set_inactive(i32 inreg noundef %s) #0 {
  %v = call i32 @llvm.amdgcn.set.inactive.i32(i32 %s, i32 0) ; EXPECT: unknown
  %plain = add i32 %s, 1 ; EXPECT: uniform
  ret void
}

define void @strict_wwm(i32 inreg noundef %s) #0 {
  %v = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %s) ; EXPECT: uniform
  %filled = call i32 @llvm.amdgcn.set.inactive.i32(i32 %s, i32 0) ; EXPECT: unknown
  %next = call i32 @llvm.amdgcn.update.dpp.i32(i32 %s, i32 %filled, i32 273, i32 15, i32 15, i1 false)
  %moved = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %next) ; EXPECT: divergent
  %last = call i32 @llvm.amdgcn.readlane.i32(i32 %next, i32 63)
  %read = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %last) ; EXPECT: uniform
  ret void
}

; In the other modes the whole function is refused.
define void @wwm(i32 inreg noundef %s) #0 {
  %v = call i32 @llvm.amdgcn.wwm.i32(i32 %s) ; EXPECT: unknown
  %plain = add i32 %s, 1 ; EXPECT: unknown
  ret void
}

define void @wqm(i32 inreg noundef %s) #0 {
  %v = call i32 @llvm.amdgcn.wqm.i32(i32 %s) ; EXPECT: unknown
  %plain = add i32 %s, 1 ; EXPECT: unknown
  ret void
}

define void @softwqm(i32 inreg noundef %s) #0 {
  %v = call i32 @llvm.amdgcn.softwqm.i32(i32 %s) ; EXPECT: unknown
  %plain = add i32 %s, 1 ; EXPECT: unknown
  ret void
}

define void @strict_wqm(i32 inreg noundef %s) #0 {
  %v = call i32 @llvm.amdgcn.strict.wqm.i32(i32 %s) ; EXPECT: unknown
  %plain = add i32 %s, 1 ; EXPECT: unknown
  ret void
}

define void @init_whole_wave(i32 inreg noundef %s) #0 {
  %v = call i1 @llvm.amdgcn.init.whole.wave() ; EXPECT: unknown
  %plain = add i32 %s, 1 ; EXPECT: unknown
  ret void
}

define amdgpu_gfx_whole_wave void @whole_wave(i1 %active) #0 {
  %plain = call i32 @llvm.amdgcn.wavefrontsize() ; EXPECT: unknown
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
attributes #2 = { convergent "target-cpu"="gfx1201" "uniform-work-group-size"="true" }
attributes #3 = { convergent "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" "uniform-work-group-size" }
!0 = !{i32 256, i32 1, i32 1}
