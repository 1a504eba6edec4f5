; Inline PTX, each kind of instruction beside its nearest wrong reading.

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @special_registers() #0 {
  %t = call i32 asm "mov.u32 $0, %tid.x;", "=r"() ; EXPECT: divergent
  %b = call i32 asm "mov.u32 $0, %ctaid.x;", "=r"() ; EXPECT: uniform
  %lane = call i32 asm "mov.u32 $0, %laneid;", "=r"() ; EXPECT: divergent
  %first = xor i32 %t, %lane ; EXPECT: uniform
  %twice = add i32 %t, %lane ; EXPECT: divergent
  %below = call i32 asm "mov.u32 $0, %lanemask_lt;", "=r"()
  %upto = call i32 asm "mov.u32 $0, %lanemask_le;", "=r"()
  %from = call i32 asm "mov.u32 $0, %lanemask_ge;", "=r"()
  %all = xor i32 %below, %from ; EXPECT: uniform
  %others = xor i32 %upto, %from ; EXPECT: divergent
  %warp = call i32 asm sideeffect "mov.u32 $0, %warpid;", "=r"() #1 ; EXPECT: uniform
  %rank = call i32 asm "mov.u32 $0, %cluster_ctarank;", "=r"() ; EXPECT: uniform
  %clock = call i32 asm sideeffect "mov.u32 $0, %clock;", "=r"() #1 ; EXPECT: unknown
  %shadowed = call i32 asm "{ .reg .u32 %laneid; mov.u32 %laneid, 3; mov.u32 $0, %laneid; }", "=r"() ; EXPECT: uniform
  ret void
}

define ptx_kernel void @integers(i32 %n) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %warp = call i32 asm "shr.u32 $0, $1, $2;", "=r,r,n"(i32 %t, i32 5) ; EXPECT: uniform
  %half = call i32 asm "shr.u32 $0, $1, $2;", "=r,r,n"(i32 %t, i32 4) ; EXPECT: divergent
  ; An amount past the width neither wraps nor makes poison.
  %gone = call i32 asm "shl.b32 $0, $1, 33;", "=r,r"(i32 %t) ; EXPECT: uniform
  %far = or i32 %n, 32
  %gone_too = call i32 asm "shr.u32 $0, $1, $2;", "=r,r,r"(i32 %t, i32 %far) ; EXPECT: uniform
  %any = call i32 asm "shr.u32 $0, $1, $2;", "=r,r,r"(i32 %t, i32 %n) ; EXPECT: divergent
  %field = call i32 asm "bfe.u32 $0, $1, 5, 3;", "=r,r"(i32 %t) ; EXPECT: uniform
  %swapped = call i32 asm "bfe.u32 $0, $1, 3, 5;", "=r,r"(i32 %t) ; EXPECT: divergent
  ; Of 64 bits, an H100 does not take the low byte of a length, as the manual says.
  %long = zext i32 %t to i64
  %empty = call i32 asm "bfe.u32 $0, $1, 0, 256;", "=r,r"(i32 %t) ; EXPECT: uniform
  %whole = call i64 asm "bfe.u64 $0, $1, 0, 256;", "=l,l"(i64 %long) ; EXPECT: unknown
  %covered = call i32 asm "bfi.b32 $0, $1, $2, 0, 5;", "=r,r,r"(i32 %n, i32 %t) ; EXPECT: uniform
  %inserted = call i32 asm "bfi.b32 $0, $2, $1, 0, 5;", "=r,r,r"(i32 %n, i32 %t) ; EXPECT: divergent
  %high = call i32 asm "prmt.b32 $0, $1, $2, 0x4321;", "=r,r,r"(i32 %t, i32 %n) ; EXPECT: uniform
  %low = call i32 asm "prmt.b32 $0, $2, $1, 0x4321;", "=r,r,r"(i32 %t, i32 %n) ; EXPECT: divergent
  %second = call i32 asm "lop3.b32 $0, $1, $2, $1, 0xCC;", "=r,r,r"(i32 %t, i32 %n) ; EXPECT: uniform
  %third = call i32 asm "lop3.b32 $0, $1, $2, $1, 0xAA;", "=r,r,r"(i32 %t, i32 %n) ; EXPECT: divergent
  %quotient = call i32 asm "div.u32 $0, $1, WARP_SZ;", "=r,r"(i32 %t) ; EXPECT: uniform
  %octal = call i32 asm "div.u32 $0, $1, 032;", "=r,r"(i32 %t) ; EXPECT: divergent
  %by_zero = call i32 asm "div.u32 $0, $1, 0;", "=r,r"(i32 %t) ; EXPECT: unknown
  %halves = call { i16, i16 } asm "mov.b32 {$0, $1}, $2;", "=h,=h,r"(i32 %t)
  %lower = extractvalue { i16, i16 } %halves, 0 ; EXPECT: divergent
  %upper = extractvalue { i16, i16 } %halves, 1 ; EXPECT: uniform
  ret void
}

