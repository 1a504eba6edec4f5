; Attributes that say how a value is passed must be equal on both sides, and those of a call are promises.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: not valid
define zeroext i8 @src_zeroext_dropped(i8 noundef %v) #0 {
  ret i8 %v
}
define i8 @tgt_zeroext_dropped(i8 noundef %v) #0 {
  ret i8 %v
}

; EXPECT: not valid
define i32 @src_inreg_dropped_call(i32 noundef %v) #0 {
  %r = call i32 @ext(i32 inreg 1)
  ret i32 %r
}
define i32 @tgt_inreg_dropped_call(i32 noundef %v) #0 {
  %r = call i32 @ext(i32 1)
  ret i32 %r
}

; EXPECT: not valid
define i32 @src_byval_dropped(ptr addrspace(5) noundef %p) #0 {
  call void @ext5(ptr addrspace(5) byval(i32) %p)
  ret i32 0
}
define i32 @tgt_byval_dropped(ptr addrspace(5) noundef %p) #0 {
  call void @ext5(ptr addrspace(5) %p)
  ret i32 0
}

; EXPECT: not valid
define i32 @src_byval_param_dropped(ptr addrspace(5) noundef byval(i32) %p) #0 {
  store i32 1, ptr addrspace(5) %p
  ret i32 0
}
define i32 @tgt_byval_param_dropped(ptr addrspace(5) noundef %p) #0 {
  store i32 1, ptr addrspace(5) %p
  ret i32 0
}

; EXPECT: not valid
define i32 @src_tail_added(i32 noundef %v) #0 {
  %a = alloca i32, addrspace(5)
  call void @ext5(ptr addrspace(5) %a)
  ret i32 0
}
define i32 @tgt_tail_added(i32 noundef %v) #0 {
  %a = alloca i32, addrspace(5)
  tail call void @ext5(ptr addrspace(5) %a)
  ret i32 0
}

; EXPECT: valid
define i32 @src_tail_without_a_stack(i32 noundef %v) #0 {
  %r = call i32 @ext(i32 %v)
  ret i32 %r
}
define i32 @tgt_tail_without_a_stack(i32 noundef %v) #0 {
  %r = tail call i32 @ext(i32 %v)
  ret i32 %r
}

; EXPECT: not valid
define void @src_promise_on_an_inlined_call(ptr addrspace(1) noundef %p) #0 {
  call void @writes(ptr addrspace(1) %p)
  ret void
}
define void @tgt_promise_on_an_inlined_call(ptr addrspace(1) noundef %p) #0 {
  call void @writes(ptr addrspace(1) %p) memory(none)
  ret void
}

; EXPECT: valid
define void @src_promise_dropped(ptr addrspace(1) noundef %p) #0 {
  call void @writes(ptr addrspace(1) %p) memory(write)
  ret void
}
define void @tgt_promise_dropped(ptr addrspace(1) noundef %p) #0 {
  call void @writes(ptr addrspace(1) %p)
  ret void
}

define void @writes(ptr addrspace(1) %p) #0 {
  store i32 1, ptr addrspace(1) %p
  ret void
}

declare i32 @ext(i32)
declare void @ext5(ptr addrspace(5))

attributes #0 = { convergent "target-cpu"="gfx90a" }
