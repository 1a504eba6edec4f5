; Segments that are run and compared: traces of events, memory between them, and cuts at loops.

target triple = "amdgcn-amd-amdhsa"

; Each lane makes the same calls in the same order.
; EXPECT: valid
define void @src_plain_calls_regrouped(i1 noundef %c) #0 {
top:
  call void @note(i32 8)
  br i1 %c, label %extra, label %end
extra:
  call void @note(i32 8)
  br label %end
end:
  ret void
}
define void @tgt_plain_calls_regrouped(i1 noundef %c) #0 {
top:
  br i1 %c, label %extra, label %end
extra:
  call void @note(i32 8)
  br label %end
end:
  call void @note(i32 8)
  ret void
}

; EXPECT: invalid
define void @src_convergent_calls_regrouped(i1 noundef %c) #0 {
top:
  call void @meet(i32 8)
  br i1 %c, label %extra, label %end
extra:
  call void @meet(i32 8)
  br label %end
end:
  ret void
}
define void @tgt_convergent_calls_regrouped(i1 noundef %c) #0 {
top:
  br i1 %c, label %extra, label %end
extra:
  call void @meet(i32 8)
  br label %end
end:
  call void @meet(i32 8)
  ret void
}

; EXPECT: invalid
define void @src_calls_swapped(i1 noundef %c) #0 {
top:
  call void @note(i32 8)
  br i1 %c, label %extra, label %end
extra:
  call void @note(i32 9)
  br label %end
end:
  ret void
}
define void @tgt_calls_swapped(i1 noundef %c) #0 {
top:
  br i1 %c, label %extra, label %end
extra:
  call void @note(i32 9)
  br label %end
end:
  call void @note(i32 8)
  ret void
}

; EXPECT: invalid
define void @src_call_dropped(i1 noundef %c) #0 {
top:
  call void @note(i32 8)
  br i1 %c, label %extra, label %end
extra:
  call void @note(i32 8)
  br label %end
end:
  ret void
}
define void @tgt_call_dropped(i1 noundef %c) #0 {
top:
  br i1 %c, label %extra, label %end
extra:
  %x = add i32 0, 0
  br label %end
end:
  call void @note(i32 8)
  ret void
}

; EXPECT: valid
define void @src_barrier_after_a_merge(i1 noundef %c) #0 {
top:
  br i1 %c, label %extra, label %end
extra:
  %x = add i32 0, 0
  br label %end
end:
  call void @llvm.amdgcn.s.barrier()
  ret void
}
define void @tgt_barrier_after_a_merge(i1 noundef %c) #0 {
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; EXPECT: invalid
define void @src_barrier_sunk_into_both_arms(i1 noundef %c) #0 {
  call void @llvm.amdgcn.s.barrier()
  ret void
}
define void @tgt_barrier_sunk_into_both_arms(i1 noundef %c) #0 {
top:
  br i1 %c, label %one, label %two
one:
  call void @llvm.amdgcn.s.barrier()
  ret void
two:
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; EXPECT: valid
define void @src_dead_store_before_a_barrier(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  store i32 2, ptr addrspace(1) %p
  call void @llvm.amdgcn.s.barrier()
  ret void
}
define void @tgt_dead_store_before_a_barrier(ptr addrspace(1) noundef %p) #0 {
  store i32 2, ptr addrspace(1) %p
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; EXPECT: not valid
define void @src_store_dropped_across_a_barrier(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  call void @llvm.amdgcn.s.barrier()
  store i32 2, ptr addrspace(1) %p
  ret void
}
define void @tgt_store_dropped_across_a_barrier(ptr addrspace(1) noundef %p) #0 {
  call void @llvm.amdgcn.s.barrier()
  store i32 2, ptr addrspace(1) %p
  ret void
}

; EXPECT: not valid
define void @src_store_sunk_past_a_call(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  call void @note(i32 8)
  ret void
}
define void @tgt_store_sunk_past_a_call(ptr addrspace(1) noundef %p) #0 {
  call void @note(i32 8)
  store i32 1, ptr addrspace(1) %p
  ret void
}

