target triple = "amdgcn-amd-amdhsa"

; For %p = %q, the memory is reused with another type, and the source's untagged load returns 1.
; The target's load borrows the tag of the first store, and `opt -passes=gvn` makes it return 0.
; EXPECT: not valid
define i32 @src_tag_on_a_later_load(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store i32 0, ptr addrspace(1) %q, !tbaa !3
  store i32 1, ptr addrspace(1) %p, !tbaa !4
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}
define i32 @tgt_tag_on_a_later_load(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store i32 0, ptr addrspace(1) %q, !tbaa !3
  store i32 1, ptr addrspace(1) %p, !tbaa !4
  %r = load i32, ptr addrspace(1) %q, !tbaa !3
  ret i32 %r
}

!0 = !{!"root"}
!1 = !{!"float", !0, i64 0}
!2 = !{!"int", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
