; A counterexample must read from a constant what the constant holds.

target triple = "amdgcn-amd-amdhsa"

@small = addrspace(4) constant [5 x i8] c"\01\02\03\04\05"

define amdgpu_kernel void @every_entry_is_small() {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %index = and i32 %x, 3
  %entry = getelementptr i8, ptr addrspace(4) @small, i32 %index
  %held = load i8, ptr addrspace(4) %entry ; EXPECT: divergent
  %above_all = icmp ugt i8 %held, 9 ; EXPECT: not divergent
  %above_some = icmp ugt i8 %held, 2 ; EXPECT: divergent
  ret void
}
