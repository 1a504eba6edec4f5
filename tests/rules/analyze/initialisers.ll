; A load of an `undef` initialiser may give each lane, and each use, another value.
target triple = "amdgcn-amd-amdhsa"

@half_set = addrspace(4) constant [2 x i32] [i32 1, i32 undef]
@never_written = internal addrspace(1) global i32 undef
@other_name = alias [2 x i32], ptr addrspace(4) @half_set
@table = addrspace(4) constant ptr addrspace(4) @other_name
@counter = addrspace(1) global i32 0
@elsewhere = external addrspace(4) constant i32
@tile = addrspace(3) global i32 undef

define amdgpu_kernel void @undefined(ptr addrspace(1) noundef %out) #0 {
  %word = load i32, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @half_set, i32 1) ; EXPECT: not uniform
  %difference = sub i32 %word, %word ; EXPECT: not uniform
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %word) ; EXPECT: not safe
  store i32 %first, ptr addrspace(1) %out
  %variable = load i32, ptr addrspace(1) @never_written ; EXPECT: not uniform
  %aliased = load i64, ptr addrspace(4) @other_name, align 4 ; EXPECT: not uniform
  %row = load ptr addrspace(4), ptr addrspace(4) @table, !noundef !0
  %indirect = load i64, ptr addrspace(4) %row, align 4 ; EXPECT: not uniform
  ret void
}

define amdgpu_kernel void @defined() #0 {
  %promised = load i32, ptr addrspace(4) @half_set, !noundef !0 ; EXPECT: uniform
  %count = load i32, ptr addrspace(1) @counter
  %frozen_count = freeze i32 %count ; EXPECT: uniform
  %foreign = load i32, ptr addrspace(4) @elsewhere
  %frozen_foreign = freeze i32 %foreign ; EXPECT: uniform
  %shared = load i32, ptr addrspace(3) @tile
  %frozen_shared = freeze i32 %shared ; EXPECT: uniform
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
!0 = !{}
