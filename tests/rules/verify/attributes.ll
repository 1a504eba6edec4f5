; Attributes that the terms of a value do not show, and which still decide whether a rewrite is valid.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: not valid
define void @src_nounwind_added_over_a_call() #0 {
  call void @opaque()
  ret void
}
define void @tgt_nounwind_added_over_a_call() #0 nounwind {
  call void @opaque()
  ret void
}

; EXPECT: not valid
define void @src_nounwind_added_to_a_call() #0 {
  call void @opaque()
  ret void
}
define void @tgt_nounwind_added_to_a_call() #0 {
  call void @opaque() nounwind
  ret void
}

; EXPECT: not valid
define void @src_nounwind_added_to_an_inlined_call() #0 {
  call void @wrapper()
  ret void
}
define void @tgt_nounwind_added_to_an_inlined_call() #0 {
  call void @wrapper() nounwind
  ret void
}

; EXPECT: valid
define void @src_nounwind_from_the_callees() #0 {
  call void @opaque() nounwind
  call void @llvm.amdgcn.s.barrier()
  call void @llvm.amdgcn.s.dcache.inv()
  ret void
}
define void @tgt_nounwind_from_the_callees() #0 nounwind {
  call void @opaque() nounwind
  call void @llvm.amdgcn.s.barrier() nounwind
  call void @llvm.amdgcn.s.dcache.inv() nounwind
  ret void
}

; EXPECT: not valid
define i32 @src_convention_changed(i32 noundef %v) #0 {
  ret i32 %v
}
define amdgpu_gfx i32 @tgt_convention_changed(i32 noundef %v) #0 {
  ret i32 %v
}

; EXPECT: not valid
define void @src_convention_of_a_call_dropped() #0 {
  call amdgpu_gfx void @graphics()
  ret void
}
define void @tgt_convention_of_a_call_dropped() #0 {
  call void @graphics()
  ret void
}

; EXPECT: not valid
define i32 @src_null_no_longer_valid(ptr noundef %p) #0 null_pointer_is_valid {
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_null_no_longer_valid(ptr noundef %p) #0 {
  %r = load i32, ptr %p
  ret i32 %r
}

; EXPECT: not valid
define void @src_convergent_dropped_over_a_barrier() convergent {
  call void @llvm.amdgcn.s.barrier()
  ret void
}
define void @tgt_convergent_dropped_over_a_barrier() {
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; EXPECT: valid
define void @src_convergent_dropped_over_a_store(ptr addrspace(1) noundef %p) convergent {
  store i32 0, ptr addrspace(1) %p
  ret void
}
define void @tgt_convergent_dropped_over_a_store(ptr addrspace(1) noundef %p) {
  store i32 0, ptr addrspace(1) %p
  ret void
}

; EXPECT: not valid
define void @src_barrier_made_speculatable() #0 {
  call void @llvm.amdgcn.s.barrier()
  ret void
}
define void @tgt_barrier_made_speculatable() #0 {
  call void @llvm.amdgcn.s.barrier() speculatable memory(none)
  ret void
}

; EXPECT: not valid
define void @src_anchor_added_to_a_call() #0 {
  call void @opaque()
  ret void
}
define void @tgt_anchor_added_to_a_call() #0 {
  %token = call token @llvm.experimental.convergence.anchor()
  call void @opaque() [ "convergencectrl"(token %token) ]
  ret void
}

; Two values with the same bits are not interchangeable if an attribute may make one poison.
; EXPECT: not valid
define float @src_twin_with_nofpclass(float noundef %x) #0 {
  %strict = call nofpclass(nan) float @llvm.fabs.f32(float %x)
  %plain = call float @llvm.fabs.f32(float %x)
  ret float %plain
}
define float @tgt_twin_with_nofpclass(float noundef %x) #0 {
  %strict = call nofpclass(nan) float @llvm.fabs.f32(float %x)
  ret float %strict
}

; EXPECT: not valid
define float @src_twin_with_nofpclass_operand(float noundef %x) #0 {
  %strict = call float @llvm.fabs.f32(float nofpclass(nan) %x)
  %plain = call float @llvm.fabs.f32(float %x)
  ret float %plain
}
define float @tgt_twin_with_nofpclass_operand(float noundef %x) #0 {
  %strict = call float @llvm.fabs.f32(float nofpclass(nan) %x)
  ret float %strict
}

; EXPECT: not valid
define ptr @src_twin_with_nonnull(ptr addrspace(4) noundef %p) #0 {
  %strict = load ptr, ptr addrspace(4) %p, !nonnull !0
  %plain = load ptr, ptr addrspace(4) %p
  ret ptr %plain
}
define ptr @tgt_twin_with_nonnull(ptr addrspace(4) noundef %p) #0 {
  %strict = load ptr, ptr addrspace(4) %p, !nonnull !0
  %plain = load ptr, ptr addrspace(4) %p
  ret ptr %strict
}

; EXPECT: valid
define ptr @src_twin_without_nonnull(ptr addrspace(4) noundef %p) #0 {
  %strict = load ptr, ptr addrspace(4) %p, !nonnull !0
  %plain = load ptr, ptr addrspace(4) %p
  ret ptr %strict
}
define ptr @tgt_twin_without_nonnull(ptr addrspace(4) noundef %p) #0 {
  %strict = load ptr, ptr addrspace(4) %p, !nonnull !0
  %plain = load ptr, ptr addrspace(4) %p
  ret ptr %plain
}

define void @wrapper() #0 {
  call void @opaque()
  ret void
}

declare void @opaque() convergent
declare amdgpu_gfx void @graphics()

attributes #0 = { convergent "target-cpu"="gfx90a" }
!0 = !{}
