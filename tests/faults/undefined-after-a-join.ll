target triple = "amdgcn-amd-amdhsa"
declare void @f()

; With %c true in some lanes only, and an @f that never returns, no lane reaches the join and the source is
; defined: it calls @f. The target skips the call. If @f ends its lanes instead, the ballot is 0 and the
; assumption holds. Either way the source is wrongly taken to be undefined.
; EXPECT: not valid
define void @src_stop(i1 noundef %c) convergent {
  br i1 %c, label %t, label %j
t:
  call void @f()
  br label %j
j:
  %b = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %z = icmp eq i64 %b, 0
  call void @llvm.assume(i1 %z)
  ret void
}
define void @tgt_stop(i1 noundef %c) convergent {
  %n = xor i1 %c, true
  %o = call i64 @llvm.amdgcn.ballot.i64(i1 %n)
  %all = icmp eq i64 %o, 0
  br i1 %all, label %t, label %j
t:
  call void @f()
  br label %j
j:
  ret void
}
