; Outside an alloca's lifetime a store is undefined, and a load gives poison.
target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_within(i32 noundef %v) {
  ret i32 %v
}
define i32 @tgt_within(i32 noundef %v) {
  %slot = alloca i32, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %slot)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)
  store i32 %v, ptr addrspace(5) %slot
  br label %next
next:
  %r = load i32, ptr addrspace(5) %slot
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %slot)
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_after_the_end(i32 noundef %v) {
  ret i32 %v
}
define i32 @tgt_after_the_end(i32 noundef %v) {
  %slot = alloca i32, addrspace(5)
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %slot)
  store i32 %v, ptr addrspace(5) %slot
  %r = load i32, ptr addrspace(5) %slot
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_before_the_start(i32 noundef %v) {
  ret i32 %v
}
define i32 @tgt_before_the_start(i32 noundef %v) {
  %slot = alloca i32, addrspace(5)
  store i32 %v, ptr addrspace(5) %slot
  %r = load i32, ptr addrspace(5) %slot
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)
  ret i32 %r
}

; EXPECT: not valid
define void @src_ended_on_the_last_trip() {
  ret void
}
define void @tgt_ended_on_the_last_trip() {
entry:
  %slot = alloca i32, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  store i32 1, ptr addrspace(5) %slot
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %slot)
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define ptr addrspace(5) @dangling(i32 %v) {
  %slot = alloca i32, addrspace(5)
  store i32 %v, ptr addrspace(5) %slot
  ret ptr addrspace(5) %slot
}

; EXPECT: not valid
define i32 @src_after_the_return(i32 noundef %v) {
  ret i32 %v
}
define i32 @tgt_after_the_return(i32 noundef %v) {
  %slot = call ptr addrspace(5) @dangling(i32 %v)
  %r = load i32, ptr addrspace(5) %slot
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_cast_to_other_memory(i32 noundef %v) {
  ret i32 %v
}
define i32 @tgt_cast_to_other_memory(i32 noundef %v) {
  %slot = alloca i32, addrspace(5)
  store i32 %v, ptr addrspace(5) %slot
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %shared = addrspacecast ptr %flat to ptr addrspace(3)
  %r = load i32, ptr addrspace(3) %shared
  ret i32 %r
}
