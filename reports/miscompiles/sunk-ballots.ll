; Each arm takes a vote of its own lanes. gvn-sink sinks both into the join, where all lanes vote.
; RUN: opt -S -passes=gvn-sink %s

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) noundef %out) #0 {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %first = icmp eq i32 %x, 0
  br i1 %first, label %one, label %others

one:
  %a = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %a.low = trunc i64 %a to i32
  store i32 %a.low, ptr addrspace(1) %own
  br label %end

others:
  %b = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %b.low = trunc i64 %b to i32
  store i32 %b.low, ptr addrspace(1) %own
  br label %end

end:
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
