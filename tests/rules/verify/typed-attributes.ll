; Each kind of attribute, added and dropped.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: unknown
define void @src_image_store_only_reads(<8 x i32> inreg noundef %image, i32 noundef %x) #0 {
  call void @llvm.amdgcn.image.store.1d.f32.i32.v8i32(float 1.0, i32 1, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret void
}
define void @tgt_image_store_only_reads(<8 x i32> inreg noundef %image, i32 noundef %x) #0 {
  call void @llvm.amdgcn.image.store.1d.f32.i32.v8i32(float 1.0, i32 1, i32 %x, <8 x i32> %image, i32 0, i32 0) memory(argmem: read)
  ret void
}

; EXPECT: valid
define void @src_image_store_only_writes(<8 x i32> inreg noundef %image, i32 noundef %x) #0 {
  call void @llvm.amdgcn.image.store.1d.f32.i32.v8i32(float 1.0, i32 1, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret void
}
define void @tgt_image_store_only_writes(<8 x i32> inreg noundef %image, i32 noundef %x) #0 {
  call void @llvm.amdgcn.image.store.1d.f32.i32.v8i32(float 1.0, i32 1, i32 %x, <8 x i32> %image, i32 0, i32 0) memory(write)
  ret void
}

; EXPECT: unknown
define void @src_barrier_touches_arguments() #0 {
  call void @llvm.amdgcn.s.barrier()
  ret void
}
define void @tgt_barrier_touches_arguments() #0 {
  call void @llvm.amdgcn.s.barrier() memory(argmem: readwrite)
  ret void
}

; EXPECT: valid
define i32 @src_function_only_reads(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
define i32 @tgt_function_only_reads(ptr addrspace(1) noundef %p) #0 memory(read) nofree nosync nounwind willreturn {
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}

; EXPECT: unknown
define void @src_storing_function_only_reads(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  ret void
}
define void @tgt_storing_function_only_reads(ptr addrspace(1) noundef %p) #0 memory(read) {
  store i32 1, ptr addrspace(1) %p
  ret void
}

; EXPECT: unknown
define void @src_endless_loop_returns(i1 noundef %c) #0 {
top:
  br label %spin
spin:
  br i1 %c, label %spin, label %end
end:
  ret void
}
define void @tgt_endless_loop_returns(i1 noundef %c) #0 willreturn {
top:
  br label %spin
spin:
  br i1 %c, label %spin, label %end
end:
  ret void
}

; EXPECT: unknown
define void @src_unknown_attribute_dropped() #0 "new-mode"="on" {
  ret void
}
define void @tgt_unknown_attribute_dropped() #0 {
  ret void
}

; EXPECT: valid
define i32 @src_unknown_attribute_kept(i32 %v) #0 "new-mode"="on" {
  %r = add i32 %v, 0
  ret i32 %r
}
define i32 @tgt_unknown_attribute_kept(i32 %v) #0 "new-mode"="on" {
  ret i32 %v
}

; EXPECT: unknown
define i32 @src_unknown_metadata_dropped(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p, !new.kind !0
  ret i32 %r
}
define i32 @tgt_unknown_metadata_dropped(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}

; EXPECT: valid
define i32 @src_promise_dropped(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p, !amdgpu.noclobber !0
  ret i32 %r
}
define i32 @tgt_promise_dropped(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}

; EXPECT: unknown
define i32 @src_promise_added(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
define i32 @tgt_promise_added(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p, !amdgpu.noclobber !0
  ret i32 %r
}

; EXPECT: valid
define i32 @src_alignment_lowered(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p, align 8
  ret i32 %r
}
define i32 @tgt_alignment_lowered(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p, align 4
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_alignment_raised(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p, align 4
  ret i32 %r
}
define i32 @tgt_alignment_raised(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p, align 8
  ret i32 %r
}

; EXPECT: valid
define float @src_true_float_class(float noundef %v) #0 {
  %r = call float @llvm.fabs.f32(float %v)
  ret float %r
}
define float @tgt_true_float_class(float noundef %v) #0 {
  %r = call nofpclass(ninf nnorm nsub nzero) float @llvm.fabs.f32(float %v)
  ret float %r
}

; EXPECT: invalid
define float @src_false_float_class(float noundef %v) #0 {
  %r = call float @llvm.fabs.f32(float %v)
  ret float %r
}
define float @tgt_false_float_class(float noundef %v) #0 {
  %r = call nofpclass(nan) float @llvm.fabs.f32(float %v)
  ret float %r
}

; EXPECT: valid
define void @src_true_nonnull(ptr nonnull %p) #0 {
  call void @use(ptr %p)
  ret void
}
define void @tgt_true_nonnull(ptr nonnull %p) #0 {
  call void @use(ptr nonnull %p)
  ret void
}

; EXPECT: not valid
define void @src_false_nonnull(ptr %p) #0 {
  call void @use(ptr %p)
  ret void
}
define void @tgt_false_nonnull(ptr %p) #0 {
  call void @use(ptr nonnull %p)
  ret void
}

declare void @use(ptr)

attributes #0 = { convergent "target-cpu"="gfx90a" }
!0 = !{}
