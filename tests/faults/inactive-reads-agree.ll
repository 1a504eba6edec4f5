; Two reads of an inactive lane are each arbitrary. `readlane` gives what lane 5's register holds, and
; `ds.bpermute` gives 0 on hardware, so %same may be false and %r is then the thread id.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @two_reads() #0 !reqd_work_group_size !0 {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %others = icmp ne i32 %x, 5
  br i1 %others, label %then, label %join
then:
  %a = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 5)
  %b = call i32 @llvm.amdgcn.ds.bpermute(i32 20, i32 %x)
  %same = icmp eq i32 %a, %b
  %r = select i1 %same, i32 0, i32 %x ; EXPECT: not uniform
  br label %join
join:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.readlane.i32(i32, i32)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32)

attributes #0 = { convergent "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
!0 = !{i32 64, i32 1, i32 1}
