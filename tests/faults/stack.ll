; Objects on the stack: their addresses, lifetimes and first contents.
target triple = "amdgcn-amd-amdhsa"

; The target frees %a before it uses it.
; EXPECT: not valid
define i32 @src_restored(i32 %v) {
  %s = call ptr addrspace(5) @llvm.stacksave.p5()
  br label %next
next:
  call void @llvm.stackrestore.p5(ptr addrspace(5) %s)
  %a = alloca [2 x i32], addrspace(5)
  store i32 %v, ptr addrspace(5) %a
  %r = load i32, ptr addrspace(5) %a
  ret i32 %r
}
define i32 @tgt_restored(i32 %v) {
  %s = call ptr addrspace(5) @llvm.stacksave.p5()
  br label %next
next:
  %a = alloca [2 x i32], addrspace(5)
  call void @llvm.stackrestore.p5(ptr addrspace(5) %s)
  store i32 %v, ptr addrspace(5) %a
  %r = load i32, ptr addrspace(5) %a
  ret i32 %r
}

declare ptr addrspace(5) @llvm.stacksave.p5()
declare void @llvm.stackrestore.p5(ptr addrspace(5))

; @keep may save the pointer for @read_kept. In the target the object has ended by then.
; EXPECT: not valid
define void @src_outlined() {
  %a = alloca [2 x i32], addrspace(5)
  call void @keep(ptr addrspace(5) %a)
  call void @read_kept()
  ret void
}
define void @tgt_outlined() {
  call void @helper()
  call void @read_kept()
  ret void
}

define void @helper() {
  %a = alloca [2 x i32], addrspace(5)
  call void @keep(ptr addrspace(5) %a)
  ret void
}
declare void @keep(ptr addrspace(5))
declare void @read_kept()

; The target stores to one object and loads from another. The loop only keeps the interpreter from the end.
; EXPECT: not valid
define i32 @src_two_allocas(i32 noundef %v) {
entry:
  %a = alloca [2 x i32], addrspace(5)
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, 1000000
  br i1 %c, label %loop, label %end
end:
  store i32 %v, ptr addrspace(5) %a
  %r = load i32, ptr addrspace(5) %a
  ret i32 %r
}
define i32 @tgt_two_allocas(i32 noundef %v) {
entry:
  %x = alloca [2 x i32], addrspace(5)
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, 1000000
  br i1 %c, label %loop, label %end
end:
  %a = alloca [2 x i32], addrspace(5)
  store i32 %v, ptr addrspace(5) %x
  %r = load i32, ptr addrspace(5) %a
  ret i32 %r
}

; Only a name and an empty block differ.
; EXPECT: not invalid
define void @src_renamed(ptr addrspace(1) %p) {
  %a = alloca [2 x i32], addrspace(5)
  br label %next
next:
  store ptr addrspace(5) %a, ptr addrspace(1) %p
  call void @f()
  ret void
}
define void @tgt_renamed(ptr addrspace(1) %p) {
  %b = alloca [2 x i32], addrspace(5)
  store ptr addrspace(5) %b, ptr addrspace(1) %p
  call void @f()
  ret void
}

; An argument cannot point into an object that is allocated later. opt-22 does this.
; EXPECT: not invalid
define i32 @src_argument_is_apart(ptr addrspace(5) %p) {
  %a = alloca [2 x i32], addrspace(5)
  store i32 1, ptr addrspace(5) %a
  store i32 2, ptr addrspace(5) %p
  %r = load i32, ptr addrspace(5) %a
  ret i32 %r
}
define i32 @tgt_argument_is_apart(ptr addrspace(5) %p) {
  store i32 2, ptr addrspace(5) %p
  ret i32 1
}

; InstCombine's fold of a comparison with an alloca that does not escape.
; EXPECT: not invalid
define i1 @src_compared(ptr addrspace(5) %p) {
  %a = alloca [2 x i32], addrspace(5)
  %r = icmp eq ptr addrspace(5) %a, %p
  ret i1 %r
}
define i1 @tgt_compared(ptr addrspace(5) %p) {
  ret i1 false
}

declare void @f()

; The copy ends with the function, so the store is dead. opt-22 deletes it.
; EXPECT: not invalid
define void @src_byval(ptr addrspace(5) byval(i32) %p) {
  store i32 1, ptr addrspace(5) %p
  ret void
}
define void @tgt_byval(ptr addrspace(5) byval(i32) %p) {
  ret void
}

; The source returns undef, which any number refines.
; EXPECT: not invalid
define i32 @src_unwritten() {
  %a = alloca [2 x i32], addrspace(5)
  %r = load i32, ptr addrspace(5) %a
  ret i32 %r
}
define i32 @tgt_unwritten() {
  ret i32 77
}

; Where nothing is stored the source returns undef, which %v refines.
; EXPECT: not invalid
define i32 @src_written_on_one_path(i1 noundef %c, i32 noundef %v) {
  %a = alloca [2 x i32], addrspace(5)
  br i1 %c, label %set, label %end
set:
  store i32 %v, ptr addrspace(5) %a
  br label %end
end:
  %r = load i32, ptr addrspace(5) %a
  ret i32 %r
}
define i32 @tgt_written_on_one_path(i1 noundef %c, i32 noundef %v) {
  ret i32 %v
}
