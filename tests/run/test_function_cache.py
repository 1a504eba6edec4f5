"""Editing one kernel redoes one, and what comes from the cache is what a fresh run would give."""

import pytest

import uniprove
from uniprove import Execution, Facts

MODULE = """
target triple = "amdgcn-amd-amdhsa"
@table = addrspace(4) constant [2 x i32] [i32 7, i32 7]
%pair = type { i32, i32 }
define amdgpu_kernel void @first(ptr addrspace(1) %out, i32 %n) {
  %sum = add i32 %n, 1
  ret void
}
define internal i32 @wave_of(i32 %id) {
  %wave = lshr i32 %id, 6
  ret i32 %wave
}
define amdgpu_kernel void @second(ptr addrspace(1) %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x(), !range !0
  %wave = call i32 @wave_of(i32 %x)
  %read = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %entry = load i32, ptr addrspace(4) @table
  %field = getelementptr %pair, ptr addrspace(1) %out, i32 %wave, i32 1
  %old = load i32, ptr addrspace(1) %field
  store i32 %read, ptr addrspace(1) %field
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
attributes #0 = { "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
!0 = !{i32 0, i32 1024}
"""

SOURCE = """
#include <hip/hip_runtime.h>
extern "C" __global__ void first(int *out) { out[0] = 1; }
extern "C" __global__ void second(const int *rows, int *out) {
  out[threadIdx.x] = rows[threadIdx.x / 64]; // old words
}
"""


def redone(path, text, **options):
    """The functions that were worked out again."""
    path.write_text(text)
    options = {"facts": Facts(block="256", mcpu="gfx90a"), **options}
    report = uniprove.analyze(path, execution=Execution(cache=True), **options)
    assert not report.errors
    assert report.results == uniprove.analyze(path, **options).results
    assert any(function.roots for function in report.results)
    return [label.rpartition(": ")[2] for label, _ in report.stats.timings]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("add i32 %n, 1", "add i32 %n, 2\n  %more = mul i32 %sum, 3", ["first"]),
        ("target triple", "; a comment\n\ntarget triple", []),
        ("!0", "!12", []),
        ("#0", "#3", []),
        ("lshr i32 %id, 6", "lshr i32 %id, 7", ["wave_of", "second"]),
        ("i32 7, i32 7", "i32 7, i32 8", ["second"]),
        ("{ i32, i32 }", "{ i64, i32 }", ["second"]),
        ("i32 1024", "i32 512", ["second"]),
        ('size"="true"', 'size"="false"', ["wave_of", "second"]),
    ],
)
def test_only_what_an_edit_bears_on_is_redone(tmp_path, old, new, expected):
    path = tmp_path / "k.ll"
    assert redone(path, MODULE, explain=["%x"]) == ["first", "wave_of", "second"]
    assert redone(path, MODULE.replace(old, new), explain=["%x"]) == expected


def test_an_instruction_is_quoted_as_it_is_now_written(tmp_path):
    text = MODULE.replace("%read, ptr addrspace(1) %field", "%sum, ptr addrspace(1) %field, !nontemporal !1")
    text = text.replace("  %entry =", "  %sum = call i32 @llvm.umax.i32(i32 %read, i32 1) #1\n  %entry =")
    text += "attributes #1 = { nounwind }\n!1 = !{i32 1}\n"
    redone(tmp_path / "k.ll", text)
    assert "first" not in redone(tmp_path / "k.ll", text.replace("!1", "!7").replace("#1", "#7"))


def test_other_options_redo_everything(tmp_path):
    redone(tmp_path / "k.ll", MODULE)
    assert len(redone(tmp_path / "k.ll", MODULE, witnesses=False)) == 3


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("old words", "new words", []), ("{ out[0] = 1; }", "{\n out[0] = 2;\n}", ["first"])],
)
def test_lines_of_source_are_the_current_ones(tmp_path, old, new, expected):
    redone(tmp_path / "k.hip", SOURCE)
    assert redone(tmp_path / "k.hip", SOURCE.replace(old, new)) == expected


def test_lint_quotes_no_stale_line(tmp_path):
    path = tmp_path / "k.hip"
    for words in ("old words", "new words"):
        path.write_text(
            f"#include <hip/hip_runtime.h>\n__global__ void k() {{ __syncthreads(); }} // {words}\n"
        )
        [kernel] = uniprove.lint(path, facts=Facts(mcpu="gfx90a"), execution=Execution(cache=True)).results
        assert kernel.sites[0].site.source.line_text.endswith(words)
