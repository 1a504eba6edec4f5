; set.inactive and strict.wwm, and the permutes between rows that scans use.
target triple = "amdgcn-amd-amdhsa"

; The active lanes see only their own values.
; EXPECT: valid
define i32 @src_copies(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 0)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %f)
  ret i32 %r
}
define i32 @tgt_copies(i32 noundef %v) #0 {
  ret i32 %v
}

; EXPECT: valid
define i32 @src_filled_lane(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 7)
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %f, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}
define i32 @tgt_filled_lane(i32 noundef %v) #0 {
  %mask = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %bit = and i32 %mask, 32
  %on = icmp ne i32 %bit, 0
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 5)
  %r = select i1 %on, i32 %m, i32 7
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_another_filling(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 7)
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %f, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}
define i32 @tgt_another_filling(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 8)
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %f, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}

; EXPECT: invalid by the inactive-lane rule
define i32 @src_mode_dropped(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 7)
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %f, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}
define i32 @tgt_mode_dropped(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 7)
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %f, i32 5)
  ret i32 %m
}

; Inactive lanes compute too.
; EXPECT: valid
define i32 @src_sum_before_the_filling(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 7)
  %s = add i32 %f, 1
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %s, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}
define i32 @tgt_sum_before_the_filling(i32 noundef %v) #0 {
  %s = add i32 %v, 1
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %s, i32 8)
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %f, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_sum_in_active_lanes_only(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 7)
  %s = add i32 %f, 1
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %s, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}
define i32 @tgt_sum_in_active_lanes_only(i32 noundef %v) #0 {
  %s = add i32 %v, 1
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %s, i32 7)
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %f, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}

; Outside the mode, DPP gives the old value for an inactive source.
; EXPECT: valid
define i32 @src_filling_as_old_value(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 0)
  %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %f, i32 273, i32 15, i32 15, i1 false)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}
define i32 @tgt_filling_as_old_value(i32 noundef %v) #0 {
  %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %v, i32 273, i32 15, i32 15, i1 false)
  ret i32 %m
}

; EXPECT: invalid
define i32 @src_filling_unlike_old_value(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 1)
  %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %f, i32 273, i32 15, i32 15, i1 false)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}
define i32 @tgt_filling_unlike_old_value(i32 noundef %v) #0 {
  %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %v, i32 273, i32 15, i32 15, i1 false)
  ret i32 %m
}

; EXPECT: not valid
define i32 @src_filling_dropped(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 0)
  %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %f, i32 273, i32 15, i32 15, i1 false)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}
define i32 @tgt_filling_dropped(i32 noundef %v) #0 {
  %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %v, i32 273, i32 15, i32 15, i1 false)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}

; LLVM folds a vote as if the inactive lanes stayed off, and then runs it in all.
; EXPECT: unknown
define i32 @src_vote(i32 noundef %v) #0 {
  %m = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}
define i32 @tgt_vote(i32 noundef %v) #0 {
  ret i32 -1
}

; EXPECT: unknown
define i32 @src_used_outside(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 0)
  %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %f, i32 273, i32 15, i32 15, i1 false)
  %w = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %m
}
define i32 @tgt_used_outside(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 0)
  %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %f, i32 273, i32 15, i32 15, i1 false)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}

; EXPECT: unknown
define i32 @src_across_blocks(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 0)
  br label %next
next:
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %f, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}
define i32 @tgt_across_blocks(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 0)
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %f, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}

; An inactive source gives 0 under bound_ctrl, and otherwise the old value.
; EXPECT: valid
define i32 @src_permlane_fills(i32 noundef %v) #0 {
  %m = call i32 @llvm.amdgcn.permlanex16.i32(i32 7, i32 %v, i32 1985229328, i32 -19088744, i1 false, i1 true)
  ret i32 %m
}
define i32 @tgt_permlane_fills(i32 noundef %v) #0 {
  %m = call i32 @llvm.amdgcn.permlanex16.i32(i32 0, i32 %v, i32 1985229328, i32 -19088744, i1 false, i1 false)
  ret i32 %m
}

; EXPECT: invalid
define i32 @src_permlane_keeps(i32 noundef %v) #0 {
  %m = call i32 @llvm.amdgcn.permlanex16.i32(i32 7, i32 %v, i32 1985229328, i32 -19088744, i1 false, i1 true)
  ret i32 %m
}
define i32 @tgt_permlane_keeps(i32 noundef %v) #0 {
  %m = call i32 @llvm.amdgcn.permlanex16.i32(i32 7, i32 %v, i32 1985229328, i32 -19088744, i1 false, i1 false)
  ret i32 %m
}

; EXPECT: invalid by the inactive-lane rule
define i32 @src_permlane_fetches(i32 noundef %v) #0 {
  %m = call i32 @llvm.amdgcn.permlanex16.i32(i32 7, i32 %v, i32 1985229328, i32 -19088744, i1 false, i1 false)
  ret i32 %m
}
define i32 @tgt_permlane_fetches(i32 noundef %v) #0 {
  %m = call i32 @llvm.amdgcn.permlanex16.i32(i32 7, i32 %v, i32 1985229328, i32 -19088744, i1 true, i1 false)
  ret i32 %m
}

attributes #0 = { convergent "target-cpu"="gfx1100" }
