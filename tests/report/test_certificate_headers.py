"""A certificate says what was proved, of which IR, under which premises, and by which command."""

import re
import shlex

import pytest
from programs import needs

import uniprove
from uniprove import premises
from uniprove.cli import main

MODULE = """\
target triple = "amdgcn-amd-amdhsa"
define i32 @f(i32 noundef %v, i32 inreg noundef %s) convergent {
  %same = add i32 %v, 0
  %sum = add i32 %same, %s
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %sum)
  ret i32 %r
}
"""
BY_THE_RULE = """\
target triple = "amdgcn-amd-amdhsa"
define i32 @src(i32 inreg noundef %s) convergent {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %s, i32 5)
  ret i32 %r
}
define i32 @tgt(i32 inreg noundef %s) convergent {
  ret i32 %s
}
"""
KERNEL = "__global__ void k(int *p) { p[threadIdx.x] = p[(blockIdx.x * blockDim.x + threadIdx.x) / WIDTH]; }"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def headers(folder):
    """For each certificate, the values of each key."""
    for path in sorted(folder.iterdir()):
        found = {}
        for key, value in re.findall(
            r"^; ([\w ]+): (.*)", path.read_text().partition("\n\n")[0], re.MULTILINE
        ):
            found.setdefault(key, []).append(value)
        yield found


@needs("opt-22")
def test_two_pipelines_have_certificates_of_their_own(tmp_path):
    (tmp_path / "f.ll").write_text(MODULE)
    for passes in ("instcombine", "instsimplify"):
        assert uniprove.verify("f.ll", passes=passes, proofs="proofs").exit_code == 0
    first, second = headers(tmp_path / "proofs")
    assert first["claim"] == ["@f after instcombine refines @f"]
    assert second["command"] == ["uniprove verify f.ll --passes instsimplify"]
    assert first["source IR"] == second["source IR"]
    assert len({*first["source IR"], *first["target IR"], *second["target IR"]}) == 3
    checked = uniprove.check("proofs").results
    assert [(it.verdict, it.command) for it in checked] == [
        ("confirmed", *h["command"]) for h in (first, second)
    ]


@pytest.mark.parametrize(
    ("call", "has_rule"), [("readlane.i32(i32 %s, i32 5)", True), ("readfirstlane.i32(i32 %s)", False)]
)
def test_the_premises_are_the_proofs(tmp_path, call, has_rule):
    (tmp_path / "fold.ll").write_text(BY_THE_RULE.replace("readlane.i32(i32 %s, i32 5)", call))
    report = uniprove.verify("fold.ll", proofs="proofs")
    [result], [header] = report.results, headers(tmp_path / "proofs")
    assert header["premise"] == list(result.premises)
    assert set(premises.GENERAL) <= set(result.premises)
    assert (premises.INACTIVE_LANE_RULE in result.premises) == result.reads_inactive_lane == has_rule
    assert (premises.INACTIVE_LANE_RULE in uniprove.render(report, "json")) == has_rule


@needs("clang-22")
def test_the_recorded_command_writes_the_same_certificate(tmp_path):
    (tmp_path / "k.hip").write_text(KERNEL)
    facts = uniprove.Facts(block="256", assume=("gridDim.x <= 1000",))
    uniprove.analyze("k.hip", facts=facts, clang_flags=["-DWIDTH=128"], proofs="first")
    [header] = headers(tmp_path / "first")
    _, command, *words = shlex.split(header["command"][0])
    assert words[-2:] == ["--", "-DWIDTH=128"]
    assert main([command, "--proofs", "second", "--jobs", "0", *words]) == 0
    assert list(headers(tmp_path / "second")) == [header]
