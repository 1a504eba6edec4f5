; A convergent read of exec gives the lanes that are active where it stands.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i64 @src_exec_to_ballot(i1 noundef %c) #0 {
  %m = call i64 @llvm.read_register.i64(metadata !0) convergent
  ret i64 %m
}

define i64 @tgt_exec_to_ballot(i1 noundef %c) #0 {
  %m = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  ret i64 %m
}

; EXPECT: invalid
define i64 @src_exec_to_all_lanes(i1 noundef %c) #0 {
  %m = call i64 @llvm.read_register.i64(metadata !0) convergent
  ret i64 %m
}

define i64 @tgt_exec_to_all_lanes(i1 noundef %c) #0 {
  ret i64 -1
}

; EXPECT: invalid
define i64 @src_exec_hoisted(i1 noundef %c) #0 {
  br i1 %c, label %in, label %out
in:
  %m = call i64 @llvm.read_register.i64(metadata !0) convergent
  ret i64 %m
out:
  ret i64 0
}

define i64 @tgt_exec_hoisted(i1 noundef %c) #0 {
  %m = call i64 @llvm.read_register.i64(metadata !0) convergent
  br i1 %c, label %in, label %out
in:
  ret i64 %m
out:
  ret i64 0
}

; EXPECT: not valid
define i64 @src_not_convergent(i1 noundef %c) #0 {
  %m = call i64 @llvm.read_register.i64(metadata !0)
  ret i64 %m
}

define i64 @tgt_not_convergent(i1 noundef %c) #0 {
  %m = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  ret i64 %m
}

; EXPECT: not valid
define i64 @src_another_register(i1 noundef %c) #0 {
  %m = call i64 @llvm.read_register.i64(metadata !1) convergent
  ret i64 %m
}

define i64 @tgt_another_register(i1 noundef %c) #0 {
  %m = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  ret i64 %m
}

; EXPECT: not valid
define i64 @src_wider_than_the_wave(i1 noundef %c) #1 {
  %m = call i64 @llvm.read_register.i64(metadata !0) convergent
  ret i64 %m
}

define i64 @tgt_wider_than_the_wave(i1 noundef %c) #1 {
  %m = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  ret i64 %m
}

declare i64 @llvm.read_register.i64(metadata)

attributes #0 = { convergent "target-cpu"="gfx90a" }
attributes #1 = { convergent "target-cpu"="gfx1100" }
!0 = !{!"exec"}
!1 = !{!"flat_scratch"}
