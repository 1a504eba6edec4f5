; The size and alignment of objects, and the bytes that an access touches.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: not valid
define i32 @src_alloca_shrunk(i32 noundef %v) #0 {
  %a = alloca [4 x i32], addrspace(5)
  %i = and i32 %v, 3
  %g = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store i32 1, ptr addrspace(5) %g
  %r = load i32, ptr addrspace(5) %g
  ret i32 %r
}
define i32 @tgt_alloca_shrunk(i32 noundef %v) #0 {
  %a = alloca [1 x i32], addrspace(5)
  %i = and i32 %v, 3
  %g = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store i32 1, ptr addrspace(5) %g
  %r = load i32, ptr addrspace(5) %g
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_alloca_count(i32 noundef %v) #0 {
  %a = alloca i32, i32 4, addrspace(5)
  %i = and i32 %v, 3
  %g = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store i32 1, ptr addrspace(5) %g
  %r = load i32, ptr addrspace(5) %g
  ret i32 %r
}
define i32 @tgt_alloca_count(i32 noundef %v) #0 {
  %a = alloca i32, i32 1, addrspace(5)
  %i = and i32 %v, 3
  %g = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store i32 1, ptr addrspace(5) %g
  %r = load i32, ptr addrspace(5) %g
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_alloca_align(i32 noundef %v) #0 {
  %a = alloca [4 x i32], align 4, addrspace(5)
  %i = and i32 %v, 3
  %g = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store i32 1, ptr addrspace(5) %g, align 4
  %r = load i32, ptr addrspace(5) %g, align 4
  ret i32 %r
}
define i32 @tgt_alloca_align(i32 noundef %v) #0 {
  %a = alloca [4 x i32], align 1, addrspace(5)
  %i = and i32 %v, 3
  %g = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store i32 1, ptr addrspace(5) %g, align 4
  %r = load i32, ptr addrspace(5) %g, align 4
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_implicit_align(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p, align 1
  ret i32 %r
}
define i32 @tgt_implicit_align(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_const_load(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
define i32 @tgt_const_load(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  %k = addrspacecast ptr addrspace(1) %p to ptr addrspace(4)
  %r = load i32, ptr addrspace(4) %k
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_promoted_align(i32 noundef %v) #0 {
  ret i32 %v
}
define i32 @tgt_promoted_align(i32 noundef %v) #0 {
  %a = alloca i32, align 4, addrspace(5)
  store i32 %v, ptr addrspace(5) %a
  %r = load i32, ptr addrspace(5) %a, align 64
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_i1_store(ptr addrspace(1) noundef %p, i1 noundef %c) #0 {
  %z = zext i1 %c to i8
  store i8 %z, ptr addrspace(1) %p
  ret i32 0
}
define i32 @tgt_i1_store(ptr addrspace(1) noundef %p, i1 noundef %c) #0 {
  store i1 %c, ptr addrspace(1) %p
  ret i32 0
}

; EXPECT: not valid
define i32 @src_struct_padding(ptr addrspace(1) noundef %p) #0 {
  store i8 1, ptr addrspace(1) %p, align 4
  %g = getelementptr i8, ptr addrspace(1) %p, i32 4
  store i32 2, ptr addrspace(1) %g
  ret i32 0
}
define i32 @tgt_struct_padding(ptr addrspace(1) noundef %p) #0 {
  store {i8, i32} {i8 1, i32 2}, ptr addrspace(1) %p, align 4
  ret i32 0
}

; EXPECT: not valid
define i32 @src_misaligned_implicit() #0 {
  ret i32 0
}
define i32 @tgt_misaligned_implicit() #0 {
  %b = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %g = getelementptr i8, ptr addrspace(4) %b, i64 100000001
  %x = load i32, ptr addrspace(4) %g, align 4
  ret i32 0
}

; Memory that held poison still does if the store is gone.
; EXPECT: not valid
define void @src_frozen_in_place(ptr addrspace(1) noundef %p) #0 {
  %v = load i32, ptr addrspace(1) %p
  %plain = freeze i32 %v
  store i32 %plain, ptr addrspace(1) %p
  ret void
}
define void @tgt_frozen_in_place(ptr addrspace(1) noundef %p) #0 {
  ret void
}

; A volatile store may not return, so what is undefined after it excuses nothing.
; EXPECT: not valid
define i32 @src_fatal_after_volatile(i32 noundef %v, ptr addrspace(1) noundef %p) #0 {
  %a = add nuw i32 %v, 1
  %f = add i32 %v, 1
  store volatile i32 %f, ptr addrspace(1) %p
  %r = udiv i32 1, %a
  ret i32 %r
}
define i32 @tgt_fatal_after_volatile(i32 noundef %v, ptr addrspace(1) noundef %p) #0 {
  %a = add nuw i32 %v, 1
  %f = add i32 %a, 0
  store volatile i32 %f, ptr addrspace(1) %p
  %r = udiv i32 1, %a
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
