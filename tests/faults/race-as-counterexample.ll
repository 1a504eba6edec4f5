; A lane reads back what it has just stored. The sides differ only if two lanes store to one address, which is a
; data race in the source too.
target triple = "amdgcn-amd-amdhsa"

; EXPECT: not invalid
define i32 @src_race_as_counterexample(ptr addrspace(1) noundef %p, i32 noundef %v) #0 {
  store i32 %v, ptr addrspace(1) %p
  ret i32 %v
}

define i32 @tgt_race_as_counterexample(ptr addrspace(1) noundef %p, i32 noundef %v) #0 {
  store i32 %v, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %p
  ret i32 %b
}

attributes #0 = { convergent "target-cpu"="gfx1030" }
