; Reductions and ballots of uniform values. Those that count lanes do not fold to their operand.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_min_of_uniform(i32 inreg noundef %s) #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.min.i32(i32 %s, i32 0)
  ret i32 %r
}
define i32 @tgt_min_of_uniform(i32 inreg noundef %s) #0 {
  ret i32 %s
}

; EXPECT: valid
define i32 @src_umax_of_uniform(i32 inreg noundef %s) #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %s, i32 0)
  ret i32 %r
}
define i32 @tgt_umax_of_uniform(i32 inreg noundef %s) #0 {
  ret i32 %s
}

; EXPECT: valid
define i32 @src_and_of_uniform(i32 inreg noundef %s) #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.and.i32(i32 %s, i32 0)
  ret i32 %r
}
define i32 @tgt_and_of_uniform(i32 inreg noundef %s) #0 {
  ret i32 %s
}

; EXPECT: valid
define i32 @src_or_of_uniform(i32 inreg noundef %s) #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.or.i32(i32 %s, i32 0)
  ret i32 %r
}
define i32 @tgt_or_of_uniform(i32 inreg noundef %s) #0 {
  ret i32 %s
}

; EXPECT: invalid
define i32 @src_umax_of_varying(i32 noundef %v) #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %v, i32 0)
  ret i32 %r
}
define i32 @tgt_umax_of_varying(i32 noundef %v) #0 {
  ret i32 %v
}

; EXPECT: invalid
define i32 @src_add_of_constant() #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 5, i32 0)
  ret i32 %r
}
define i32 @tgt_add_of_constant() #0 {
  ret i32 5
}

; EXPECT: valid
define i32 @src_add_counts_lanes() #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 5, i32 0)
  ret i32 %r
}
define i32 @tgt_add_counts_lanes() #0 {
  %on = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %wide = call i64 @llvm.ctpop.i64(i64 %on)
  %count = trunc i64 %wide to i32
  %r = mul i32 %count, 5
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_sub_of_constant() #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.sub.i32(i32 5, i32 0)
  ret i32 %r
}
define i32 @tgt_sub_of_constant() #0 {
  ret i32 5
}

; EXPECT: valid
define i32 @src_sub_counts_lanes() #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.sub.i32(i32 5, i32 0)
  ret i32 %r
}
define i32 @tgt_sub_counts_lanes() #0 {
  %on = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %wide = call i64 @llvm.ctpop.i64(i64 %on)
  %count = trunc i64 %wide to i32
  %r = mul i32 %count, -5
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_xor_of_constant() #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 5, i32 0)
  ret i32 %r
}
define i32 @tgt_xor_of_constant() #0 {
  ret i32 5
}

; EXPECT: valid
define i32 @src_xor_counts_lanes() #0 {
  %r = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 5, i32 0)
  ret i32 %r
}
define i32 @tgt_xor_counts_lanes() #0 {
  %on = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %wide = call i64 @llvm.ctpop.i64(i64 %on)
  %count = trunc i64 %wide to i32
  %odd = and i32 %count, 1
  %r = mul i32 %odd, 5
  ret i32 %r
}

; EXPECT: valid
define i1 @src_any_of_uniform(i1 inreg noundef %c) #0 {
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %r = icmp ne i64 %votes, 0
  ret i1 %r
}
define i1 @tgt_any_of_uniform(i1 inreg noundef %c) #0 {
  ret i1 %c
}

; EXPECT: invalid
define i1 @src_any_of_varying(i1 noundef %c) #0 {
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %r = icmp ne i64 %votes, 0
  ret i1 %r
}
define i1 @tgt_any_of_varying(i1 noundef %c) #0 {
  ret i1 %c
}

; EXPECT: valid
define i1 @src_none_of_uniform(i1 inreg noundef %c) #0 {
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %r = icmp eq i64 %votes, 0
  ret i1 %r
}
define i1 @tgt_none_of_uniform(i1 inreg noundef %c) #0 {
  %r = xor i1 %c, true
  ret i1 %r
}

; Inactive lanes leave their bits clear.
; EXPECT: invalid
define i1 @src_all_ones_of_uniform(i1 inreg noundef %c) #0 {
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %r = icmp eq i64 %votes, -1
  ret i1 %r
}
define i1 @tgt_all_ones_of_uniform(i1 inreg noundef %c) #0 {
  ret i1 %c
}

; EXPECT: valid
define i64 @src_ballot_of_false() #0 {
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 false)
  ret i64 %r
}
define i64 @tgt_ballot_of_false() #0 {
  ret i64 0
}

; EXPECT: invalid
define i64 @src_ballot_of_true() #0 {
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  ret i64 %r
}
define i64 @tgt_ballot_of_true() #0 {
  ret i64 -1
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