; EXPECT: valid
define i32 @src_store_forwarded_after_a_call(ptr addrspace(1) noundef %p) #0 {
  call void @note(i32 8)
  store i32 1, ptr addrspace(1) %p
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
define i32 @tgt_store_forwarded_after_a_call(ptr addrspace(1) noundef %p) #0 {
  call void @note(i32 8)
  store i32 1, ptr addrspace(1) %p
  ret i32 1
}

; EXPECT: not valid
define i32 @src_store_forwarded_across_a_call(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  call void @note(i32 8)
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
define i32 @tgt_store_forwarded_across_a_call(ptr addrspace(1) noundef %p) #0 {
  store i32 1, ptr addrspace(1) %p
  call void @note(i32 8)
  ret i32 1
}

; The call may free it.
; EXPECT: not valid
define i32 @src_load_added_after_a_call(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p
  call void @note(i32 8)
  ret i32 %r
}
define i32 @tgt_load_added_after_a_call(ptr addrspace(1) noundef %p) #0 {
  %r = load i32, ptr addrspace(1) %p
  call void @note(i32 8)
  %again = load i32, ptr addrspace(1) %p
  ret i32 %r
}

; The call may never return.
; EXPECT: not valid
define i32 @src_division_hoisted_above_a_call(i32 noundef %d) #0 {
  call void @note(i32 8)
  %r = udiv i32 7, %d
  ret i32 %r
}
define i32 @tgt_division_hoisted_above_a_call(i32 noundef %d) #0 {
  %r = udiv i32 7, %d
  call void @note(i32 8)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_division_hoisted_above_a_barrier(i32 noundef %d) #0 {
  call void @llvm.amdgcn.s.barrier()
  %r = udiv i32 7, %d
  ret i32 %r
}
define i32 @tgt_division_hoisted_above_a_barrier(i32 noundef %d) #0 {
  %r = udiv i32 7, %d
  call void @llvm.amdgcn.s.barrier()
  ret i32 %r
}

; EXPECT: not valid
define void @src_call_dropped_before_unreachable(i1 noundef %c) #0 {
top:
  br i1 %c, label %quit, label %end
quit:
  call void @note(i32 8)
  unreachable
end:
  ret void
}
define void @tgt_call_dropped_before_unreachable(i1 noundef %c) #0 {
  ret void
}

; EXPECT: not valid
define void @src_store_to_an_escaped_alloca_dropped() #0 {
  %slot = alloca i32, addrspace(5)
  store i32 1, ptr addrspace(5) %slot
  call void @peek(ptr addrspace(5) %slot)
  ret void
}
define void @tgt_store_to_an_escaped_alloca_dropped() #0 {
  %slot = alloca i32, addrspace(5)
  call void @peek(ptr addrspace(5) %slot)
  ret void
}

; EXPECT: not valid
define void @src_frozen_operand_thawed() #0 {
  %f = freeze i32 undef
  call void @note(i32 %f)
  ret void
}
define void @tgt_frozen_operand_thawed() #0 {
  call void @note(i32 undef)
  ret void
}

; Any number of trips.
; EXPECT: valid
define i32 @src_branch_to_select_in_a_loop(i32 noundef %n, i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %else
then:
  %a = add i32 %acc, %v
  br label %latch
else:
  %b = xor i32 %acc, %i
  br label %latch
latch:
  %sum = phi i32 [ %a, %then ], [ %b, %else ]
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}
define i32 @tgt_branch_to_select_in_a_loop(i32 noundef %n, i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  %odd = trunc i32 %i to i1
  br label %latch
latch:
  %a = add i32 %acc, %v
  %b = xor i32 %acc, %i
  %sum = select i1 %odd, i32 %a, i32 %b
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}

; EXPECT: invalid
define i32 @src_branch_to_wrong_select_in_a_loop(i32 noundef %n, i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %else
then:
  %a = add i32 %acc, %v
  br label %latch
else:
  %b = xor i32 %acc, %i
  br label %latch
latch:
  %sum = phi i32 [ %a, %then ], [ %b, %else ]
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}
define i32 @tgt_branch_to_wrong_select_in_a_loop(i32 noundef %n, i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  %odd = trunc i32 %i to i1
  br label %latch
latch:
  %a = xor i32 %acc, %i
  %b = add i32 %acc, %v
  %sum = select i1 %odd, i32 %a, i32 %b
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}