define ptx_kernel void @carries(i32 %n) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at_a_warp = call i32 asm "{ .reg .u32 s; add.cc.u32 s, $1, -32; addc.u32 $0, $2, 0; }", "=r,r,r"(i32 %t, i32 %n) ; EXPECT: uniform
  %inside = call i32 asm "{ .reg .u32 s; add.cc.u32 s, $1, -16; addc.u32 $0, $2, 0; }", "=r,r,r"(i32 %t, i32 %n) ; EXPECT: divergent
  ; Its operands are uniform, but the flag is not.
  %left_over = call i32 asm "addc.u32 $0, $1, 0;", "=r,r"(i32 %n) ; EXPECT: unknown
  ret void
}

define ptx_kernel void @predicates(i32 %n) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %by_warp = call i32 asm "{ .reg .pred p; setp.lt.u32 p, $2, 32; @p add.u32 $0, $0, 1; }", "=r,0,r"(i32 %n, i32 %t) ; EXPECT: uniform
  %by_lane = call i32 asm "{ .reg .pred p; setp.le.u32 p, $2, 32; @p add.u32 $0, $0, 1; }", "=r,0,r"(i32 %n, i32 %t) ; EXPECT: divergent
  %never = call i32 asm "{ .reg .pred p; setp.ge.u32 p, $2, 0; @!p mov.b32 $0, $2; }", "=r,0,r"(i32 %n, i32 %t) ; EXPECT: uniform
  %always = call i32 asm "{ .reg .pred p; setp.ge.u32 p, $2, 0; @p mov.b32 $0, $2; }", "=r,0,r"(i32 %n, i32 %t) ; EXPECT: divergent
  ; A register that is not written holds anything, in each lane.
  %both = call i32 asm "{ .reg .pred p; setp.eq.u32 p, $1, 0; @p mov.b32 $0, 1; @!p mov.b32 $0, 2; }", "=r,r"(i32 %n) ; EXPECT: uniform
  %one = call i32 asm "{ .reg .pred p; setp.eq.u32 p, $1, 0; @p mov.b32 $0, 1; }", "=r,r"(i32 %n) ; EXPECT: not uniform
  %unset = call i32 asm "{ .reg .u32 r; mov.b32 $0, r; }", "=r"() ; EXPECT: not uniform
  %of_poison = call i32 asm "mov.b32 $0, $1;", "=r,r"(i32 poison) ; EXPECT: not uniform
  %of_undef = call i32 asm "mov.b32 $0, $1;", "=r,r"(i32 undef) ; EXPECT: not uniform
  %outer = call i32 asm "{ .reg .u32 r; mov.b32 r, $1; { .reg .u32 r; mov.b32 r, $2; } mov.b32 $0, r; }", "=r,r,r"(i32 %n, i32 %t) ; EXPECT: uniform
  %inner = call i32 asm "{ .reg .u32 r; mov.b32 r, $1; { mov.b32 r, $2; } mov.b32 $0, r; }", "=r,r,r"(i32 %n, i32 %t) ; EXPECT: divergent
  ; LLVM may print an operand as `%r1`.
  %hidden = call i32 asm "{ .reg .u32 %r1; mov.b32 %r1, $2; mov.b32 $0, $1; }", "=r,r,r"(i32 %n, i32 %t) ; EXPECT: unknown
  %apart = call i32 asm "{ .reg .pred %p1; setp.eq.u32 %p1, $2, 0; mov.b32 $0, $1; }", "=r,r,r"(i32 %n, i32 %t) ; EXPECT: uniform
  %comment = call i32 asm "mov.b32 $0, $2; // mov.b32 $0, $1;", "=r,r,r"(i32 %n, i32 %t) ; EXPECT: divergent
  %next_line = call i32 asm "mov.b32 $0, $2; // ;\0A mov.b32 $0, $1;", "=r,r,r"(i32 %n, i32 %t) ; EXPECT: uniform
  ret void
}

