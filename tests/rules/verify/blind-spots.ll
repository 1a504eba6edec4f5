; LLVM may do as it likes with an undefined source, and with the address of an alloca. Neither refutes a rewrite.
target triple = "amdgcn-amd-amdhsa"

@table = addrspace(1) constant i32 5

; EXPECT: not invalid
define void @src_store_to_constant_memory(ptr addrspace(4) noundef %p) #0 {
  store i32 1, ptr addrspace(4) %p
  ret void
}
define void @tgt_store_to_constant_memory(ptr addrspace(4) noundef %p) #0 {
  ret void
}

; EXPECT: not invalid
define void @src_store_to_a_constant() #0 {
  store i32 1, ptr addrspace(1) @table
  ret void
}
define void @tgt_store_to_a_constant() #0 {
  ret void
}

; EXPECT: not invalid
define i32 @src_stack_read_as_shared() #0 {
  %slot = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %shared = addrspacecast ptr %flat to ptr addrspace(3)
  %r = load i32, ptr addrspace(3) %shared
  ret i32 %r
}
define i32 @tgt_stack_read_as_shared() #0 {
  ret i32 77
}

define fastcc i32 @fast(i32 %x) {
  ret i32 %x
}

; EXPECT: not invalid
define i32 @src_wrong_convention(i32 noundef %x) #0 {
  %r = call i32 @fast(i32 %x)
  ret i32 %r
}
define i32 @tgt_wrong_convention(i32 noundef %x) #0 {
  unreachable
}

; EXPECT: not invalid
define ptr addrspace(5) @src_alloca_renamed() #0 {
entry:
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %slot = alloca i32, addrspace(5)
  br i1 %again, label %loop, label %exit
exit:
  ret ptr addrspace(5) %slot
}
define ptr addrspace(5) @tgt_alloca_renamed() #0 {
  %other = alloca i32, addrspace(5)
  ret ptr addrspace(5) %other
}

; EXPECT: not invalid
define void @src_address_stored(ptr addrspace(1) noundef %out) #0 {
entry:
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %slot = alloca i32, addrspace(5)
  br i1 %again, label %loop, label %exit
exit:
  %bits = ptrtoint ptr addrspace(5) %slot to i32
  store i32 %bits, ptr addrspace(1) %out
  ret void
}
define void @tgt_address_stored(ptr addrspace(1) noundef %out) #0 {
  %other = alloca i32, addrspace(5)
  %bits = ptrtoint ptr addrspace(5) %other to i32
  store i32 %bits, ptr addrspace(1) %out
  ret void
}

; A wave that goes round the undefined store still counts.
; EXPECT: invalid
define i32 @src_beside_a_blind_spot(ptr addrspace(4) noundef %p, i1 inreg noundef %stores) #0 {
entry:
  br i1 %stores, label %write, label %done
write:
  store i32 1, ptr addrspace(4) %p
  br label %done
done:
  ret i32 1
}
define i32 @tgt_beside_a_blind_spot(ptr addrspace(4) noundef %p, i1 inreg noundef %stores) #0 {
  ret i32 2
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
