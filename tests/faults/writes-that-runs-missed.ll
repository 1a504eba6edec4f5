; What an operation may have written is in doubt, and a strong exchange fails only on another value.
target triple = "amdgcn-amd-amdhsa"

define void @scatter(i32 noundef %x, ptr addrspace(1) inreg noundef %p) {
  %own = getelementptr i64, ptr addrspace(1) %p, i32 %x
  store i32 %x, ptr addrspace(1) %own
  %before = load i32, ptr addrspace(1) %own ; EXPECT: divergent
  %all = insertelement <1 x ptr addrspace(1)> poison, ptr addrspace(1) %own, i32 0
  call void @llvm.masked.scatter.v1i32.v1p1(<1 x i32> zeroinitializer, <1 x ptr addrspace(1)> %all, <1 x i1> splat (i1 true))
  %v = load i32, ptr addrspace(1) %own ; EXPECT: not divergent
  ret void
}

define void @atomic_on_a_vector(i32 noundef %x, ptr addrspace(1) inreg noundef %p) {
  %own = getelementptr i64, ptr addrspace(1) %p, i32 %x
  %second = getelementptr float, ptr addrspace(1) %own, i32 1
  %f = uitofp i32 %x to float
  store float %f, ptr addrspace(1) %second
  %before = load float, ptr addrspace(1) %second ; EXPECT: divergent
  %old = atomicrmw fmax ptr addrspace(1) %own, <2 x float> splat (float 1.0e+10) monotonic
  %v = load float, ptr addrspace(1) %second ; EXPECT: not divergent
  ret void
}

define void @strong_exchange(i32 noundef %x, ptr addrspace(1) inreg noundef %p) {
  %own = getelementptr i64, ptr addrspace(1) %p, i32 %x
  %both = cmpxchg ptr addrspace(1) %own, i32 0, i32 1 monotonic monotonic
  %old = extractvalue { i32, i1 } %both, 0
  %swapped = extractvalue { i32, i1 } %both, 1 ; EXPECT: divergent
  %equal = icmp eq i32 %old, 0
  %v = xor i1 %equal, %swapped ; EXPECT: not divergent
  ret void
}

define void @weak_exchange(i32 noundef %x, ptr addrspace(1) inreg noundef %p) {
  %own = getelementptr i64, ptr addrspace(1) %p, i32 %x
  %both = cmpxchg weak ptr addrspace(1) %own, i32 0, i32 1 monotonic monotonic
  %old = extractvalue { i32, i1 } %both, 0
  %swapped = extractvalue { i32, i1 } %both, 1 ; EXPECT: divergent
  %equal = icmp eq i32 %old, 0
  %v = xor i1 %equal, %swapped ; EXPECT: divergent
  ret void
}
