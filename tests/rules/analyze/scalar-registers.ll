; A wave has one value in a scalar register.
target triple = "amdgcn-amd-amdhsa"

define void @intrinsics(i32 noundef %own, ptr addrspace(3) %barrier) #0 {
  %pc = call i64 @llvm.amdgcn.s.getpc() ; EXPECT: uniform
  %time = call i64 @llvm.amdgcn.s.sendmsg.rtn.i64(i32 131) ; EXPECT: uniform
  %cycles = call i64 @llvm.readcyclecounter() ; EXPECT: uniform
  %steady = call i64 @llvm.readsteadycounter() ; EXPECT: uniform
  %rounding = call i32 @llvm.get.rounding() ; EXPECT: uniform
  %state = call i32 @llvm.amdgcn.s.get.barrier.state(i32 %own) ; EXPECT: uniform
  %named = call i32 @llvm.amdgcn.s.get.named.barrier.state(ptr addrspace(3) %barrier) ; EXPECT: uniform
  %first = call i1 @llvm.amdgcn.s.barrier.signal.isfirst(i32 -1) ; EXPECT: uniform
  %whole = call i32 @llvm.amdgcn.s.wqm.i32(i32 %own) ; EXPECT: uniform
  %quads = call i32 @llvm.amdgcn.s.quadmask.i32(i32 %own) ; EXPECT: uniform
  %twice = call i64 @llvm.amdgcn.s.bitreplicate(i32 %own) ; EXPECT: uniform
  %bit = call i1 @llvm.amdgcn.inverse.ballot.i32(i32 %whole) ; EXPECT: not uniform
  ret void
}

define void @assembly() #0 {
  %general = call i32 asm "; def $0", "=r"() ; EXPECT: uniform
  %one = call i32 asm "s_unheard_of $0", "={s4}"() ; EXPECT: uniform
  %pair = call i64 asm "s_unheard_of $0", "=&{s[4:5]}"() ; EXPECT: uniform
  %m0 = call i32 asm "s_mov_b32 m0, 1", "={m0}"() ; EXPECT: uniform
  %mask = call i32 asm "v_cmp_gt_u32 vcc_lo, 9, v0", "={vcc_lo}"() ; EXPECT: uniform
  %bit = call i1 asm "v_cmp_gt_u32 vcc_lo, 9, v0", "={vcc_lo}"() ; EXPECT: not uniform
  %vector = call i32 asm "v_unheard_of $0", "={v4}"() ; EXPECT: not uniform
  %either = call i32 asm "v_unheard_of $0", "=sv"() ; EXPECT: not uniform
  %scalars = call { i32, i64 } asm "s_unheard_of $0, $1", "=s,={s[6:7]}"() ; EXPECT: uniform
  %mixed = call { i32, i32 } asm "v_unheard_of $0, $1", "={v1},={s1}"() ; EXPECT: not uniform
  %in_vector = extractvalue { i32, i32 } %mixed, 0 ; EXPECT: not uniform
  %in_scalar = extractvalue { i32, i32 } %mixed, 1 ; EXPECT: uniform
  ret void
}

; Each lane leaves with the reading of its own last trip.
define void @after_a_loop(i32 noundef %own) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %clock = call i64 @llvm.readcyclecounter() ; EXPECT: uniform
  %register = call i32 asm sideeffect "s_unheard_of $0", "={s4}"() ; EXPECT: uniform
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %own
  br i1 %again, label %loop, label %exit
exit:
  %late_clock = add i64 %clock, 1 ; EXPECT: not uniform
  %late_register = add i32 %register, 1 ; EXPECT: not uniform
  ret void
}

attributes #0 = { "target-cpu"="gfx1200" }
