; Private memory differs by lane even at one address.
; RUN: opt -S -passes=amdgpu-uniform-intrinsic-combine %s

target triple = "amdgcn-amd-amdhsa"

define i32 @k(i32 noundef %v) #0 {
  %slot = alloca <2 x i32>, addrspace(5)
  store i32 %v, ptr addrspace(5) %slot
  %pair = call <2 x i32> @llvm.masked.load.v2i32.p5(ptr addrspace(5) %slot, <2 x i1> <i1 true, i1 false>, <2 x i32> poison)
  %held = extractelement <2 x i32> %pair, i32 0
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %held, i32 0)
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
