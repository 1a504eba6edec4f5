; Moving readlane from the result of an integer or pointer cast to its operand, which changes the type that
; it is called with. Each wrong twin rebuilds the cast carelessly.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_trunc(i64 %v, i32 inreg noundef %l) #0 {
  %q = trunc i64 %v to i32
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_trunc(i64 %v, i32 inreg noundef %l) #0 {
  %f = call i64 @llvm.amdgcn.readlane.i64(i64 %v, i32 %l)
  %r = trunc i64 %f to i32
  ret i32 %r
}

; The new cast gains a flag.
; EXPECT: invalid
define i32 @src_trunc_wrong(i64 %v, i32 inreg noundef %l) #0 {
  %q = trunc i64 %v to i32
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_trunc_wrong(i64 %v, i32 inreg noundef %l) #0 {
  %f = call i64 @llvm.amdgcn.readlane.i64(i64 %v, i32 %l)
  %r = trunc nuw i64 %f to i32
  ret i32 %r
}

; EXPECT: valid
define i32 @src_zext(i16 %v, i32 inreg noundef %l) #0 {
  %q = zext i16 %v to i32
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_zext(i16 %v, i32 inreg noundef %l) #0 {
  %f = call i16 @llvm.amdgcn.readlane.i16(i16 %v, i32 %l)
  %r = zext i16 %f to i32
  ret i32 %r
}

; The new cast has the other signedness.
; EXPECT: invalid
define i32 @src_zext_wrong(i16 %v, i32 inreg noundef %l) #0 {
  %q = zext i16 %v to i32
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_zext_wrong(i16 %v, i32 inreg noundef %l) #0 {
  %f = call i16 @llvm.amdgcn.readlane.i16(i16 %v, i32 %l)
  %r = sext i16 %f to i32
  ret i32 %r
}

; EXPECT: valid
define i64 @src_sext(i32 %v, i32 inreg noundef %l) #0 {
  %q = sext i32 %v to i64
  %r = call i64 @llvm.amdgcn.readlane.i64(i64 %q, i32 %l)
  ret i64 %r
}
define i64 @tgt_sext(i32 %v, i32 inreg noundef %l) #0 {
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = sext i32 %f to i64
  ret i64 %r
}

; The new cast takes the operand to be positive.
; EXPECT: invalid
define i64 @src_sext_wrong(i32 %v, i32 inreg noundef %l) #0 {
  %q = sext i32 %v to i64
  %r = call i64 @llvm.amdgcn.readlane.i64(i64 %q, i32 %l)
  ret i64 %r
}
define i64 @tgt_sext_wrong(i32 %v, i32 inreg noundef %l) #0 {
  %f = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %l)
  %r = zext nneg i32 %f to i64
  ret i64 %r
}

; EXPECT: valid
define i32 @src_bitcast(<2 x i16> %v, i32 inreg noundef %l) #0 {
  %q = bitcast <2 x i16> %v to i32
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_bitcast(<2 x i16> %v, i32 inreg noundef %l) #0 {
  %f = call <2 x i16> @llvm.amdgcn.readlane.v2i16(<2 x i16> %v, i32 %l)
  %r = bitcast <2 x i16> %f to i32
  ret i32 %r
}

; The halves change places.
; EXPECT: invalid
define i32 @src_bitcast_wrong(<2 x i16> %v, i32 inreg noundef %l) #0 {
  %q = bitcast <2 x i16> %v to i32
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 %l)
  ret i32 %r
}
define i32 @tgt_bitcast_wrong(<2 x i16> %v, i32 inreg noundef %l) #0 {
  %f = call <2 x i16> @llvm.amdgcn.readlane.v2i16(<2 x i16> %v, i32 %l)
  %g = shufflevector <2 x i16> %f, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
  %r = bitcast <2 x i16> %g to i32
  ret i32 %r
}

