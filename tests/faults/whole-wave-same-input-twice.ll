; Let lane 5 be inactive. %x and %y agree only in the active lanes. The source reads x ^ x = 0 from lane 5,
; and the target x ^ y, of two registers that hold anything there.
target triple = "amdgcn-amd-amdhsa"

; EXPECT: not valid
define i32 @src_whole_wave_same_input_twice(i32 noundef %x, i32 noundef %y) #0 {
  %e = icmp eq i32 %x, %y
  call void @llvm.assume(i1 %e)
  %d = xor i32 %x, %x
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %d, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}

define i32 @tgt_whole_wave_same_input_twice(i32 noundef %x, i32 noundef %y) #0 {
  %e = icmp eq i32 %x, %y
  call void @llvm.assume(i1 %e)
  %d = xor i32 %x, %y
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %d, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx1030" }
