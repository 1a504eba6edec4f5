; A cycle with several entries is looked into only if lanes go through it together.
target triple = "amdgcn-amd-amdhsa"

; Values may differ in it, so long as no branch does.
define amdgpu_kernel void @together(i1 %side, i32 %n) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %t to i1
  br i1 %side, label %a, label %b
a:
  %i = phi i32 [ 0, %entry ], [ %j.next, %b ] ; EXPECT: uniform
  %twice = shl i32 %n, 1 ; EXPECT: uniform
  %own = add i32 %i, %t ; EXPECT: divergent
  br label %b
b:
  %j = phi i32 [ 5, %entry ], [ %i, %a ]
  %j.next = add i32 %j, 1
  %done = icmp uge i32 %j, %n
  br i1 %done, label %exit, label %a
exit:
  %after = add i32 %j, 1 ; EXPECT: uniform
  ret void
}

; Lanes may meet in `a` on different trips.
define amdgpu_kernel void @enters_apart(i1 %side, i32 %n) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %t to i1
  br i1 %odd, label %a, label %b
a:
  %i = phi i32 [ 0, %entry ], [ %j.next, %b ] ; EXPECT: not uniform
  %twice = shl i32 %n, 1 ; EXPECT: not uniform
  %own = add i32 %i, %t
  br label %b
b:
  %j = phi i32 [ 5, %entry ], [ %i, %a ]
  %j.next = add i32 %j, 1
  %done = icmp uge i32 %j, %n
  br i1 %done, label %exit, label %a
exit:
  %after = add i32 %j, 1 ; EXPECT: not uniform
  ret void
}

; One divergent branch is enough.
define amdgpu_kernel void @leaves_apart(i1 %side, i32 %n) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %t to i1
  br i1 %side, label %a, label %b
a:
  %i = phi i32 [ 0, %entry ], [ %j.next, %b ] ; EXPECT: not uniform
  %twice = shl i32 %n, 1
  %own = add i32 %i, %t
  br label %b
b:
  %j = phi i32 [ 5, %entry ], [ %i, %a ]
  %j.next = add i32 %j, 1
  %done = icmp uge i32 %j, %t
  br i1 %done, label %exit, label %a
exit:
  %after = add i32 %j, 1 ; EXPECT: not uniform
  ret void
}

; The second cycle's verdicts do not suffer from the first's. The third is steered by what leaves the first.
define amdgpu_kernel void @several(i1 %side, i32 %n) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %t to i1
  br i1 %odd, label %a, label %b
a:
  br label %b
b:
  %first = phi i1 [ true, %entry ], [ false, %a ] ; EXPECT: not uniform
  br i1 %side, label %a, label %second
second:
  br i1 %side, label %c, label %d
c:
  br label %d
d:
  %fine = phi i32 [ 1, %second ], [ %n, %c ] ; EXPECT: uniform
  br i1 %side, label %third, label %c
third:
  br i1 %first, label %e, label %f
e:
  br label %f
f:
  %steered = phi i32 [ 1, %third ], [ %n, %e ] ; EXPECT: not uniform
  br i1 %side, label %end, label %e
end:
  ret void
}

; With `head` and `side` gone, `x` and `y` still form a cycle with two entries.
define amdgpu_kernel void @nested(i1 %p, i32 %n) #0 {
entry:
  br i1 %p, label %head, label %side
head:
  %count = phi i32 [ 0, %entry ], [ %next, %y ], [ 3, %side ]
  br i1 %p, label %x, label %y
x:
  br label %y
y:
  %seen = phi i32 [ %count, %head ], [ %n, %x ] ; EXPECT: uniform
  %next = add i32 %seen, 1
  switch i32 %next, label %end [ i32 1, label %x
                                 i32 2, label %head
                                 i32 3, label %side ]
side:
  br label %head
end:
  ret void
}

; Lanes leave the loop around it on different trips.
define amdgpu_kernel void @in_a_divergent_loop(i1 %side) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %side, label %a, label %b
a:
  br label %b
b:
  %j = phi i32 [ %i, %head ], [ 7, %a ] ; EXPECT: uniform
  %plain = icmp eq i32 %j, 7
  %stop = or i1 %plain, true
  br i1 %stop, label %latch, label %a
latch:
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %t
  br i1 %again, label %head, label %end
end:
  %late = add i32 %j, 1 ; EXPECT: divergent
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
