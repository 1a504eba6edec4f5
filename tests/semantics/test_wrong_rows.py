"""The check of declarations catches rows that are wrong."""

from dataclasses import replace
from functools import reduce
from operator import add

import pytest
from programs import needs
from rules.expectations import surprises
from semantics.declarations import faults
from semantics.examples import EXAMPLES, NVVM, calls, read
from semantics.llvm_attributes import as_llvm_prints, understated

from uniprove.semantics import table
from uniprove.semantics.cross_lane import any_poison, crossing
from uniprove.semantics.effects import NONE, TRAPS, Scope
from uniprove.semantics.nvptx.warps import synchronising
from uniprove.semantics.operation import NO_OPERAND, lanewise, never
from uniprove.semantics.wave import Scalar

REDUX = "llvm.nvvm.redux.sync.add"
USE = calls("i32", NVVM, "redux.sync.add", "%a, %members")
NOT_SYNCHRONISING = "it takes a member mask, so it must be made by `synchronising`"


@pytest.fixture
def install(monkeypatch):
    def put(name, row):
        monkeypatch.setitem(table.TABLE, name, row)
        table.intrinsic.cache_clear()

    yield put
    table.intrinsic.cache_clear()


def _sum(wave, element, mask):
    lanes = map(wave.geometry.lane.like, range(32))
    parts = (
        (wave.at(wave.active, lane) & mask.bit(lane)).choose(wave.at(element.bits, lane), mask.like(0))
        for lane in lanes
    )
    return [Scalar(reduce(add, parts), any_poison(wave, element))]


def _among_active(wave, instruction, operands):
    return _sum(wave, operands[0][0], operands[1][0].bits)


def _among_members(wave, instruction, members, operands):
    return _sum(wave, operands[0][0], members.named), members.named


AS_CROSSING = crossing(_among_active, Scope.WAVE, follows=slice(1, 2))
AS_LANEWISE = lanewise(lambda step, *words: step.wave.function("redux", 32, words, None))
AS_SYNCHRONISING = synchronising(_among_members, Scope.WAVE, mask=1)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (AS_CROSSING, [NOT_SYNCHRONISING]),
        (AS_LANEWISE, [NOT_SYNCHRONISING]),
        (synchronising(_among_members, Scope.WAVE, mask=0), ["it takes another operand for its member mask"]),
        (AS_SYNCHRONISING, []),
    ],
    ids=["crossing", "lanewise", "mask first", "right"],
)
def test_a_reduction_among_members_must_synchronise(install, row, expected):
    install(REDUX, row)
    assert faults(*read(USE)) == expected


@needs("opt-22")
def test_llvm_objects_to_the_careless_rows_too(install):
    [example] = as_llvm_prints(USE)
    found = []
    for row in (AS_SYNCHRONISING, AS_CROSSING, AS_LANEWISE):
        install(REDUX, row)
        found.append(understated(example.instruction) - {"may not return"})
    hidden = {"read inaccessiblemem", "write inaccessiblemem"}
    assert found == [set(), hidden, hidden | {"convergent"}]


def _rewrite(expected, senders, receivers):
    """Lane 0 changes an operand whose result it does not use."""
    sides = (
        f"""define ptx_kernel void @{name}(ptr %out, i32 noundef %a) #0 {{
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = icmp eq i32 %t, 0
  br i1 %first, label %send, label %receive
send:
  %unused = call i32 @{REDUX}(i32 {operand}, i32 {senders})
  ret void
receive:
  %sum = call i32 @{REDUX}(i32 1, i32 {receivers})
  %p = getelementptr i32, ptr %out, i32 %t
  store i32 %sum, ptr %p
  ret void
}}
"""
        for name, operand in (("src", "%a"), ("tgt", 999))
    )
    return f"""target triple = "nvptx64-nvidia-cuda"
; EXPECT: {expected}
{"".join(sides)}
attributes #0 = {{ convergent "target-cpu"="sm_80" "nvvm.reqntid"="32,1,1" }}
"""


def test_the_right_row_sees_what_another_branch_receives(install):
    install(REDUX, AS_SYNCHRONISING)
    assert surprises(_rewrite("not valid", -1, -1)) == []
    assert surprises(_rewrite("valid", 1, -2)) == []


def test_the_careless_row_would_prove_a_wrong_rewrite(install):
    install(REDUX, AS_CROSSING)
    assert surprises(_rewrite("not valid", -1, -1)) == ["@src: expected not valid, found valid"]


@pytest.mark.parametrize(
    ("name", "changes", "fault"),
    [
        ("llvm.amdgcn.readfirstlane", {"effects": NONE}, "it must read LANES and be convergent"),
        ("llvm.nvvm.vote.any.sync", {"effects": TRAPS}, "it must read and write PARTNERS"),
        ("freeze", {"effects": NONE}, "it must read CHOICE"),
        ("udiv", {"effects": NONE}, "it must be may_be_undefined"),
        ("load", {"effects": TRAPS}, "it must read MEMORY"),
        ("store", {"effects": TRAPS}, "it must write MEMORY"),
        ("llvm.amdgcn.image.load.*", {"effects": NONE}, "it must read something outside the wave"),
        ("fence", {"effects": NONE}, "it must write something outside the wave"),
        ("llvm.amdgcn.s.getpc", {"effects": NONE}, "it must not be pure"),
        ("llvm.amdgcn.mbcnt.lo", {"scope": Scope.WAVE}, "it differs within a wave"),
        ("llvm.amdgcn.ds.bpermute", {"scope": Scope.WAVE}, "it differs within a wave"),
        ("llvm.amdgcn.wave.shuffle", {"follows": NO_OPERAND}, "it differs within a wave"),
        ("llvm.nvvm.vote.ballot.sync", {"scope": Scope.BLOCK}, "it differs within a block"),
        ("llvm.nvvm.activemask", {"scope": Scope.WAVE}, "it differs within a wave"),
        ("llvm.amdgcn.ballot", {"scope": Scope.BLOCK}, "it differs within a block"),
        ("load", {"scope": Scope.WAVE}, "it differs within a wave"),
        ("llvm.amdgcn.wave.id", {"scope": Scope.LANE}, "it uses what belongs to one wave"),
        ("shl", {"makes_poison": never}, "it makes poison"),
        ("llvm.amdgcn.readlane", {"makes_poison": never}, "it makes poison"),
        ("select", {"spreads_poison": True}, "it does not spread poison from operand 1"),
        ("udiv", {"traps_on_poison": (0, 1)}, "it does not trap on poison in operand 0"),
    ],
)
def test_each_false_declaration_is_caught(install, name, changes, fault):
    examples = [example for example in EXAMPLES if table.row_of(example.instruction) is table.TABLE[name]]
    install(name, replace(table.TABLE[name], **changes))
    assert any(fault in faults(example) for example in examples)
