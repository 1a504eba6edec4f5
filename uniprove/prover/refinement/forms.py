"""What can be compared between two functions by its form alone."""

from __future__ import annotations

from uniprove.ir.model import Argument, Constant, Global, Instruction, Literal, Value
from uniprove.semantics.floats import LOOSE_FLAGS
from uniprove.semantics.table import flags_refine, name_of_callee

_COMMUTATIVE = frozenset({"add", "mul", "and", "or", "xor", "fadd", "fmul"})


def shape(instruction: Instruction) -> object:
    details = instruction.predicate, instruction.element, instruction.indices
    types = tuple(operand.type for operand in instruction.operands)
    return instruction.opcode, name_of_callee(instruction), instruction.type, types, details


def same_operation(new: Instruction, old: Instruction) -> bool:
    """Whether `new` refines `old` given the same operands, their attributes aside."""
    return shape(new) == shape(old) and flags_refine(new, old)


def latitude(instruction: Instruction) -> tuple[object, object]:
    """What lets a compiler pick among the results of a float operation."""
    return instruction.flags & LOOSE_FLAGS, instruction.attributes.get("!fpmath")


def operand_orders(instruction: Instruction) -> list[list[Value]]:
    """Those that give the same result."""
    operands = instruction.operands
    commutes = instruction.opcode in _COMMUTATIVE or instruction.predicate in ("eq", "ne")
    return [operands, operands[::-1]] if commutes else [operands]


def spelled(value: Value) -> object:
    match value:
        case Constant():
            return value.type, value.elements
        case Global():
            return value.type, value.name, value.contents, value.holds_undef
        case Literal():
            return value.type, value.text
        case Instruction():
            return shape(value), value.flags, tuple(map(spelled, value.operands))
        case Argument():
            return value
