; The second statement returns the carry of the first. For %x = 1, adding 1 gives none and adding -1 gives one.
target triple = "amdgcn-amd-amdhsa"

; EXPECT: not valid
define i32 @src_carry_immediate_scc(i32 inreg noundef %x) #0 {
  %a = call i32 asm sideeffect "s_add_u32 $0, $1, $2", "=s,s,n,~{scc}"(i32 %x, i32 1) convergent
  %r = call i32 asm sideeffect "s_cselect_b32 $0, 1, 0", "=s"() convergent
  ret i32 %r
}

define i32 @tgt_carry_immediate_scc(i32 inreg noundef %x) #0 {
  %a = call i32 asm sideeffect "s_add_u32 $0, $1, $2", "=s,s,n,~{scc}"(i32 %x, i32 -1) convergent
  %r = call i32 asm sideeffect "s_cselect_b32 $0, 1, 0", "=s"() convergent
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx1030" }
