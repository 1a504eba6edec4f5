"""Past a limit the answer is `unknown`, with the reason, for what depends on it and nothing else."""

import pytest

import uniprove
from uniprove import Facts, Source
from uniprove.decide import audit

TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'


def analysed(body):
    head = 'define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) "uniform-work-group-size"="true" {\n'
    text = f"{TRIPLE}{head}  %id = call i32 @llvm.amdgcn.workitem.id.x()\n{body}  ret void\n}}\n"
    [function] = uniprove.analyze(Source("k.ll", text), facts=Facts(block="256")).results
    return function


@pytest.mark.parametrize(
    ("step", "limit"),
    [
        ("zext i32 %n to i1024", ""),
        ("zext i32 %n to i1025", "1024 bits"),
        ("zext i32 %n to i8388608", "1024 bits"),
        ("insertelement <256 x i32> zeroinitializer, i32 %n, i32 0", ""),
        ("insertelement <1000000 x i32> zeroinitializer, i32 %n, i32 0", "256 elements"),
    ],
)
def test_a_wide_value(step, limit):
    _, wide, other = analysed(f"  %wide = {step}\n  %other = add i32 %n, 1\n").values
    assert (wide.verdict, other.verdict) == ("unknown" if limit else "uniform", "uniform")
    assert limit in wide.reason


@pytest.mark.parametrize(
    "step",
    [
        "%v = zext i32 %id to i1025",
        '%v = callbr i32 asm "", "=v"() to label %next []\nnext:',
        "%v = invoke addrspace(1) i32 %p(i32 %id) to label %next unwind label %next\nnext:",
    ],
)
def test_a_value_that_is_not_followed_is_not_uniform_for_want_of_bits(step):
    function = analysed(f"  {step}\n")
    assert (function.values[-1].verdict, function.failure) == ("unknown", "")


def test_a_switch_on_a_wide_value():
    body = "  %w = zext i32 %id to i2000\n  switch i2000 %w, label %a [ i2000 1, label %b ]\n"
    body += "a:\n  br label %b\nb:\n  %r = phi i32 [ 0, %0 ], [ 1, %a ]\n"
    assert analysed(body).values[-1].verdict == "unknown"


def test_a_rewrite_of_a_wide_value():
    steps = {"src": "add i2000 %a, %a", "tgt": "shl i2000 %a, 1"}
    sides = (
        f"define i2000 @{n}(i2000 %a) {{\n  %r = {step}\n  ret i2000 %r\n}}\n" for n, step in steps.items()
    )
    [result] = uniprove.verify(Source("w.ll", TRIPLE + "".join(sides))).results
    assert (result.verdict, "limit of 1024 bits" in result.reason) == ("unknown", True)


def reads(first, count):
    step = "  %x{n} = add i32 {first}, {n}\n  %r{n} = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x{n})\n"
    step += "  store volatile i32 %r{n}, ptr addrspace(1) %p\n"
    return "".join(step.format(n=n, first=first) for n in range(count))


@pytest.mark.parametrize(
    ("shift", "verdicts"),
    [("lshr i32 %id, 6", {"safe"}), ("lshr i32 %id, 5", {"unknown"}), ("lshr exact i32 %id, 6", {"unknown"})],
)
def test_many_reads_are_settled_together_or_rationed(shift, verdicts, monkeypatch):
    monkeypatch.setattr(audit, "_REMOVALS", 0)
    monkeypatch.setattr(audit, "_INSTRUCTIONS_TO_REPEAT", 0)
    function = analysed(f"  %wave = {shift}\n{reads('%wave', 12)}")
    assert {read.verdict for read in function.lane_reads} == verdicts
    assert all(read.reason.startswith("budget") for read in function.lane_reads if read.verdict == "unknown")
