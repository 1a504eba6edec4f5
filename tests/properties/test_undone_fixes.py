"""Puts known faults back, one at a time, to show that the fuzzer of rewrites would find them."""

from dataclasses import replace

import pytest
from properties.rewrite_fuzzer import faults_of

from uniprove.semantics import attributes, table
from uniprove.semantics.amdgpu import lanes
from uniprove.semantics.effects import ACROSS_LANES, Scope
from uniprove.semantics.markers import CONVERGENT_CALL
from uniprove.semantics.nvptx import warps
from uniprove.semantics.wave import Scalar


@pytest.fixture(autouse=True)
def fresh_rows():
    table.intrinsic.cache_clear()
    yield
    table.intrinsic.cache_clear()


def change_row(monkeypatch, name, **changes):
    monkeypatch.setitem(table.TABLE, name, replace(table.TABLE[name], **changes))


def memory_attributes_are_ignored(monkeypatch):
    monkeypatch.setitem(attributes._TABLE, "memory", attributes.Attribute(attributes.Kind.HINT))


def permlane64_copies_on_wave32(monkeypatch):
    def run(wave, call, operands):
        return operands[0] if wave.geometry.size == 32 else lanes._permute_halves(wave, call, operands)

    change_row(monkeypatch, "llvm.amdgcn.permlane64", run=run)


def shuffles_stay_in_their_branch(monkeypatch):
    members = warps._members

    def none_elsewhere(wave, operand):
        return members(wave, operand)._replace(elsewhere=wave.constant(0, 32))

    monkeypatch.setattr(warps, "_members", none_elsewhere)
    for name in [name for name in table.TABLE if name.startswith(("llvm.nvvm.shfl", "llvm.nvvm.vote"))]:
        change_row(monkeypatch, name, effects=replace(ACROSS_LANES, may_be_undefined=True))


def lanes_have_rejoined_at_activemask(monkeypatch):
    def run(wave, call, operands):
        return [Scalar(wave.ballot(wave.active))]

    change_row(monkeypatch, "llvm.nvvm.activemask", run=run, effects=ACROSS_LANES, scope=Scope.WAVE)


def each_call_is_convergent(monkeypatch):
    monkeypatch.setattr(table, "PLAIN_CALL", CONVERGENT_CALL)


@pytest.mark.parametrize(
    ("undo", "seed", "kind"),
    [
        (memory_attributes_are_ignored, 249, "wrong valid"),
        (permlane64_copies_on_wave32, 224, "wrong valid"),
        (shuffles_stay_in_their_branch, 242, "wrong valid"),
        (lanes_have_rejoined_at_activemask, 195, "wrong valid"),
        (each_call_is_convergent, 59, "false alarm"),
    ],
)
def test_the_fuzzer_finds_the_fault(monkeypatch, undo, seed, kind):
    """Each seed is one that is known to tell, to save time. A few in a thousand do."""
    assert faults_of(seed) == []
    undo(monkeypatch)
    table.intrinsic.cache_clear()
    assert [fault.kind for fault in faults_of(seed)] == [kind]
