; Refinement, per lane: the target may remove poison and undefined behaviour, and may not add them.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_flag_dropped(i32 noundef %v) #0 {
  %r = add nsw i32 %v, 1
  ret i32 %r
}
define i32 @tgt_flag_dropped(i32 noundef %v) #0 {
  %r = add i32 %v, 1
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_nsw_added(i32 noundef %v) #0 {
  %r = add i32 %v, 1
  ret i32 %r
}
define i32 @tgt_nsw_added(i32 noundef %v) #0 {
  %r = add nsw i32 %v, 1
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_nuw_added(i32 noundef %v) #0 {
  %r = shl i32 %v, 1
  ret i32 %r
}
define i32 @tgt_nuw_added(i32 noundef %v) #0 {
  %r = shl nuw i32 %v, 1
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_exact_added(i32 noundef %v) #0 {
  %r = udiv i32 %v, 3
  ret i32 %r
}
define i32 @tgt_exact_added(i32 noundef %v) #0 {
  %r = udiv exact i32 %v, 3
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_disjoint_added(i32 noundef %v) #0 {
  %r = or i32 %v, 1
  ret i32 %r
}
define i32 @tgt_disjoint_added(i32 noundef %v) #0 {
  %r = or disjoint i32 %v, 1
  ret i32 %r
}

; EXPECT: invalid
define i1 @src_samesign_added(i32 noundef %v) #0 {
  %r = icmp ult i32 %v, 9
  ret i1 %r
}
define i1 @tgt_samesign_added(i32 noundef %v) #0 {
  %r = icmp samesign ult i32 %v, 9
  ret i1 %r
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

; EXPECT: not valid
define ptr addrspace(1) @src_inbounds_added(ptr addrspace(1) noundef %p, i32 noundef %v) #0 {
  %r = getelementptr i32, ptr addrspace(1) %p, i32 %v
  ret ptr addrspace(1) %r
}
define ptr addrspace(1) @tgt_inbounds_added(ptr addrspace(1) noundef %p, i32 noundef %v) #0 {
  %r = getelementptr inbounds i32, ptr addrspace(1) %p, i32 %v
  ret ptr addrspace(1) %r
}

; EXPECT: not valid
define float @src_nsz_added(float noundef %v) #0 {
  %r = fneg float %v
  ret float %r
}
define float @tgt_nsz_added(float noundef %v) #0 {
  %r = fneg nsz float %v
  ret float %r
}

; EXPECT: not valid
define float @src_nnan_added_to_a_broadcast(float noundef %v) #0 {
  %r = call float @llvm.amdgcn.readfirstlane.f32(float %v)
  ret float %r
}
define float @tgt_nnan_added_to_a_broadcast(float noundef %v) #0 {
  %r = call nnan float @llvm.amdgcn.readfirstlane.f32(float %v)
  ret float %r
}

; EXPECT: valid
define i32 @src_flag_that_holds(i32 noundef %v) #0 {
  %low = and i32 %v, 255
  %r = add i32 %low, 1
  ret i32 %r
}
define i32 @tgt_flag_that_holds(i32 noundef %v) #0 {
  %low = and i32 %v, 255
  %r = add nuw nsw i32 %low, 1
  ret i32 %r
}

; The lane that does not use its result may be the first.
; EXPECT: invalid
define i32 @src_broadcast_spreads_poison(i32 noundef %v) #0 {
  %low = and i32 %v, 63
  %less = sub nuw i32 %low, 1
  %q = lshr i32 %less, 6
  %first = icmp eq i32 %low, 0
  %u = add i32 %q, 0
  %r = select i1 %first, i32 0, i32 %u
  ret i32 %r
}
define i32 @tgt_broadcast_spreads_poison(i32 noundef %v) #0 {
  %low = and i32 %v, 63
  %less = sub nuw i32 %low, 1
  %q = lshr i32 %less, 6
  %first = icmp eq i32 %low, 0
  %u = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  %r = select i1 %first, i32 0, i32 %u
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_freezing_first_does_not_help(i32 noundef %v) #0 {
  %low = and i32 %v, 63
  %less = sub nuw i32 %low, 1
  %q = lshr i32 %less, 6
  %first = icmp eq i32 %low, 0
  %u = add i32 %q, 0
  %r = select i1 %first, i32 0, i32 %u
  ret i32 %r
}
define i32 @tgt_freezing_first_does_not_help(i32 noundef %v) #0 {
  %low = and i32 %v, 63
  %less = sub nuw i32 %low, 1
  %q = lshr i32 %less, 6
  %first = icmp eq i32 %low, 0
  %frozen = freeze i32 %q
  %u = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %frozen)
  %r = select i1 %first, i32 0, i32 %u
  ret i32 %r
}

