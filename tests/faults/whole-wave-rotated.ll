; Both sides add 5 on each trip, and the loop is only rotated. The lane id that the move reads is computed in the
; header.
target triple = "amdgcn-amd-amdhsa"

; EXPECT: not invalid
define i32 @src_whole_wave_rotated(i32 noundef %x, i32 inreg noundef %n) #0 {
entry:
  br label %h
h:
  %i = phi i32 [0, %entry], [%j, %b]
  %acc = phi i32 [0, %entry], [%s, %b]
  %l = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %c = icmp ult i32 %i, %n
  br i1 %c, label %b, label %e
b:
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %l, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  %s = add i32 %acc, %r
  %j = add i32 %i, 1
  br label %h
e:
  ret i32 %acc
}

define i32 @tgt_whole_wave_rotated(i32 noundef %x, i32 inreg noundef %n) #0 {
entry:
  %c0 = icmp ult i32 0, %n
  br i1 %c0, label %b, label %e
b:
  %i = phi i32 [0, %entry], [%j, %b]
  %acc = phi i32 [0, %entry], [%s, %b]
  %l = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %m = call i32 @llvm.amdgcn.readlane.i32(i32 %l, i32 5)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %m)
  %s = add i32 %acc, 5
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %b, label %e
e:
  %o = phi i32 [0, %entry], [%s, %b]
  ret i32 %o
}

attributes #0 = { convergent "target-cpu"="gfx1030" }
