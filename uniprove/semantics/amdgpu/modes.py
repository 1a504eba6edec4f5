"""The ways into and out of whole-wave mode, as the active lanes see them. `whole_wave.py` has the rest."""

from __future__ import annotations

from uniprove.ir.model import Instruction
from uniprove.semantics.cross_lane import crossing
from uniprove.semantics.effects import Scope
from uniprove.semantics.geometry import W
from uniprove.semantics.operation import FIRST_OPERAND, Operation, never
from uniprove.semantics.wave import Elements, Wave


def _set_inactive(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    own, _ = operands
    return own


def _leave_whole_wave(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    (computed,) = operands
    return computed


SET_INACTIVE = crossing(_set_inactive, Scope.LANE, never)
STRICT_WWM = crossing(_leave_whole_wave, Scope.WAVE, never, FIRST_OPERAND)

OPERATIONS: dict[str, Operation] = {
    "llvm.amdgcn.set.inactive": SET_INACTIVE,
    "llvm.amdgcn.strict.wwm": STRICT_WWM,
}
