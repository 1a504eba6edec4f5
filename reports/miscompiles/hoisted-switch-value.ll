; The structuriser hoists %blue, and leaves poison on one way to the default case.
; RUN: opt -S -passes=lower-switch,structurizecfg %s

target triple = "amdgcn-amd-amdhsa"

define i32 @channel(i8 noundef %which, <4 x i32> noundef %texel) {
entry:
  switch i8 %which, label %other [
    i8 0, label %first
    i8 1, label %second
  ]
first:
  %red = extractelement <4 x i32> %texel, i64 0
  br label %join
second:
  %green = extractelement <4 x i32> %texel, i64 1
  br label %join
other:
  %blue = extractelement <4 x i32> %texel, i64 2
  br label %join
join:
  %r = phi i32 [ %red, %first ], [ %green, %second ], [ %blue, %other ]
  ret i32 %r
}
