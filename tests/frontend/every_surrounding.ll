; What stands around the instructions, and the instructions that are not modelled. LLVM 22 accepts this file.
source_filename = "k.hip"
target datalayout = "e-p:64:64-p3:32:32-p5:32:32-i64:64-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"
module asm "s_nop 0"

%unused = type { i64, [2 x i8] }
%hidden = type opaque
%pair = type { i32, i32 }
$group = comdat any

@counter = protected addrspace(1) externally_initialized global i32 7, section "data", align 4, !note !0
@outside = external local_unnamed_addr addrspace(4) constant [4 x float], align 16
@pointers = internal constant [2 x ptr] [ptr @callee, ptr null]

declare noundef i32 @callee(ptr nonnull align 8 captures(none), i32 signext range(i32 -4, 4)) #1
declare void @llvm.assume(i1 noundef)
declare i32 @llvm.ctlz.i32(i32, i1 immarg)
declare i32 @unwinder(...)

define linkonce_odr hidden fastcc nofpclass(nan inf) float @helper(ptr addrspace(5) byval(%pair) %s, float inreg %f) unnamed_addr #0 comdat($group) align 4 {
entry:
  %half = fmul contract afn float %f, 5.000000e-01
  %more = call nnan float @llvm.fabs.f32(float %half) nounwind
  ret float %more
}

define amdgpu_kernel void @k(ptr noalias dereferenceable(16) %p, i32 %n) #0 personality ptr @unwinder {
entry:
  %v = load i32, ptr %p, align 4, !range !0, !noundef !1, !alias.scope !2
  %q = load ptr, ptr %p, align 8, !nonnull !1
  %shifted = lshr exact i32 %v, 2
  %joined = or disjoint i32 %shifted, %n
  %short = trunc nuw i32 %joined to i16
  %zeros = tail call range(i32 0, 33) i32 @llvm.ctlz.i32(i32 %n, i1 false)
  call void @llvm.assume(i1 true) [ "align"(ptr %q, i64 16) ]
  %next = va_arg ptr %p, i32
  %r = invoke i32 @callee(ptr %q, i32 %next)
          to label %good unwind label %bad

good:
  store atomic i16 %short, ptr %q release, align 2
  indirectbr ptr %q, [label %end]

bad:
  %thrown = landingpad { ptr, i32 }
          cleanup
  resume { ptr, i32 } %thrown

end:
  ret void
}

attributes #0 = { convergent nounwind uwtable "target-cpu"="gfx90a" }
attributes #1 = { willreturn memory(read, argmem: readwrite) }

!named = !{!0}
!0 = !{i32 0, i32 8, i32 16, i32 24}
!1 = !{}
!2 = !{!3}
!3 = distinct !{!3, !4, !"scope"}
!4 = distinct !{!4}