; EXPECT: valid
define i64 @src_ptrtoint(ptr addrspace(1) %v, i32 inreg noundef %l) #0 {
  %q = ptrtoint ptr addrspace(1) %v to i64
  %r = call i64 @llvm.amdgcn.readlane.i64(i64 %q, i32 %l)
  ret i64 %r
}
define i64 @tgt_ptrtoint(ptr addrspace(1) %v, i32 inreg noundef %l) #0 {
  %f = call ptr addrspace(1) @llvm.amdgcn.readlane.p1(ptr addrspace(1) %v, i32 %l)
  %r = ptrtoint ptr addrspace(1) %f to i64
  ret i64 %r
}

; Only one register of the pointer is kept.
; EXPECT: invalid
define i64 @src_ptrtoint_wrong(ptr addrspace(1) %v, i32 inreg noundef %l) #0 {
  %q = ptrtoint ptr addrspace(1) %v to i64
  %r = call i64 @llvm.amdgcn.readlane.i64(i64 %q, i32 %l)
  ret i64 %r
}
define i64 @tgt_ptrtoint_wrong(ptr addrspace(1) %v, i32 inreg noundef %l) #0 {
  %f = call ptr addrspace(1) @llvm.amdgcn.readlane.p1(ptr addrspace(1) %v, i32 %l)
  %g = ptrtoint ptr addrspace(1) %f to i32
  %r = zext i32 %g to i64
  ret i64 %r
}

; EXPECT: valid
define ptr addrspace(1) @src_inttoptr(i64 %v, i32 inreg noundef %l) #0 {
  %q = inttoptr i64 %v to ptr addrspace(1)
  %r = call ptr addrspace(1) @llvm.amdgcn.readlane.p1(ptr addrspace(1) %q, i32 %l)
  ret ptr addrspace(1) %r
}
define ptr addrspace(1) @tgt_inttoptr(i64 %v, i32 inreg noundef %l) #0 {
  %f = call i64 @llvm.amdgcn.readlane.i64(i64 %v, i32 %l)
  %r = inttoptr i64 %f to ptr addrspace(1)
  ret ptr addrspace(1) %r
}

; Only one register of the address is kept.
; EXPECT: invalid
define ptr addrspace(1) @src_inttoptr_wrong(i64 %v, i32 inreg noundef %l) #0 {
  %q = inttoptr i64 %v to ptr addrspace(1)
  %r = call ptr addrspace(1) @llvm.amdgcn.readlane.p1(ptr addrspace(1) %q, i32 %l)
  ret ptr addrspace(1) %r
}
define ptr addrspace(1) @tgt_inttoptr_wrong(i64 %v, i32 inreg noundef %l) #0 {
  %f = call i64 @llvm.amdgcn.readlane.i64(i64 %v, i32 %l)
  %g = trunc i64 %f to i32
  %r = inttoptr i32 %g to ptr addrspace(1)
  ret ptr addrspace(1) %r
}

; EXPECT: valid
define ptr @src_addrspacecast(ptr addrspace(1) %v, i32 inreg noundef %l) #0 {
  %q = addrspacecast ptr addrspace(1) %v to ptr
  %r = call ptr @llvm.amdgcn.readlane.p0(ptr %q, i32 %l)
  ret ptr %r
}
define ptr @tgt_addrspacecast(ptr addrspace(1) %v, i32 inreg noundef %l) #0 {
  %f = call ptr addrspace(1) @llvm.amdgcn.readlane.p1(ptr addrspace(1) %v, i32 %l)
  %r = addrspacecast ptr addrspace(1) %f to ptr
  ret ptr %r
}

; The cast is rebuilt on the old operand.
; EXPECT: invalid
define ptr @src_addrspacecast_wrong(ptr addrspace(1) %v, i32 inreg noundef %l) #0 {
  %q = addrspacecast ptr addrspace(1) %v to ptr
  %r = call ptr @llvm.amdgcn.readlane.p0(ptr %q, i32 %l)
  ret ptr %r
}
define ptr @tgt_addrspacecast_wrong(ptr addrspace(1) %v, i32 inreg noundef %l) #0 {
  %f = call ptr addrspace(1) @llvm.amdgcn.readlane.p1(ptr addrspace(1) %v, i32 %l)
  %r = addrspacecast ptr addrspace(1) %v to ptr
  ret ptr %r
}

attributes #0 = { convergent "target-cpu"="gfx90a" }