; Without `&`, LLVM may give the output the register of the value that it replaces on the next trip.
define ptx_kernel void @output_over_an_input(i32 %n, i32 %trips) #0 {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = phi i32 [ %n, %entry ], [ %shared, %loop ]
  %b = phi i32 [ %n, %entry ], [ %early, %loop ]
  %shared = call i32 asm "mov.b32 $0, $2; mov.b32 $0, $1;", "=r,r,r"(i32 %a, i32 %t) ; EXPECT: unknown
  %early = call i32 asm "mov.b32 $0, $2; mov.b32 $0, $1;", "=&r,r,r"(i32 %b, i32 %t) ; EXPECT: uniform
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %trips
  br i1 %again, label %loop, label %end
end:
  ret void
}

define ptx_kernel void @floats(float %x, ptr %in) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr float, ptr %in, i32 %t
  %own = load float, ptr %at
  %h = call i16 asm "{ cvt.rn.f16.f32 $0, $1; }", "=h,f"(float %x) ; EXPECT: uniform
  %own_h = call i16 asm "{ cvt.rn.f16.f32 $0, $1; }", "=h,f"(float %own) ; EXPECT: divergent
  %square = call i16 asm "fma.rn.f16 $0, $1, $1, $1;", "=h,h"(i16 %h) ; EXPECT: uniform
  %mixed = call i16 asm "fma.rn.f16 $0, $1, $1, $2;", "=h,h,h"(i16 %h, i16 %own_h) ; EXPECT: divergent
  ; It is not zero for a NaN or an infinity.
  %difference = call float asm "sub.f32 $0, $1, $1;", "=f,f"(float %own) ; EXPECT: not uniform
  %bytes = call i32 asm "vadd4.u32.u32.u32 $0, $1, $1, $1;", "=r,f"(float %x) ; EXPECT: uniform
  %merged = call i32 asm "vadd.u32.u32.u32 $0.h1, $1, $1, $2;", "=r,f,r"(float %x, i32 %t) ; EXPECT: not uniform
  ; These look as ordinary, but move data between lanes.
  %transposed = call i32 asm sideeffect "movmatrix.sync.aligned.m8n8.trans.b16 $0, $1;", "=r,f"(float %x) #1 ; EXPECT: unknown
  %fragment = call i32 asm sideeffect "ldmatrix.sync.aligned.m8n8.x1.b16 {$0}, [$1];", "=r,l"(ptr %in) #1 ; EXPECT: unknown
  ret void
}

