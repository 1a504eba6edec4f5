"""The atomics whose operands can be combined before they reach memory, in any order."""

from __future__ import annotations

from uniprove.ir.model import Instruction
from uniprove.semantics.cross_lane import FOLDS
from uniprove.semantics.geometry import W


def fold_of(instruction: Instruction) -> str:
    """The name in `FOLDS` of the operation that makes one operand of two. Empty if it is no such atomic."""
    name = "add" if instruction.predicate == "sub" else instruction.predicate
    is_integer = instruction.opcode == "atomicrmw" and instruction.type.kind == "int"
    return name if is_integer and name in FOLDS else ""


def updated(atomic: Instruction, old: W, operand: W) -> W:
    """What such an atomic leaves in memory."""
    new: W = FOLDS[fold_of(atomic)][0](old, -operand if atomic.predicate == "sub" else operand)
    return new
