; instcombine makes one scalar readfirstlane of the two, and leaves it below the `zext` that uses it.
; RUN: opt -S -passes=instcombine %s

target triple = "amdgcn-amd-amdhsa"

define i64 @f(<2 x i32> noundef %pair) #0 {
  %first = call <2 x i32> @llvm.amdgcn.readfirstlane.v2i32(<2 x i32> %pair)
  %high = extractelement <2 x i32> %first, i32 1
  %wide = zext i32 %high to i64
  %again = call <2 x i32> @llvm.amdgcn.readfirstlane.v2i32(<2 x i32> %first)
  %lane = extractelement <2 x i32> %again, i32 1
  %r = call i64 @llvm.amdgcn.readlane.i64(i64 %wide, i32 %lane)
  ret i64 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
