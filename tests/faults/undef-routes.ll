; In each pair %v is undef, so only the source's result must be even.
target triple = "amdgcn-amd-amdhsa"
@u = addrspace(1) constant [2 x i32] undef

; The address of @u passes through memory. opt-22 -O2 makes the target `ret i32 undef`.
; EXPECT: not valid
define i32 @src_stored_address(ptr addrspace(1) %p) {
  store ptr addrspace(1) @u, ptr addrspace(1) %p
  %q = load ptr addrspace(1), ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %q
  %r = mul i32 %v, 2
  ret i32 %r
}
define i32 @tgt_stored_address(ptr addrspace(1) %p) {
  store ptr addrspace(1) @u, ptr addrspace(1) %p
  %q = load ptr addrspace(1), ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %q
  %r = add i32 %v, %v
  ret i32 %r
}

; A buffer fat pointer and a global pointer reach the same memory.
; EXPECT: not valid
define i32 @src_fat_pointer(ptr addrspace(1) inreg %p) {
  %d = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 4, i32 159744)
  %q = addrspacecast ptr addrspace(8) %d to ptr addrspace(7)
  store i32 undef, ptr addrspace(7) %q
  %v = load i32, ptr addrspace(1) %p
  %r = mul i32 %v, 2
  ret i32 %r
}
define i32 @tgt_fat_pointer(ptr addrspace(1) inreg %p) {
  %d = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 4, i32 159744)
  %q = addrspacecast ptr addrspace(8) %d to ptr addrspace(7)
  store i32 undef, ptr addrspace(7) %q
  %v = load i32, ptr addrspace(1) %p
  %r = add i32 %v, %v
  ret i32 %r
}

; Neither access has a pointer operand. With raw.ptr.buffer the same pair is not proved.
; EXPECT: not valid
define i32 @src_descriptor(<4 x i32> inreg %d) {
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 undef, <4 x i32> %d, i32 0, i32 0, i32 0)
  %v = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %d, i32 0, i32 0, i32 0)
  %r = mul i32 %v, 2
  ret i32 %r
}
define i32 @tgt_descriptor(<4 x i32> inreg %d) {
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 undef, <4 x i32> %d, i32 0, i32 0, i32 0)
  %v = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %d, i32 0, i32 0, i32 0)
  %r = add i32 %v, %v
  ret i32 %r
}

; The intrinsic copies the undef to shared memory.
; EXPECT: not valid
define i32 @src_load_to_lds(ptr addrspace(1) %p, ptr addrspace(3) inreg %l) {
  store i32 undef, ptr addrspace(1) %p
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 4, i32 0, i32 0)
  %v = load i32, ptr addrspace(3) %l
  %r = mul i32 %v, 2
  ret i32 %r
}
define i32 @tgt_load_to_lds(ptr addrspace(1) %p, ptr addrspace(3) inreg %l) {
  store i32 undef, ptr addrspace(1) %p
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 4, i32 0, i32 0)
  %v = load i32, ptr addrspace(3) %l
  %r = add i32 %v, %v
  ret i32 %r
}

declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1), i16, i64, i32)
declare void @llvm.amdgcn.raw.buffer.store.i32(i32, <4 x i32>, i32, i32, i32)
declare i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32>, i32, i32, i32)
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)
