; What AMDGPU's intrinsics touch, each beside the nearest rewrite that is right.

target triple = "amdgcn-amd-amdhsa"

; On wave32 the instruction writes nothing, and llc reads the unwritten register.
; EXPECT: not valid
define amdgpu_kernel void @src_permlane64_on_wave32(ptr addrspace(1) %p, i32 noundef %s) #1 !reqd_work_group_size !0 {
  store i32 %s, ptr addrspace(1) %p
  ret void
}
define amdgpu_kernel void @tgt_permlane64_on_wave32(ptr addrspace(1) %p, i32 noundef %s) #1 !reqd_work_group_size !0 {
  %once = call i32 @llvm.amdgcn.permlane64.i32(i32 %s)
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %once)
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; EXPECT: valid
define amdgpu_kernel void @src_permlane64_on_wave64(ptr addrspace(1) %p, i32 noundef %s) #2 !reqd_work_group_size !0 {
  store i32 %s, ptr addrspace(1) %p
  ret void
}
define amdgpu_kernel void @tgt_permlane64_on_wave64(ptr addrspace(1) %p, i32 noundef %s) #2 !reqd_work_group_size !0 {
  %once = call i32 @llvm.amdgcn.permlane64.i32(i32 %s)
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %once)
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; EXPECT: not valid
define i32 @src_vector_register() #0 {
  %v = call i32 @llvm.read_register.i32(metadata !{!"v0"})
  ret i32 %v
}
define i32 @tgt_vector_register() #0 {
  %v = call i32 @llvm.read_register.i32(metadata !{!"v0"})
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}

; EXPECT: valid
define i32 @src_scalar_register() #0 {
  %v = call noundef i32 @llvm.read_register.i32(metadata !{!"m0"})
  ret i32 %v
}
define i32 @tgt_scalar_register() #0 {
  %v = call noundef i32 @llvm.read_register.i32(metadata !{!"m0"})
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %r
}

; These two are named as loads, and write LDS.
; EXPECT: not valid
define void @src_load_to_lds(<4 x i32> inreg %d, ptr addrspace(3) inreg %l) #0 {
  call void @llvm.amdgcn.raw.buffer.load.lds(<4 x i32> %d, ptr addrspace(3) %l, i32 4, i32 0, i32 0, i32 0, i32 0)
  ret void
}
define void @tgt_load_to_lds(<4 x i32> inreg %d, ptr addrspace(3) inreg %l) memory(read) #0 {
  call void @llvm.amdgcn.raw.buffer.load.lds(<4 x i32> %d, ptr addrspace(3) %l, i32 4, i32 0, i32 0, i32 0, i32 0)
  ret void
}

; EXPECT: not valid
define void @src_pointer_load_to_lds(ptr addrspace(8) inreg %d, ptr addrspace(3) inreg %l) #0 {
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %d, ptr addrspace(3) %l, i32 4, i32 0, i32 0, i32 0, i32 0)
  ret void
}
define void @tgt_pointer_load_to_lds(ptr addrspace(8) inreg %d, ptr addrspace(3) inreg %l) memory(read) #0 {
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %d, ptr addrspace(3) %l, i32 4, i32 0, i32 0, i32 0, i32 0)
  ret void
}

; EXPECT: valid
define i32 @src_load_to_a_register(<4 x i32> inreg %d) #0 {
  %r = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %d, i32 0, i32 0, i32 0)
  ret i32 %r
}
define i32 @tgt_load_to_a_register(<4 x i32> inreg %d) memory(read) #0 {
  %r = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %d, i32 0, i32 0, i32 0)
  ret i32 %r
}

; Two calls of a function that only reads may be merged, and two readings of a clock may not.
; EXPECT: not valid
define i64 @src_clock() #0 {
  %r = call i64 @llvm.amdgcn.s.memtime()
  ret i64 %r
}
define i64 @tgt_clock() memory(read) #0 {
  %r = call i64 @llvm.amdgcn.s.memtime()
  ret i64 %r
}

; EXPECT: not valid
define i32 @src_hardware_register() #0 {
  %r = call i32 @llvm.amdgcn.s.getreg(i32 63517)
  ret i32 %r
}
define i32 @tgt_hardware_register() memory(read) #0 {
  %r = call i32 @llvm.amdgcn.s.getreg(i32 63517)
  ret i32 %r
}

; EXPECT: valid
define i64 @src_program_counter() #0 {
  %r = call i64 @llvm.amdgcn.s.getpc()
  ret i64 %r
}
define i64 @tgt_program_counter() memory(read) #0 {
  %r = call i64 @llvm.amdgcn.s.getpc()
  ret i64 %r
}

; A volatile access may synchronise.
; EXPECT: not valid
define void @src_volatile_copy(ptr addrspace(1) %p, ptr addrspace(1) %q) #0 {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %p, ptr addrspace(1) %q, i64 8, i1 true)
  ret void
}
define void @tgt_volatile_copy(ptr addrspace(1) %p, ptr addrspace(1) %q) nosync #0 {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %p, ptr addrspace(1) %q, i64 8, i1 true)
  ret void
}

; EXPECT: valid
define void @src_plain_copy(ptr addrspace(1) %p, ptr addrspace(1) %q) #0 {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %p, ptr addrspace(1) %q, i64 8, i1 false)
  ret void
}
define void @tgt_plain_copy(ptr addrspace(1) %p, ptr addrspace(1) %q) nosync #0 {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %p, ptr addrspace(1) %q, i64 8, i1 false)
  ret void
}

; Code that is not seen may touch every kind of location.
; EXPECT: not valid
define void @src_errno() #0 {
  call void @elsewhere()
  ret void
}
define void @tgt_errno() memory(readwrite, errnomem: none) #0 {
  call void @elsewhere()
  ret void
}

; EXPECT: valid
define void @src_any_memory() #0 {
  call void @elsewhere()
  ret void
}
define void @tgt_any_memory() memory(readwrite) #0 {
  call void @elsewhere()
  ret void
}

; Only address bits are compared, and a buffer pointer has others.
; EXPECT: not valid
define i1 @src_buffer_pointers_compared(ptr addrspace(7) noundef %p, ptr addrspace(7) noundef %q) #0 {
  %r = icmp ult ptr addrspace(7) %p, %q
  ret i1 %r
}
define i1 @tgt_buffer_pointers_compared(ptr addrspace(7) noundef %p, ptr addrspace(7) noundef %q) #0 {
  %a = ptrtoint ptr addrspace(7) %p to i160
  %b = ptrtoint ptr addrspace(7) %q to i160
  %r = icmp ult i160 %a, %b
  ret i1 %r
}

; EXPECT: valid
define i1 @src_global_pointers_compared(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q) #0 {
  %r = icmp ult ptr addrspace(1) %p, %q
  ret i1 %r
}
define i1 @tgt_global_pointers_compared(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q) #0 {
  %a = ptrtoint ptr addrspace(1) %p to i64
  %b = ptrtoint ptr addrspace(1) %q to i64
  %r = icmp ult i64 %a, %b
  ret i1 %r
}

declare void @elsewhere()

attributes #0 = { convergent "target-cpu"="gfx90a" }
attributes #1 = { convergent "target-cpu"="gfx1100" "uniform-work-group-size"="true" }
attributes #2 = { convergent "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" "uniform-work-group-size"="true" }

!0 = !{i32 64, i32 1, i32 1}
