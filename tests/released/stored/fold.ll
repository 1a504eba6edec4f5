target triple = "amdgcn-amd-amdhsa"

define i32 @src(i32 noundef %v, i32 inreg noundef %s) convergent {
  %sum = add i32 %v, %s
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %sum)
  ret i32 %r
}

define i32 @tgt(i32 noundef %v, i32 inreg noundef %s) convergent {
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %r = add i32 %first, %s
  ret i32 %r
}

define i32 @src_dropped(i32 noundef %v) convergent {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}

define i32 @tgt_dropped(i32 noundef %v) convergent {
  ret i32 %v
}
