; Stores and calls are behaviour, and a load sees what came before it.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define void @src_stored_value(ptr addrspace(1) inreg noundef %p, i32 inreg noundef %s, i32 noundef %v) #0 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %lane
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %s)
  store i32 %r, ptr addrspace(1) %own
  ret void
}
define void @tgt_stored_value(ptr addrspace(1) inreg noundef %p, i32 inreg noundef %s, i32 noundef %v) #0 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %lane
  store i32 %s, ptr addrspace(1) %own
  ret void
}

; EXPECT: invalid
define void @src_stored_value_wrong(ptr addrspace(1) inreg noundef %p, i32 inreg noundef %s, i32 noundef %v) #0 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %lane
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %s)
  store i32 %r, ptr addrspace(1) %own
  ret void
}
define void @tgt_stored_value_wrong(ptr addrspace(1) inreg noundef %p, i32 inreg noundef %s, i32 noundef %v) #0 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %lane
  store i32 %v, ptr addrspace(1) %own
  ret void
}

; EXPECT: invalid
define void @src_store_dropped(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  ret void
}
define void @tgt_store_dropped(ptr addrspace(1) noundef %p) #0 {
  ret void
}

; EXPECT: invalid
define void @src_store_added(ptr addrspace(1) noundef %p) #0 {
  ret void
}
define void @tgt_store_added(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  ret void
}

; EXPECT: not valid
define void @src_padding_overwritten(ptr addrspace(1) noundef %p) #0 {
  store i8 1, ptr addrspace(1) %p, align 4
  %field = getelementptr i8, ptr addrspace(1) %p, i32 4
  store i32 2, ptr addrspace(1) %field
  ret void
}
define void @tgt_padding_overwritten(ptr addrspace(1) noundef %p) #0 {
  store { i8, i32 } { i8 1, i32 2 }, ptr addrspace(1) %p, align 4
  ret void
}

; EXPECT: invalid
define void @src_store_narrowed(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  ret void
}
define void @tgt_store_narrowed(ptr addrspace(1) noundef %p) #0 {
  store i16 1, ptr addrspace(1) %p
  ret void
}

; EXPECT: invalid
define i32 @src_store_leaves_its_branch(ptr addrspace(1) noundef %p, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  store i32 1, ptr addrspace(1) %p
  br label %join
join:
  %r = phi i32 [ 0, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_store_leaves_its_branch(ptr addrspace(1) noundef %p, i1 noundef %c) #0 {
entry:
  store i32 1, ptr addrspace(1) %p
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ 0, %then ], [ 0, %entry ]
  ret i32 %r
}

; EXPECT: invalid
define void @src_address_broadcast(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  ret void
}
define void @tgt_address_broadcast(ptr addrspace(1) noundef %p) #0 {
  %f = call ptr addrspace(1) @llvm.amdgcn.readfirstlane.p1(ptr addrspace(1) %p)
  store i32 1, ptr addrspace(1) %f
  ret void
}

; EXPECT: not valid
define void @src_stores_swapped(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q) #0 {
  store i32 1, ptr addrspace(1) %p
  store i32 2, ptr addrspace(1) %q
  ret void
}
define void @tgt_stores_swapped(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q) #0 {
  store i32 2, ptr addrspace(1) %q
  store i32 1, ptr addrspace(1) %p
  ret void
}

; EXPECT: not valid
define i32 @src_load_passes_a_store(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q) #0 {
  store i32 1, ptr addrspace(1) %q
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
define i32 @tgt_load_passes_a_store(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q) #0 {
  %r = load i32, ptr addrspace(1) %p
  store i32 1, ptr addrspace(1) %q
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_load_passes_a_barrier(ptr addrspace(3) noundef %p) #0 {
  call void @llvm.amdgcn.s.barrier()
  %r = load i32, ptr addrspace(3) %p
  ret i32 %r
}
define i32 @tgt_load_passes_a_barrier(ptr addrspace(3) noundef %p) #0 {
  %r = load i32, ptr addrspace(3) %p
  call void @llvm.amdgcn.s.barrier()
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_load_speculated(ptr addrspace(1) noundef %p, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %f = load i32, ptr addrspace(1) %p
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt_load_speculated(ptr addrspace(1) noundef %p, i1 noundef %c) #0 {
entry:
  %f = load i32, ptr addrspace(1) %p
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %r
}