define ptx_kernel void @memory(ptr %in, i64 %address, i32 %offset) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i32, ptr %in, i32 %t
  %same = call i32 asm "ld.global.cs.u32 $0, [$1+4];", "=r,l"(ptr %in) memory(none) ; EXPECT: uniform
  %apart = call i32 asm "ld.global.cs.u32 $0, [$1+4];", "=r,l"(ptr %own) memory(none) ; EXPECT: divergent
  %pair = call { float, float } asm sideeffect "ld.global.nc.v2.f32 {$0, $1}, [$2];", "=f,=f,l"(ptr %in) ; EXPECT: uniform
  %shared = call i32 asm sideeffect "ld.shared.u32 $0, [$1];", "=r,r"(i32 %offset) ; EXPECT: uniform
  %volatile = call i32 asm sideeffect "ld.volatile.global.u32 $0, [$1];", "=r,l"(ptr %in) ; EXPECT: not uniform
  %acquired = call i32 asm sideeffect "ld.acquire.gpu.u32 $0, [$1];", "=r,l"(ptr %in) ; EXPECT: not uniform
  ; A generic address may be of local memory, unless it is a kernel's pointer.
  %generic = call i32 asm sideeffect "ld.u32 $0, [$1];", "=r,l"(ptr %in) ; EXPECT: uniform
  %anywhere = call i32 asm sideeffect "ld.u32 $0, [$1];", "=r,l"(i64 %address) ; EXPECT: not uniform
  %local = call i32 asm sideeffect "ld.local.u32 $0, [$1];", "=r,l"(i64 %address) ; EXPECT: unknown
  %window = call i64 asm "cvta.to.global.u64 $0, $1;", "=l,l"(ptr %in) ; EXPECT: uniform
  %ticket = call i32 asm sideeffect "atom.global.add.u32 $0, [$1], 1;", "=r,l"(ptr %in) ; EXPECT: divergent
  ret void
}

define ptx_kernel void @own_stack(i32 %n) #0 {
  %slot = alloca i32
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 %n, ptr %slot
  call void asm sideeffect "st.u32 [$0], $1;", "l,r,~{memory}"(ptr %slot, i32 %t)
  %back = load i32, ptr %slot ; EXPECT: not uniform
  ret void
}

define ptx_kernel void @shuffles(i32 %n) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %broadcast = call i32 asm sideeffect "shfl.sync.idx.b32 $0, $1, $2, 31, -1;", "=r,r,r"(i32 %t, i32 %n) #1 ; EXPECT: uniform
  %in_halves = call i32 asm sideeffect "shfl.sync.idx.b32 $0, $1, $2, 0x101f, -1;", "=r,r,r"(i32 %t, i32 %n) #1 ; EXPECT: divergent
  %swapped = call i32 asm sideeffect "shfl.sync.idx.b32 $0, $2, $1, 31, -1;", "=r,r,r"(i32 %t, i32 %n) #1 ; EXPECT: uniform
  %moved = call i32 asm sideeffect "shfl.sync.down.b32 $0, $1, 1, 31, -1;", "=r,r"(i32 %n) #1 ; EXPECT: uniform
  ; The last lane has no source, and its predicate says so.
  %step = call i32 asm sideeffect "{ .reg .pred p; shfl.sync.down.b32 $0|p, $1, 1, 31, -1; @p add.u32 $0, $0, $1; }", "=&r,r"(i32 %n) #1 ; EXPECT: divergent
  %butterfly = call i32 asm sideeffect "{ .reg .pred p; shfl.sync.bfly.b32 $0|p, $1, 1, 31, -1; @p add.u32 $0, $0, $1; }", "=&r,r"(i32 %n) #1 ; EXPECT: uniform
  ret void
}

define ptx_kernel void @votes(i32 %n) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %low = and i32 %t, 16
  %half = shl i32 65535, %low
  %ballot = call i32 asm sideeffect "{ .reg .pred p; setp.lt.u32 p, $1, 7; vote.sync.ballot.b32 $0, p, $2; }", "=r,r,r"(i32 %t, i32 -1) #1 ; EXPECT: uniform
  %ballots = call i32 asm sideeffect "{ .reg .pred p; setp.lt.u32 p, $1, 7; vote.sync.ballot.b32 $0, p, $2; }", "=r,r,r"(i32 %t, i32 %half) #1 ; EXPECT: divergent
  %sum = call i32 asm sideeffect "redux.sync.add.u32 $0, $1, $2;", "=r,r,r"(i32 %t, i32 -1) #1 ; EXPECT: uniform
  %sums = call i32 asm sideeffect "redux.sync.add.u32 $0, $1, $2;", "=r,r,r"(i32 %t, i32 %half) #1 ; EXPECT: divergent
  %all = call i32 asm sideeffect "match.all.sync.b32 $0, $1, -1;", "=r,r"(i32 %low) #1 ; EXPECT: uniform
  %any = call i32 asm sideeffect "match.any.sync.b32 $0, $1, -1;", "=r,r"(i32 %low) #1 ; EXPECT: divergent
  %any_of_one = call i32 asm sideeffect "match.any.sync.b32 $0, $1, -1;", "=r,r"(i32 %n) #1 ; EXPECT: uniform
  %leader = call i32 asm sideeffect "{ .reg .pred p; elect.sync $0|p, -1; }", "=r"() #1 ; EXPECT: uniform
  %leads = call i32 asm sideeffect "{ .reg .pred p; elect.sync _|p, -1; selp.u32 $0, 1, 0, p; }", "=r"() #1 ; EXPECT: divergent
  %active = call i32 asm sideeffect "activemask.b32 $0;", "=r"() #1 ; EXPECT: not uniform
  ret void
}

