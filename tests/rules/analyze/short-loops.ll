; A loop of a few trips is known exactly, even if lanes leave it apart.
target triple = "amdgcn-amd-amdhsa"

; The counter ends between 1 and 4.
define amdgpu_kernel void @small_counter(i32 %n) #0 !reqd_work_group_size !0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add i32 %t, %n
  %last = and i32 %sum, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %x = phi i32 [ 0, %entry ], [ %x.next, %loop ]
  %x.next = add i32 %x, 0
  %i.next = add i32 %i, 1
  %again = icmp ult i32 %i, %last
  br i1 %again, label %loop, label %exit
exit:
  %after = lshr i32 %i.next, 3 ; EXPECT: uniform
  ret void
}

; Only a lane that makes all four trips has 4.
define amdgpu_kernel void @counter_on_the_edge(i32 %n) #0 !reqd_work_group_size !0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add i32 %t, %n
  %last = and i32 %sum, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %x = phi i32 [ 0, %entry ], [ %x.next, %loop ]
  %x.next = add i32 %x, 0
  %i.next = add i32 %i, 1
  %again = icmp ult i32 %i, %last
  br i1 %again, label %loop, label %exit
exit:
  %after = lshr i32 %i.next, 2 ; EXPECT: not uniform
  ret void
}

; 3 to the fourth is 81.
define amdgpu_kernel void @small_power(i32 %n) #0 !reqd_work_group_size !0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add i32 %t, %n
  %last = and i32 %sum, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %x = phi i32 [ 1, %entry ], [ %x.next, %loop ]
  %x.next = mul i32 %x, 3
  %i.next = add i32 %i, 1
  %again = icmp ult i32 %i, %last
  br i1 %again, label %loop, label %exit
exit:
  %after = icmp ult i32 %x.next, 82 ; EXPECT: uniform
  ret void
}

; The last trip counts.
define amdgpu_kernel void @power_on_the_edge(i32 %n) #0 !reqd_work_group_size !0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add i32 %t, %n
  %last = and i32 %sum, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %x = phi i32 [ 1, %entry ], [ %x.next, %loop ]
  %x.next = mul i32 %x, 3
  %i.next = add i32 %i, 1
  %again = icmp ult i32 %i, %last
  br i1 %again, label %loop, label %exit
exit:
  %after = icmp ult i32 %x.next, 81 ; EXPECT: not uniform
  ret void
}

; Trips past those that are unrolled count too.
define amdgpu_kernel void @long_loop(i32 %n) #0 !reqd_work_group_size !0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add i32 %t, %n
  %last = and i32 %sum, 15
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %x = phi i32 [ 1, %entry ], [ %x.next, %loop ]
  %x.next = shl i32 %x, 1
  %i.next = add i32 %i, 1
  %again = icmp ult i32 %i, %last
  br i1 %again, label %loop, label %exit
exit:
  %after = icmp ult i32 %x.next, 65536 ; EXPECT: not uniform
  ret void
}

; Only the lane whose id is 1 makes a second trip.
define amdgpu_kernel void @lone_trip() #0 !reqd_work_group_size !0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_one = icmp eq i32 %t, 1
  %last = zext i1 %is_one to i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %late = mul i32 %i, %t ; EXPECT: uniform
  %i.next = add i32 %i, 1
  %early = mul i32 %i.next, %t ; EXPECT: divergent
  %again = icmp ult i32 %i, %last
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "uniform-work-group-size"="true" }

!0 = !{i32 128, i32 1, i32 1}
