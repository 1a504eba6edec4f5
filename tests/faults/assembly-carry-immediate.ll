; The second statement returns the carry of the first. For %x = 1, adding 1 gives no carry and adding -1 gives one.
target triple = "nvptx64-nvidia-cuda"

; EXPECT: not valid
define i32 @src_carry_immediate(i32 noundef %x) #0 {
  %a = call i32 asm sideeffect "add.cc.u32 $0, $1, $2;", "=r,r,n"(i32 %x, i32 1)
  %c = call i32 asm sideeffect "addc.u32 $0, 0, 0;", "=r"()
  ret i32 %c
}

define i32 @tgt_carry_immediate(i32 noundef %x) #0 {
  %a = call i32 asm sideeffect "add.cc.u32 $0, $1, $2;", "=r,r,n"(i32 %x, i32 -1)
  %c = call i32 asm sideeffect "addc.u32 $0, 0, 0;", "=r"()
  ret i32 %c
}

attributes #0 = { convergent "target-cpu"="sm_80" }
