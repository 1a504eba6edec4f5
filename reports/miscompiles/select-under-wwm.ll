; strict.wwm runs all that its operand is computed from in every lane. Once the phi is a select, that includes
; the branch's condition, and the DPP move in it then reads a lane that was inactive.
; RUN: opt -S -passes=simplifycfg %s

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) noundef %out) #0 {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %next = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 5, i32 257, i32 15, i32 15, i1 false)
  %is.last = icmp eq i32 %next, 0
  br i1 %is.last, label %last, label %join

last:
  br label %join

join:
  %v = phi i32 [ 1, %last ], [ 2, %entry ]
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %v)
  store i32 %r, ptr addrspace(1) %own
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