; EXPECT: not valid
define void @src_barrier_dropped() #0 {
  call void @llvm.amdgcn.s.barrier()
  ret void
}
define void @tgt_barrier_dropped() #0 {
  ret void
}

; EXPECT: not valid
define void @src_call_dropped(i32 noundef %v) #0 {
  call void @opaque(i32 %v)
  ret void
}
define void @tgt_call_dropped(i32 noundef %v) #0 {
  ret void
}

; EXPECT: not valid
define void @src_call_argument_broadcast(i32 noundef %v) #0 {
  call void @opaque(i32 %v)
  ret void
}
define void @tgt_call_argument_broadcast(i32 noundef %v) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  call void @opaque(i32 %f)
  ret void
}

; EXPECT: valid
define void @src_uniform_call_argument_broadcast(i32 inreg noundef %s) #0 {
  call void @opaque(i32 %s)
  ret void
}
define void @tgt_uniform_call_argument_broadcast(i32 inreg noundef %s) #0 {
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %s)
  call void @opaque(i32 %f)
  ret void
}

; A convergent callee sees which lanes come with it.
; EXPECT: not valid
define void @src_call_split_by_a_branch(i1 noundef %c) #0 {
  call void @opaque(i32 0)
  ret void
}
define void @tgt_call_split_by_a_branch(i1 noundef %c) #0 {
entry:
  br i1 %c, label %one, label %two
one:
  call void @opaque(i32 0)
  ret void
two:
  call void @opaque(i32 0)
  ret void
}

; EXPECT: not valid
define void @src_volatile_load_dropped(ptr addrspace(1) noundef %p) #0 {
  %v = load volatile i32, ptr addrspace(1) %p
  ret void
}
define void @tgt_volatile_load_dropped(ptr addrspace(1) noundef %p) #0 {
  ret void
}

; EXPECT: not valid
define void @src_volatile_dropped(ptr addrspace(1) noundef %p) #0 {
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}
define void @tgt_volatile_dropped(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  ret void
}

; EXPECT: not valid
define void @src_atomic_weakened(ptr addrspace(1) noundef %p) #0 {
  store atomic i32 1, ptr addrspace(1) %p release, align 4
  ret void
}
define void @tgt_atomic_weakened(ptr addrspace(1) noundef %p) #0 {
  store atomic i32 1, ptr addrspace(1) %p monotonic, align 4
  ret void
}

; EXPECT: not valid
define void @src_scope_narrowed() #0 {
  fence syncscope("agent") release
  ret void
}
define void @tgt_scope_narrowed() #0 {
  fence syncscope("wavefront") release
  ret void
}

; EXPECT: not valid
define i32 @src_atomic_operation_changed(ptr addrspace(1) noundef %p) #0 {
  %r = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  ret i32 %r
}
define i32 @tgt_atomic_operation_changed(ptr addrspace(1) noundef %p) #0 {
  %r = atomicrmw sub ptr addrspace(1) %p, i32 1 monotonic
  ret i32 %r
}

