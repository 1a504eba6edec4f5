; Each lane of the source may make its load and then its atomic with nothing in between, and so return what the
; atomic found, as the target does. With one lane and no other wave the two sides are the same.
target triple = "amdgcn-amd-amdhsa"

; EXPECT: not invalid
define i32 @src_atomic_result_and_load(ptr addrspace(1) inreg noundef %p) #0 {
  %x = load atomic i32, ptr addrspace(1) %p monotonic, align 4
  %o = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  ret i32 %x
}

define i32 @tgt_atomic_result_and_load(ptr addrspace(1) inreg noundef %p) #0 {
  %o = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  ret i32 %o
}

attributes #0 = { convergent "target-cpu"="gfx1030" }
