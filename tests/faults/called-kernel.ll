; A kernel that another calls gets whatever each lane passes.
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @inner(i32 noundef %n, ptr %p) noinline {
  %twice = add i32 %n, %n ; EXPECT: divergent
  %held = load i32, ptr %p ; EXPECT: not uniform
  ret void
}

define ptx_kernel void @outer(i32 noundef %n, ptr %p) {
  %twice = add i32 %n, %n ; EXPECT: uniform
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  call ptx_kernel void @inner(i32 %x, ptr %p)
  ret void
}
