; Each thread has its own @mine, so lanes may part at a branch on its address.
target triple = "amdgcn-amd-amdhsa"
@mine = thread_local addrspace(1) global i8 0

define amdgpu_kernel void @k() {
entry:
  br i1 ptrtoint (ptr addrspace(1) @mine to i1), label %odd, label %join
odd:
  br label %join
join:
  %v = phi i32 [ 1, %odd ], [ 0, %entry ] ; EXPECT: not uniform
  ret void
}
