; A module's own definition of a library function means what its body says, inlined or not.
target triple = "amdgcn-amd-amdhsa"

define weak i64 @_Z12get_group_idj(i32 %dimension) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = zext i32 %x to i64
  ret i64 %wide
}

@__ockl_get_group_id = alias i64 (i32), ptr @_Z12get_group_idj

; With no floats in it, its float mode is no bar to inlining.
define i64 @_Z12get_local_idj(i32 %dimension) "denormal-fp-math"="dynamic,dynamic" {
  ret i64 7
}

declare i64 @_Z14get_num_groupsj(i32)

define amdgpu_kernel void @caller() #0 {
  %replaceable = call i64 @_Z12get_group_idj(i32 0) ; EXPECT: unknown
  %aliased = call i64 @__ockl_get_group_id(i32 0) ; EXPECT: unknown
  %inlined = call i64 @_Z12get_local_idj(i32 0) ; EXPECT: uniform
  %declared = call i64 @_Z14get_num_groupsj(i32 0) ; EXPECT: uniform
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
