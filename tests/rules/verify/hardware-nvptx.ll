; From sm_70 on, the lanes of a warp are scheduled apart.

target triple = "nvptx64-nvidia-cuda"

; Shuffles with one mask meet across branches, so the other lanes receive the unused operand.
; EXPECT: not valid
define ptx_kernel void @src_shuffle_across_branches(ptr %o, i32 noundef %a) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr i32, ptr %o, i32 %t
  %c = icmp eq i32 %t, 0
  br i1 %c, label %send, label %receive
send:
  %unused = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %a, i32 0, i32 31)
  ret void
receive:
  %got = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %t, i32 0, i32 31)
  store i32 %got, ptr %p
  ret void
}
define ptx_kernel void @tgt_shuffle_across_branches(ptr %o, i32 noundef %a) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr i32, ptr %o, i32 %t
  %c = icmp eq i32 %t, 0
  br i1 %c, label %send, label %receive
send:
  %unused = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 999, i32 0, i32 31)
  ret void
receive:
  %got = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %t, i32 0, i32 31)
  store i32 %got, ptr %p
  ret void
}

; EXPECT: valid
define ptx_kernel void @src_shuffle_within_branches(ptr %o, i32 noundef %a) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr i32, ptr %o, i32 %t
  %c = icmp eq i32 %t, 0
  br i1 %c, label %send, label %receive
send:
  %unused = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 1, i32 %a, i32 0, i32 31)
  ret void
receive:
  %got = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -2, i32 %t, i32 1, i32 31)
  store i32 %got, ptr %p
  ret void
}
define ptx_kernel void @tgt_shuffle_within_branches(ptr %o, i32 noundef %a) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr i32, ptr %o, i32 %t
  %c = icmp eq i32 %t, 0
  br i1 %c, label %send, label %receive
send:
  %unused = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 1, i32 999, i32 0, i32 31)
  ret void
receive:
  %got = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -2, i32 %t, i32 1, i32 31)
  store i32 %got, ptr %p
  ret void
}

; Lanes need not have rejoined.
; EXPECT: not valid
define ptx_kernel void @src_activemask_after_a_join(ptr %o, i32 noundef %a) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr i32, ptr %o, i32 %t
  %c = icmp ult i32 %t, 16
  br i1 %c, label %low, label %join
low:
  store i32 1, ptr %p
  br label %join
join:
  %r = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  store i32 %r, ptr %p
  ret void
}
define ptx_kernel void @tgt_activemask_after_a_join(ptr %o, i32 noundef %a) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr i32, ptr %o, i32 %t
  %c = icmp ult i32 %t, 16
  br i1 %c, label %low, label %join
low:
  store i32 1, ptr %p
  br label %join
join:
  %r = call i32 @llvm.nvvm.activemask()
  store i32 %r, ptr %p
  ret void
}

; EXPECT: valid
define ptx_kernel void @src_activemask_before_sm_70(ptr %o, i32 noundef %a) #1 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr i32, ptr %o, i32 %t
  %c = icmp ult i32 %t, 16
  br i1 %c, label %low, label %join
low:
  store i32 1, ptr %p
  br label %join
join:
  %r = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  store i32 %r, ptr %p
  ret void
}
define ptx_kernel void @tgt_activemask_before_sm_70(ptr %o, i32 noundef %a) #1 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr i32, ptr %o, i32 %t
  %c = icmp ult i32 %t, 16
  br i1 %c, label %low, label %join
low:
  store i32 1, ptr %p
  br label %join
join:
  %r = call i32 @llvm.nvvm.activemask()
  store i32 %r, ptr %p
  ret void
}

; LLVM keeps two reads apart by saying that each writes.
; EXPECT: not valid
define i32 @src_activemask_is_no_constant() #0 {
  %r = call i32 @llvm.nvvm.activemask()
  ret i32 %r
}
define i32 @tgt_activemask_is_no_constant() memory(none) #0 {
  %r = call i32 @llvm.nvvm.activemask()
  ret i32 %r
}

; EXPECT: valid
define i32 @src_activemask_touches_no_memory() #0 {
  %r = call i32 @llvm.nvvm.activemask()
  ret i32 %r
}
define i32 @tgt_activemask_touches_no_memory() memory(inaccessiblemem: readwrite) #0 {
  %r = call i32 @llvm.nvvm.activemask()
  ret i32 %r
}

; A cluster's registers have the ranges that LLVM relies on.
; EXPECT: valid
define i1 @src_cluster_ranges() #0 {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.clusterid.y()
  %count = call i32 @llvm.nvvm.read.ptx.sreg.cluster.nctaid.x()
  %small = icmp ult i32 %id, 65535
  %positive = icmp sgt i32 %count, 0
  %r = and i1 %small, %positive
  ret i1 %r
}
define i1 @tgt_cluster_ranges() #0 {
  ret i1 true
}

; EXPECT: invalid
define i1 @src_cluster_ranges_are_no_tighter() #0 {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.clusterid.y()
  %r = icmp ult i32 %id, 65534
  ret i1 %r
}
define i1 @tgt_cluster_ranges_are_no_tighter() #0 {
  ret i1 true
}

attributes #0 = { convergent "target-cpu"="sm_80" "nvvm.reqntid"="32,1,1" }
attributes #1 = { convergent "target-cpu"="sm_60" "nvvm.reqntid"="32,1,1" }
