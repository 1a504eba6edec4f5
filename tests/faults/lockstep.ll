; Wrong rewrites that look right when the two sides are matched in lockstep.
target triple = "amdgcn-amd-amdhsa"

; With %x = 2 the source stores 0 to %q and the target 1. %new refines %old, which is then poison, but the
; target branches on it.
; EXPECT: not valid
define void @src_guard_atom_rebound(i8 noundef %x, ptr addrspace(1) noundef %p, ptr addrspace(3) noundef %q) {
e:
  %old = trunc nuw i8 %x to i1
  br label %j
j:
  store i1 %old, ptr addrspace(1) %p
  %low = and i8 %x, 1
  store i8 %low, ptr addrspace(3) %q
  ret void
}
define void @tgt_guard_atom_rebound(i8 noundef %x, ptr addrspace(1) noundef %p, ptr addrspace(3) noundef %q) {
e:
  %m = call i8 @llvm.umin.i8(i8 %x, i8 1)
  %new = trunc i8 %m to i1
  br i1 %new, label %a, label %j
a:
  br label %j
j:
  %v = phi i8 [1, %a], [0, %e]
  store i1 %new, ptr addrspace(1) %p
  store i8 %v, ptr addrspace(3) %q
  ret void
}

; With %x = 5 and an @ext that reads *%p and never returns, the source stores 1 and is defined; the target
; stores nothing. The assumption after the call says nothing of the code before it.
; EXPECT: not valid
define void @src_later_assume_leaks(i32 noundef %x, ptr addrspace(1) noundef %p) convergent {
e:
  store i32 1, ptr addrspace(1) %p
  call void @ext()
  br label %B
B:
  %z = icmp eq i32 %x, 0
  call void @llvm.assume(i1 %z)
  %m = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %b = icmp ne i64 %m, 0
  br i1 %b, label %t, label %j
t:
  br label %j
j:
  ret void
}
define void @tgt_later_assume_leaks(i32 noundef %x, ptr addrspace(1) noundef %p) convergent {
e:
  %g = icmp ult i32 %x, 5
  br i1 %g, label %s, label %k
s:
  store i32 1, ptr addrspace(1) %p
  br label %k
k:
  call void @ext()
  ret void
}

; The source's latches disagree, so its loop has no properties and may spin (%c true). The target's is
; mustprogress, and so undefined.
; EXPECT: not valid
define void @src_mustprogress_on_one_latch(i1 noundef %c, i1 noundef %d) {
e:
  br label %h
h:
  br i1 %c, label %l1, label %l2
l1:
  br label %h
l2:
  br i1 %d, label %h, label %x, !llvm.loop !0
x:
  ret void
}
define void @tgt_mustprogress_on_one_latch(i1 noundef %c, i1 noundef %d) {
e:
  br label %h
h:
  br i1 %c, label %l1, label %l2
l1:
  br label %h, !llvm.loop !0
l2:
  br i1 %d, label %h, label %x, !llvm.loop !0
x:
  ret void
}

; Each call of the source passes a uniform value in an SGPR. The target's one call passes a divergent one
; to a callee that is not inlined.
; EXPECT: not valid
define void @src_merged_inreg_call(i1 noundef %c) {
e:
  br i1 %c, label %l, label %r
l:
  call amdgpu_gfx void @takes(i32 inreg 1)
  br label %j
r:
  call amdgpu_gfx void @takes(i32 inreg 2)
  br label %j
j:
  ret void
}
define void @tgt_merged_inreg_call(i1 noundef %c) {
e:
  %v = select i1 %c, i32 1, i32 2
  call amdgpu_gfx void @takes(i32 inreg %v)
  ret void
}

; EXPECT: not valid
define i32 @src_merged_call(i1 noundef %c) {
e:
  br i1 %c, label %l, label %r
l:
  %a = call i32 @get(i32 1)
  br label %j
r:
  %b = call i32 @get(i32 2)
  br label %j
j:
  %k = phi i32 [%a, %l], [%b, %r]
  %m = add i32 %k, 1
  ret i32 %m
}
define i32 @tgt_merged_call(i1 noundef %c) {
e:
  %v = select i1 %c, i32 1, i32 2
  %z = call i32 @get(i32 %v)
  ret i32 %z
}

; EXPECT: not valid
define i32 @src_part(ptr addrspace(1) %p) {
  %w = load i64, ptr addrspace(1) %p
  %s = lshr i64 %w, 1
  %t = trunc i64 %s to i32
  ret i32 %t
}
define i32 @tgt_part(ptr addrspace(1) %p) {
  %u = load i32, ptr addrspace(1) %p
  ret i32 %u
}

; EXPECT: not valid
define i64 @src_widened_phi(i32 noundef %n) {
e:
  br label %h
h:
  %i = phi i32 [0, %e], [%j, %h]
  %j = add nuw i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %h, label %x
x:
  %r = zext i32 %j to i64
  ret i64 %r
}
define i64 @tgt_widened_phi(i32 noundef %n) {
e:
  %w = zext i32 %n to i64
  br label %h
h:
  %i = phi i64 [0, %e], [%j, %h]
  %j = add nuw i64 %i, 1
  %c = icmp ult i64 %j, %w
  br i1 %c, label %h, label %x
x:
  ret i64 %i
}

; The target alone marks a divergent comparison as uniform.
; EXPECT: not valid
define i1 @src_mark_on_a_comparison(i32 noundef %x, i32 noundef %y) {
  %c = icmp ult i32 %x, %y
  ret i1 %c
}
define i1 @tgt_mark_on_a_comparison(i32 noundef %x, i32 noundef %y) {
  %c = icmp ult i32 %x, %y, !amdgpu.uniform !3
  ret i1 %c
}

; EXPECT: not valid
define i32 @src_marked_narrow_load(ptr addrspace(1) noundef %p) {
  %w = load <2 x i32>, ptr addrspace(1) %p
  %t = extractelement <2 x i32> %w, i32 0
  ret i32 %t
}
define i32 @tgt_marked_narrow_load(ptr addrspace(1) noundef %p) {
  %t = load i32, ptr addrspace(1) %p, !amdgpu.uniform !6
  ret i32 %t
}

declare void @ext()
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
declare amdgpu_gfx void @takes(i32 inreg)
declare i32 @get(i32)
!3 = !{}
!6 = !{}
