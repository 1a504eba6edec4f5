; NVPTX: warps of 32 lanes, packed as on AMDGPU.

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @registers() #0 {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %warp = lshr i32 %x, 5 ; EXPECT: uniform
  %half = lshr i32 %x, 4 ; EXPECT: divergent
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() ; EXPECT: uniform
  %blocks = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x() ; EXPECT: uniform
  %size = call i32 @llvm.nvvm.read.ptx.sreg.warpsize() ; EXPECT: uniform
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid() ; EXPECT: divergent
  %start = sub i32 %x, %lane ; EXPECT: uniform
  %below = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.lt() ; EXPECT: divergent
  %slot = call i32 @llvm.nvvm.read.ptx.sreg.warpid()
  %same = icmp eq i32 %slot, %warp
  %slot_is_not_rank = select i1 %same, i32 0, i32 %x ; EXPECT: not uniform
  ret void
}

define ptx_kernel void @global_id_wraps() #1 {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %start = mul i32 %block, 48
  %id = add i32 %start, %x
  %back = udiv i32 %id, 48 ; EXPECT: divergent
  %row = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %row.start = mul i32 %row, 48
  %row.id = add i32 %row.start, %x
  %row.back = udiv i32 %row.id, 48 ; EXPECT: uniform
  ret void
}

; The library computes it in 64 bits, so here it passes 2^32 within a warp.
define ptx_kernel void @library_id_does_not_wrap() #1 {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %offset = call i64 @_Z17get_global_offsetj(i32 0)
  %plain = sub i64 %id, %offset
  %high = lshr i64 %plain, 32 ; EXPECT: not uniform
  %beyond = lshr i64 %plain, 40 ; EXPECT: uniform
  ret void
}

define ptx_kernel void @limits() {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.tid.z()
  %z_below_64 = icmp ult i32 %z, 64 ; EXPECT: uniform
  %z_below_63 = icmp ult i32 %z, 63 ; EXPECT: divergent
  %row = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %past = icmp ugt i32 %row, 65534
  %never = select i1 %past, i32 %x, i32 0 ; EXPECT: uniform
  %last = icmp eq i32 %row, 65534
  %in_the_last_row = select i1 %last, i32 %x, i32 0 ; EXPECT: not uniform
  ret void
}

define ptx_kernel void @lane_masks() #0 {
  %eq = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.eq()
  %lt = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.lt()
  %le = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.le()
  %ge = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.ge()
  %gt = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.gt()
  %one = sub i32 %eq, %lt ; EXPECT: uniform
  %all = xor i32 %lt, %ge ; EXPECT: uniform
  %all_again = xor i32 %le, %gt ; EXPECT: uniform
  %all_but_its_own = xor i32 %lt, %gt ; EXPECT: divergent
  ret void
}

define ptx_kernel void @shuffles(i32 noundef %n) #0 {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %broadcast = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %x, i32 %n, i32 31) ; EXPECT: uniform
  %by_segment = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %x, i32 0, i32 4127) ; EXPECT: divergent
  %past_the_clamp = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %x, i32 20, i32 15) ; EXPECT: divergent
  %by_lane = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %x, i32 %x, i32 31) ; EXPECT: divergent
  %up = call i32 @llvm.nvvm.shfl.sync.up.i32(i32 -1, i32 %x, i32 1, i32 0) ; EXPECT: divergent
  %down = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %x, i32 1, i32 31) ; EXPECT: divergent
  %across = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %x, i32 1, i32 31) ; EXPECT: divergent
  ret void
}

; Each half of the warp votes alone under its own mask.
define ptx_kernel void @votes() #0 {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %few = icmp ult i32 %x, 3
  %bit = and i32 %x, 16
  %mask = shl i32 65535, %bit
  %any = call i1 @llvm.nvvm.vote.any.sync(i32 -1, i1 %few) ; EXPECT: uniform
  %any_by_half = call i1 @llvm.nvvm.vote.any.sync(i32 %mask, i1 %few) ; EXPECT: not uniform
  %all = call i1 @llvm.nvvm.vote.all.sync(i32 -1, i1 %few) ; EXPECT: uniform
  %all_by_half = call i1 @llvm.nvvm.vote.all.sync(i32 %mask, i1 %few) ; EXPECT: not uniform
  %uni = call i1 @llvm.nvvm.vote.uni.sync(i32 -1, i1 %few) ; EXPECT: uniform
  %uni_by_half = call i1 @llvm.nvvm.vote.uni.sync(i32 %mask, i1 %few) ; EXPECT: not uniform
  %ballot = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %few) ; EXPECT: uniform
  %ballot_by_half = call i32 @llvm.nvvm.vote.ballot.sync(i32 %mask, i1 %few) ; EXPECT: not uniform
  ret void
}

; Lanes in the other arm take part in the vote, so it is not zero here.
define ptx_kernel void @meeting_across_a_branch() #0 {
entry:
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %odd = trunc i32 %x to i1
  br i1 %odd, label %one, label %two
one:
  %a = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 false)
  %v = mul i32 %a, %x ; EXPECT: not uniform
  ret void
two:
  %b = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  ret void
}

define ptx_kernel void @memory(ptr addrspace(1) noundef %p, i32 noundef %n) #0 {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %global = load i32, ptr addrspace(1) %p ; EXPECT: uniform
  %slot = alloca [2 x i32]
  store i32 %x, ptr %slot
  %index = and i32 %n, 1
  %cell = getelementptr i32, ptr %slot, i32 %index
  %local = load i32, ptr %cell ; EXPECT: not uniform
  %sized_by_lane = alloca i32, i32 %x ; EXPECT: not uniform
  ret void
}

declare i64 @_Z13get_global_idj(i32)
declare i64 @_Z17get_global_offsetj(i32)

attributes #0 = { convergent "target-cpu"="sm_90" "nvvm.reqntid"="128" }
attributes #1 = { convergent "target-cpu"="sm_90" "nvvm.reqntid"="48" }
