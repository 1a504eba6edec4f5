import pytest
from programs import needs

KERNEL = """\
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @"k<&>"(i32 %n) "target-cpu"="gfx90a" "uniform-work-group-size"="true" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %id, %n
  br i1 %inside, label %wait, label %end
wait:
  call void @llvm.amdgcn.s.barrier() ; NOTE
  br label %end
end:
  LAST
  ret void
}
"""
WARNS, HANGS = KERNEL.replace("LAST", ""), KERNEL.replace("LAST", "call void @llvm.amdgcn.s.barrier()")
SOURCE = """\
#include <cuda_runtime.h>
__global__ void k(int *v) {
  if (threadIdx.x < 64) __syncthreads(); // NOTE
  __syncthreads();
}
void run(int *v) { k<<<1, 128>>>(v); }
"""


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        (WARNS, [0, 1]),
        (HANGS, [1, 1]),
        (KERNEL.replace("LAST", "").replace("s.barrier", "ds.gws.barrier"), [0, 3]),
    ],
)
def test_exit_codes(cli, write, text, codes):
    assert [cli("lint", write("k.ll", text), *strict).code for strict in ([], ["--strict"])] == codes


def test_each_format_has_the_finding(cli, write):
    write("k.ll", HANGS)
    first, second = cli("lint", "k.ll", "--format", "json").json["functions"][0]["sites"]
    assert (first["rule"], first["verdict"], first["level"]) == ("barrier", "violated", "error")
    assert [step["place"]["line"] for step in first["steps"]] == [5, 4, 3]
    assert len(first["counterexample"]["threads"]) == 2 and second["verdict"] == "proved"
    [result] = cli("lint", "k.ll", "--format", "sarif").json["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("barrier", "error")
    assert "k&lt;&amp;&gt;" in cli("lint", "k.ll", "--format", "html").out
    text = cli("lint", "k.ll").out
    assert "k.ll:7:3: error: barrier" in text and "k.ll:10" not in text


@pytest.mark.parametrize(
    ("note", "code"),
    [("uniprove: allow", 0), ("uniprove: allow(sync-mask, barrier)", 0), ("uniprove: allow(sync-mask)", 1)],
)
def test_a_comment_allows_a_site(cli, write, note, code):
    assert cli("lint", write("k.ll", HANGS.replace("NOTE", note)), "--strict").code == code


def test_a_misspelt_rule_is_named(cli, write):
    done = cli("lint", write("k.ll", HANGS.replace("NOTE", "uniprove: allow(barier)")))
    assert done.code == 1 and "k.ll:7:3: `barier` is not a rule" in done.err


@needs("clang-22")
def test_host_launches_count_and_the_cache_hides_no_comment(cli, write, tmp_path):
    name = "my kérnel.cu"
    assert cli("lint", write(name, SOURCE)).code == 1
    assert cli("lint", name, "--no-host-launches", "--strict").code == 3
    saved = SOURCE.replace("NOTE", "uniprove: allow").replace("\n", "\r\n")
    (tmp_path / name).write_bytes(saved.encode("utf-8-sig"))
    assert cli("lint", name).code == 0


@needs("clang-22")
def test_host_launches_count_with_relocatable_device_code(cli, write):
    assert cli("lint", write("k.cu", SOURCE), "--", "-fgpu-rdc").code == 1


def test_machine_ir_is_refused(cli, write):
    done = cli("lint", write("k.mir", "---\nname: k\nbody: |\n  bb.0:\n    S_BARRIER\n...\n"))
    assert done.code == 2 and "not machine IR" in done.err


def test_a_pattern_must_match(cli, write):
    done = cli("lint", write("k.ll", HANGS), "--function", "other")
    assert done.code == 2 and "no kernel matches `other`" in done.err


def test_a_claim_across_the_block(cli, write):
    claims = "[{uniform: threadIdx.x / 128 + n, across: block}, {uniform: threadIdx.x / 64, across: block}]"
    write("s.yaml", f"{{block: 128, args: {{n: int}}, claims: {claims}}}")
    first, second = cli("prove", "s.yaml", "--format", "json").json["results"]
    assert (first["verdict"], second["verdict"], second["across"]) == ("uniform", "divergent", "block")
    assert [lane["threadIdx"] for lane in second["counterexample"]["lanes"]] == [[0, 0, 0], [64, 0, 0]]
    assert cli("infer", "s.yaml").code == 2
    done = cli("prove", write("t.yaml", "claims: [{uniform: threadIdx.y, across: grid}]"))
    assert done.code == 2 and "expected `wave` or `block`" in done.err
