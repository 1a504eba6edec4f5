"""The structuriser's mask intrinsics are plain branches if they pair up, and otherwise are refused."""

import pytest
from programs import needs

import uniprove

AMD = "@llvm.amdgcn"


def module(body, gpu="gfx90a"):
    return f"""target triple = "amdgcn-amd-amdhsa"
define i64 @f(i1 noundef %c, i32 noundef %n) convergent "target-cpu"="{gpu}" {{
{body}}}
"""


def branch(name, intrinsic, operand, taken, other):
    return f"""%{name} = call {{ i1, i64 }} {AMD}.{intrinsic}({operand})
  %{name}.go = extractvalue {{ i1, i64 }} %{name}, 0
  %{name}.mask = extractvalue {{ i1, i64 }} %{name}, 1
  br i1 %{name}.go, label %{taken}, label %{other}"""


def ballot(name):
    return f"%{name} = call i64 {AMD}.ballot.i64(i1 true)"


def end(mask):
    return f"call void {AMD}.end.cf.i64(i64 {mask})"


def diamond(split, flow, restore):
    return f"""entry:
  {split}
then:
  {ballot("a")}
  br label %flow
flow:
  %x = phi i64 [ %a, %then ], [ 0, %entry ]
  %skipped = phi i1 [ false, %then ], [ true, %entry ]
  {flow}
else:
  {ballot("b")}
  %other = xor i64 %b, -1
  br label %join
join:
  %y = phi i64 [ %other, %else ], [ %x, %flow ]
  {restore}
  {ballot("all")}
  %r = xor i64 %y, %all
  ret i64 %r
"""


def loop(gathered, latch, restore):
    return f"""entry:
  br label %loop
loop:
  {gathered}
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  {ballot("left")}
  %next = add i32 %i, 1
  %done = icmp uge i32 %i, %n
  {latch}
exit:
  {restore}
  {ballot("all")}
  %r = xor i64 %left, %all
  ret i64 %r
"""


DIAMOND = diamond("br i1 %c, label %then, label %flow", "br i1 %skipped, label %else, label %join", "")
MASKED_DIAMOND = diamond(
    branch("if", "if.i64", "i1 %c", "then", "flow"),
    branch("el", "else.i64.i64", "i64 %if.mask", "else", "join"),
    end("%el.mask"),
)
LOOP = loop("", "br i1 %done, label %exit, label %loop", "")
MASKED_LOOP = loop(
    "%gone = phi i64 [ 0, %entry ], [ %mask, %loop ]",
    f"""%mask = call i64 {AMD}.if.break.i64(i1 %done, i64 %gone)
  %over = call i1 {AMD}.loop.i64(i64 %mask)
  br i1 %over, label %exit, label %loop""",
    end("%mask"),
)


def verify(source, target):
    report = uniprove.verify(uniprove.Source("a.ll", module(source)), uniprove.Source("b.ll", module(target)))
    assert not report.errors
    return report.results[0]


def edited(text, old, new):
    assert old in text
    return text.replace(old, new)


@pytest.mark.parametrize(
    ("plain", "masked"), [(DIAMOND, MASKED_DIAMOND), (LOOP, MASKED_LOOP)], ids=["if", "loop"]
)
def test_paired_masks_are_branches(plain, masked):
    assert (verify(plain, masked).verdict, verify(masked, plain).verdict) == ("valid", "valid")


def test_a_wrong_condition_is_refuted():
    assert verify(DIAMOND, edited(MASKED_DIAMOND, "(i1 %c)", "(i1 true)")).verdict == "invalid"
    assert verify(LOOP, edited(MASKED_LOOP, "(i1 %done,", "(i1 true,")).verdict == "invalid"


def test_else_takes_the_parked_lanes_whatever_the_phi_says():
    always = edited(DIAMOND, "[ false, %then ]", "[ true, %then ]")
    assert verify(always, edited(MASKED_DIAMOND, "[ false, %then ]", "[ true, %then ]")).verdict == "invalid"


def restored_late(mask):
    return f"{end(mask)}\n  {ballot('all')}", f"{ballot('all')}\n  {end(mask)}"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (end("%el.mask"), "", "does not restore"),
        (end("%el.mask"), end("%if.mask"), "another use"),
        (end("%el.mask"), f"{end('%el.mask')}\n  {end('%el.mask')}", "another use"),
        (end("%el.mask"), f"{end('%el.mask')}\n  {end('-1')}", "belongs to no branch"),
        (*restored_late("%el.mask"), "before %el.mask is restored"),
        ("xor i64 %y, %all", "xor i64 %y, %el.mask", "another use"),
        ("br i1 %if.go", "br i1 %c", "not used just by the branch"),
        ("br i1 %if.go", f"{ballot('early')}\n  br i1 %if.go", "between it and its branch"),
        ("-1\n  br label %join", "-1\n  br i1 %c, label %out, label %join\nout:\n  ret i64 0", "another way"),
    ],
)
def test_a_region_that_does_not_pair_up_is_refused(old, new, cause):
    result = verify(DIAMOND, edited(MASKED_DIAMOND, old, new))
    assert result.verdict == "unknown" and cause in result.reason


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (end("%mask"), "", "does not restore"),
        (*restored_late("%mask"), "before %mask is restored"),
        ("%gone = phi i64 [ 0,", "%gone = phi i64 [ 1,", "just the lanes that have left"),
        ("i1 %done, i64 %gone", "i1 %done, i64 0", "just the lanes that have left"),
        ("label %exit, label %loop", "label %loop, label %exit", "only latch"),
    ],
)
def test_a_loop_that_does_not_pair_up_is_refused(old, new, cause):
    result = verify(LOOP, edited(MASKED_LOOP, old, new))
    assert result.verdict == "unknown" and cause in result.reason


def test_a_mask_must_hold_every_lane():
    narrow = MASKED_LOOP
    for spelling in ("%gone = phi i64", "i64 @llvm.amdgcn.if.break.i64", "i64 %gone", ".i64(i64 %mask"):
        narrow = edited(narrow, spelling, spelling.replace("i64", "i32"))
    assert "too narrow for wave64" in verify(LOOP, narrow).reason


@needs("opt-22")
@pytest.mark.parametrize("gpu", ["gfx90a", "gfx1100"])
@pytest.mark.parametrize("body", [DIAMOND, LOOP], ids=["if", "loop"])
def test_what_llvm_annotates_is_proved(body, gpu):
    source = uniprove.Source("t.ll", module(body, gpu))
    report = uniprove.verify(source, passes="structurizecfg,si-annotate-control-flow", opt="opt-22")
    assert [(result.verdict, result.reason) for result in report.results] == [("valid", "")]
