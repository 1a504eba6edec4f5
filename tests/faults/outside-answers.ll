; What loads and calls may give, and may do.
target triple = "amdgcn-amd-amdhsa"

; The memory may hold poison, which the target returns and the source never uses.
; EXPECT: not valid
define i32 @src_unused_load(ptr addrspace(1) noundef %p) {
  %x = load i32, ptr addrspace(1) %p
  ret i32 0
}
define i32 @tgt_unused_load(ptr addrspace(1) noundef %p) {
  %x = load i32, ptr addrspace(1) %p
  %r = and i32 %x, 0
  ret i32 %r
}

; The call may return poison, by which only the target divides.
; EXPECT: not valid
define void @src_unused_result() {
  %x = call i32 @ext()
  ret void
}
define void @tgt_unused_result() {
  %x = call i32 @ext()
  %d = or i32 %x, 1
  %r = udiv i32 1, %d
  ret void
}

declare i32 @ext()

; Only the target lets the library call be inexact. On llvm.sqrt the same change is not proved.
; EXPECT: not valid
define float @src_fpmath(float %x) {
  %r = call float @_Z4sqrtf(float %x)
  ret float %r
}
define float @tgt_fpmath(float %x) {
  %r = call float @_Z4sqrtf(float %x), !fpmath !0
  ret float %r
}

declare float @_Z4sqrtf(float)
!0 = !{float 2500.0}

; InstCombine's fold. With a poison pointer the source is undefined too.
; EXPECT: not invalid
define void @src_memset(ptr addrspace(1) %p) {
  call void @llvm.memset.p1.i64(ptr addrspace(1) align 4 %p, i8 0, i64 4, i1 false)
  ret void
}
define void @tgt_memset(ptr addrspace(1) %p) {
  store i32 0, ptr addrspace(1) %p, align 4
  ret void
}

declare void @llvm.memset.p1.i64(ptr addrspace(1), i8, i64, i1)
