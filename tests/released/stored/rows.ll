target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @rows(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out, i32 %n) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %wave
  %word = load i32, ptr addrspace(1) %from
  %moved = add i32 %x, %n
  %row = lshr i32 %moved, 6
  %other = getelementptr i32, ptr addrspace(1) %in, i32 %row
  %more = load i32, ptr addrspace(1) %other
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %more)
  %sum = add i32 %word, %first
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
