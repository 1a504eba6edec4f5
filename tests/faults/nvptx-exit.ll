; `llvm.nvvm.exit` ends only the threads that run it. Lane 1 is gone, so lane 0 reads an arbitrary value.

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @exits(i32 %n) #0 {
entry:
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %one = icmp eq i32 %x, 1
  br i1 %one, label %leave, label %join
leave:
  call void @llvm.nvvm.exit()
  br label %join
join:
  %r = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %n, i32 1, i32 31) ; EXPECT: not uniform
  ret void
}

declare void @llvm.nvvm.exit()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32)

attributes #0 = { convergent "target-cpu"="sm_80" "nvvm.reqntid"="32,1,1" }
