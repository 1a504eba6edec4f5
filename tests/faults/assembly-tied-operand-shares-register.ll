; %a and %b are one value to instruction selection, and the output is no early clobber, so all three get one
; register. llc-22 prints `v_mov_b32 v1, v0` and `v_mov_b32 v1, v1`: each lane stores its own id.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @tied(ptr addrspace(1) %o, i32 %n) "target-cpu"="gfx90a" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = add i32 %n, 1
  %b = add i32 %n, 1
  %r = call i32 asm "v_mov_b32 $0, $3\0Av_mov_b32 $0, $2", "=v,0,v,v"(i32 %a, i32 %b, i32 %t) ; EXPECT: not uniform
  %p = getelementptr i32, ptr addrspace(1) %o, i32 %t
  store i32 %r, ptr addrspace(1) %p
  ret void
}
