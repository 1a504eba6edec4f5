; Right rewrites of operations that are not understood. Their results are no counterexample.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: unknown
define float @src_level_zero(<8 x i32> inreg noundef %image, i32 noundef %x) #0 {
  %r = call float @llvm.amdgcn.image.load.mip.1d.f32.i32(i32 1, i32 %x, i32 0, <8 x i32> %image, i32 0, i32 0)
  ret float %r
}
define float @tgt_level_zero(<8 x i32> inreg noundef %image, i32 noundef %x) #0 {
  %r = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret float %r
}

; The same operation is the same function.
; EXPECT: invalid
define float @src_another_texel(<8 x i32> inreg noundef %image, i32 noundef %x) #0 {
  %r = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret float %r
}
define float @tgt_another_texel(<8 x i32> inreg noundef %image, i32 noundef %x) #0 {
  %y = add i32 %x, 1
  %r = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %y, <8 x i32> %image, i32 0, i32 0)
  ret float %r
}

; EXPECT: unknown
define void @src_disabled_export(float noundef %a, float noundef %b) #0 {
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %a, float %b, float %a, float %a, i1 true, i1 false)
  ret void
}
define void @tgt_disabled_export(float noundef %a, float noundef %b) #0 {
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %a, float poison, float %a, float %a, i1 true, i1 false)
  ret void
}

; EXPECT: unknown
define void @src_memset_to_store(ptr addrspace(1) noundef %p) #0 {
  call void @llvm.memset.p1.i64(ptr addrspace(1) align 4 %p, i8 0, i64 4, i1 false)
  ret void
}
define void @tgt_memset_to_store(ptr addrspace(1) noundef %p) #0 {
  store i32 0, ptr addrspace(1) %p
  ret void
}

; EXPECT: unknown
define void @src_store_dead_before_memset(ptr addrspace(1) noundef %p) #0 {
  store i32 7, ptr addrspace(1) %p
  call void @llvm.memset.p1.i64(ptr addrspace(1) align 4 %p, i8 0, i64 4, i1 false)
  ret void
}
define void @tgt_store_dead_before_memset(ptr addrspace(1) noundef %p) #0 {
  call void @llvm.memset.p1.i64(ptr addrspace(1) align 4 %p, i8 0, i64 4, i1 false)
  ret void
}

; EXPECT: unknown
define void @src_unreachable_after_a_trap() #0 {
  call void @llvm.trap()
  ret void
}
define void @tgt_unreachable_after_a_trap() #0 {
  call void @llvm.trap()
  unreachable
}

; EXPECT: unknown
define void @src_exchange_to_store(ptr addrspace(1) noundef %p) #0 {
  %old = atomicrmw xchg ptr addrspace(1) %p, i32 1 monotonic
  ret void
}
define void @tgt_exchange_to_store(ptr addrspace(1) noundef %p) #0 {
  store atomic i32 1, ptr addrspace(1) %p monotonic, align 4
  ret void
}

; EXPECT: valid
define void @src_one_lane_adds_for_all(ptr addrspace(1) inreg noundef %p) #0 {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  ret void
}
define void @tgt_one_lane_adds_for_all(ptr addrspace(1) inreg noundef %p) #0 {
top:
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %wide = call i64 @llvm.ctpop.i64(i64 %all)
  %count = trunc i64 %wide to i32
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %lane)
  %leads = icmp eq i32 %lane, %first
  br i1 %leads, label %one, label %end
one:
  %old = atomicrmw add ptr addrspace(1) %p, i32 %count monotonic
  br label %end
end:
  ret void
}

; EXPECT: invalid
define void @src_one_lane_adds_for_itself(ptr addrspace(1) inreg noundef %p) #0 {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  ret void
}
define void @tgt_one_lane_adds_for_itself(ptr addrspace(1) inreg noundef %p) #0 {
top:
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %wide = call i64 @llvm.ctpop.i64(i64 %all)
  %count = trunc i64 %wide to i32
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %lane)
  %leads = icmp eq i32 %lane, %first
  br i1 %leads, label %one, label %end
one:
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  br label %end
end:
  ret void
}

; EXPECT: unknown
define float @src_sum_regrouped(float noundef %a, float noundef %b, float noundef %c) #0 {
  %s = fadd reassoc nsz float %a, %b
  %r = fadd reassoc nsz float %s, %c
  ret float %r
}
define float @tgt_sum_regrouped(float noundef %a, float noundef %b, float noundef %c) #0 {
  %s = fadd reassoc nsz float %b, %c
  %r = fadd reassoc nsz float %a, %s
  ret float %r
}

; EXPECT: unknown
define float @src_minimum_commuted(float noundef %a, float noundef %b, float noundef %c) #0 {
  %r = call float @llvm.minnum.f32(float %a, float %b)
  ret float %r
}
define float @tgt_minimum_commuted(float noundef %a, float noundef %b, float noundef %c) #0 {
  %r = call float @llvm.minnum.f32(float %b, float %a)
  ret float %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
