"""What can be compared between two functions by its form alone."""

from __future__ import annotations

from uniprove.ir.model import Argument, Constant, Global, Instruction, Literal, Value
from uniprove.semantics.table import flags_refine, name_of_callee


def shape(instruction: Instruction) -> object:
    details = instruction.predicate, instruction.element, instruction.indices
    types = tuple(operand.type for operand in instruction.operands)
    return instruction.opcode, name_of_callee(instruction), instruction.type, types, details


def same_operation(new: Instruction, old: Instruction) -> bool:
    """Whether `new` refines `old` given the same operands, their attributes aside."""
    return shape(new) == shape(old) and flags_refine(new, old)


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
