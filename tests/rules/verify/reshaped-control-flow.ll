; Loops of any trip count, whose blocks differ between the sides.
target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_rotated(i32 noundef %n) convergent {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %end
body:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  %total = add i32 %sum, %first
  %next = add i32 %i, 1
  br label %test
end:
  ret i32 %sum
}
define i32 @tgt_rotated(i32 noundef %n) convergent {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %body, label %end
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  %total = add i32 %sum, %first
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %body, label %end
end:
  %r = phi i32 [ 0, %entry ], [ %total, %body ]
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_unguarded(i32 noundef %n) convergent {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %end
body:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  %total = add i32 %sum, %first
  %next = add i32 %i, 1
  br label %test
end:
  ret i32 %sum
}
define i32 @tgt_unguarded(i32 noundef %n) convergent {
entry:
  %any = icmp uge i32 %n, 0
  br i1 %any, label %body, label %end
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  %total = add i32 %sum, %first
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %body, label %end
end:
  %r = phi i32 [ 0, %entry ], [ %total, %body ]
  ret i32 %r
}

; They part only on trip 100,000.
; EXPECT: not valid
define i32 @src_late_exit(i32 noundef %n) convergent {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %end
body:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  %total = add i32 %sum, %first
  %next = add i32 %i, 1
  br label %test
end:
  ret i32 %sum
}
define i32 @tgt_late_exit(i32 noundef %n) convergent {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %body, label %end
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  %total = add i32 %sum, %first
  %next = add i32 %i, 1
  %bound = call i32 @llvm.umin.i32(i32 %n, i32 100000)
  %more = icmp ult i32 %next, %bound
  br i1 %more, label %body, label %end
end:
  %r = phi i32 [ 0, %entry ], [ %total, %body ]
  ret i32 %r
}

; The first lane changes as lanes leave.
; EXPECT: invalid
define i32 @src_read_hoisted(i32 noundef %n) convergent {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %end
body:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  %total = add i32 %sum, %first
  %next = add i32 %i, 1
  br label %test
end:
  ret i32 %sum
}
define i32 @tgt_read_hoisted(i32 noundef %n) convergent {
entry:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  %any = icmp ne i32 %n, 0
  br i1 %any, label %body, label %end
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %total = add i32 %sum, %first
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %body, label %end
end:
  %r = phi i32 [ 0, %entry ], [ %total, %body ]
  ret i32 %r
}

; EXPECT: valid
define void @src_switch_lowered(ptr addrspace(1) noundef %p, i32 noundef %k) convergent {
entry:
  switch i32 %k, label %end [ i32 1, label %meet
  i32 2, label %meet ]
meet:
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store i64 %votes, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
define void @tgt_switch_lowered(ptr addrspace(1) noundef %p, i32 noundef %k) convergent {
entry:
  %from = add i32 %k, -1
  %within = icmp ult i32 %from, 2
  br i1 %within, label %meet, label %end
meet:
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store i64 %votes, ptr addrspace(1) %p
  br label %end
end:
  ret void
}

; Each case now votes by itself.
; EXPECT: invalid
define void @src_case_split(ptr addrspace(1) noundef %p, i32 noundef %k) convergent {
entry:
  switch i32 %k, label %end [ i32 1, label %meet
  i32 2, label %meet ]
meet:
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store i64 %votes, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
define void @tgt_case_split(ptr addrspace(1) noundef %p, i32 noundef %k) convergent {
entry:
  switch i32 %k, label %end [ i32 1, label %meet
  i32 2, label %apart ]
meet:
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store i64 %votes, ptr addrspace(1) %p
  br label %end
apart:
  %own = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store i64 %own, ptr addrspace(1) %p
  br label %end
end:
  ret void
}

; EXPECT: valid
define i64 @src_counter_widened(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %wide = sext i32 %i to i64
  %total = xor i64 %sum, %wide
  %next = add nsw i32 %i, 3
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret i64 %total
}
define i64 @tgt_counter_widened(i32 noundef %n) {
entry:
  %bound = sext i32 %n to i64
  br label %loop
loop:
  %wide = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %total = xor i64 %sum, %wide
  %next = add nsw i64 %wide, 3
  %more = icmp slt i64 %next, %bound
  br i1 %more, label %loop, label %end
end:
  ret i64 %total
}

; EXPECT: not valid
define i64 @src_wrapping_counter_widened(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %wide = sext i32 %i to i64
  %total = xor i64 %sum, %wide
  %next = add i32 %i, 3
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret i64 %total
}
define i64 @tgt_wrapping_counter_widened(i32 noundef %n) {
entry:
  %bound = sext i32 %n to i64
  br label %loop
loop:
  %wide = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %total = xor i64 %sum, %wide
  %next = add nsw i64 %wide, 3
  %more = icmp slt i64 %next, %bound
  br i1 %more, label %loop, label %end
end:
  ret i64 %total
}
