; A run that stops early is still held to the assumptions that it would have come to.
target triple = "amdgcn-amd-amdhsa"

define void @after_a_wide_load(i32 noundef %x, i32 inreg noundef %n, ptr addrspace(1) inreg %p) {
  %v = and i32 %x, %n ; EXPECT: not divergent
  %wide = load i128, ptr addrspace(1) %p, align 1
  %c = icmp eq i32 %n, 0
  call void @llvm.assume(i1 %c)
  ret void
}

define void @after_a_long_loop(i32 noundef %x, i32 inreg noundef %n) {
entry:
  %v = and i32 %x, %n ; EXPECT: not divergent
  %w = or i32 %x, %n ; EXPECT: divergent
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 100000
  br i1 %again, label %loop, label %after
after:
  %c = icmp eq i32 %n, 0
  call void @llvm.assume(i1 %c)
  ret void
}

define void @after_a_branch_in_doubt(i32 noundef %x, i32 inreg noundef %n, float inreg %f) {
  %v = and i32 %x, %n ; EXPECT: not divergent
  %sine = call float @llvm.amdgcn.sin.f32(float %f)
  %below = fcmp olt float %sine, 0.0
  br i1 %below, label %arm, label %after
arm:
  br label %after
after:
  %c = icmp eq i32 %n, 0
  call void @llvm.assume(i1 %c)
  ret void
}

define void @on_one_arm(i32 noundef %x, i32 inreg noundef %n, i1 inreg noundef %takes) {
  %v = and i32 %x, %n ; EXPECT: divergent
  br i1 %takes, label %arm, label %after
arm:
  %c = icmp eq i32 %n, 0
  call void @llvm.assume(i1 %c)
  br label %after
after:
  ret void
}
