"""Ways in which one lane makes an atomic for all, each beside the nearest that is wrong."""

import pytest
from atomics.optimizer import GPUS, TRIPLE, edited, verified

HEADING = f"""{TRIPLE}
define i32 @f(ptr addrspace(1) inreg noundef %cell, ptr addrspace(1) inreg noundef %out, i32 noundef %v) \
convergent {GPUS["gfx90a"]} {{
top:
"""
SOURCE = f"""{HEADING}
  %old = atomicrmw add ptr addrspace(1) %cell, i32 1 monotonic
  ret i32 %old
}}
"""
TARGET = f"""{HEADING}
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %lo = trunc i64 %mask to i32
  %high = lshr i64 %mask, 32
  %hi = trunc i64 %high to i32
  %half = call i32 @llvm.amdgcn.mbcnt.lo(i32 %lo, i32 0)
  %rank = call i32 @llvm.amdgcn.mbcnt.hi(i32 %hi, i32 %half)
  %lanes = call i64 @llvm.ctpop.i64(i64 %mask)
  %count = trunc i64 %lanes to i32
  %low.lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low.lane)
  %leads = icmp eq i32 %rank, 0
  br i1 %leads, label %one, label %all
one:
  %base = atomicrmw add ptr addrspace(1) %cell, i32 %count monotonic
  br label %all
all:
  %got = phi i32 [ %base, %one ], [ 0, %top ]
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %got)
  %old = add i32 %first, %rank
  ret i32 %old
}}
"""

LEADS, TICKET = "%leads = icmp eq i32 %rank, 0", "%old = add i32 %first, %rank"
READS_FIRST = "readfirstlane.i32(i32 %got)"


def led_by(lines):
    """`lines` compute the lane that makes the atomic, as an i64."""
    leads = f"{lines}\n %leader = trunc i64 %wide to i32\n %leads = icmp eq i32 %lane, %leader"
    return (LEADS, leads), (READS_FIRST, "readlane.i32(i32 %got, i32 %leader)")


def ranked_by(lines):
    """`lines` compute the lanes before this one from its own bit."""
    bit = "%n = zext i32 %lane to i64\n %bit = shl i64 1, %n"
    count = "%some = and i64 %mask, %before\n %k = call i64 @llvm.ctpop.i64(i64 %some)"
    return [(TICKET, f"{bit}\n {lines}\n {count}\n %own = trunc i64 %k to i32\n %old = add i32 %first, %own")]


LOWEST = led_by("%wide = call i64 @llvm.cttz.i64(i64 %mask, i1 true)")
HIGHEST = led_by("%zeros = call i64 @llvm.ctlz.i64(i64 %mask, i1 true)\n %wide = sub i64 63, %zeros")
DOWNWARDS = "%end = add i32 %first, %count\n %past = sub i32 %end, %rank\n %old = sub i32 %past, 1"
RETURN = "ret i32 %old"

TARGETS = {
    "as written": ("valid", []),
    "the lane for a rank": ("invalid", [(TICKET, "%old = add i32 %first, %lane")]),
    "a full wave's count": ("invalid", [("i32 %count monotonic", "i32 64 monotonic")]),
    "half a count": ("invalid", [("trunc i64 %lanes to i32", "call i32 @llvm.ctpop.i32(i32 %lo)")]),
    "led by the lowest bit": ("valid", LOWEST),
    "led by the highest bit": ("valid", HIGHEST),
    "the wrong lane is read": ("invalid", HIGHEST[:1]),
    "led by lane 0": ("invalid", [(LEADS, "%leads = icmp eq i32 %lane, 0")]),
    "two leaders": ("invalid", [(LEADS, "%leads = icmp eq i32 %half, 0")]),
    "ranked by a mask": ("valid", ranked_by("%before = sub i64 %bit, 1")),
    "ranked from the top": ("valid", ranked_by("%next = shl i64 %bit, 1\n %before = sub i64 0, %next")),
    "ranked with itself": ("invalid", ranked_by("%before = sub i64 0, %bit")),
    "downwards": ("valid", [(TICKET, DOWNWARDS)]),
    "a ticket that may not wrap": ("not valid", [("add i32 %first", "add nuw i32 %first")]),
    "poison that must be defined": ("invalid", [("[ 0,", "[ poison,"), ("(i32 %got)", "(i32 noundef %got)")]),
    "the leader's own result": ("invalid", [(RETURN, "%r = add i32 %old, %got\n ret i32 %r")]),
    "the leader stores": ("not valid", [("one:", "one:\n store i32 0, ptr addrspace(1) %out")]),
    "a branch marked uniform": ("invalid", [("%one, label %all", "%one, label %all, !amdgpu.uniform !{}")]),
    "not convergent": ("unknown", [("convergent", "")]),
    "another ordering": ("unknown", [("monotonic", "acquire")]),
    "another address": ("invalid", [("%cell, i32 %count", "%out, i32 %count")]),
}  # fmt: skip


