; The block has 40 threads. Lanes 32-39 read lanes 48-55, which were never launched and hold anything;
; lanes 0-31 read 0.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @ids(ptr addrspace(1) %o) #0 !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %h = lshr i32 %t, 6
  %m = call i32 @llvm.amdgcn.ds.swizzle(i32 %h, i32 16415)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m) ; EXPECT: not uniform
  store i32 %r, ptr addrspace(1) %o
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
!0 = !{i32 40, i32 1, i32 1}
