; One output goes to strict.wwm, so the whole statement runs with all lanes on (llc-22 puts it after
; s_or_saveexec_b32 -1). With lane 0 inactive, its v_readfirstlane reads 0, and the source the first active %x.
target triple = "amdgcn-amd-amdhsa"

; EXPECT: not valid
define i32 @src_whole_wave_statement_runs_whole(i32 noundef %x) #0 {
  %b = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %u = add i32 %x, %b
  ret i32 %u
}

define i32 @tgt_whole_wave_statement_runs_whole(i32 noundef %x) #0 {
  %k = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
  %s = call {i32, i32} asm "v_mov_b32 $0, $2\0Av_readfirstlane_b32 $1, $2", "=&v,=s,v"(i32 %k) convergent memory(none) nounwind
  %a = extractvalue {i32,i32} %s, 0
  %b = extractvalue {i32,i32} %s, 1
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %a)
  %u = add i32 %r, %b
  ret i32 %u
}

attributes #0 = { convergent "target-cpu"="gfx1030" }
