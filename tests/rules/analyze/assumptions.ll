; `llvm.assume` binds only the lanes that run it, and a violated range is poison, not a promise.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @assumed(i32 noundef %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %rest = and i32 %n, 63
  %aligned = icmp eq i32 %rest, 0
  call void @llvm.assume(i1 %aligned)
  %sum = add i32 %x, %n
  %wave = lshr i32 %sum, 6 ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @not_assumed(i32 noundef %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add i32 %x, %n
  %wave = lshr i32 %sum, 6 ; EXPECT: divergent
  ret void
}

define amdgpu_kernel void @assumed_on_another_path(i32 noundef %n, i32 noundef %k) #0 !reqd_work_group_size !0 {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %rest = and i32 %n, 63
  %aligned = icmp eq i32 %rest, 0
  %big = icmp ugt i32 %k, 9
  br i1 %big, label %then, label %join
then:
  call void @llvm.assume(i1 %aligned)
  br label %join
join:
  %sum = add i32 %x, %n
  %wave = lshr i32 %sum, 6 ; EXPECT: divergent
  ret void
}

; The callee may never return.
define amdgpu_kernel void @assumed_after_a_call(i32 noundef %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %rest = and i32 %n, 63
  %aligned = icmp eq i32 %rest, 0
  %sum = add i32 %x, %n
  %wave = lshr i32 %sum, 6 ; EXPECT: not uniform
  call void @opaque(i32 %wave)
  call void @llvm.assume(i1 %aligned)
  ret void
}

define void @assumed_by_some_lanes(i32 noundef %v, i32 inreg noundef %s, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %same = icmp eq i32 %v, %s
  call void @llvm.assume(i1 %same)
  %inside = add i32 %v, 1 ; EXPECT: uniform
  br label %join
join:
  %after = add i32 %v, 1 ; EXPECT: divergent
  ret void
}

define void @assumed_on_one_trip(i32 noundef %v, i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %high = lshr i32 %v, 4 ; EXPECT: not uniform
  %late = icmp eq i32 %i, 5
  br i1 %late, label %check, label %latch
check:
  %small = icmp ult i32 %v, 16
  call void @llvm.assume(i1 %small)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @range_with_noundef(i32 noundef range(i32 0, 64) %v) #0 {
  %high = lshr i32 %v, 6 ; EXPECT: uniform
  %more = lshr i32 %v, 5 ; EXPECT: divergent
  ret void
}

define void @range_that_wraps(i32 noundef range(i32 1, 0) %v) #0 {
  %zero = icmp eq i32 %v, 0 ; EXPECT: uniform
  %one = icmp eq i32 %v, 1 ; EXPECT: divergent
  ret void
}

; A lane out of range holds poison, which freezes to anything.
define void @range_alone(ptr addrspace(1) noundef %p) #0 {
  %v = load i32, ptr addrspace(1) %p, !range !1
  %frozen = freeze i32 %v
  %high = lshr i32 %frozen, 6 ; EXPECT: not uniform
  ret void
}

define void @range_metadata(ptr addrspace(1) noundef %p) #0 {
  %v = load i32, ptr addrspace(1) %p, !range !1, !noundef !2
  %high = lshr i32 %v, 6 ; EXPECT: uniform
  %more = lshr i32 %v, 5 ; EXPECT: divergent
  ret void
}

; `nuw` does not rule out the sum that wraps inside a wave.
define amdgpu_kernel void @flags_are_not_promises(i32 noundef %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %base = or i32 %n, -128
  %sum = add nuw i32 %base, %x
  %wrapped = icmp ult i32 %sum, %base ; EXPECT: divergent
  %small = and i32 %n, 127
  %safe = add nuw i32 %small, %x
  %never = icmp ult i32 %safe, %small ; EXPECT: uniform
  ret void
}

declare void @opaque(i32)

define amdgpu_kernel void @range_in_hexadecimal() #0 {
  %x = call noundef range(i32 0, u0x100) i32 @llvm.amdgcn.workitem.id.x() ; EXPECT: divergent
  %high = lshr i32 %x, 8 ; EXPECT: uniform
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
!0 = !{i32 256, i32 1, i32 1}
!1 = !{i32 0, i32 64}
!2 = !{}
