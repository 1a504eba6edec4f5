import json

import pytest
from programs import needs

from uniprove.decide import functions

MODULE = """\
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @_Z5scalePi(ptr addrspace(1) %p) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %wave
  %v = load i32, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @broadcast(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %id
  store i32 %first, ptr addrspace(1) %at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
"""
KERNEL = """\
#include "shift.h"
__global__ void scale(int *out, const int *scales) {
  out[threadIdx.x] = scales[threadIdx.x >> SHIFT];
}
"""


@pytest.fixture
def analyze(cli, write):
    write("k.ll", MODULE)
    return lambda *words: cli("analyze", "k.ll", *words)


def wave_verdict(done):
    return {value["name"]: value["verdict"] for value in done.json["functions"][0]["values"]}["%wave"]


@pytest.mark.parametrize(
    "facts",
    [
        ["--block", "256"],
        ["--assume", "blockDim.y == 1", "--assume", "blockDim.z == 1"],
        ["--block", "64x4", "--no-partial-blocks", "--wave", "64", "--mcpu", "gfx90a"],
        ["--launch", "launch.yaml"],
    ],
)
def test_facts_reach_the_analysis_and_the_cache_key(analyze, write, facts):
    write("launch.yaml", "- {kernel: scale, block: 256}")
    assert wave_verdict(analyze("--format", "json")) == "divergent"
    assert wave_verdict(analyze("--format", "json", *facts)) == "uniform"


def test_editing_the_launch_file_is_noticed(analyze, write):
    for block, verdict in [("256", "uniform"), ("65x2", "divergent")]:
        write("launch.yaml", f"- {{kernel: scale, block: {block}}}")
        assert wave_verdict(analyze("--format", "json", "--launch", "launch.yaml")) == verdict


def test_the_text_has_roots_their_loads_and_unsafe_reads(analyze):
    done = analyze("--block", "256")
    assert done.code == 0
    for expected in ["scale(int*)", "uniform: %wave = lshr", "- load %v = load", "unsafe: %first = call"]:
        assert expected in done.out


@pytest.mark.parametrize(
    ("pattern", "code"),
    [("scale", 1), ("broadcast:%id", 1), ("broad*", 0), ("broadcast:%first", 0), ("k.ll", 0), ("k.ll:13", 0)],
)
def test_strict_fails_on_an_unsafe_read_that_is_not_allowed(analyze, pattern, code):
    assert analyze("--strict", "--allow", pattern).code == code


def test_explain_walks_to_the_source_of_divergence(analyze):
    done = analyze("--function", "scale", "--explain", "wave", "--format", "json")
    [function] = done.json["functions"]
    assert function["explanations"][0]["steps"][-1]["name"] == "%x"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--explain", "%nope"], "cannot explain %nope"),
        (["--function", "nope"], "no function matches `nope`"),
        (["--launch", "launch.yaml"], "no function matches `nope`"),
        (["--assume", "nope > 0"], "nope"),
        (["--compare-llvm", "--opt", "./nope"], "cannot run './nope'"),
    ],
)
def test_an_option_that_applies_to_nothing_is_bad_input_even_from_the_cache(analyze, write, words, cause):
    write("launch.yaml", "- {kernel: nope, block: 256}")
    for _ in range(2):
        done = analyze(*words)
        assert done.code == 2
        assert cause in done.err


@needs("opt-22")
def test_compare_llvm(analyze):
    done = analyze("--block", "256", "--compare-llvm", "--format", "json")
    assert "%wave" in [site["name"] for site in done.json["functions"][0]["llvm"]["missed"]]


@needs("opt-22")
def test_a_comparison_with_llvm_is_never_made_without_witnesses(analyze):
    words = "--compare-llvm", "--format", "json"
    assert analyze("--no-witnesses", *words).json["functions"] == analyze(*words).json["functions"]


def test_workers_and_the_cache_change_nothing(cli, write):
    write("ir/a.ll", MODULE), write("ir/b/bad.ll", "define"), write("ir/c.ll", MODULE.replace(", 6", ", 2"))
    words = "analyze", "ir", "--block", "256", "--format", "json"
    alone = cli(*words, "--no-cache")
    assert [function["file"] for function in alone.json["functions"]] == ["ir/a.ll"] * 2 + ["ir/c.ll"] * 2
    assert cli(*words, "--jobs", "2") == cli(*words) == alone
    assert cli(*words, "--stats").json["stats"]["cached"] == 4


def test_a_bug_in_one_function_costs_no_other_and_is_not_cached(analyze, monkeypatch):
    real = functions.analyze_function

    def faulty(module, function, *rest, **options):
        assert function.name != "broadcast"
        return real(module, function, *rest, **options)

    with monkeypatch.context() as patch:
        patch.setattr(functions, "analyze_function", faulty)
        done = analyze("--format", "json")
    lost = done.json["functions"][1]
    assert (done.code, wave_verdict(done)) == (3, "divergent")
    assert lost["failure"].startswith("internal error: AssertionError")
    assert {value["verdict"] for value in lost["values"]} == {"unknown"}
    assert analyze().code == 0


def test_certificates_cover_the_launch_file(analyze, cli, write):
    pytest.importorskip("cvc5")
    analyze("--launch", write("launch.yaml", "- {kernel: scale, block: 256}"), "--proofs", "proofs")
    assert cli("check", "proofs").code == 0
    write("launch.yaml", "- {kernel: scale, block: 65x2}")
    assert "launch.yaml has changed" in cli("check", "proofs").out


@needs("clang-22")
def test_source_is_compiled_with_the_flags_and_a_changed_header_is_noticed(cli, write):
    write("k.hip", KERNEL)
    for shift, found in [(6, True), (1, False)]:
        write("include/shift.h", f"#define SHIFT {shift}")
        done = cli("analyze", "k.hip", "--block", "256", "--", "-Iinclude")
        assert (done.code, "(k.hip:3)" in done.out) == (0, found)


@needs("clang-22")
def test_compile_commands_go_on_past_a_file_that_does_not_compile(cli, write):
    write("k.hip", KERNEL), write("bad.hip", "nonsense"), write("shift.h", "")
    entries = [
        {"directory": "..", "file": file, "command": "hipcc -DSHIFT=6 -c"} for file in ("bad.hip", "k.hip")
    ]
    done = cli("analyze", write("build/compile_commands.json", json.dumps(entries)), "--format", "json")
    assert [function["demangled"] for function in done.json["functions"]] == ["scale(int*, int const*)"]
    assert done.code == 2
    assert "bad.hip: error: " in done.err


def test_lines_are_shown_whatever_the_case_of_the_suffix(cli, write):
    write("K.LL", MODULE)
    assert "K.LL:13" in cli("analyze", "K.LL", "--block", "256").out
