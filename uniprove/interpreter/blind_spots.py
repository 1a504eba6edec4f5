"""Where runs of a rewrite may differ although LLVM has done nothing wrong."""

from __future__ import annotations

from collections.abc import Iterable

from uniprove.ir.model import WRONG_CONVENTION, Block, Global, Instruction, Value
from uniprove.ir.types import CONSTANT, GLOBAL, PRIVATE, SHARED
from uniprove.semantics.pointers import origins
from uniprove.semantics.program import Program

_MEMORY_OF = {GLOBAL: GLOBAL, CONSTANT: GLOBAL, SHARED: SHARED, PRIVATE: PRIVATE}
_POINTER_OF = {"load": 0, "store": 1, "atomicrmw": 0, "cmpxchg": 0}  # the position of the operand


def blind_spots(source: Program, target: Program) -> set[Block]:
    """A wave that passes one of these blocks, on either side, refutes nothing."""
    found = [
        *filter(_may_be_undefined, source.operations),
        *_shown_addresses(source, target),
        *_allocas_of_several_trips(source),
        *_allocas_of_several_trips(target),
        *_flagged_in_inactive_lanes(source, target),
    ]
    return {instruction.block for instruction in found if instruction.block}


def _allocas(program: Program) -> dict[str, Instruction]:
    return {it.name: it for it in program.operations if it.opcode == "alloca"}


def _uses_of_addresses(program: Program, allocas: Iterable[Instruction]) -> list[Instruction]:
    derived = program.downstream(allocas, lambda user: user.opcode not in ("load", "call"))
    return [instruction for instruction in program.flow.position if instruction in derived]


def _shown_addresses(source: Program, target: Program) -> list[Instruction]:
    """A run places an alloca by its name, and LLVM as it likes."""
    ours = _allocas(source)
    uses = _uses_of_addresses(source, ours.values()) if ours.keys() != _allocas(target).keys() else []
    return [use for use in uses if use.opcode in ("ret", "ptrtoint")]


def _allocas_of_several_trips(program: Program) -> list[Instruction]:
    """Each trip makes a new object, and a run gives all of them one address."""
    repeated = [alloca for alloca in _allocas(program).values() if alloca.block in program.flow.loop_of]
    return [use for use in _uses_of_addresses(program, repeated) if use.opcode == "phi"] if repeated else []


def _flagged_in_inactive_lanes(source: Program, target: Program) -> list[Instruction]:
    """A new flag in whole-wave mode may make poison of what was only a stale register."""
    flags = {instruction.name: instruction.flags for instruction in source.whole_wave.instructions}
    return [it for it in target.whole_wave.instructions if not it.flags <= flags.get(it.name, frozenset())]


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
