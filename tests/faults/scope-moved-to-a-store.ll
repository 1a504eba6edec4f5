target triple = "amdgcn-amd-amdhsa"

; The source relates only two loads, which may be reordered anyway. The target says that the store does not
; alias the last load, so for %p = %q that load may move above it.
; EXPECT: not valid
define i32 @src_scope2(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %x = load i32, ptr addrspace(1) %p, !alias.scope !3
  store i32 1, ptr addrspace(1) %p
  %r = load i32, ptr addrspace(1) %q, !noalias !3
  ret i32 %r
}
define i32 @tgt_scope2(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store i32 1, ptr addrspace(1) %p, !alias.scope !3
  %r = load i32, ptr addrspace(1) %q, !noalias !3
  ret i32 %r
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!3 = !{!1}
