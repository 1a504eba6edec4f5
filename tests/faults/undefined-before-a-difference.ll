; Lanes differ in %v only after undefined behaviour.
target triple = "amdgcn-amd-amdhsa"

define i64 @misaligned_argument(ptr addrspace(1) noundef align 4 %p) {
  %bits = ptrtoint ptr addrspace(1) %p to i64
  %v = and i64 %bits, 3 ; EXPECT: not divergent
  ret i64 %v
}

define i1 @null_argument(ptr noundef nonnull %p) {
  %v = icmp eq ptr %p, null ; EXPECT: not divergent
  ret i1 %v
}

define i1 @nan_argument(float noundef nofpclass(nan) %f) {
  %v = fcmp uno float %f, 0.0 ; EXPECT: not divergent
  ret i1 %v
}

define i32 @misaligned_load(i32 noundef %at) {
  %p = inttoptr i32 %at to ptr addrspace(3)
  %word = load i32, ptr addrspace(3) %p, align 4
  %low = and i32 %at, 3
  %v = mul i32 %word, %low ; EXPECT: not divergent
  ret i32 %v
}

define i1 @overflowing_division(i8 noundef %a) {
  %q = sdiv i8 %a, -1
  %v = icmp eq i8 %a, -128 ; EXPECT: not divergent
  ret i1 %v
}
