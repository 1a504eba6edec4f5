; NVPTX's allocas are in the generic address space, and each thread still has its own.
target triple = "nvptx64-nvidia-cuda"

; EXPECT: not invalid
define float @src_read_as_another_type(i32 noundef %v) #0 {
  %r = bitcast i32 %v to float
  ret float %r
}
define float @tgt_read_as_another_type(i32 noundef %v) #0 {
entry:
  %slot = alloca i32
  store i32 %v, ptr %slot
  br label %later
later:
  %r = load float, ptr %slot
  ret float %r
}

; EXPECT: invalid
define i32 @src_taken_for_shared(i32 noundef %v) #0 {
  %slot = alloca [2 x i32]
  %index = and i32 %v, 0
  %place = getelementptr i32, ptr %slot, i32 %index
  store i32 %v, ptr %place
  %own = load i32, ptr %slot
  %r = sub i32 %own, %v
  ret i32 %r
}
define i32 @tgt_taken_for_shared(i32 noundef %v) #0 {
  %lanes = call i32 @llvm.nvvm.activemask()
  %last = call i32 @llvm.nvvm.redux.sync.umax(i32 %v, i32 %lanes)
  %r = sub i32 %last, %v
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="sm_80" }