; EXPECT: valid
define i32 @src_broadcast_of_global_load(ptr addrspace(1) inreg noundef %p) #0 {
  %v = load i32, ptr addrspace(1) %p
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_broadcast_of_global_load(ptr addrspace(1) inreg noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_broadcast_of_private_load(ptr addrspace(5) inreg noundef %p) #0 {
  %v = load i32, ptr addrspace(5) %p
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_broadcast_of_private_load(ptr addrspace(5) inreg noundef %p) #0 {
  %r = load i32, ptr addrspace(5) %p
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_broadcast_of_flat_load(ptr inreg noundef %p) #0 {
  %v = load i32, ptr %p
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_broadcast_of_flat_load(ptr inreg noundef %p) #0 {
  %r = load i32, ptr %p
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_broadcast_of_volatile_load(ptr addrspace(1) inreg noundef %p) #0 {
  %v = load volatile i32, ptr addrspace(1) %p
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}
define i32 @tgt_broadcast_of_volatile_load(ptr addrspace(1) inreg noundef %p) #0 {
  %r = load volatile i32, ptr addrspace(1) %p
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_stack_array_shrunk(i32 noundef %v) #0 {
  %array = alloca [4 x i32], addrspace(5)
  %index = and i32 %v, 3
  %cell = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store i32 1, ptr addrspace(5) %cell
  %r = load i32, ptr addrspace(5) %cell
  ret i32 %r
}
define i32 @tgt_stack_array_shrunk(i32 noundef %v) #0 {
  %array = alloca [1 x i32], addrspace(5)
  %index = and i32 %v, 3
  %cell = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store i32 1, ptr addrspace(5) %cell
  %r = load i32, ptr addrspace(5) %cell
  ret i32 %r
}

; EXPECT: not valid
define void @src_copy_of_an_argument_dropped(ptr addrspace(5) noundef byval(i32) %p) #0 {
  store i32 1, ptr addrspace(5) %p
  ret void
}
define void @tgt_copy_of_an_argument_dropped(ptr addrspace(5) noundef %p) #0 {
  store i32 1, ptr addrspace(5) %p
  ret void
}

; EXPECT: valid
define i32 @src_stack_slot(i32 noundef %v) #0 {
  %slot = alloca i32, addrspace(5)
  store i32 %v, ptr addrspace(5) %slot
  %held = load i32, ptr addrspace(5) %slot
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %held)
  ret i32 %r
}
define i32 @tgt_stack_slot(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_stack_slot_wrong(i32 noundef %v) #0 {
  %slot = alloca i32, addrspace(5)
  store i32 %v, ptr addrspace(5) %slot
  %held = load i32, ptr addrspace(5) %slot
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %held)
  ret i32 %r
}
define i32 @tgt_stack_slot_wrong(i32 noundef %v) #0 {
  ret i32 %v
}

; Each trip allocates a new object, so the two addresses differ.
; EXPECT: not valid
define i1 @src_alloca_enters_a_loop() #0 {
  ret i1 true
}
define i1 @tgt_alloca_enters_a_loop() #0 {
entry:
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %last = phi ptr addrspace(5) [ null, %entry ], [ %slot, %loop ]
  %slot = alloca i32, addrspace(5)
  br i1 %again, label %loop, label %exit
exit:
  %same = icmp eq ptr addrspace(5) %last, %slot
  ret i1 %same
}

; EXPECT: not valid
define i1 @src_alloca_leaves_a_loop() #0 {
entry:
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %last = phi ptr addrspace(5) [ null, %entry ], [ %slot, %loop ]
  %slot = alloca i32, addrspace(5)
  br i1 %again, label %loop, label %exit
exit:
  %same = icmp eq ptr addrspace(5) %last, %slot
  ret i1 %same
}
define i1 @tgt_alloca_leaves_a_loop() #0 {
  ret i1 true
}

; EXPECT: not valid
define void @src_store_through_a_constant_pointer(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  ret void
}
define void @tgt_store_through_a_constant_pointer(ptr addrspace(1) noundef %p) #0 {
  %constant = addrspacecast ptr addrspace(1) %p to ptr addrspace(4)
  store i32 1, ptr addrspace(4) %constant
  ret void
}

declare void @opaque(i32) convergent

attributes #0 = { convergent "target-cpu"="gfx90a" }
