; A run must not lose poison where the other operand would decide the result.
target triple = "amdgcn-amd-amdhsa"

define void @conjunction(i32 noundef %x) {
  %c = icmp ult i32 %x, 5
  %a = and i1 %c, poison
  %v = select i1 %a, i32 0, i32 %x ; EXPECT: not divergent
  ret void
}

define void @disjunction(i32 noundef %x) {
  %c = icmp ult i32 %x, 5
  %a = or i1 %c, poison
  %v = select i1 %a, i32 %x, i32 0 ; EXPECT: not divergent
  ret void
}

define void @constant_test(i32 noundef %x) {
  %a = fcmp false float 1.0, poison
  %v = select i1 %a, i32 0, i32 %x ; EXPECT: not divergent
  ret void
}

define void @logical_conjunction(i32 noundef %x) {
  %c = icmp ult i32 %x, 5
  %a = select i1 %c, i1 poison, i1 false
  %v = select i1 %a, i32 0, i32 %x ; EXPECT: divergent
  ret void
}
