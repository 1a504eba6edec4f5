; A sum of flags is a count, and a reduction distributes over its own operator and no other.
target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_count(i1 noundef %c) #0 {
  %v = zext i1 %c to i32
  %r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %v, i32 0)
  ret i32 %r
}

define i32 @tgt_count(i1 noundef %c) #0 {
  %m = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %n = call i64 @llvm.ctpop.i64(i64 %m)
  %r = trunc i64 %n to i32
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_count_of_minus_ones(i1 noundef %c) #0 {
  %v = sext i1 %c to i32
  %r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %v, i32 0)
  ret i32 %r
}

define i32 @tgt_count_of_minus_ones(i1 noundef %c) #0 {
  %m = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %n = call i64 @llvm.ctpop.i64(i64 %m)
  %r = trunc i64 %n to i32
  ret i32 %r
}

; EXPECT: valid
define i32 @src_add_of_add(i32 noundef %a, i32 noundef %b) #0 {
  %v = add i32 %a, %b
  %r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %v, i32 0)
  ret i32 %r
}

define i32 @tgt_add_of_add(i32 noundef %a, i32 noundef %b) #0 {
  %x = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %a, i32 0)
  %y = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %b, i32 0)
  %r = add i32 %x, %y
  ret i32 %r
}

; EXPECT: valid
define i32 @src_xor_of_xor(i32 noundef %a, i32 noundef %b) #0 {
  %v = xor i32 %a, %b
  %r = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 %v, i32 0)
  ret i32 %r
}

define i32 @tgt_xor_of_xor(i32 noundef %a, i32 noundef %b) #0 {
  %x = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 %a, i32 0)
  %y = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 %b, i32 0)
  %r = xor i32 %x, %y
  ret i32 %r
}

; EXPECT: valid
define i32 @src_or_of_or(i32 noundef %a, i32 noundef %b) #0 {
  %v = or i32 %a, %b
  %r = call i32 @llvm.amdgcn.wave.reduce.or.i32(i32 %v, i32 0)
  ret i32 %r
}

define i32 @tgt_or_of_or(i32 noundef %a, i32 noundef %b) #0 {
  %x = call i32 @llvm.amdgcn.wave.reduce.or.i32(i32 %a, i32 0)
  %y = call i32 @llvm.amdgcn.wave.reduce.or.i32(i32 %b, i32 0)
  %r = or i32 %x, %y
  ret i32 %r
}

; EXPECT: valid
define i32 @src_and_of_and(i32 noundef %a, i32 noundef %b) #0 {
  %v = and i32 %a, %b
  %r = call i32 @llvm.amdgcn.wave.reduce.and.i32(i32 %v, i32 0)
  ret i32 %r
}

define i32 @tgt_and_of_and(i32 noundef %a, i32 noundef %b) #0 {
  %x = call i32 @llvm.amdgcn.wave.reduce.and.i32(i32 %a, i32 0)
  %y = call i32 @llvm.amdgcn.wave.reduce.and.i32(i32 %b, i32 0)
  %r = and i32 %x, %y
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_add_of_xor(i32 noundef %a, i32 noundef %b) #0 {
  %v = xor i32 %a, %b
  %r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %v, i32 0)
  ret i32 %r
}

define i32 @tgt_add_of_xor(i32 noundef %a, i32 noundef %b) #0 {
  %x = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %a, i32 0)
  %y = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %b, i32 0)
  %r = xor i32 %x, %y
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_or_of_and(i32 noundef %a, i32 noundef %b) #0 {
  %v = and i32 %a, %b
  %r = call i32 @llvm.amdgcn.wave.reduce.or.i32(i32 %v, i32 0)
  ret i32 %r
}

define i32 @tgt_or_of_and(i32 noundef %a, i32 noundef %b) #0 {
  %x = call i32 @llvm.amdgcn.wave.reduce.or.i32(i32 %a, i32 0)
  %y = call i32 @llvm.amdgcn.wave.reduce.or.i32(i32 %b, i32 0)
  %r = and i32 %x, %y
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_xor_of_add(i32 noundef %a, i32 noundef %b) #0 {
  %v = add i32 %a, %b
  %r = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 %v, i32 0)
  ret i32 %r
}

define i32 @tgt_xor_of_add(i32 noundef %a, i32 noundef %b) #0 {
  %x = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 %a, i32 0)
  %y = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 %b, i32 0)
  %r = add i32 %x, %y
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_and_of_or(i32 noundef %a, i32 noundef %b) #0 {
  %v = or i32 %a, %b
  %r = call i32 @llvm.amdgcn.wave.reduce.and.i32(i32 %v, i32 0)
  ret i32 %r
}

define i32 @tgt_and_of_or(i32 noundef %a, i32 noundef %b) #0 {
  %x = call i32 @llvm.amdgcn.wave.reduce.and.i32(i32 %a, i32 0)
  %y = call i32 @llvm.amdgcn.wave.reduce.and.i32(i32 %b, i32 0)
  %r = or i32 %x, %y
  ret i32 %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