def assert_verdict(source, target, expected):
    result = verified(source, target)
    if expected.startswith("not "):
        assert result.verdict != expected.removeprefix("not ")
    else:
        assert result.verdict == expected, result.reason


@pytest.mark.parametrize("name", TARGETS)
def test_a_target(name):
    expected, edits = TARGETS[name]
    assert_verdict(SOURCE, edited(TARGET, *edits), expected)


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([("inreg noundef %cell", "noundef %cell")], "invalid"),
        ([("(1) inreg noundef %cell", "(5) inreg noundef %cell"), ("(1) %cell", "(5) %cell")], "not valid"),
        ([("(1) inreg noundef %cell", "(0) inreg noundef %cell"), ("(1) %cell", "(0) %cell")], "not valid"),
        ([("atomicrmw", "atomicrmw volatile")], "unknown"),
        ([("atomicrmw add", "atomicrmw xchg")], "not valid"),
        ([("define", "define amdgpu_ps")], "unknown"),
        ([('"target-cpu"="gfx90a"', "")], "valid"),
    ],
    ids=["divergent", "private", "flat", "volatile", "exchange", "pixel shader", "either size"],
)  # fmt: skip
def test_a_change_to_both_sides(edits, expected):
    assert_verdict(edited(SOURCE, *edits), edited(TARGET, *edits), expected)


@pytest.mark.parametrize(
    ("total", "expected"),
    [
        ("call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %v, i32 0)", "valid"),
        ("call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 %v, i32 0)", "invalid"),
        ("mul i32 %v, %count", "invalid"),
    ],
)
def test_a_divergent_operand(total, expected):
    unused = RETURN, "ret i32 0"
    target = edited(TARGET, unused, (LEADS, f"%total = {total}\n {LEADS}"), ("%count mono", "%total mono"))
    assert_verdict(edited(SOURCE, unused, ("i32 1 mono", "i32 %v mono")), target, expected)


APPEND = """%slot = getelementptr i32, ptr addrspace(1) %out, i32 %old
  store i32 %v, ptr addrspace(1) %slot
  ret i32 0"""
RACE = "store i32 %old, ptr addrspace(1) %out\n ret i32 0"
BROADCAST = "%r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %old)\n ret i32 %r"
ROTATED = "%later = add i32 %rank, 1\n %turn = urem i32 %later, %count\n %old = add i32 %first, %turn"


@pytest.mark.parametrize("use", [APPEND, RACE, BROADCAST], ids=["append", "race", "broadcast"])
def test_an_order_that_is_not_proved_is_no_counterexample(use):
    assert_verdict(
        edited(SOURCE, (RETURN, use)), edited(TARGET, (TICKET, ROTATED), (RETURN, use)), "not invalid"
    )


def test_two_lanes_append_to_one_slot():
    target = edited(TARGET, (TICKET, "%old = add i32 %first, %half"), (RETURN, APPEND))
    assert_verdict(edited(SOURCE, (RETURN, APPEND)), target, "invalid")


def test_a_kernel_has_too_many_lanes_to_try_each_order():
    store = """%t = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %t"""
    kernel = [
        ("define i32", "define amdgpu_kernel void"),
        (" {\n", " !reqd_work_group_size !{i32 64, i32 1, i32 1} {\n"),
        (RETURN, f"{store}\n store i32 %old, ptr addrspace(1) %slot\n ret void"),
    ]
    target = edited(TARGET, *kernel, (TICKET, "%old = add i32 %first, %half"))
    assert_verdict(edited(SOURCE, *kernel), target, "invalid")
