"""`reqd_work_group_size`: a kernel's own gets a warning, and a patch switches on none of its rules."""

import json
import subprocess

import pytest
from programs import installed, needs

import uniprove

MASK = "%mask = shl i32 %x, 6\n%index = and i32 %x, %mask\nLOOK UP %index"
SHIFTS = """
    %wide = load i1, ptr addrspace(1) %own
    %k = select i1 %wide, i32 7, i32 6
    %high = lshr i32 %x, %k
    %index = shl i32 %high, %k
    LOOK UP %index
"""
ROW = "%index = call i32 @llvm.amdgcn.workitem.id.y()\nLOOK UP %index"
UNIFORM_MASK = "%mask = shl i32 %n, 6\n%index = and i32 %x, %mask\nLOOK UP %index"


def stating(text, x, y=1):
    return uniprove.Source(
        "k.ll", text.replace(" #0 {", f" #0 !reqd_work_group_size !{{i32 {x}, i32 {y}, i32 1}} {{")
    )


def hazards(report):
    [result] = report.results
    return (result.kernels[0] if report.command == "patch" else result).hazards


@needs("opt-22")
@pytest.mark.parametrize("command", [uniprove.analyze, uniprove.patch])
@pytest.mark.parametrize(
    ("body", "shape", "whole_blocks", "optimised"),
    [(MASK, (128,), True, False), (SHIFTS, (256,), True, True), (ROW, (64, 4), False, False)],
    ids=["a mask", "a mask that the optimiser makes", "a row of an edge block"],
)
def test_a_value_that_llvm_misjudges_is_a_warning(kernel, command, body, shape, whole_blocks, optimised):
    report = command(stating(kernel(body, whole_blocks=whole_blocks), *shape))
    [hazard] = hazards(report)
    assert (hazard.site.name, hazard.optimised, report.exit_code) == ("%index", optimised, 0)
    assert hazard.site.place.line_text.startswith("  %index = ")
    assert len({lane.value for lane in hazard.counterexample.lanes}) == 2
    assert "reqd_work_group_size makes LLVM call %index uniform" in uniprove.render(report)
    [run] = json.loads(uniprove.render(report, "sarif"))["runs"]
    assert [r["ruleId"] for r in run["results"] if r["level"] == "warning"] == ["llvm-contradicted"]


@needs("opt-22")
@pytest.mark.parametrize(
    ("body", "shape"),
    [(UNIFORM_MASK, (256,)), (ROW, (64, 4)), (MASK, (96, 2))],
    ids=["a uniform mask", "a row of a whole block", "a shape that the rule is not for"],
)
def test_there_is_no_warning_where_llvm_is_right(kernel, body, shape):
    report = uniprove.analyze(stating(kernel(body, whole_blocks=True), *shape))
    assert (hazards(report), report.notes) == ((), ())


def test_without_opt_a_note_says_that_nothing_was_checked(kernel):
    text = kernel(MASK, whole_blocks=True)
    report = uniprove.analyze(stating(text, 128), opt="no-such-opt")
    assert report.exit_code == 0
    assert "reqd_work_group_size was not checked" in report.notes[0]
    assert uniprove.analyze(uniprove.Source("k.ll", text), opt="no-such-opt").notes == ()


@pytest.mark.parametrize("block", ["256", "128x2"])
def test_llvm_still_calls_a_mask_divergent_after_optimising_the_patch(kernel, patch, block):
    opt = installed("opt-22")
    patched = patch(kernel(SHIFTS, whole_blocks=True), block=block, everything=True).patched
    command = [opt, "-passes=default<O3>,amdgpu-attributor,print<uniformity>", "-disable-output"]
    verdicts = subprocess.run(command, input=patched, text=True, capture_output=True, check=True).stderr
    assert "range(i32 0, " in patched
    assert "DIVERGENT:   %index = and i32" in verdicts
