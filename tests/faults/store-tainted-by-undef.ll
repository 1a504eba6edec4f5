; A stored value that has `undef` among its inputs need not be `undef`.

target triple = "amdgcn-amd-amdhsa"

; The source replaces poison at %p with plain bits, and the target leaves the poison there.
; EXPECT: not valid
define void @src_unselected_undef(ptr addrspace(1) noundef %p) #0 {
  %v = load i32, ptr addrspace(1) %p
  %plain = freeze i32 %v
  %s = select i1 true, i32 %plain, i32 undef
  store i32 %s, ptr addrspace(1) %p
  ret void
}
define void @tgt_unselected_undef(ptr addrspace(1) noundef %p) #0 {
  ret void
}

; Likewise for a vector that is built up from `undef` and keeps none of it.
; EXPECT: not valid
define void @src_overwritten_undef(ptr addrspace(1) noundef %p) #0 {
  %v = load i32, ptr addrspace(1) %p
  %plain = freeze i32 %v
  %s = insertelement <1 x i32> undef, i32 %plain, i32 0
  store <1 x i32> %s, ptr addrspace(1) %p
  ret void
}
define void @tgt_overwritten_undef(ptr addrspace(1) noundef %p) #0 {
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx1030" }
