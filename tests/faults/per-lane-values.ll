; Values that may differ by lane although their operands do not.

target triple = "amdgcn-amd-amdhsa"

define void @cluster_load(ptr addrspace(1) noundef %p) "target-cpu"="gfx1250" {
  %v = call i32 @llvm.amdgcn.cluster.load.b32.i32(ptr addrspace(1) %p, i32 0, i32 0) ; EXPECT: not uniform
  ret void
}

define void @flat_1250() "target-cpu"="gfx1250" {
  %s = alloca i32, addrspace(5)
  %f = addrspacecast ptr addrspace(5) %s to ptr
  %i = ptrtoint ptr %f to i64
  %h = lshr i64 %i, 32 ; EXPECT: not uniform
  call void @ext5(ptr addrspace(5) %s)
  ret void
}

define void @tls() #0 {
  %a = call ptr addrspace(1) @llvm.threadlocal.address.p1(ptr addrspace(1) @t) ; EXPECT: not uniform
  %v = load i32, ptr addrspace(1) @t ; EXPECT: not uniform
  %i = ptrtoint ptr addrspace(1) @t to i64
  ret void
}

define void @freeze_of_an_argument(i32 inreg %u) #0 {
  %v = freeze i32 %u ; EXPECT: not uniform
  ret void
}

define void @freeze_of_a_plain_argument(i32 inreg noundef %u) #0 {
  %v = freeze i32 %u ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @freeze_in_a_kernel(i32 %u) #0 {
  %v = freeze i32 %u ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @broadcast_of_a_choice(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %x
  %v = freeze i32 poison
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v) ; EXPECT: unsafe
  store i32 %r, ptr addrspace(1) %own
  ret void
}

@t = thread_local addrspace(1) global i32 0
declare void @ext5(ptr addrspace(5))
!0 = !{i32 256, i32 1, i32 1}

attributes #0 = { convergent "target-cpu"="gfx90a" }
