import os
import subprocess
import sys
from pathlib import Path

import pytest
from programs import needs

from uniprove.errors import InputError, Source
from uniprove.frontend import files
from uniprove.frontend.clang import Compiler, compile_source
from uniprove.frontend.compile_commands import read_compile_commands
from uniprove.frontend.debug_info import source_place
from uniprove.frontend.load import load_module, read_module
from uniprove.frontend.opt import llvm_divergent, pipeline_for
from uniprove.frontend.pairs import pairs_between, pairs_changed_by, pairs_in_module
from uniprove.frontend.run_lines import RunTarget, run_line_target
from uniprove.report.certificate import parse_certificate
from uniprove.tools import find_tool, run_tool

TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'
KERNEL = """define amdgpu_kernel void @k(i32 %n) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %same = add i32 %n, 1
  %"own sum" = add i32 %x, %same
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
"""


def load(text, **options):
    return load_module("t.ll", text.encode(), **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_decoding_keeps_line_endings(encoding):
    assert files.decode("t", "é\r\nb".encode(encoding)).text == "é\r\nb"


def test_unreadable_files(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 8)
    for name, data in {"large": b"x" * 9, "latin": b"a\n\xe9", "binary": b"ab\0"}.items():
        (tmp_path / name).write_bytes(data)
    causes = {
        "absent": "cannot read",
        "": "cannot read",
        "large": "limit",
        "latin": ":2: .*UTF-8",
        "binary": "zero",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            files.read_source(str(tmp_path / name))


def test_triples():
    assert load(KERNEL).triple == "amdgcn-amd-amdhsa"
    plain = "define void @f() { ret void }"
    assert load(plain, triple="nvptx64").triple == "nvptx64"
    assert load("; RUN: opt -mtriple=amdgcn-- %s\n" + plain).triple == "amdgcn--"
    host = '\ntarget triple = "x86_64-linux"\n' + KERNEL
    for text, cause in [(plain, "which GPU"), ("; empty", "no LLVM IR"), (host, ":2:.*x86_64-linux")]:
        with pytest.raises(InputError, match=cause):
            load(text)


def test_newer_ir_gets_a_note():
    assert not load(TRIPLE + KERNEL).notes
    assert "newer than 22" in load('target triple = "amdgpu9.42-amd-amdhsa"\n' + KERNEL).notes[0]


def test_run_lines():
    text = "; RUN: true\n; RUN: opt -mtriple=amdgcn \\\n"
    text += "; RUN: -mcpu=gfx1030 -mattr=+a -mattr=-b\n; RUN: opt -mcpu=x"
    assert run_line_target(Source("t", text)) == RunTarget("amdgcn", "gfx1030", "+a,-b")


@needs("opt-22")
def test_bitcode():
    bitcode = subprocess.run(
        ["opt-22"], input=(TRIPLE + KERNEL).encode(), capture_output=True, check=True
    ).stdout
    names = [i.name for i in load_module("any name", bitcode).functions["k"].instructions()]
    assert names == ["%x", "%same", '%"own sum"', ""]
    with pytest.raises(InputError, match="cannot read this bitcode"):
        load_module("cut.bc", bitcode[:400])


SOURCE = """#include <RUNTIME>
#include <cmath>
template <int N> __global__ void __launch_bounds__(256) k(float *out, int n) {
  __shared__ float partial[warpSize];
  int wave = threadIdx.x / warpSize;
  float v = sqrtf(out[blockIdx.x * blockDim.x + wave]) + min(n, gridDim.x);
  for (int step = warpSize / 2; step; step /= 2) v += __shfl_down(v, step);
  partial[wave] = v;
  __syncthreads();
  if (__any(v > N)) atomicAdd(out, partial[n]);
}
void launch(float *out) { k<4><<<1, dim3(64, 4)>>>(out, 3); }
"""


@needs("clang-22")
@pytest.mark.parametrize(
    ("name", "runtime", "mcpu", "reads"),
    [
        ("k.hip", "hip/hip_runtime.h", None, "llvm.amdgcn.workitem.id.x"),
        ("k.cu", "cuda_runtime.h", None, "llvm.nvvm.read.ptx.sreg.tid.x"),
        ("K.CU", "cuda_runtime.h", "GFX1100", "llvm.amdgcn.workitem.id.x"),
    ],
)
def test_a_self_contained_kernel_compiles(tmp_path, name, runtime, mcpu, reads):
    path = tmp_path / name
    path.write_text(SOURCE.replace("RUNTIME", runtime))
    module = read_module(compile_source(str(path), Compiler("clang-22", mcpu=mcpu)).ir)
    [kernel] = [function for function in module.definitions if function.is_kernel]
    place = source_place(module, next(i for i in kernel.instructions() if i.callee == reads))
    assert (place.file, place.line, place.line_text) == (str(path), 5, SOURCE.splitlines()[4])


@needs("clang-22")
def test_opencl_takes_flags_and_shows_errors(tmp_path):
    path = tmp_path / "k.cl"
    path.write_text("kernel void k(global int *out) { out[get_global_id(0)] = VALUE; }")
    module = read_module(compile_source(str(path), Compiler("clang-22", ("-DVALUE=3", "-mcpu=gfx942"))).ir)
    assert module.functions["k"].attributes["target-cpu"] == "gfx942"
    with pytest.raises(InputError, match=r"k.cl:1:\d+: error: .*VALUE"):
        compile_source(str(path), Compiler("clang-22"))


def test_no_clang(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("ROCM_PATH", str(tmp_path))
    with pytest.raises(InputError, match="install it"):
        compile_source("k.hip", Compiler())


def test_debug_information_in_a_cycle():
    module = load(TRIPLE + "define void @f() { ret void, !dbg !1 } !1 = !DILocation(line: 0, inlinedAt: !1)")
    assert source_place(module, module.functions["f"].blocks[0].terminator) is None


@needs("opt-22")
def test_llvm_divergent():
    module = load(KERNEL + "define i32 @g(i32 %a, i32 inreg %b) { %c = add i32 %b, 1  ret i32 %a }")
    assert llvm_divergent(module, "opt-22") == {"k": {"%x", '%"own sum"'}, "g": {"%a"}}


def identity(name, of="i32"):
    return f"define {of} @{name}({of} %a) {{ ret {of} %a }}\n"


def test_pairs_in_one_module():
    pairs = pairs_in_module(load(TRIPLE + "".join(map(identity, ["tgt_b", "src", "other", "src_b", "tgt"]))))
    assert [(pair.name, pair.target.name) for pair in pairs] == [("src", "tgt"), ("src_b", "tgt_b")]
    for text, cause in [
        (identity("src"), "no '@tgt'"),
        (identity("tgt1"), "no '@src1'"),
        (identity("f"), "no @src and @tgt"),
        (identity("src") + identity("tgt", "i8"), r"i8\(i8\), but its source is i32\(i32\)"),
    ]:
        with pytest.raises(InputError, match=cause):
            pairs_in_module(load(TRIPLE + text))


def test_pairs_between_modules():
    one, two = load(TRIPLE + identity("f")), load(TRIPLE + identity("g") + identity("f"))
    assert [pair.target for pair in pairs_between(one, two)] == [two.functions["f"]]
    with pytest.raises(InputError, match="does not define '@g'"):
        pairs_between(two, one)
    uses = TRIPLE + "define void @f(ptr %p) { %q = getelementptr %t, ptr %p, i32 1  ret void } %t = type "
    with pytest.raises(InputError, match="laid out differently"):
        pairs_between(load(uses + "{ i32 }"), load(uses + "{ i64 }"))


def test_another_convergence_token_is_a_change():
    text = """define void @f() convergent {
      %a = call token @llvm.experimental.convergence.entry()
      %b = call token @llvm.experimental.convergence.anchor()
      call void @llvm.amdgcn.s.barrier() [ "convergencectrl"(token %a) ]
      ret void
    }"""
    before = load(TRIPLE + text)
    [same], [changed] = (pairs_between(before, load(TRIPLE + t)) for t in (text, text.replace("%a)", "%b)")))
    assert (same.is_untouched, changed.is_untouched) == (True, False)


@needs("opt-22")
def test_pairs_that_a_pass_changes():
    folded = "define i32 @folded(i32 %a) { %b = add i32 %a, 0  ret i32 %b }"
    module = load("; RUN: opt -mtriple=amdgcn-- -mcpu=gfx1030 %s\n" + identity("same") + folded)
    [pair] = pairs_changed_by(module.source, pipeline_for(module, "instcombine", "opt-22")).pairs
    assert (pair.name, pair.source.attributes["target-cpu"]) == ("folded", "gfx1030")
    with pytest.raises(InputError, match="unknown pass name"):
        pairs_changed_by(module.source, pipeline_for(module, "no-such-pass", "opt-22"))


def test_the_newest_tool_wins(tmp_path, monkeypatch):
    for name in ("opt", "opt-9", "opt-19", "opt-viewer"):
        (tmp_path / name).write_text("#!/bin/sh\necho LLVM version 14.0.6\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_tool("opt") == str(tmp_path / "opt-19")
    assert find_tool("opt", "opt-9") == str(tmp_path / "opt-9")
    with pytest.raises(InputError, match="no such program"):
        find_tool("opt", "opt-1")


@pytest.mark.parametrize(
    ("script", "cause"),
    [("raise SystemExit('no good')", "failed:\nno good"), ("import os; os.kill(os.getpid(), 9)", "crashed")],
)
def test_a_tool_that_fails(script, cause):
    with pytest.raises(InputError, match=cause):
        run_tool([sys.executable, "-c", script])


def test_a_tool_that_hangs_is_stopped(tmp_path):
    with pytest.raises(InputError, match="did not finish"):
        run_tool(["sh", "-c", "echo $$ > pid; sleep 60"], directory=str(tmp_path), time_limit=1)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


@pytest.mark.parametrize(
    "text",
    [
        '[{"file": "k.hip", "command": "hipcc -DA=//,] -c k.hip",},\n]',
        '// by hand\n[{"file": "k.hip", "command": "hipcc -DA=//,] -c k.hip"}, # the only one\n]',
        '```json\n[{"file": "k.hip", "command": "hipcc\u00a0-DA=//,]\u00a0-c k.hip"}]\n```\n',
    ],
)
def test_compile_commands_as_people_write_them(text):
    [entry] = read_compile_commands(Source("compile_commands.json", text), Compiler(None, (), None))
    assert entry.compiler.flags == ("-x", "hip", "-DA=//,]")


@pytest.mark.parametrize(
    ("save", "is_intact"),
    [
        (str.rstrip, True),
        (lambda text: text.replace("\n", " \r") + "\t\n\n", True),
        (lambda text: text.replace("(assert", "; (assert", 1), False),
    ],
)
def test_a_certificate_outlasts_an_editor_but_not_an_edit(save, is_intact):
    path = min(Path(__file__).parents[2].glob("proofs/**/*.smt2"))
    assert parse_certificate(Source(path.name, save(path.read_text()))).intact == is_intact
