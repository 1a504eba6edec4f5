; What an instruction that is not modelled may hide.
target triple = "amdgcn-amd-amdhsa"

define void @whole_wave_mode_in_a_cycle(i1 noundef %c, i32 inreg noundef %n) #0 {
entry:
  %next = add i32 %n, 1 ; EXPECT: unknown
  br i1 %c, label %a, label %b
a:
  %all = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %next)
  br label %b
b:
  br i1 %c, label %a, label %exit
exit:
  ret void
}

define void @cycle_of_a_callee(i1 noundef %c, i32 inreg noundef %n) #0 {
  %next = add i32 %n, 1 ; EXPECT: unknown
  call void @whole_wave_mode_in_a_cycle(i1 %c, i32 %n)
  ret void
}

define void @plain_cycle(i1 noundef %c, i32 inreg noundef %n) #0 {
entry:
  %next = add i32 %n, 1 ; EXPECT: uniform
  br i1 %c, label %a, label %b
a:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %next)
  br label %b
b:
  br i1 %c, label %a, label %exit
exit:
  ret void
}

define void @kill_as_a_branch(i1 noundef %c, i32 inreg noundef %n) #0 {
entry:
  %next = add i32 %n, 1 ; EXPECT: unknown
  callbr void @llvm.amdgcn.kill(i1 %c) to label %alive [label %killed]
killed:
  unreachable
alive:
  ret void
}

define void @whole_wave_mode_with_a_bundle(i32 inreg noundef %n) #0 {
  %next = add i32 %n, 1 ; EXPECT: unknown
  %all = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %next) [ "tag"() ]
  ret void
}

define void @written_mask(i32 inreg noundef %n) #0 {
  call void @llvm.write_register.i64(metadata !0, i64 -1)
  %next = add i32 %n, 1 ; EXPECT: unknown
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
!0 = !{!"exec"}
