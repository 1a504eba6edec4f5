; A value that the reader does not follow is not a choice for the source.

target triple = "amdgcn-amd-amdhsa"

; EXPECT: not valid
define <512 x i8> @src_huge_result(<512 x i8> %a, <512 x i8> %b) #0 {
  ret <512 x i8> %a
}
define <512 x i8> @tgt_huge_result(<512 x i8> %a, <512 x i8> %b) #0 {
  ret <512 x i8> %b
}

; EXPECT: not valid
define ptr @src_unfamiliar_constant() #0 {
  ret ptr dso_local_equivalent @elsewhere
}
define ptr @tgt_unfamiliar_constant() #0 {
  ret ptr null
}

declare void @elsewhere()

attributes #0 = { convergent "target-cpu"="gfx90a" }
