; Poison and undef are per lane, and so is the choice that `freeze` makes.

target triple = "amdgcn-amd-amdhsa"

define void @freeze(i32 inreg noundef %s, i32 inreg noundef %t) #0 {
  %of_value = freeze i32 %s ; EXPECT: uniform
  %of_poison = freeze i32 poison ; EXPECT: divergent
  %of_undef = freeze i32 undef ; EXPECT: divergent
  %all_poison = shl i32 %s, %t ; EXPECT: uniform
  %of_wide_shift = freeze i32 %all_poison ; EXPECT: divergent
  %amount = and i32 %t, 31
  %defined = shl i32 %s, %amount
  %of_narrow_shift = freeze i32 %defined ; EXPECT: uniform
  %with_undef = add i32 %s, undef ; EXPECT: divergent
  ret void
}

; Without `noundef` it may be poison.
define void @freeze_of_an_argument(i32 inreg %u) #0 {
  %v = freeze i32 %u ; EXPECT: not uniform
  ret void
}

; LLVM folds such a load, and each lane then makes its own choice.
define amdgpu_kernel void @freeze_of_an_initialiser(i32 noundef %n) #0 {
  %whole = load i32, ptr addrspace(4) @unset
  %of_undef = freeze i32 %whole ; EXPECT: not uniform
  %second = load i32, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @half_set, i32 1)
  %of_poison = freeze i32 %second ; EXPECT: not uniform
  %cell = getelementptr i32, ptr addrspace(4) @set, i32 %n
  %number = load i32, ptr addrspace(4) %cell
  %of_number = freeze i32 %number ; EXPECT: uniform
  ret void
}

define amdgpu_kernel void @freeze_of_stored_poison(ptr addrspace(1) %p, ptr addrspace(3) %l) #0 {
  store i32 poison, ptr addrspace(1) %p
  %stored = load i32, ptr addrspace(1) %p
  %of_poison = freeze i32 %stored ; EXPECT: not uniform
  %other = load i32, ptr addrspace(3) %l
  %of_other_memory = freeze i32 %other ; EXPECT: uniform
  ret void
}

define void @some_lanes_poison(i32 noundef %v, i32 inreg noundef %s, i1 noundef %c) #0 {
  %zero = shl i32 0, %v ; EXPECT: divergent
  %amount = and i32 %v, 31
  %always_zero = shl i32 0, %amount ; EXPECT: uniform
  %chosen = select i1 %c, i32 %s, i32 poison ; EXPECT: divergent
  %same = select i1 %c, i32 %s, i32 %s ; EXPECT: uniform
  ret void
}

define void @phis(i32 inreg noundef %s, i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %same = phi i32 [ %s, %then ], [ %s, %entry ] ; EXPECT: uniform
  %or_undef = phi i32 [ %s, %then ], [ undef, %entry ] ; EXPECT: divergent
  %or_poison = phi i32 [ %s, %then ], [ poison, %entry ] ; EXPECT: divergent
  %undef_twice = phi i32 [ undef, %then ], [ undef, %entry ] ; EXPECT: divergent
  ret void
}

define void @vector_elements(i32 inreg noundef %s, i32 noundef %v) #0 {
  %pair = insertelement <2 x i32> poison, i32 %s, i32 0 ; EXPECT: uniform
  %frozen = freeze <2 x i32> %pair ; EXPECT: divergent
  %mixed = insertelement <2 x i32> %pair, i32 %v, i32 1 ; EXPECT: divergent
  %first = extractelement <2 x i32> %mixed, i32 0 ; EXPECT: uniform
  %second = extractelement <2 x i32> %mixed, i32 1 ; EXPECT: divergent
  ret void
}

; Equal floats need not have equal bits.
define void @floats(float inreg noundef %u, float noundef %f) #0 {
entry:
  %sum = fadd float %u, 1.0 ; EXPECT: uniform
  %root = call float @llvm.sqrt.f32(float %u) ; EXPECT: uniform
  %zero = fmul float %f, 0.0 ; EXPECT: divergent
  %equal = fcmp oeq float %f, %u
  br i1 %equal, label %then, label %exit
then:
  %bits = bitcast float %f to i32 ; EXPECT: not uniform
  br label %exit
exit:
  ret void
}

@unset = addrspace(4) constant i32 undef
@half_set = addrspace(4) constant [2 x i32] [i32 1, i32 poison]
@set = addrspace(4) constant [2 x i32] [i32 1, i32 2]

define amdgpu_kernel void @poison_stored_in_a_cycle(ptr addrspace(1) %p, i1 %c) #0 {
entry:
  br i1 %c, label %a, label %b
a:
  store i32 poison, ptr addrspace(1) %p
  br label %b
b:
  br i1 %c, label %a, label %exit
exit:
  %word = load i32, ptr addrspace(1) %p
  %frozen = freeze i32 %word ; EXPECT: not uniform
  ret void
}

define amdgpu_kernel void @poison_stored_by_an_intrinsic(ptr addrspace(1) %p) #0 {
  call void @llvm.memset.p1.i64(ptr addrspace(1) %p, i8 poison, i64 4, i1 false)
  %word = load i32, ptr addrspace(1) %p
  %frozen = freeze i32 %word ; EXPECT: not uniform
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
