; A wave never spans two work-groups, so a group id is uniform in any function. A work-item id is not.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: valid
define i32 @src_group_x() #0 {
  %id = call i32 @llvm.amdgcn.workgroup.id.x()
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  ret i32 %r
}
define i32 @tgt_group_x() #0 {
  %r = call i32 @llvm.amdgcn.workgroup.id.x()
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_item_x() #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  ret i32 %r
}
define i32 @tgt_item_x() #0 {
  %r = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %r
}

; EXPECT: valid
define i32 @src_group_y() #0 {
  %id = call i32 @llvm.amdgcn.workgroup.id.y()
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  ret i32 %r
}
define i32 @tgt_group_y() #0 {
  %r = call i32 @llvm.amdgcn.workgroup.id.y()
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_item_y() #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.y()
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  ret i32 %r
}
define i32 @tgt_item_y() #0 {
  %r = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %r
}

; EXPECT: valid
define i32 @src_group_z() #0 {
  %id = call i32 @llvm.amdgcn.workgroup.id.z()
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  ret i32 %r
}
define i32 @tgt_group_z() #0 {
  %r = call i32 @llvm.amdgcn.workgroup.id.z()
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_item_z() #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.z()
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  ret i32 %r
}
define i32 @tgt_item_z() #0 {
  %r = call i32 @llvm.amdgcn.workitem.id.z()
  ret i32 %r
}

; EXPECT: valid
define i32 @src_group_by_lane(i32 inreg noundef %l) #0 {
  %id = call i32 @llvm.amdgcn.workgroup.id.x()
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %id, i32 %l)
  ret i32 %r
}
define i32 @tgt_group_by_lane(i32 inreg noundef %l) #0 {
  %r = call i32 @llvm.amdgcn.workgroup.id.x()
  ret i32 %r
}

; EXPECT: invalid
define i32 @src_group_of_other_axis(i32 inreg noundef %l) #0 {
  %id = call i32 @llvm.amdgcn.workgroup.id.x()
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %id, i32 %l)
  ret i32 %r
}
define i32 @tgt_group_of_other_axis(i32 inreg noundef %l) #0 {
  %r = call i32 @llvm.amdgcn.workgroup.id.y()
  ret i32 %r
}

; Each arm reads the same id.
; EXPECT: valid
define i32 @src_group_in_both_arms(i1 noundef %c) #0 {
entry:
  br i1 %c, label %one, label %two
one:
  %a = call i32 @llvm.amdgcn.workgroup.id.x()
  br label %join
two:
  %b = call i32 @llvm.amdgcn.workgroup.id.x()
  br label %join
join:
  %id = phi i32 [ %a, %one ], [ %b, %two ]
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  ret i32 %r
}
define i32 @tgt_group_in_both_arms(i1 noundef %c) #0 {
entry:
  br i1 %c, label %one, label %two
one:
  %a = call i32 @llvm.amdgcn.workgroup.id.x()
  br label %join
two:
  %b = call i32 @llvm.amdgcn.workgroup.id.x()
  br label %join
join:
  %id = phi i32 [ %a, %one ], [ %b, %two ]
  ret i32 %id
}

; EXPECT: invalid
define i32 @src_group_in_one_arm(i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.workgroup.id.x()
  br label %join
join:
  %id = phi i32 [ %f, %then ], [ 0, %entry ]
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  ret i32 %r
}
define i32 @tgt_group_in_one_arm(i1 noundef %c) #0 {
entry:
  br i1 %c, label %then, label %join
then:
  %f = call i32 @llvm.amdgcn.workgroup.id.x()
  br label %join
join:
  %id = phi i32 [ %f, %then ], [ 0, %entry ]
  ret i32 %id
}

attributes #0 = { convergent }
