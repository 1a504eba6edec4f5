; Premises come from the source. What only the target states is something to prove.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_assumed_uniform(i32 noundef %v, i32 inreg noundef %s) #0 {
  %same = icmp eq i32 %v, %s
  call void @llvm.assume(i1 %same)
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_assumed_uniform(i32 noundef %v, i32 inreg noundef %s) #0 {
  ret i32 %v
}

; EXPECT: invalid
define i32 @src_assumed_only_by_the_target(i32 noundef %v, i32 inreg noundef %s) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_assumed_only_by_the_target(i32 noundef %v, i32 inreg noundef %s) #0 {
  %same = icmp eq i32 %v, %s
  call void @llvm.assume(i1 %same)
  ret i32 %v
}

; EXPECT: invalid
define i32 @src_assumption_hoisted(i1 noundef %c, i1 noundef %d) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  call void @llvm.assume(i1 %d)
  br label %join
join:
  %r = phi i32 [ 1, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_assumption_hoisted(i1 noundef %c, i1 noundef %d) #0 {
entry:
  call void @llvm.assume(i1 %d)
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ 1, %then ], [ 0, %entry ]
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_inreg_only_in_the_target(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_inreg_only_in_the_target(i32 inreg noundef %v) #0 {
  ret i32 %v
}

; A divergent value cannot be passed in it.
; EXPECT: not valid
define i32 @src_inreg_added(i32 noundef %v) #0 {
  ret i32 %v
}
define i32 @tgt_inreg_added(i32 inreg noundef %v) #0 {
  ret i32 %v
}

; EXPECT: invalid
define i32 @src_noundef_added(i32 %v) #0 {
  ret i32 0
}
define i32 @tgt_noundef_added(i32 noundef %v) #0 {
  ret i32 0
}

; EXPECT: valid
define i32 @src_noundef_dropped(i32 noundef %v) #0 {
  ret i32 0
}
define i32 @tgt_noundef_dropped(i32 %v) #0 {
  ret i32 0
}

; EXPECT: invalid
define i32 @src_noundef_result_added(i32 %v) #0 {
  ret i32 %v
}
define noundef i32 @tgt_noundef_result_added(i32 %v) #0 {
  ret i32 %v
}

; EXPECT: invalid
define i32 @src_range_result_added(i32 noundef %v) #0 {
  ret i32 %v
}
define range(i32 0, 64) i32 @tgt_range_result_added(i32 noundef %v) #0 {
  ret i32 %v
}

; EXPECT: valid
define i32 @src_range_result_that_holds(i32 noundef %v) #0 {
  %r = and i32 %v, 63
  ret i32 %r
}
define range(i32 0, 64) i32 @tgt_range_result_that_holds(i32 noundef %v) #0 {
  %r = and i32 %v, 63
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_range_argument_added(i32 noundef %v) #0 {
  ret i32 %v
}
define i32 @tgt_range_argument_added(i32 noundef range(i32 0, 64) %v) #0 {
  ret i32 %v
}

; EXPECT: invalid
define i32 @src_range_call_added(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_range_call_added(i32 noundef %v) #0 {
  %r = call range(i32 0, 64) i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_range_metadata_added(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
define i32 @tgt_range_metadata_added(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p, !range !1
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_nonnull_added(ptr noundef %p) #0 {
  ret i32 0
}
define i32 @tgt_nonnull_added(ptr noundef nonnull %p) #0 {
  ret i32 0
}

; EXPECT: not valid
define i32 @src_noalias_added(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q) #0 {
  store i32 1, ptr addrspace(1) %p
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}
define i32 @tgt_noalias_added(ptr addrspace(1) noalias noundef %p, ptr addrspace(1) noundef %q) #0 {
  store i32 1, ptr addrspace(1) %p
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_alignment_raised(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p, align 4
  ret i32 %r
}
define i32 @tgt_alignment_raised(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p, align 16
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_alignment_left_to_the_type(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p, align 1
  ret i32 %r
}
define i32 @tgt_alignment_left_to_the_type(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}

; EXPECT: not valid
define zeroext i8 @src_extension_dropped(i8 noundef %v) #0 {
  ret i8 %v
}
define i8 @tgt_extension_dropped(i8 noundef %v) #0 {
  ret i8 %v
}

; EXPECT: not valid
define i32 @src_bundle_added(ptr addrspace(1) noundef %p) #0 {
  ret i32 0
}
define i32 @tgt_bundle_added(ptr addrspace(1) noundef %p) #0 {
  call void @llvm.assume(i1 true) [ "align"(ptr addrspace(1) %p, i64 16) ]
  ret i32 0
}

; EXPECT: not valid
define i32 @src_invariant_load_added(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
define i32 @tgt_invariant_load_added(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  %r = load i32, ptr addrspace(1) %p, !invariant.load !2
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_memory_none_added(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
define i32 @tgt_memory_none_added(ptr addrspace(1) noundef %p) #0 memory(none) {
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_noreturn_added(i32 noundef %v) #0 {
  ret i32 %v
}
define i32 @tgt_noreturn_added(i32 noundef %v) #0 noreturn {
  ret i32 %v
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
!1 = !{i32 0, i32 64}
!2 = !{}
