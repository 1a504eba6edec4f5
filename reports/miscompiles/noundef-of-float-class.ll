; With a NaN, the call returns poison. function-attrs marks the result `noundef`, which makes that undefined.
; RUN: opt -S -passes=function-attrs %s

target triple = "amdgcn-amd-amdhsa"

define float @f(float noundef %v) #0 {
  %r = call nofpclass(nan) float @llvm.fabs.f32(float %v)
  ret float %r
}

attributes #0 = { "target-cpu"="gfx90a" }
