; By the PTX ISA, rcp.approx.ftz.f64 and rsqrt.approx.ftz.f64 ignore the low 32 bits of their operand, and only
; those differ by lane. div.approx.f32 of a finite number by 2^127 is 0.
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @approximate() "target-cpu"="sm_80" {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %z = zext i32 %t to i64
  %low = shl i64 %z, 20
  %b = or i64 %low, 4613937818241073152
  %d = bitcast i64 %b to double
  %rcp = call double asm "rcp.approx.ftz.f64 $0, $1;", "=d,d"(double %d) ; EXPECT: not divergent
  %rsqrt = call double @llvm.nvvm.rsqrt.approx.ftz.d(double %d) ; EXPECT: not divergent
  %f = uitofp i32 %t to float
  %div = call float @llvm.nvvm.div.approx.f(float %f, float 0x47E0000000000000) ; EXPECT: not divergent
  ret void
}
