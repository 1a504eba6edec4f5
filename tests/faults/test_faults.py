"""Inputs that once got a wrong verdict, or cost far too much."""

from pathlib import Path

import pytest
from rules.expectations import surprises

import uniprove

KERNEL = """
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 noundef %n) convergent "target-cpu"="gfx90a" {{
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  {body}
  store i32 %v, ptr addrspace(1) %own
  ret void
}}
define void @stub() {{
  unreachable
}}
"""


def kernel(body):
    return uniprove.Source("k.ll", KERNEL.format(body=body))


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.ll")), ids=lambda path: path.stem)
def test_verdicts_are_as_stated(path):
    assert surprises(path.read_text()) == []


def test_a_patch_is_proved_on_a_small_budget_beside_an_untouched_stub():
    uniform = "%sum = add i32 %n, %x\n  %u = sub i32 %sum, %x\n  "
    before = kernel(uniform + "%v = mul i32 %u, %x")
    after = kernel(
        uniform + "%first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %u)\n  %v = mul i32 %first, %x"
    )
    report = uniprove.verify(before, after, effort=uniprove.Effort(budget=0.02))
    assert [(result.name, result.verdict) for result in report.results] == [("k", "valid"), ("stub", "valid")]


def test_an_audit_shows_the_operand_the_result_and_the_use():
    report = uniprove.analyze(kernel("%v = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)"))
    [example] = [read.counterexample for function in report.results for read in function.lane_reads]
    assert "store i32 %v, ptr addrspace(1) %own" in example.summary
    first = example.lanes[0].thread_idx[0]
    assert any(lane.thread_idx[0] != first for lane in example.lanes)
    for lane in example.lanes:
        assert lane.named == {"%x": lane.thread_idx[0], "%v": first}
        assert (lane.value, lane.target_value) == (first, lane.thread_idx[0])


def test_a_witness_is_shown_from_beyond_a_branch_on_an_unknown_call():
    diamond = "%c = call noundef i1 @unknown()\n  br i1 %c, label %a, label %b\na:\n  br label %b\nb:\n"
    text = KERNEL.format(body=diamond + "  %v = mul i32 %x, %n") + "declare i1 @unknown()"
    report = uniprove.analyze(uniprove.Source("k.ll", text), explain=["%v"])
    [explanation] = report.results[0].explanations
    assert len({lane.value for lane in explanation.counterexample.lanes}) == 2


def test_a_call_with_more_results_than_its_meaning_gives_is_unmodelled():
    call = "%a = call {i32, i32, i32} @llvm.amdgcn.mbcnt.lo(i32 %x, i32 0)\n"
    uses = "  %b = insertvalue {i32, i32, i32} %a, i32 %x, 0\n  %v = extractvalue {i32, i32, i32} %b, 0"
    verdicts = {it.name: it.verdict for it in uniprove.analyze(kernel(call + uses)).results[0].values}
    assert (verdicts["%a"], verdicts["%v"]) == ("unknown", "divergent")