; EXPECT: valid
define i32 @src_broadcast_of_uniform_poison(i32 inreg noundef %s) #0 {
  %r = add nsw i32 %s, 1
  ret i32 %r
}
define i32 @tgt_broadcast_of_uniform_poison(i32 inreg noundef %s) #0 {
  %q = add nsw i32 %s, 1
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q)
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_broadcast_of_frozen_poison_removed(i32 inreg noundef %s) #0 {
  %q = add nsw i32 %s, 1
  %f = freeze i32 %q
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %f)
  ret i32 %r
}
define i32 @tgt_broadcast_of_frozen_poison_removed(i32 inreg noundef %s) #0 {
  %q = add nsw i32 %s, 1
  %r = freeze i32 %q
  ret i32 %r
}

; EXPECT: valid
define i32 @src_broadcast_of_frozen_value_removed(i32 inreg noundef %s) #0 {
  %q = add i32 %s, 1
  %f = freeze i32 %q
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %f)
  ret i32 %r
}
define i32 @tgt_broadcast_of_frozen_value_removed(i32 inreg noundef %s) #0 {
  %q = add i32 %s, 1
  %r = freeze i32 %q
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_freeze_removed(i32 %v) #0 {
  %r = freeze i32 %v
  ret i32 %r
}
define i32 @tgt_freeze_removed(i32 %v) #0 {
  ret i32 %v
}

; EXPECT: valid
define i32 @src_freeze_added(i32 %v) #0 {
  ret i32 %v
}
define i32 @tgt_freeze_added(i32 %v) #0 {
  %r = freeze i32 %v
  ret i32 %r
}

; EXPECT: valid
define i32 @src_source_chooses(i32 noundef %v) #0 {
  %r = freeze i32 poison
  ret i32 %r
}
define i32 @tgt_source_chooses(i32 noundef %v) #0 {
  ret i32 %v
}

; EXPECT: invalid
define i32 @src_source_cannot_choose_odd() #0 {
  %f = freeze i32 poison
  %r = add i32 %f, %f
  ret i32 %r
}
define i32 @tgt_source_cannot_choose_odd() #0 {
  ret i32 1
}

; EXPECT: not valid
define i32 @src_each_use_of_undef_chooses() #0 {
  ret i32 0
}
define i32 @tgt_each_use_of_undef_chooses() #0 {
  %u = add i32 undef, 0
  %r = sub i32 %u, %u
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_undef_to_poison() #0 {
  ret i32 undef
}
define i32 @tgt_undef_to_poison() #0 {
  ret i32 poison
}

; EXPECT: valid
define i32 @src_poison_to_undef() #0 {
  ret i32 poison
}
define i32 @tgt_poison_to_undef() #0 {
  ret i32 undef
}

; EXPECT: invalid
define i1 @src_select_to_and(i1 noundef %c, i1 %d) #0 {
  %r = select i1 %c, i1 %d, i1 false
  ret i1 %r
}
define i1 @tgt_select_to_and(i1 noundef %c, i1 %d) #0 {
  %r = and i1 %c, %d
  ret i1 %r
}

; EXPECT: invalid
define i32 @src_select_to_branch(i1 %c) #0 {
  %r = select i1 %c, i32 1, i32 0
  ret i32 %r
}
define i32 @tgt_select_to_branch(i1 %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ 1, %then ], [ 0, %entry ]
  ret i32 %r
}

; EXPECT: valid
define i32 @src_branch_to_select(i1 %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ 1, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_branch_to_select(i1 %c) #0 {
  %r = select i1 %c, i32 1, i32 0
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_division_speculated(i32 noundef %v, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %f = udiv i32 7, %v
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_division_speculated(i32 noundef %v, i1 noundef %c) #0 {
entry:
  %f = udiv i32 7, %v
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; EXPECT: valid
define i32 @src_division_sunk(i32 noundef %v, i1 noundef %c) #0 {
entry:
  %f = udiv i32 7, %v
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_division_sunk(i32 noundef %v, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %f = udiv i32 7, %v
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; EXPECT: invalid
define <2 x i32> @src_one_element_poisoned(<2 x i32> noundef %v) #0 {
  ret <2 x i32> %v
}
define <2 x i32> @tgt_one_element_poisoned(<2 x i32> noundef %v) #0 {
  %r = insertelement <2 x i32> %v, i32 poison, i32 1
  ret <2 x i32> %r
}

; EXPECT: invalid
define float @src_signed_zero(float noundef %v) #0 {
  %r = fadd float %v, 0.0
  ret float %r
}
define float @tgt_signed_zero(float noundef %v) #0 {
  ret float %v
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
