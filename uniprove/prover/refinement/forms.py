"""What can be compared between two functions by its form alone."""

from __future__ import annotations

from uniprove.ir.model import Argument, Block, Constant, Global, Instruction, Literal, Value
from uniprove.semantics.nvptx import is_vote
from uniprove.semantics.program import Program
from uniprove.semantics.table import PHI

_PART_OF_THE_OPERATION = ("asm", "constraints", "sideeffect", "ordering", "syncscope")
_ORDERING_FLAGS = frozenset({"volatile", "atomic", "weak"})


def same_control_flow(source: Program, target: Program) -> bool:
    def outline(program: Program) -> list[object]:
        index = program.flow.index
        return [(b.terminator.opcode, [index[s] for s in b.successors]) for b in program.flow.order]

    return outline(source) == outline(target)


def shape(instruction: Instruction) -> object:
    details = instruction.predicate, instruction.element, instruction.indices
    types = tuple(operand.type for operand in instruction.operands)
    # One intrinsic has had several spellings, with and without its types.
    return instruction.opcode, instruction.callee.removesuffix(".i32"), instruction.type, types, details


def same_effect(new: Instruction, old: Instruction) -> bool:
    """Whether two anchors do the same, given the same operands."""
    return (
        shape(new) == shape(old)
        and new.flags <= old.flags
        and new.flags & _ORDERING_FLAGS == old.flags & _ORDERING_FLAGS
        and all(new.attributes.get(key) == old.attributes.get(key) for key in _PART_OF_THE_OPERATION)
    )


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


def stretches_of(program: Program, block: Block) -> list[list[Instruction]]:
    """Runs of pure instructions, each with the anchor that ends it: an access, a call or the terminator."""
    stretches: list[list[Instruction]] = [[]]
    for instruction in block.instructions:
        operation = program.operations.get(instruction)
        if operation is not PHI:
            stretches[-1].append(instruction)
            if operation and (not operation.pure or is_vote(instruction)):
                stretches.append([])
    return stretches
