; To LLVM's assembler a carriage return ends a comment, so the second move runs and the result is %t.
target triple = "amdgcn-amd-amdhsa"

define i32 @comment(i32 %t) "target-cpu"="gfx90a" {
  %r = call i32 asm "v_mov_b32 $0, 0 ; zero\0Dv_mov_b32 $0, $1", "=&v,v"(i32 %t) ; EXPECT: not uniform
  ret i32 %r
}
