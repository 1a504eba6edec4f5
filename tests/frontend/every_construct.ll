; One use of each construct that the reader follows. LLVM 22 accepts this file.
source_filename = "a;b.hip"
target triple = "amdgcn-amd-amdhsa"

%pair = type { i8, %"inner type" }
%"inner type" = type <{ i16, [2 x float] }>

@table = internal addrspace(4) constant [3 x i16] [i16 1, i16 -1, i16 258], align 2
@text = private addrspace(4) constant [3 x i8] c"a\0A\\"
@lds = addrspace(3) global [64 x i32] undef
@other = alias void (), ptr @helper

declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1
declare i32 @print(ptr noundef, ...)

define internal void @helper() {
  ret void
}

define protected amdgpu_kernel void @"a kernel"(ptr addrspace(1) noalias align 4 %out, i32, <2 x float> %v) #0
    !reqd_work_group_size !0 {
  %x = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !1
  %slot = alloca %pair, align 4, addrspace(5)
  %2 = add nuw nsw i32 %x, %0
  %wide = zext nneg i32 %2 to i64
  %field = getelementptr inbounds %pair, ptr addrspace(5) %slot, i32 0, i32 1, i32 1, i64 %wide
  store volatile float 0x3FF8000000000000, ptr addrspace(5) %field, align 1
  %sum = fadd fast <2 x float> %v, splat (float 1.0)
  %mixed = shufflevector <2 x float> %sum, <2 x float> <float 2.5, float poison>, <3 x i32> <i32 3, i32 poison, i32 0>
  %one = extractelement <3 x float> %mixed, i32 0
  %both = insertelement <2 x float> zeroinitializer, float %one, i64 1
  %less = fcmp nnan olt <2 x float> %both, %v
  %least = select <2 x i1> %less, <2 x float> %both, <2 x float> undef
  %negated = fneg <2 x float> %least
  %bits = bitcast <2 x float> %negated to i64
  switch i32 %2, label %loop [
    i32 1, label %"the end"
    i32 -2, label %loop
  ]

loop:
  %i = phi i32 [ 0, %1 ], [ 0, %1 ], [ %next, %loop ]
  %seen = load atomic i32, ptr addrspacecast (ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @lds, i32 4) to ptr) syncscope("agent") acquire, align 4
  %old = atomicrmw volatile umax ptr addrspace(1) %out, i32 %seen monotonic, align 4
  %swap = cmpxchg weak ptr addrspace(1) %out, i32 %old, i32 7 acq_rel monotonic
  %won = extractvalue { i32, i1 } %swap, 1
  %again = insertvalue { i32, i1 } %swap, i32 3, 0
  fence syncscope("workgroup") release
  %lane = call i32 asm sideeffect "v_mov_b32 $0,$1 ; copy", "=v,s"(i32 %i)
  %printed = call i32 (ptr, ...) @print(ptr null, i32 signext %lane)
  %frozen = freeze i32 %printed
  %next = add i32 %i, 1
  %done = icmp samesign uge i32 %next, %frozen
  br i1 %done, label %"the end", label %loop, !llvm.loop !2

"the end":
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }
attributes #1 = { nounwind memory(none) }

!0 = !{i32 64, i32 1, i32 1}
!1 = !{i32 0, i32 64}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.mustprogress"}
