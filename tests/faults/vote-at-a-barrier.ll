; Eight lanes cannot stand for a warp whose votes a barrier counts.
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k() "nvvm.reqntid"="128,1,1" "target-cpu"="sm_80" {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %lane = and i32 %x, 31
  %is_13 = icmp eq i32 %lane, 13
  %is_21 = icmp eq i32 %lane, 21
  %has_13 = call i1 @llvm.nvvm.barrier.cta.red.or.aligned.all(i32 0, i1 %is_13)
  %has_21 = call i1 @llvm.nvvm.barrier.cta.red.or.aligned.all(i32 0, i1 %is_21)
  %both = and i1 %has_13, %has_21
  %never = select i1 %both, i32 0, i32 %x ; EXPECT: not divergent
  %always = select i1 %both, i32 %x, i32 0 ; EXPECT: divergent
  ret void
}
