"""Where a run of a rewrite's source goes on although LLVM need not keep what it does."""

from __future__ import annotations

from uniprove.ir.model import WRONG_CONVENTION, Block, Global, Instruction, Value
from uniprove.ir.types import CONSTANT, GLOBAL, PRIVATE, SHARED
from uniprove.semantics.pointers import origins
from uniprove.semantics.program import Program

_MEMORY_OF = {GLOBAL: GLOBAL, CONSTANT: GLOBAL, SHARED: SHARED, PRIVATE: PRIVATE}
_POINTER_OF = {"load": 0, "store": 1, "atomicrmw": 0, "cmpxchg": 0}  # the position of the operand


def blind_spots(source: Program, target: Program) -> set[Block]:
    """A wave of the source that passes one of these blocks refutes nothing."""
    found = list(filter(_may_be_undefined, source.operations))
    ours, theirs = ({i.name: i for i in it.operations if i.opcode == "alloca"} for it in (source, target))
    if ours.keys() != theirs.keys():  # a run places an alloca by its name, and LLVM as it likes
        addresses = source.downstream(ours.values(), lambda user: user.opcode not in ("load", "icmp", "call"))
        found += (i for i in source.flow.position if i in addresses and i.opcode in ("ret", "ptrtoint"))
    return {instruction.block for instruction in found if instruction.block}


def _may_be_undefined(instruction: Instruction) -> bool:
    if instruction.opcode not in _POINTER_OF:
        return WRONG_CONVENTION in instruction.attributes
    pointer = instruction.operands[_POINTER_OF[instruction.opcode]]
    views = [pointer, *(origins(pointer) or ())]
    memories = {_MEMORY_OF[view.type.space] for view in views if view.type.space in _MEMORY_OF}
    is_cast_to_other_memory = pointer.type.space in _MEMORY_OF and len(memories) > 1
    return is_cast_to_other_memory or (instruction.opcode != "load" and any(map(_is_read_only, views)))


def _is_read_only(pointer: Value) -> bool:
    return pointer.type.space == CONSTANT or (isinstance(pointer, Global) and pointer.contents is not None)
