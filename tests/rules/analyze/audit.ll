; A readfirstlane is safe if replacing it by its operand is a refinement. Poison counts exactly.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @uniform_operand(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %wave = lshr i32 %x, 6
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %wave) ; EXPECT: safe
  store i32 %r, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @load_of_stored_undef(ptr addrspace(1) noundef %out, ptr addrspace(3) noundef %cell) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 undef, ptr addrspace(3) %cell
  %held = load i32, ptr addrspace(3) %cell
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %held) ; EXPECT: not safe
  %both = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %r, i32 0, i32 32)
  %count = call i64 @llvm.ctpop.i64(i64 %both)
  %low = trunc i64 %count to i32
  store i32 %low, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @varying_operand(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %half = lshr i32 %x, 5
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %half) ; EXPECT: unsafe
  store i32 %r, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @use_drops_the_difference(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x) ; EXPECT: safe
  %wave = lshr i32 %r, 6
  store i32 %wave, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @use_keeps_a_bit(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x) ; EXPECT: unsafe
  %half = lshr i32 %r, 5
  store i32 %half, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @second_use(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x) ; EXPECT: unsafe
  %wave = lshr i32 %r, 6
  %both = add i32 %wave, %r
  store i32 %both, ptr addrspace(1) %own
  ret void
}

; The first lane holds a multiple of 64, and the others do not.
define amdgpu_kernel void @use_is_exact(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x) ; EXPECT: unsafe
  %wave = lshr exact i32 %r, 6
  store i32 %wave, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @later_lanes_are_poison(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %wave = lshr exact i32 %x, 6
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %wave) ; EXPECT: unsafe
  store i32 %r, ptr addrspace(1) %own
  ret void
}

; Where the first lane is poison, anything refines the result.
define amdgpu_kernel void @first_lane_is_poison(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %low = and i32 %x, 63
  %less = sub nuw i32 %low, 1
  %q = lshr i32 %less, 6
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %q) ; EXPECT: safe
  store i32 %r, ptr addrspace(1) %own
  ret void
}

; Only the other lanes divide by zero.
define amdgpu_kernel void @use_divides(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x) ; EXPECT: unsafe
  %bit = and i32 %r, 1
  %d = xor i32 %bit, 1
  %q = udiv i32 0, %d
  store i32 %q, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @use_is_an_address(ptr addrspace(1) noundef %out, ptr addrspace(1) noundef %in) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x) ; EXPECT: unsafe
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %r
  %v = load i32, ptr addrspace(1) %at
  store i32 %v, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @use_is_a_call(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x) ; EXPECT: not safe
  call void @opaque(i32 %r)
  ret void
}

define amdgpu_kernel void @use_is_a_ballot(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x) ; EXPECT: unsafe
  %odd = trunc i32 %r to i1
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %odd)
  %v = trunc i64 %votes to i32
  store i32 %v, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @use_must_be_uniform(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x) ; EXPECT: not safe
  %v = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 %r)
  store i32 %v, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @use_is_a_branch(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x) ; EXPECT: unsafe
  %odd = trunc i32 %r to i1
  br i1 %odd, label %then, label %exit
then:
  store i32 %x, ptr addrspace(1) %own
  br label %exit
exit:
  ret void
}

; The broadcast gives the other lanes their value.
define amdgpu_kernel void @phi_with_undef(ptr addrspace(1) noundef %out, i32 noundef %n) #0 !reqd_work_group_size !0 {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %low = and i32 %x, 63
  %leads = icmp eq i32 %low, 0
  br i1 %leads, label %then, label %join
then:
  br label %join
join:
  %p = phi i32 [ %n, %then ], [ poison, %entry ]
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %p) ; EXPECT: unsafe
  store i32 %r, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @frozen_poison(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %v = freeze i32 poison
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v) ; EXPECT: not safe
  store i32 %r, ptr addrspace(1) %own
  ret void
}

; Flags are ignored for uniformity, but not here.
define amdgpu_kernel void @frozen_overflow(ptr addrspace(1) noundef %out, i32 noundef %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %sum = add nsw i32 %n, 1
  %v = freeze i32 %sum
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v) ; EXPECT: not safe
  store i32 %r, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @after_a_loop(ptr addrspace(1) noundef %out) #0 !reqd_work_group_size !0 {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %last = and i32 %x, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inside = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i) ; EXPECT: safe
  %next = add i32 %inside, 1
  %done = icmp eq i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  %after = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i) ; EXPECT: unsafe
  store i32 %after, ptr addrspace(1) %own
  ret void
}

define i32 @returned(i32 noundef %v, i32 inreg noundef %s) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v) ; EXPECT: unsafe
  %u = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %s) ; EXPECT: safe
  %sum = add i32 %r, %u
  ret i32 %sum
}

declare void @opaque(i32)

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
!0 = !{i32 256, i32 1, i32 1}
