; The structuriser hoists %free out of a block that two branches lead to, and one way into it loses the value.
; RUN: opt -S -passes=structurizecfg %s

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) noundef %out) #0 {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %is.0 = icmp eq i32 %x, 0
  %is.1 = icmp eq i32 %x, 1
  br i1 %is.0, label %first, label %second
second:
  br i1 %is.1, label %shared, label %other
first:
  br label %shared
other:
  br label %join
shared:
  %free = call i32 @llvm.amdgcn.workitem.id.x()
  br label %join
join:
  %r = phi i32 [ 77, %other ], [ %free, %shared ]
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %r, ptr addrspace(1) %own
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
