"""What stays the same when a float operation's operands are swapped, or are other NaNs."""

from __future__ import annotations

from enum import Enum, auto

from uniprove.ir.graph import closure
from uniprove.ir.model import Argument, Constant, Instruction, Value
from uniprove.semantics.floats import LOOSE_FLAGS
from uniprove.semantics.program import Program
from uniprove.semantics.table import calls


class Law(Enum):
    """A whole number here is finite, and is not -0."""

    GIVES_A_WHOLE_NUMBER = auto()  # of at most 2^64 in size, in a type that holds 2^127
    IGNORES_PAYLOADS = auto()
    # Swapped operands, or other NaNs, change at most which NaN these give.
    MULTIPLIES = auto()
    ADDS = auto()  # and of whole numbers it makes one that is at most twice as large
    PICKS = auto()  # one of the operands, or a NaN
    # Which of two zeros it picks, and what it makes of a signalling NaN, may depend on the order.
    PICKS_LOOSELY = auto()


_EXTREMES = "llvm.minimum", "llvm.maximum", "llvm.minimumnum", "llvm.maximumnum"
_CONVERSIONS = "sitofp", "uitofp"
_MOVES = "phi", "copy", "freeze", "bitcast", "insertelement", "extractvalue", "zext", "shl", "or"


def law_of(program: Program, instruction: Instruction) -> Law | None:
    opcode = instruction.opcode
    if instruction.flags & LOOSE_FLAGS - {"contract"} or "!fpmath" in instruction.attributes:
        return None
    if opcode in _CONVERSIONS and instruction.type.scalar.text in ("float", "double"):
        return Law.GIVES_A_WHOLE_NUMBER if instruction.operands[0].type.scalar.bits <= 64 else None
    if opcode == "fadd":
        may_fuse = "contract" in instruction.flags and not _has_rounded_operands(program, instruction)
        return None if may_fuse else Law.ADDS
    if calls(instruction, *_EXTREMES):
        return Law.PICKS
    if calls(instruction, "llvm.minnum", "llvm.maxnum"):
        return Law.PICKS_LOOSELY
    return {"fmul": Law.MULTIPLIES, "fcmp": Law.IGNORES_PAYLOADS}.get(opcode)


def _has_rounded_operands(program: Program, addition: Instruction) -> bool:
    """A lane may fuse its own product with a sum, while its partner adds the rounded one."""

    def is_move(value: Value) -> bool:
        return isinstance(value, Instruction) and value.opcode in _MOVES

    def is_rounded(value: Value) -> bool:
        if not isinstance(value, Instruction):
            return isinstance(value, Constant) or (isinstance(value, Argument) and program.function.is_kernel)
        if value.opcode == "fadd":
            return value.operands[0] is not value.operands[1]  # that is a product with 2
        operation = program.operations.get(value)
        return value.opcode in ("load", *_CONVERSIONS) or bool(operation and operation.effects.crosses_lanes)

    def moved(value: Value) -> list[Value]:
        return value.operands if isinstance(value, Instruction) and is_move(value) else []

    return all(is_move(value) or is_rounded(value) for value in closure(addition.operands, moved))
