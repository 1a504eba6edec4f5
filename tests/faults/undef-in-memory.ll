; Ways in which a value from memory may be undef.
target triple = "amdgcn-amd-amdhsa"

; A store of a struct fills its padding with undef, so only the source's result must be even.
; EXPECT: not valid
define i8 @src_padding(ptr addrspace(1) %p, {i8, i32} %s) {
  store {i8, i32} %s, ptr addrspace(1) %p
  %q = getelementptr i8, ptr addrspace(1) %p, i64 1
  %v = load i8, ptr addrspace(1) %q
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_padding(ptr addrspace(1) %p, {i8, i32} %s) {
  store {i8, i32} %s, ptr addrspace(1) %p
  %q = getelementptr i8, ptr addrspace(1) %p, i64 1
  %v = load i8, ptr addrspace(1) %q
  %r = add i8 %v, %v
  ret i8 %r
}

; %v is undef, so the source's result is even and the target's need not be.
; EXPECT: not valid
define i32 @src_volatile_load() {
  %a = alloca i32, addrspace(5)
  %v = load volatile i32, ptr addrspace(5) %a
  %r = mul i32 %v, 2
  ret i32 %r
}
define i32 @tgt_volatile_load() {
  %a = alloca i32, addrspace(5)
  %v = load volatile i32, ptr addrspace(5) %a
  %r = add i32 %v, %v
  ret i32 %r
}

; %v is undef, so the source's result is even and the target's need not be.
; EXPECT: not valid
define i32 @src_atomic_load() {
  %a = alloca i32, addrspace(5)
  %v = load atomic i32, ptr addrspace(5) %a unordered, align 4
  %r = mul i32 %v, 2
  ret i32 %r
}
define i32 @tgt_atomic_load() {
  %a = alloca i32, addrspace(5)
  %v = load atomic i32, ptr addrspace(5) %a unordered, align 4
  %r = add i32 %v, %v
  ret i32 %r
}

; %v is undef, so the source's result is even and the target's need not be.
; EXPECT: not valid
define i32 @src_exchange() {
  %a = alloca i32, addrspace(5)
  %v = atomicrmw xchg ptr addrspace(5) %a, i32 1 monotonic
  %r = mul i32 %v, 2
  ret i32 %r
}
define i32 @tgt_exchange() {
  %a = alloca i32, addrspace(5)
  %v = atomicrmw xchg ptr addrspace(5) %a, i32 1 monotonic
  %r = add i32 %v, %v
  ret i32 %r
}

; %v is undef, so the source's result is even and the target's need not be.
; EXPECT: not valid
define <2 x i32> @src_masked_load() {
  %a = alloca [2 x i32], addrspace(5)
  %v = call <2 x i32> @llvm.masked.load.v2i32.p5(ptr addrspace(5) %a, <2 x i1> <i1 true, i1 true>, <2 x i32> zeroinitializer)
  %r = mul <2 x i32> %v, <i32 2, i32 2>
  ret <2 x i32> %r
}
define <2 x i32> @tgt_masked_load() {
  %a = alloca [2 x i32], addrspace(5)
  %v = call <2 x i32> @llvm.masked.load.v2i32.p5(ptr addrspace(5) %a, <2 x i1> <i1 true, i1 true>, <2 x i32> zeroinitializer)
  %r = add <2 x i32> %v, %v
  ret <2 x i32> %r
}

declare <2 x i32> @llvm.masked.load.v2i32.p5(ptr addrspace(5), <2 x i1>, <2 x i32>)
