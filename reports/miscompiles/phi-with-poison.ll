; The lane read gives lanes that skipped the branch a value.
; RUN: opt -S -passes=amdgpu-uniform-intrinsic-combine %s

target triple = "amdgcn-amd-amdhsa"

define i32 @k(i32 inreg noundef %s, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %v = mul i32 %s, 3
  br label %join
join:
  %p = phi i32 [ %v, %then ], [ poison, %entry ]
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %p, i32 0)
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
