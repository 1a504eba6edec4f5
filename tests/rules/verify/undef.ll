; Each use of `undef` may see another value, and so may each use of what is loaded from unwritten memory.

target triple = "amdgcn-amd-amdhsa"

; Twice `undef` is even, but the sum of two uses of it need not be.
; EXPECT: not valid
define i32 @src_unwritten_cell_used_twice(i1 noundef %c) #0 {
  %array = alloca [2 x i32], addrspace(5)
  %index = zext i1 %c to i32
  %cell = getelementptr i32, ptr addrspace(5) %array, i32 %index
  %v = load i32, ptr addrspace(5) %cell
  %r = shl i32 %v, 1
  ret i32 %r
}
define i32 @tgt_unwritten_cell_used_twice(i1 noundef %c) #0 {
  %array = alloca [2 x i32], addrspace(5)
  %index = zext i1 %c to i32
  %cell = getelementptr i32, ptr addrspace(5) %array, i32 %index
  %v = load i32, ptr addrspace(5) %cell
  %r = add i32 %v, %v
  ret i32 %r
}

; EXPECT: valid
define i32 @src_written_cell_used_twice(i1 noundef %c, i32 noundef %n) #0 {
  %array = alloca [2 x i32], addrspace(5)
  %index = zext i1 %c to i32
  %cell = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store i32 %n, ptr addrspace(5) %cell
  %v = load i32, ptr addrspace(5) %cell
  %r = shl i32 %v, 1
  ret i32 %r
}
define i32 @tgt_written_cell_used_twice(i1 noundef %c, i32 noundef %n) #0 {
  %array = alloca [2 x i32], addrspace(5)
  %index = zext i1 %c to i32
  %cell = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store i32 %n, ptr addrspace(5) %cell
  %v = load i32, ptr addrspace(5) %cell
  %r = add i32 %v, %v
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_unwritten_cell_loaded_twice() #0 {
  %array = alloca [2 x i32], addrspace(5)
  %v = load i32, ptr addrspace(5) %array
  %r = and i32 %v, 0
  ret i32 %r
}
define i32 @tgt_unwritten_cell_loaded_twice() #0 {
  %array = alloca [2 x i32], addrspace(5)
  %v = load i32, ptr addrspace(5) %array
  %w = load i32, ptr addrspace(5) %array
  %r = sub i32 %v, %w
  ret i32 %r
}

; EXPECT: valid
define i32 @src_change_beside_an_unwritten_cell(i32 noundef %n) #0 {
  %array = alloca [2 x i32], addrspace(5)
  %v = load i32, ptr addrspace(5) %array
  %twice = shl i32 %n, 1
  %r = xor i32 %v, %twice
  ret i32 %r
}
define i32 @tgt_change_beside_an_unwritten_cell(i32 noundef %n) #0 {
  %array = alloca [2 x i32], addrspace(5)
  %v = load i32, ptr addrspace(5) %array
  %twice = add i32 %n, %n
  %r = xor i32 %v, %twice
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_stored_undef_used_twice(ptr addrspace(1) noundef %p) #0 {
  store i32 undef, ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %p
  %r = shl i32 %v, 1
  ret i32 %r
}
define i32 @tgt_stored_undef_used_twice(ptr addrspace(1) noundef %p) #0 {
  store i32 undef, ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %p
  %r = add i32 %v, %v
  ret i32 %r
}

; EXPECT: valid
define i32 @src_undef_stored_after_the_load(ptr addrspace(1) noundef %p) #0 {
  %v = load i32, ptr addrspace(1) %p
  store i32 undef, ptr addrspace(1) %p
  %r = shl i32 %v, 1
  ret i32 %r
}
define i32 @tgt_undef_stored_after_the_load(ptr addrspace(1) noundef %p) #0 {
  %v = load i32, ptr addrspace(1) %p
  store i32 undef, ptr addrspace(1) %p
  %r = add i32 %v, %v
  ret i32 %r
}

; The caller may use the result twice.
; EXPECT: not valid
define i32 @src_returned_undef_thawed() #0 {
  %r = freeze i32 undef
  ret i32 %r
}
define i32 @tgt_returned_undef_thawed() #0 {
  ret i32 undef
}

