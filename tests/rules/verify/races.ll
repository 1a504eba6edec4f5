; A run in which lanes race is no counterexample. One in which a barrier orders them is.
target triple = "amdgcn-amd-amdhsa"

; A load is moved into the arm that does not store, as GVN does.
; EXPECT: not invalid
define i32 @src_load_by_arm(ptr addrspace(1) noundef %p, i1 noundef %stores) #0 {
entry:
  br i1 %stores, label %write, label %join
write:
  store i32 -1, ptr addrspace(1) %p
  br label %join
join:
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}
define i32 @tgt_load_by_arm(ptr addrspace(1) noundef %p, i1 noundef %stores) #0 {
entry:
  br i1 %stores, label %write, label %read
read:
  %old = load i32, ptr addrspace(1) %p
  br label %join
write:
  store i32 -1, ptr addrspace(1) %p
  br label %join
join:
  %v = phi i32 [ -1, %write ], [ %old, %read ]
  ret i32 %v
}

; EXPECT: not invalid
define i32 @src_other_arm_first(ptr addrspace(1) noundef %p, i1 noundef %stores) #0 {
entry:
  br i1 %stores, label %write, label %join
write:
  store i32 -1, ptr addrspace(1) %p
  br label %join
join:
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}
define i32 @tgt_other_arm_first(ptr addrspace(1) noundef %p, i1 noundef %stores) #0 {
entry:
  %old = load i32, ptr addrspace(1) %p
  br i1 %stores, label %write, label %join
write:
  store i32 -1, ptr addrspace(1) %p
  br label %join
join:
  %v = phi i32 [ -1, %write ], [ %old, %entry ]
  ret i32 %v
}

; EXPECT: invalid
define i32 @src_over_a_barrier(ptr addrspace(1) noundef %p, i1 noundef %stores) #0 {
entry:
  br i1 %stores, label %write, label %join
write:
  store i32 -1, ptr addrspace(1) %p
  br label %join
join:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}
define i32 @tgt_over_a_barrier(ptr addrspace(1) noundef %p, i1 noundef %stores) #0 {
entry:
  %old = load i32, ptr addrspace(1) %p
  br i1 %stores, label %write, label %join
write:
  store i32 -1, ptr addrspace(1) %p
  br label %join
join:
  %v = phi i32 [ -1, %write ], [ %old, %entry ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret i32 %v
}

; EXPECT: invalid
define i32 @src_over_its_own_store(ptr addrspace(1) noundef %p) #0 {
  store i32 -1, ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}
define i32 @tgt_over_its_own_store(ptr addrspace(1) noundef %p) #0 {
  %v = load i32, ptr addrspace(1) %p
  store i32 -1, ptr addrspace(1) %p
  ret i32 %v
}

; A load and a store leave a loop, as under LICM. Lanes that store different values there race.
; EXPECT: not invalid
define i32 @src_promoted(i32 noundef %n, ptr addrspace(1) noundef %p) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %seen = load i32, ptr addrspace(1) %p
  store i32 %n, ptr addrspace(1) %p
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %seen
}
define i32 @tgt_promoted(i32 noundef %n, ptr addrspace(1) noundef %p) #0 {
  %first = load i32, ptr addrspace(1) %p
  %repeats = icmp ugt i32 %n, 1
  %seen = select i1 %repeats, i32 %n, i32 %first
  store i32 %n, ptr addrspace(1) %p
  ret i32 %seen
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
