"""Why a load from a uniform address is not a scalar load."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from uniprove.ir.flow import Flow
from uniprove.ir.model import Argument, Instruction, Value
from uniprove.ir.types import CONSTANT, FLAT, GLOBAL
from uniprove.semantics.table import row_of

_MAX_NAMED = 4
_KEEPS_ITS_OBJECT = ("getelementptr", "addrspacecast", "bitcast", "copy")


def vector_load_notes(flow: Flow, is_uniform: Callable[[Instruction], bool]) -> Iterator[str]:
    """One note for each reason, by the rules of the back end. `is_uniform` picks the loads."""
    writes = [instruction for instruction in flow.position if _may_write_global(instruction)]
    loads: dict[str, list[str]] = {}
    for load in flow.position:
        if load.opcode == "load" and is_uniform(load) and (reason := _reason(flow, load, writes)):
            loads.setdefault(reason, []).append(load.name)
    for reason, names in loads.items():
        more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
        stay = "stays a vector load" if len(names) == 1 else "stay vector loads"
        yield f"{', '.join(names[:_MAX_NAMED])}{more} {stay} although the address is uniform: {reason}"


def _reason(flow: Flow, load: Instruction, writes: list[Instruction]) -> str:
    space = load.operands[0].type.space
    if space not in (FLAT, GLOBAL, CONSTANT):
        return ""
    if load.flags & {"volatile", "atomic"}:
        return "a volatile or atomic load is never scalar"
    if space == FLAT:
        return "a flat pointer may point to private memory or LDS"
    if load.type.size < 4:
        return "before gfx12, a scalar load reads at least 32 bits"
    if load.attributes.get("align") in ("1", "2"):
        return "a scalar load needs an alignment of 4"
    if space == CONSTANT or "!invariant.load" in load.attributes:
        return ""
    if not flow.function.is_kernel:
        return "outside a kernel, only constant or invariant memory is read by scalar loads"
    base = _object_of(load.operands[0])
    if any(_may_precede(flow, write, load) and _may_alias(write, base) for write in writes):
        return "a store or call before it may write the same memory; declare the pointer `__restrict__`"
    return ""


def _may_write_global(instruction: Instruction) -> bool:
    if instruction.opcode == "call":
        return not (instruction.is_intrinsic or row_of(instruction).effects.pure) and not (
            instruction.attributes.get("memory") in ("none", "read") or "readnone" in instruction.attributes
        )
    address = _written_address(instruction)
    return address is not None and address.type.space in (FLAT, GLOBAL)


def _written_address(instruction: Instruction) -> Value | None:
    position = {"store": 1, "atomicrmw": 0, "cmpxchg": 0}.get(instruction.opcode)
    return None if position is None else instruction.operands[position]


def _may_precede(flow: Flow, write: Instruction, load: Instruction) -> bool:
    assert write.block and load.block
    in_one_loop = any(flow.contains(loop, write.block) for loop in flow.enclosing(load.block))
    return in_one_loop or flow.position[write] < flow.position[load]


def _may_alias(write: Instruction, base: Value) -> bool:
    address = _written_address(write)
    objects = [base, _object_of(address)] if address else [base]
    is_restricted = any(isinstance(value, Argument) and "noalias" in value.attributes for value in objects)
    return not is_restricted or objects == [base, base]


def _object_of(pointer: Value) -> Value:
    while isinstance(pointer, Instruction) and pointer.opcode in _KEEPS_ITS_OBJECT:
        pointer = pointer.operands[0]
    return pointer
