; Each thread stores how many lanes are active. Once the 1 leaves its stack slot, LLVM 22 folds the sum to 1.
; RUN: opt -S -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -passes=mem2reg %s
; RUN: opt -S -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -passes=mem2reg,sccp,instcombine %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @count(ptr addrspace(1) %out) {
  %slot = alloca i32, addrspace(5)
  store i32 1, ptr addrspace(5) %slot
  %one = load i32, ptr addrspace(5) %slot
  %lanes = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %one, i32 0)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %lanes, ptr addrspace(1) %at
  ret void
}
