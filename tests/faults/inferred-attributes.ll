; Accesses that are easy to overlook in proving an attribute.
target triple = "amdgcn-amd-amdhsa"

; Passing %p byval reads it, whatever the callee does with its copy, so writeonly is broken.
; EXPECT: not valid
define void @src_byval_is_a_read(ptr addrspace(5) %p) {
  call void @bv(ptr addrspace(5) byval(i32) writeonly captures(none) %p)
  ret void
}
define void @tgt_byval_is_a_read(ptr addrspace(5) writeonly %p) {
  call void @bv(ptr addrspace(5) byval(i32) writeonly captures(none) %p)
  ret void
}

; Passing %p byval reads argument memory, so memory(none) is broken.
; EXPECT: not valid
define void @src_byval_memory_none(ptr addrspace(5) %p) {
  call void @pure(ptr addrspace(5) byval(i32) %p)
  ret void
}
define void @tgt_byval_memory_none(ptr addrspace(5) %p) memory(none) {
  call void @pure(ptr addrspace(5) byval(i32) %p)
  ret void
}

; The address of the hostcall slot escapes in a vector of pointers.
; EXPECT: not valid
define <2 x ptr addrspace(4)> @src_service_pointer_in_vector() {
  %i = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %v = getelementptr i8, ptr addrspace(4) %i, <2 x i64> <i64 80, i64 88>
  ret <2 x ptr addrspace(4)> %v
}
define <2 x ptr addrspace(4)> @tgt_service_pointer_in_vector() "amdgpu-no-hostcall-ptr" {
  %i = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %v = getelementptr i8, ptr addrspace(4) %i, <2 x i64> <i64 80, i64 88>
  ret <2 x ptr addrspace(4)> %v
}

declare void @bv(ptr addrspace(5) byval(i32) writeonly captures(none))
declare void @pure(ptr addrspace(5) byval(i32)) memory(none) nounwind willreturn