; EXPECT: not valid
define void @src_stored_undef_thawed(ptr addrspace(1) noundef %p) #0 {
  %v = freeze i32 poison
  store i32 %v, ptr addrspace(1) %p
  ret void
}
define void @tgt_stored_undef_thawed(ptr addrspace(1) noundef %p) #0 {
  store i32 undef, ptr addrspace(1) %p
  ret void
}

; EXPECT: valid
define void @src_store_of_undef_deleted(ptr addrspace(1) noundef %p) #0 {
  store i32 undef, ptr addrspace(1) %p
  ret void
}
define void @tgt_store_of_undef_deleted(ptr addrspace(1) noundef %p) #0 {
  ret void
}

; That excuses no poison elsewhere in memory.
; EXPECT: not valid
define void @src_frozen_store_deleted_too(ptr addrspace(1) noundef %p, ptr addrspace(3) noundef %q) #0 {
  store i8 undef, ptr addrspace(3) %q
  %v = load i8, ptr addrspace(1) %p
  %frozen = freeze i8 %v
  store i8 %frozen, ptr addrspace(1) %p
  ret void
}
define void @tgt_frozen_store_deleted_too(ptr addrspace(1) noundef %p, ptr addrspace(3) noundef %q) #0 {
  ret void
}

; A load of part of a byte is undefined unless a store of that type wrote it.
; EXPECT: not valid
define i1 @src_load_narrowed_to_a_bit(ptr addrspace(1) noundef %p) #0 {
  %v = load i8, ptr addrspace(1) %p
  %r = trunc i8 %v to i1
  ret i1 %r
}
define i1 @tgt_load_narrowed_to_a_bit(ptr addrspace(1) noundef %p) #0 {
  %r = load i1, ptr addrspace(1) %p
  ret i1 %r
}

; EXPECT: valid
define i1 @src_bit_loaded_back(ptr addrspace(1) noundef %p, i1 inreg noundef %c) #0 {
  store i1 %c, ptr addrspace(1) %p
  ret i1 %c
}
define i1 @tgt_bit_loaded_back(ptr addrspace(1) noundef %p, i1 inreg noundef %c) #0 {
  store i1 %c, ptr addrspace(1) %p
  %r = load i1, ptr addrspace(1) %p
  ret i1 %r
}

@unset = addrspace(4) constant i32 undef

; EXPECT: not valid
define i32 @src_initialiser_used_twice() {
  %word = load i32, ptr addrspace(4) @unset
  %even = mul i32 %word, 2
  ret i32 %even
}
define i32 @tgt_initialiser_used_twice() {
  %word = load i32, ptr addrspace(4) @unset
  %even = add i32 %word, %word
  ret i32 %even
}

; EXPECT: not invalid
define i32 @src_initialiser_folded() {
  %word = load i32, ptr addrspace(4) @unset
  ret i32 %word
}
define i32 @tgt_initialiser_folded() {
  ret i32 7
}

; EXPECT: not valid
define i32 @src_undef_stored_by_an_intrinsic(ptr addrspace(1) noundef %p) {
  call void @llvm.memset.p1.i64(ptr addrspace(1) %p, i8 undef, i64 4, i1 false)
  %word = load i32, ptr addrspace(1) %p
  %even = mul i32 %word, 2
  ret i32 %even
}
define i32 @tgt_undef_stored_by_an_intrinsic(ptr addrspace(1) noundef %p) {
  call void @llvm.memset.p1.i64(ptr addrspace(1) %p, i8 undef, i64 4, i1 false)
  %word = load i32, ptr addrspace(1) %p
  %even = add i32 %word, %word
  ret i32 %even
}

; EXPECT: not valid
define i32 @src_unwritten_bytes_copied_out(ptr addrspace(1) noundef %p) {
  %slot = alloca i32, addrspace(5)
  call void @llvm.memcpy.p1.p5.i64(ptr addrspace(1) %p, ptr addrspace(5) %slot, i64 4, i1 false)
  %word = load i32, ptr addrspace(1) %p
  %even = mul i32 %word, 2
  ret i32 %even
}
define i32 @tgt_unwritten_bytes_copied_out(ptr addrspace(1) noundef %p) {
  %slot = alloca i32, addrspace(5)
  call void @llvm.memcpy.p1.p5.i64(ptr addrspace(1) %p, ptr addrspace(5) %slot, i64 4, i1 false)
  %word = load i32, ptr addrspace(1) %p
  %even = add i32 %word, %word
  ret i32 %even
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
