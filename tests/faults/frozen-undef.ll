; For `analyze`. %v is undef or poison that the kernel itself put there, and each lane freezes it apart.
target triple = "amdgcn-amd-amdhsa"
@u = addrspace(1) constant [2 x i32] undef

; The stored value is computed from undef.
define amdgpu_kernel void @computed(ptr addrspace(1) %p) {
  %w = xor i32 undef, 1
  store i32 %w, ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %p
  %f = freeze i32 %v ; EXPECT: not uniform
  ret void
}

; An unwritten alloca is copied.
define amdgpu_kernel void @copied(ptr addrspace(1) %p) {
  %a = alloca [2 x i32], addrspace(5)
  call void @llvm.memcpy.p1.p5.i64(ptr addrspace(1) %p, ptr addrspace(5) %a, i64 4, i1 false)
  %v = load i32, ptr addrspace(1) %p
  %f = freeze i32 %v ; EXPECT: not uniform
  ret void
}

; An undef initialiser is copied.
define amdgpu_kernel void @initialiser(ptr addrspace(1) %p) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %p, ptr addrspace(1) @u, i64 4, i1 false)
  %v = load i32, ptr addrspace(1) %p
  %f = freeze i32 %v ; EXPECT: not uniform
  ret void
}

; A store of a struct fills its padding with undef.
define amdgpu_kernel void @padding(ptr addrspace(1) %p) {
  store {i8, i64} {i8 1, i64 2}, ptr addrspace(1) %p
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4
  %v = load i32, ptr addrspace(1) %q
  %f = freeze i32 %v ; EXPECT: not uniform
  ret void
}

; The address of @u passes through memory.
define amdgpu_kernel void @stored_address(ptr addrspace(1) %p) {
  store ptr addrspace(1) @u, ptr addrspace(1) %p
  %q = load ptr addrspace(1), ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %q
  %f = freeze i32 %v ; EXPECT: not uniform
  ret void
}

; The stored value is computed from poison.
define amdgpu_kernel void @poison(ptr addrspace(1) %p) {
  %w = add i32 poison, 1
  store i32 %w, ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %p
  %f = freeze i32 %v ; EXPECT: not uniform
  ret void
}

declare void @llvm.memcpy.p1.p5.i64(ptr addrspace(1), ptr addrspace(5), i64, i1)
declare void @llvm.memcpy.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i1)

; The stored value is poison by an operation of its own.
define amdgpu_kernel void @shifted_too_far(ptr addrspace(1) %p, i32 %n) {
  %w = shl i32 1, %n
  store i32 %w, ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %p
  %f = freeze i32 %v ; EXPECT: not uniform
  ret void
}

define amdgpu_kernel void @selected(ptr addrspace(1) %p, i1 %c) {
  %w = select i1 %c, i32 poison, i32 1
  store i32 %w, ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %p
  %f = freeze i32 %v ; EXPECT: not uniform
  ret void
}

define amdgpu_kernel void @half_a_vector(ptr addrspace(1) %p) {
  %w = insertelement <2 x i32> poison, i32 1, i32 1
  store <2 x i32> %w, ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %p
  %f = freeze i32 %v ; EXPECT: not uniform
  ret void
}

define void @passed_in(ptr addrspace(1) inreg noundef %p, i32 inreg %w) {
  store i32 %w, ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %p
  %f = freeze i32 %v ; EXPECT: not uniform
  ret void
}
