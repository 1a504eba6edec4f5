; Loads follow their address only where the memory is shared by the wave.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @address_spaces(ptr addrspace(1) %p, ptr addrspace(3) %l, ptr addrspace(4) %c, ptr addrspace(5) %q, ptr addrspace(7) %b) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %global = load i32, ptr addrspace(1) %p ; EXPECT: uniform
  %lds = load i32, ptr addrspace(3) %l ; EXPECT: uniform
  %constant = load i32, ptr addrspace(4) %c ; EXPECT: uniform
  %buffer = load i32, ptr addrspace(7) %b ; EXPECT: uniform
  %private = load i32, ptr addrspace(5) %q ; EXPECT: not uniform
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %x
  %by_lane = load i32, ptr addrspace(1) %own ; EXPECT: divergent
  %wave = lshr i32 %x, 6
  %shared = getelementptr i32, ptr addrspace(1) %p, i32 %wave
  %by_wave = load i32, ptr addrspace(1) %shared ; EXPECT: uniform
  %volatile = load volatile i32, ptr addrspace(1) %p ; EXPECT: not uniform
  %atomic = load atomic i32, ptr addrspace(1) %p monotonic, align 4 ; EXPECT: not uniform
  %ticket = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; EXPECT: not uniform
  %swapped = cmpxchg ptr addrspace(1) %p, i32 0, i32 1 monotonic monotonic ; EXPECT: not uniform
  ret void
}

define void @flat(ptr inreg %f, ptr addrspace(1) inreg %p) #0 {
  %unknown = load i32, ptr %f ; EXPECT: not uniform
  %cast = addrspacecast ptr addrspace(1) %p to ptr
  %known = load i32, ptr %cast ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @private_array(i32 noundef %n, i32 noundef %k, ptr addrspace(1) %p) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = alloca [2 x i32], addrspace(5) ; EXPECT: uniform
  store i32 %x, ptr addrspace(5) %slot
  %index = and i32 %n, 1
  %cell = getelementptr i32, ptr addrspace(5) %slot, i32 %index ; EXPECT: uniform
  %direct = load i32, ptr addrspace(5) %cell ; EXPECT: divergent
  %flat = addrspacecast ptr addrspace(5) %cell to ptr
  %through_flat = load i32, ptr %flat ; EXPECT: divergent
  %global = addrspacecast ptr addrspace(1) %p to ptr
  %odd = trunc i32 %k to i1
  %either = select i1 %odd, ptr %flat, ptr %global
  %through_select = load i32, ptr %either ; EXPECT: not uniform
  %masked = call <2 x i32> @llvm.masked.load.v2i32.p5(ptr addrspace(5) %slot, <2 x i1> <i1 true, i1 false>, <2 x i32> poison) ; EXPECT: not uniform
  ret void
}

; It holds the lane number.
define amdgpu_kernel void @flat_address_on_gfx1250() "target-cpu"="gfx1250" {
  %slot = alloca i32, addrspace(5) ; EXPECT: uniform
  %flat = addrspacecast ptr addrspace(5) %slot to ptr ; EXPECT: not uniform
  %bits = ptrtoint ptr %flat to i64
  %high = lshr i64 %bits, 32 ; EXPECT: not uniform
  ret void
}

define void @cluster_load(ptr addrspace(1) %p) "target-cpu"="gfx1250" {
  %id = call i32 @llvm.amdgcn.cluster.id.x() ; EXPECT: uniform
  %v = call i32 @llvm.amdgcn.cluster.load.b32.i32(ptr addrspace(1) %p, i32 0, i32 0) ; EXPECT: not uniform
  ret void
}

; Memory may change between them, so their difference is not zero.
define amdgpu_kernel void @two_loads(ptr addrspace(3) %l) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %a = load i32, ptr addrspace(3) %l
  call void @llvm.amdgcn.s.barrier()
  %b = load i32, ptr addrspace(3) %l
  %change = sub i32 %a, %b ; EXPECT: uniform
  %v = mul i32 %change, %x ; EXPECT: not uniform
  ret void
}

define void @one_load_on_two_trips(ptr addrspace(1) inreg %p, i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %read = load i32, ptr addrspace(1) %p ; EXPECT: uniform
  call void @opaque()
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %v
  br i1 %done, label %exit, label %loop
exit:
  %after = add i32 %read, 0 ; EXPECT: not uniform
  ret void
}

; Each variable lives in a stack slot.
define amdgpu_kernel void @unoptimised() #0 !reqd_work_group_size !0 {
entry:
  %wave.slot = alloca i32, addrspace(5)
  %flag.slot = alloca i32, addrspace(5)
  %wave.addr = addrspacecast ptr addrspace(5) %wave.slot to ptr
  %flag.addr = addrspacecast ptr addrspace(5) %flag.slot to ptr
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  store i32 %wave, ptr %wave.addr
  store i32 0, ptr %flag.addr
  %odd = trunc i32 %x to i1
  br i1 %odd, label %then, label %join
then:
  store i32 1, ptr %flag.addr
  br label %join
join:
  %stored_by_all = load i32, ptr %wave.addr ; EXPECT: uniform
  %stored_by_some = load i32, ptr %flag.addr ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @slot_escapes() #0 !reqd_work_group_size !0 {
  %slot = alloca i32, addrspace(5)
  store i32 0, ptr addrspace(5) %slot
  call void @fill(ptr addrspace(5) %slot)
  %v = load i32, ptr addrspace(5) %slot ; EXPECT: not uniform
  ret void
}

define amdgpu_kernel void @slot_partly_overwritten() #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = alloca i32, addrspace(5)
  store i32 0, ptr addrspace(5) %slot
  %byte = trunc i32 %x to i8
  store i8 %byte, ptr addrspace(5) %slot
  %v = load i32, ptr addrspace(5) %slot ; EXPECT: not uniform
  ret void
}

define amdgpu_kernel void @slot_never_written() #0 !reqd_work_group_size !0 {
  %slot = alloca i32, addrspace(5)
  %v = load i32, ptr addrspace(5) %slot ; EXPECT: not uniform
  ret void
}

declare void @opaque()
declare void @fill(ptr addrspace(5))

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
!0 = !{i32 256, i32 1, i32 1}
