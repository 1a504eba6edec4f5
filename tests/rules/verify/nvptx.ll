; NVPTX shuffles and votes. The last operand of a shuffle holds a clamp, and in bits 8 to 12 a segment mask.

target triple = "nvptx64-nvidia-cuda"

; EXPECT: valid
define i32 @src_butterfly(i32 noundef %v) #0 {
  %r = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %v, i32 1, i32 31)
  ret i32 %r
}
define i32 @tgt_butterfly(i32 noundef %v) #0 {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %from = xor i32 %lane, 1
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %v, i32 %from, i32 31)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_butterfly_wrong(i32 noundef %v) #0 {
  %r = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %v, i32 1, i32 31)
  ret i32 %r
}
define i32 @tgt_butterfly_wrong(i32 noundef %v) #0 {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %from = add i32 %lane, 1
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %v, i32 %from, i32 31)
  ret i32 %r
}

; A lane whose source is out of range keeps its own value.
; EXPECT: valid
define i32 @src_down(i32 noundef %v) #0 {
  %r = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %v, i32 1, i32 31)
  ret i32 %r
}
define i32 @tgt_down(i32 noundef %v) #0 {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %next = add i32 %lane, 1
  %from = call i32 @llvm.umin.i32(i32 %next, i32 31)
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %v, i32 %from, i32 31)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_down_wrong(i32 noundef %v) #0 {
  %r = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %v, i32 1, i32 31)
  ret i32 %r
}
define i32 @tgt_down_wrong(i32 noundef %v) #0 {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %from = add i32 %lane, 1
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %v, i32 %from, i32 31)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_up(i32 noundef %v) #0 {
  %r = call i32 @llvm.nvvm.shfl.sync.up.i32(i32 -1, i32 %v, i32 1, i32 0)
  ret i32 %r
}
define i32 @tgt_up(i32 noundef %v) #0 {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %from = call i32 @llvm.usub.sat.i32(i32 %lane, i32 1)
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %v, i32 %from, i32 31)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_up_wrong(i32 noundef %v) #0 {
  %r = call i32 @llvm.nvvm.shfl.sync.up.i32(i32 -1, i32 %v, i32 1, i32 0)
  ret i32 %r
}
define i32 @tgt_up_wrong(i32 noundef %v) #0 {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %from = sub i32 %lane, 1
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %v, i32 %from, i32 31)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_segments(i32 noundef %v) #0 {
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %v, i32 2, i32 4127)
  ret i32 %r
}
define i32 @tgt_segments(i32 noundef %v) #0 {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %half = and i32 %lane, 16
  %from = or i32 %half, 2
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %v, i32 %from, i32 31)
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_segments_wrong(i32 noundef %v) #0 {
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %v, i32 2, i32 4127)
  ret i32 %r
}
define i32 @tgt_segments_wrong(i32 noundef %v) #0 {
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %v, i32 2, i32 31)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_clamp(i32 noundef %v) #0 {
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %v, i32 20, i32 15)
  ret i32 %r
}
define i32 @tgt_clamp(i32 noundef %v) #0 {
  ret i32 %v
}

; EXPECT: invalid
define i32 @src_clamp_wrong(i32 noundef %v) #0 {
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %v, i32 20, i32 15)
  ret i32 %r
}
define i32 @tgt_clamp_wrong(i32 noundef %v) #0 {
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %v, i32 15, i32 31)
  ret i32 %r
}

; EXPECT: valid
define i1 @src_any(i1 noundef %c) #0 {
  %r = call i1 @llvm.nvvm.vote.any.sync(i32 -1, i1 %c)
  ret i1 %r
}
define i1 @tgt_any(i1 noundef %c) #0 {
  %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %c)
  %r = icmp ne i32 %votes, 0
  ret i1 %r
}

; EXPECT: invalid
define i1 @src_any_wrong(i1 noundef %c) #0 {
  %r = call i1 @llvm.nvvm.vote.any.sync(i32 -1, i1 %c)
  ret i1 %r
}
define i1 @tgt_any_wrong(i1 noundef %c) #0 {
  ret i1 %c
}

; EXPECT: valid
define i1 @src_all(i1 noundef %c) #0 {
  %r = call i1 @llvm.nvvm.vote.all.sync(i32 -1, i1 %c)
  ret i1 %r
}
define i1 @tgt_all(i1 noundef %c) #0 {
  %not = xor i1 %c, true
  %some = call i1 @llvm.nvvm.vote.any.sync(i32 -1, i1 %not)
  %r = xor i1 %some, true
  ret i1 %r
}

; EXPECT: invalid
define i1 @src_all_wrong(i1 noundef %c) #0 {
  %r = call i1 @llvm.nvvm.vote.all.sync(i32 -1, i1 %c)
  ret i1 %r
}
define i1 @tgt_all_wrong(i1 noundef %c) #0 {
  %r = call i1 @llvm.nvvm.vote.uni.sync(i32 -1, i1 %c)
  ret i1 %r
}

; Lanes in both arms take part in one vote.
; EXPECT: not valid
define i32 @src_vote_meets_the_other_arm(i1 noundef %c) #0 {
entry:
  br i1 %c, label %one, label %two
one:
  %a = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 false)
  ret i32 %a
two:
  %b = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  ret i32 %b
}
define i32 @tgt_vote_meets_the_other_arm(i1 noundef %c) #0 {
entry:
  br i1 %c, label %one, label %two
one:
  %a = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 false)
  ret i32 0
two:
  %b = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  ret i32 %b
}

; Constant memory has addresses of its own, and a window among the generic ones.
; EXPECT: not valid
define i64 @src_constant_window(ptr addrspace(4) noundef %p) {
  %generic = addrspacecast ptr addrspace(4) %p to ptr
  %r = ptrtoint ptr %generic to i64
  ret i64 %r
}
define i64 @tgt_constant_window(ptr addrspace(4) noundef %p) {
  %r = ptrtoint ptr addrspace(4) %p to i64
  ret i64 %r
}

; EXPECT: not valid
define void @src_constant_address_in_global_memory(i64 noundef %address) {
  %p = inttoptr i64 %address to ptr addrspace(4)
  %word = load i32, ptr addrspace(4) %p
  ret void
}
define void @tgt_constant_address_in_global_memory(i64 noundef %address) {
  %p = inttoptr i64 %address to ptr addrspace(1)
  %word = load i32, ptr addrspace(1) %p
  ret void
}

; EXPECT: valid
define i64 @src_global_is_generic(ptr addrspace(1) noundef %p) {
  %generic = addrspacecast ptr addrspace(1) %p to ptr
  %r = ptrtoint ptr %generic to i64
  ret i64 %r
}
define i64 @tgt_global_is_generic(ptr addrspace(1) noundef %p) {
  %r = ptrtoint ptr addrspace(1) %p to i64
  ret i64 %r
}

attributes #0 = { convergent "target-cpu"="sm_90" }
