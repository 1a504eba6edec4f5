; instcombine deletes the store, so the load may find poison where it found undef.
; RUN: opt -S -passes=instcombine %s

target triple = "amdgcn-amd-amdhsa"

define i32 @f(ptr addrspace(1) noundef %p) #0 {
  store i32 undef, ptr addrspace(1) %p, align 4
  %v = load i32, ptr addrspace(1) %p, align 4
  ret i32 %v
}

attributes #0 = { "target-cpu"="gfx90a" }
