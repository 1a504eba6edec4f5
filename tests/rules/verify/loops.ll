; An unrolled loop proves something only if its bound is proved. Loops of one shape are compared trip by
; trip.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_bounded(i32 noundef %v) #0 {
entry:
  %last = and i32 %v, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = add i32 1, 0
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}
define i32 @tgt_bounded(i32 noundef %v) #0 {
  %last = and i32 %v, 3
  %r = add i32 %last, 1
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_bounded_wrong(i32 noundef %v) #0 {
entry:
  %last = and i32 %v, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = add i32 1, 0
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}
define i32 @tgt_bounded_wrong(i32 noundef %v) #0 {
  %last = and i32 %v, 3
  %r = or i32 %last, 1
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_differs_on_a_late_trip(i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = add i32 1, 0
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}
define i32 @tgt_differs_on_a_late_trip(i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %early = icmp ne i32 %i, 1000000
  %f = zext i1 %early to i32
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_closed_form_for_few_trips(i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = add i32 1, 0
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}
define i32 @tgt_closed_form_for_few_trips(i32 inreg noundef %n) #0 {
  %trips = add i32 %n, 1
  %r = and i32 %trips, 1048575
  ret i32 %r
}

; EXPECT: valid
define i32 @src_counter_broadcast_inside(i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = add i32 %i, 0
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %v
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}
define i32 @tgt_counter_broadcast_inside(i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %v
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_counter_broadcast_after_divergent_exit(i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = add i32 1, 0
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %v
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %i
}
define i32 @tgt_counter_broadcast_after_divergent_exit(i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = add i32 1, 0
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %v
  br i1 %done, label %exit, label %loop
exit:
  %late = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  ret i32 %late
}

; EXPECT: valid
define i32 @src_counter_broadcast_after_uniform_exit(i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = add i32 1, 0
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %i
}
define i32 @tgt_counter_broadcast_after_uniform_exit(i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = add i32 1, 0
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  %late = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  ret i32 %late
}

; EXPECT: not valid
define i32 @src_lanes_leave_apart_only_late(i32 noundef %v) #0 {
entry:
  %bit = and i32 %v, 1
  %last = add i32 %bit, 1000000
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = add i32 1, 0
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %i
}
define i32 @tgt_lanes_leave_apart_only_late(i32 noundef %v) #0 {
entry:
  %bit = and i32 %v, 1
  %last = add i32 %bit, 1000000
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = add i32 1, 0
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  %late = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  ret i32 %late
}

; EXPECT: not valid
define i32 @src_counter_overflows_late(i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = add i32 1, 0
  %r = add i32 %sum, %f
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}
define i32 @tgt_counter_overflows_late(i32 inreg noundef %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %f = add i32 1, 0
  %r = add i32 %sum, %f
  %next = add nsw i32 %i, 1
  %done = icmp uge i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_never_returns(i32 noundef %v) #0 {
  ret i32 0
}
define i32 @tgt_never_returns(i32 noundef %v) #0 {
entry:
  %stuck = icmp eq i32 %v, 12345
  br label %loop
loop:
  br i1 %stuck, label %loop, label %exit
exit:
  ret i32 0
}

; EXPECT: not valid
define i32 @src_irreducible(i1 noundef %c, i32 inreg noundef %n) #0 {
entry:
  br i1 %c, label %a, label %b
a:
  %i = phi i32 [ 0, %entry ], [ %j.next, %b ]
  br label %b
b:
  %j = phi i32 [ 1, %entry ], [ %i, %a ]
  %j.next = add i32 %j, 2
  %done = icmp uge i32 %j, %n
  br i1 %done, label %exit, label %a
exit:
  ret i32 %j
}
define i32 @tgt_irreducible(i1 noundef %c, i32 inreg noundef %n) #0 {
entry:
  br i1 %c, label %a, label %b
a:
  %i = phi i32 [ 0, %entry ], [ %j.next, %b ]
  br label %b
b:
  %j = phi i32 [ 1, %entry ], [ %i, %a ]
  %j.next = add i32 %j, 2
  %done = icmp uge i32 %j, %n
  br i1 %done, label %exit, label %a
exit:
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %j)
  ret i32 %r
}

; With the token of a trip, only the lanes that left on that trip vote.
; EXPECT: not valid
define i64 @src_token_outlives_its_loop(i32 noundef %v) #0 {
entry:
  %start = call token @llvm.experimental.convergence.entry()
  %last = and i32 %v, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %start) ]
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 true) [ "convergencectrl"(token %trip) ]
  ret i64 %r
}
define i64 @tgt_token_outlives_its_loop(i32 noundef %v) #0 {
entry:
  %start = call token @llvm.experimental.convergence.entry()
  %last = and i32 %v, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %start) ]
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 true) [ "convergencectrl"(token %start) ]
  ret i64 %r
}

; The phis read alike, but their numbers are no names.
; EXPECT: valid
define i32 @src_numbered_phis_change_places(i32 %0, i32 %1) #0 {
  br label %3
3:
  %4 = phi i32 [ 1, %2 ], [ %6, %3 ]
  %5 = phi i32 [ 1, %2 ], [ %7, %3 ]
  %6 = add i32 %4, %0
  %7 = xor i32 %5, %1
  %more = icmp ult i32 %6, %1
  br i1 %more, label %3, label %exit
exit:
  %r = sub i32 %6, %7
  ret i32 %r
}
define i32 @tgt_numbered_phis_change_places(i32 %0, i32 %1) #0 {
  br label %3
3:
  %4 = phi i32 [ 1, %2 ], [ %6, %3 ]
  %5 = phi i32 [ 1, %2 ], [ %7, %3 ]
  %6 = xor i32 %4, %1
  %7 = add i32 %5, %0
  %more = icmp ult i32 %7, %1
  br i1 %more, label %3, label %exit
exit:
  %r = sub i32 %7, %6
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_loops_read_alike_but_start_apart(i32 noundef %0) #0 {
  %2 = add i32 %0, 1
  br label %3
3:
  %4 = phi i32 [ %2, %1 ], [ %6, %3 ]
  %5 = phi i32 [ 0, %1 ], [ %7, %3 ]
  %6 = xor i32 %4, %5
  %7 = add i32 %5, 1
  %more = icmp ult i32 %7, %0
  br i1 %more, label %3, label %exit
exit:
  ret i32 %6
}
define i32 @tgt_loops_read_alike_but_start_apart(i32 noundef %0) #0 {
  %2 = add i32 %0, 2
  br label %3
3:
  %4 = phi i32 [ %2, %1 ], [ %6, %3 ]
  %5 = phi i32 [ 0, %1 ], [ %7, %3 ]
  %6 = xor i32 %4, %5
  %7 = add i32 %5, 1
  %more = icmp ult i32 %7, %0
  br i1 %more, label %3, label %exit
exit:
  ret i32 %6
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
