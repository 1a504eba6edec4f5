; Thread 0 stores after its signal, so another wave may pass the wait and load first.
; The waves then disagree on %x, and the last barrier must not be proved.
target triple = "amdgcn-amd-amdhsa"
@f = addrspace(3) global i32 poison
define amdgpu_kernel void @split(ptr addrspace(1) %v) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  %z = icmp eq i32 %t, 0
  br i1 %z, label %w, label %j
w:
  store i32 1, ptr addrspace(3) @f
  br label %j
j:
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  %x = load i32, ptr addrspace(3) @f
  %c = icmp eq i32 %x, 1
  br i1 %c, label %b, label %e
b:
  call void @llvm.amdgcn.s.barrier()
  br label %e
e:
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
declare void @llvm.amdgcn.s.barrier.signal(i32)
declare void @llvm.amdgcn.s.barrier.wait(i16)
attributes #0 = { "target-cpu"="gfx1200" }
