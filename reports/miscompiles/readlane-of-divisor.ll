; The lane read moves from the quotient to the divisor.
; RUN: opt -S -passes=instcombine %s

target triple = "amdgcn-amd-amdhsa"

define i32 @k(i32 noundef %v) #0 {
  %q = udiv i32 100, %v
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 5)
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
