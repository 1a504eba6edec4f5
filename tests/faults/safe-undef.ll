; For `analyze`. %v is undef, so each lane may see another value; readfirstlane of the constant is `unsafe`.
target triple = "amdgcn-amd-amdhsa"
@u = addrspace(1) constant [2 x i32] undef

; The stored value is computed from undef.
define i32 @computed(ptr addrspace(1) inreg %p) convergent {
  %w = xor i32 undef, 1
  store i32 %w, ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %p
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v) ; EXPECT: not safe
  ret i32 %r
}

; An unwritten alloca is copied.
define i32 @copied(ptr addrspace(1) inreg %p) convergent {
  %a = alloca [2 x i32], addrspace(5)
  call void @llvm.memcpy.p1.p5.i64(ptr addrspace(1) %p, ptr addrspace(5) %a, i64 4, i1 false)
  %v = load i32, ptr addrspace(1) %p
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v) ; EXPECT: not safe
  ret i32 %r
}

; An undef initialiser is copied.
define i32 @initialiser(ptr addrspace(1) inreg %p) convergent {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %p, ptr addrspace(1) @u, i64 4, i1 false)
  %v = load i32, ptr addrspace(1) %p
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v) ; EXPECT: not safe
  ret i32 %r
}

; A store of a struct fills its padding with undef.
define i32 @padding(ptr addrspace(1) inreg %p) convergent {
  store {i8, i64} {i8 1, i64 2}, ptr addrspace(1) %p
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4
  %v = load i32, ptr addrspace(1) %q
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v) ; EXPECT: not safe
  ret i32 %r
}

; The address of @u passes through memory.
define i32 @stored_address(ptr addrspace(1) inreg %p) convergent {
  store ptr addrspace(1) @u, ptr addrspace(1) %p
  %q = load ptr addrspace(1), ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %q
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v) ; EXPECT: not safe
  ret i32 %r
}

declare void @llvm.memcpy.p1.p5.i64(ptr addrspace(1), ptr addrspace(5), i64, i1)
declare void @llvm.memcpy.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i1)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