; Only the lanes whose guard holds take part, and the others keep what they had.
define ptx_kernel void @guarded_reduction(i32 %n) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %by_warp = call i32 asm sideeffect "{ .reg .pred p; setp.lt.u32 p, $2, 32; @p redux.sync.max.u32 $0, $2, -1; }", "=r,0,r"(i32 %n, i32 %t) #1 ; EXPECT: uniform
  %by_lane = call i32 asm sideeffect "{ .reg .pred p; setp.lt.u32 p, $2, 16; @p redux.sync.max.u32 $0, $2, 0xffff; }", "=r,0,r"(i32 %n, i32 %t) #1 ; EXPECT: divergent
  ret void
}

define ptx_kernel void @barriers(i32 %n) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %count = call i32 asm sideeffect "{ .reg .pred p; setp.lt.u32 p, $1, $2; bar.red.popc.u32 $0, 0, p; }", "=r,r,r"(i32 %t, i32 %n) #1 ; EXPECT: uniform
  %some = call i32 asm sideeffect "{ .reg .pred p; setp.lt.u32 p, $1, $2; barrier.red.or.pred p, 1, 64, p; selp.u32 $0, 1, 0, p; }", "=r,r,r"(i32 %t, i32 %n) #1 ; EXPECT: uniform
  %odd = and i32 %t, 1
  %at_two = call i32 asm sideeffect "{ .reg .pred p; setp.ne.u32 p, $1, 0; barrier.red.popc.u32 $0, $1, 32, p; }", "=r,r"(i32 %odd) #1 ; EXPECT: not uniform
  ret void
}

; The same through the intrinsics.
define ptx_kernel void @intrinsics(i32 %n) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %vote = icmp ult i32 %t, %n
  %low = and i32 %t, 16
  %half = shl i32 65535, %low
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  %every = call i1 @llvm.nvvm.barrier.cta.red.and.aligned.all(i32 0, i1 %vote) ; EXPECT: uniform
  %least = call i32 @llvm.nvvm.redux.sync.umin(i32 %t, i32 -1) ; EXPECT: uniform
  %per_half = call i32 @llvm.nvvm.redux.sync.umin(i32 %t, i32 %half) ; EXPECT: divergent
  %peers = call i32 @llvm.nvvm.match.any.sync.i32(i32 %half, i32 %n) ; EXPECT: divergent
  ret void
}

; LLVM may copy a call that is not convergent into each arm of a branch.
define ptx_kernel void @not_convergent() #2 {
  %pinned = call i32 asm "activemask.b32 $0;", "=r"() #1 ; EXPECT: uniform
  %loose = call i32 asm "activemask.b32 $0;", "=r"() ; EXPECT: unknown
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %old_form = call i32 asm sideeffect "shfl.idx.b32 $0, $1, 0, 31;", "=r,r"(i32 %t) #1 ; EXPECT: uniform
  ret void
}

attributes #0 = { convergent "target-cpu"="sm_90" "nvvm.reqntid"="64,1,1" }
attributes #1 = { convergent nounwind }
attributes #2 = { convergent "target-cpu"="sm_60" "nvvm.reqntid"="64,1,1" }
