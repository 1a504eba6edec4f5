; Uniformity holds among lanes that run one dynamic instance. It survives when lanes leave, not when they
; rejoin.

target triple = "amdgcn-amd-amdhsa"

define void @divergent_join(i32 inreg noundef %s, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %constants = phi i32 [ 1, %then ], [ 2, %entry ] ; EXPECT: divergent
  %one_value = phi i32 [ %s, %then ], [ %s, %entry ] ; EXPECT: uniform
  ret void
}

define void @uniform_join(i32 noundef %v, i1 inreg noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %constants = phi i32 [ 1, %then ], [ 2, %entry ] ; EXPECT: uniform
  %passes_on = phi i32 [ %v, %then ], [ 2, %entry ] ; EXPECT: divergent
  ret void
}

define void @guard(i32 noundef %v, i32 inreg noundef %s) #0 {
entry:
  %same = icmp eq i32 %v, %s
  br i1 %same, label %then, label %else
then:
  %inside = add i32 %v, 1 ; EXPECT: uniform
  br label %join
else:
  %outside = add i32 %v, 1 ; EXPECT: divergent
  br label %join
join:
  %after = add i32 %v, 1 ; EXPECT: divergent
  ret void
}

define void @switch(i32 noundef %v) #0 {
entry:
  switch i32 %v, label %rest [ i32 1, label %one i32 2, label %two i32 3, label %two ]
one:
  %one_case = add i32 %v, 1 ; EXPECT: uniform
  ret void
two:
  %two_cases = add i32 %v, 1 ; EXPECT: divergent
  %what_they_share = lshr i32 %v, 1 ; EXPECT: uniform
  ret void
rest:
  %default = add i32 %v, 1 ; EXPECT: divergent
  ret void
}

define void @uniform_exit(i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ] ; EXPECT: uniform
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  %after = add i32 %i, 1 ; EXPECT: uniform
  ret void
}

; No phi marks the place where lanes of different trips meet.
define void @divergent_exit(i32 noundef %v, i32 inreg noundef %s) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ] ; EXPECT: uniform
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i) ; EXPECT: uniform
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 true) ; EXPECT: uniform
  %fixed = add i32 %s, 1
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %v
  br i1 %done, label %exit, label %loop
exit:
  %counter = add i32 %i, 1 ; EXPECT: divergent
  %broadcast = add i32 %first, 1 ; EXPECT: divergent
  %mask = add i64 %votes, 1 ; EXPECT: divergent
  %invariant = add i32 %fixed, 1 ; EXPECT: uniform
  ret void
}

; Both conditions are checked by all lanes that are left, but one of them differs by lane.
define void @two_exits(i32 noundef %v, i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ] ; EXPECT: uniform
  %found = icmp eq i32 %i, %v
  br i1 %found, label %exit, label %latch
latch:
  %next = add i32 %i, 1
  %done = icmp uge i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  %which = phi i32 [ 1, %loop ], [ 0, %latch ] ; EXPECT: divergent
  ret void
}

define void @uniform_exit_under_a_divergent_branch(i32 noundef %v, i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ] ; EXPECT: uniform
  %mine = icmp uge i32 %i, %v
  br i1 %mine, label %check, label %latch
check:
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %latch
latch:
  %next = add i32 %i, 1
  br label %loop
exit:
  %after = add i32 %i, 1 ; EXPECT: divergent
  ret void
}

define void @two_latches(i1 noundef %c, i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %one ], [ %next, %two ] ; EXPECT: uniform
  %way = phi i32 [ 0, %entry ], [ 1, %one ], [ 2, %two ] ; EXPECT: divergent
  %next = add i32 %i, 1
  br i1 %c, label %one, label %two
one:
  br label %loop
two:
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @nested_loops(i32 noundef %v, i32 inreg noundef %n) #0 {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ] ; EXPECT: uniform
  %carried = phi i32 [ 0, %entry ], [ %j, %latch ] ; EXPECT: divergent
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ] ; EXPECT: uniform
  %j.next = add i32 %j, 1
  %stop = icmp uge i32 %j, %v
  br i1 %stop, label %latch, label %inner
latch:
  %i.next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %outer
exit:
  %after = add i32 %i, 1 ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @strided_counters(i32 noundef %n) #0 !reqd_work_group_size !0 {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ] ; EXPECT: uniform
  %by_waves = phi i32 [ %x, %entry ], [ %by_waves.next, %loop ]
  %by_halves = phi i32 [ %x, %entry ], [ %by_halves.next, %loop ]
  %by_waves.next = add i32 %by_waves, 256
  %by_halves.next = add i32 %by_halves, 32
  %wave = lshr i32 %by_waves, 6 ; EXPECT: uniform
  %straddles = lshr i32 %by_halves, 6 ; EXPECT: divergent
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @parts_on_a_late_trip(i32 noundef %v, i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ] ; EXPECT: uniform
  %held = phi i32 [ 0, %entry ], [ %held.next, %loop ] ; EXPECT: not uniform
  %late = icmp eq i32 %i, 1000000
  %held.next = select i1 %late, i32 %v, i32 %held
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Nothing is proved in a cycle that lanes enter apart, or of what leaves it.
define void @irreducible(i1 noundef %c, i32 inreg noundef %n) #0 {
entry:
  %before = add i32 %n, 1
  br i1 %c, label %a, label %b
a:
  %i = phi i32 [ 0, %entry ], [ %j.next, %b ] ; EXPECT: not uniform
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  %i.next = add i32 %i, 1
  br label %b
b:
  %j = phi i32 [ 0, %entry ], [ %i.next, %a ] ; EXPECT: not uniform
  %j.next = add i32 %j, 1
  %done = icmp uge i32 %j, %n
  br i1 %done, label %exit, label %a
exit:
  %after = add i32 %j, 1 ; EXPECT: not uniform
  ret void
}

; An anchor may gather any subset of the lanes that reach it, so one broadcast may be several.
define amdgpu_kernel void @anchor(i32 noundef %n) #0 !reqd_work_group_size !0 {
  %v = call i32 @llvm.amdgcn.workitem.id.x()
  %token = call token @llvm.experimental.convergence.anchor()
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v) [ "convergencectrl"(token %token) ]
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 true) [ "convergencectrl"(token %token) ]
  %all = icmp eq i64 %votes, -1
  %if_all = select i1 %all, i32 0, i32 %v ; EXPECT: not uniform
  %plain = add i32 %n, 1 ; EXPECT: uniform
  ret void
}

; The token keeps the trips apart after the exit, so each has its own first lane.
define i32 @token_outlives_its_loop(i32 noundef %v) #0 {
entry:
  %entry_token = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %entry_token) ]
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %v
  br i1 %done, label %exit, label %loop
exit:
  %by_trip = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v) [ "convergencectrl"(token %trip) ]
  %together = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %by_trip) [ "convergencectrl"(token %entry_token) ] ; EXPECT: not safe
  ret i32 %together
}

; LLVM 22 calls this uniform because the mask has no low bits.
define amdgpu_kernel void @mask_that_varies(i32 noundef %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %mask = shl i32 %x, 6
  %v = and i32 %x, %mask ; EXPECT: divergent
  %steady = shl i32 %n, 6
  %u = and i32 %x, %steady ; EXPECT: uniform
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
!0 = !{i32 256, i32 1, i32 1}