; EXPECT: not valid
define i32 @src_loops_part_on_a_late_trip(i32 noundef %n, i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %else
then:
  %a = add i32 %acc, %v
  br label %latch
else:
  %b = xor i32 %acc, %i
  br label %latch
latch:
  %sum = phi i32 [ %a, %then ], [ %b, %else ]
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}
define i32 @tgt_loops_part_on_a_late_trip(i32 noundef %n, i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  %late = icmp eq i32 %i, 100001
  %step = select i1 %late, i32 0, i32 %v
  %odd = trunc i32 %i to i1
  br label %latch
latch:
  %a = add i32 %acc, %step
  %b = xor i32 %acc, %i
  %sum = select i1 %odd, i32 %a, i32 %b
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}

; EXPECT: invalid
define i32 @src_lane_read_speculated_in_a_loop(i32 noundef %n, i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  %c = icmp ult i32 %v, 9
  br i1 %c, label %then, label %latch
then:
  %a = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  br label %latch
latch:
  %sum = phi i32 [ %a, %then ], [ %acc, %loop ]
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}
define i32 @tgt_lane_read_speculated_in_a_loop(i32 noundef %n, i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  %c = icmp ult i32 %v, 9
  br label %latch
latch:
  %a = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %sum = select i1 %c, i32 %a, i32 %acc
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}

; EXPECT: valid
define i32 @src_uniform_read_speculated_in_a_loop(i32 noundef %n, i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  %c = icmp ult i32 %v, 9
  br i1 %c, label %then, label %latch
then:
  %a = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  br label %latch
latch:
  %sum = phi i32 [ %a, %then ], [ %acc, %loop ]
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}
define i32 @tgt_uniform_read_speculated_in_a_loop(i32 noundef %n, i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  %c = icmp ult i32 %v, 9
  br label %latch
latch:
  %a = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  %sum = select i1 %c, i32 %a, i32 %acc
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}

; Lanes leave on different trips.
; EXPECT: invalid
define i32 @src_lane_read_sunk_out_of_a_loop(i32 noundef %n, i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  br label %latch
latch:
  %sum = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}
define i32 @tgt_lane_read_sunk_out_of_a_loop(i32 noundef %n, i32 noundef %v) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  %sum = add i32 %i, 0
  br label %split
split:
  br label %latch
latch:
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_store_forwarded_in_a_loop(i32 noundef %n, ptr addrspace(1) noundef %p) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  br label %latch
latch:
  store i32 %i, ptr addrspace(1) %p
  %r = load i32, ptr addrspace(1) %p
  %sum = add i32 %acc, %r
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}
define i32 @tgt_store_forwarded_in_a_loop(i32 noundef %n, ptr addrspace(1) noundef %p) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  br label %latch
latch:
  store i32 %i, ptr addrspace(1) %p
  %sum = add i32 %acc, %i
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}

; EXPECT: invalid
define i32 @src_store_forwarded_to_an_earlier_load(i32 noundef %n, ptr addrspace(1) noundef %p) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  br label %latch
latch:
  %r = load i32, ptr addrspace(1) %p
  store i32 %i, ptr addrspace(1) %p
  %sum = add i32 %acc, %r
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}
define i32 @tgt_store_forwarded_to_an_earlier_load(i32 noundef %n, ptr addrspace(1) noundef %p) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  br label %latch
latch:
  store i32 %i, ptr addrspace(1) %p
  %sum = add i32 %acc, %i
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}

; EXPECT: invalid
define i32 @src_store_dropped_in_a_loop(i32 noundef %n, ptr addrspace(1) noundef %p) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  br label %latch
latch:
  %r = load i32, ptr addrspace(1) %p
  store i32 %i, ptr addrspace(1) %p
  %sum = add i32 %acc, %r
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}
define i32 @tgt_store_dropped_in_a_loop(i32 noundef %n, ptr addrspace(1) noundef %p) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %more, %latch ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %latch ]
  br label %latch
latch:
  %r = load i32, ptr addrspace(1) %p
  %sum = add i32 %acc, %r
  %more = add i32 %i, 1
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}

declare void @note(i32)
declare void @meet(i32) convergent
declare void @peek(ptr addrspace(5))

attributes #0 = { convergent "target-cpu"="gfx90a" }
