; A reduction that counts lanes is folded to its constant operand.
; RUN: opt -S -passes=instcombine %s

target triple = "amdgcn-amd-amdhsa"

define i32 @add() #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 5, i32 0)
  ret i32 %r
}

define i32 @sub() #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.sub.i32(i32 5, i32 0)
  ret i32 %r
}

define i32 @xor() #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 5, i32 0)
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
