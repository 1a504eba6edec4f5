; Words of over 64 bits, which the interpreter holds as Python numbers.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @descriptor(ptr addrspace(1) %p, ptr addrspace(1) %out, i128 %n) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %x
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %own, i16 0, i64 64, i32 0) ; EXPECT: unknown
  %word = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 0) ; EXPECT: unknown
  %wide = zext i32 %x to i128
  %high = shl i128 %wide, 100 ; EXPECT: divergent
  %spoilt = lshr i128 %n, %wide ; EXPECT: divergent
  %gone = and i128 %high, 255 ; EXPECT: uniform
  store i32 %word, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
