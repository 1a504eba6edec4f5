; LLVM may do as it likes with an undefined source, the address of an alloca, and a stale register. None refutes a rewrite.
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

; Each trip has an object of its own.
; EXPECT: not invalid
define i1 @src_objects_of_two_trips() #0 {
entry:
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %last = phi ptr addrspace(5) [ null, %entry ], [ %slot, %loop ]
  %slot = alloca i32, addrspace(5)
  br i1 %again, label %loop, label %exit
exit:
  %same = icmp eq ptr addrspace(5) %last, %slot
  ret i1 %same
}
define i1 @tgt_objects_of_two_trips() #0 {
  ret i1 false
}

; No active lane holds a negative value, and what the others hold was never defined.
; EXPECT: not invalid
define i64 @src_flag_in_stale_lanes(i32 noundef %v) "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" {
entry:
  %small = icmp ult i32 %v, 3
  br i1 %small, label %swap, label %other
swap:
  %wide = zext i32 %v to i64
  %moved = call i64 @llvm.amdgcn.permlane64.i64(i64 %wide)
  %r = call i64 @llvm.amdgcn.strict.wwm.i64(i64 %moved)
  ret i64 %r
other:
  ret i64 0
}
define i64 @tgt_flag_in_stale_lanes(i32 noundef %v) "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" {
entry:
  %small = icmp ult i32 %v, 3
  br i1 %small, label %swap, label %other
swap:
  %wide = zext nneg i32 %v to i64
  %moved = call i64 @llvm.amdgcn.permlane64.i64(i64 %wide)
  %r = call i64 @llvm.amdgcn.strict.wwm.i64(i64 %moved)
  ret i64 %r
other:
  ret i64 0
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
