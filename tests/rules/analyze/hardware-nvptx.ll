; What NVPTX's hardware leaves different in each lane, beside the nearest value that it does not.

target triple = "nvptx64-nvidia-cuda"

; From sm_70 on, lanes need not have rejoined.
define ptx_kernel void @activemask() #0 {
  %r = call i32 @llvm.nvvm.activemask() ; EXPECT: not uniform
  ret void
}

define ptx_kernel void @activemask_before_sm_70() #1 {
  %r = call i32 @llvm.nvvm.activemask() ; EXPECT: uniform
  ret void
}

; The lanes of the other branch send what they like.
define ptx_kernel void @shuffle_across_branches(i32 %s) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %low = icmp ult i32 %t, 16
  br i1 %low, label %receive, label %send
send:
  %unused = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %t, i32 16, i32 31)
  ret void
receive:
  %across = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %s, i32 16, i32 31) ; EXPECT: not uniform
  %within = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 65535, i32 %s, i32 8, i32 31) ; EXPECT: uniform
  ret void
}

; Each thread has a stack pointer of its own.
define ptx_kernel void @stack(i32 %s) #0 {
  %fixed = alloca i32 ; EXPECT: uniform
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = alloca i32, i32 %t
  %next = alloca i32, i32 %s ; EXPECT: not uniform
  ret void
}

attributes #0 = { convergent "target-cpu"="sm_80" "nvvm.reqntid"="32,1,1" }
attributes #1 = { convergent "target-cpu"="sm_60" "nvvm.reqntid"="32,1,1" }

; Unlike an AMD wave, a warp is not promised one clock.
define ptx_kernel void @own_clocks() {
  %cycles = call i64 @llvm.readcyclecounter() ; EXPECT: not uniform
  %steady = call i64 @llvm.readsteadycounter() ; EXPECT: not uniform
  ret void
}
