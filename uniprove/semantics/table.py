"""The table of meanings. It is an allow-list: whatever it lacks is unmodelled, and may do anything.

Only this package knows a callee by its name. Other code asks for an instruction's row.
"""

from __future__ import annotations

import re
from functools import lru_cache

from uniprove.ir.model import DEFINED, Instruction, Literal, Value
from uniprove.semantics import (
    aggregates,
    assembly,
    attributes,
    floats,
    integers,
    launch_reads,
    markers,
    nvptx,
    pointers,
)
from uniprove.semantics.amdgpu import dpp, hardware, lanes, masks, modes
from uniprove.semantics.effects import Scope
from uniprove.semantics.geometry import W
from uniprove.semantics.machine import rows as machine
from uniprove.semantics.markers import CONVERGENT_CALL, PLAIN_CALL, TOKENS, UNMODELLED, UNMODELLED_INTRINSIC
from uniprove.semantics.operation import Operation, describe, effect, unmodelled
from uniprove.semantics.wave import Elements, UnmodelledError, Wave

_TYPE_SUFFIX = re.compile(r"\.(?:(?:v\d+)?(?:[ifp]\d+|bf16)+p?|sl_\w+s)$")
_ORDERING_FLAGS = frozenset({"volatile", "atomic", "weak"})
_POISON_FLAGS = frozenset({"nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nusw"})
_DROPPABLE_FLAGS = _POISON_FLAGS | {"nnan", "ninf"} | floats.LOOSE_FLAGS
_FLAGS = _DROPPABLE_FLAGS | _ORDERING_FLAGS

_PARTS = (
    *(integers, floats, aggregates, pointers, launch_reads, markers, assembly),
    *(lanes, dpp, hardware, masks, modes),
    *(nvptx.floats, nvptx.hardware, nvptx.integers, nvptx.warps),
)
TABLE: dict[str, Operation] = {name: row for part in _PARTS for name, row in part.OPERATIONS.items()}


@lru_cache(maxsize=4096)
def intrinsic(callee: str) -> Operation:
    """An exact name, then the name without its types, then a family such as `image.load.*`."""
    stem = stem_of(callee)
    parts = stem.split(".")
    families = (".".join([*parts[:length], "*"]) for length in range(len(parts), 1, -1))
    return next((TABLE[name] for name in (stem, *families) if name in TABLE), UNMODELLED_INTRINSIC)


def stem_of(callee: str) -> str:
    """An intrinsic's name without the types that it is overloaded on."""
    while callee not in TABLE and (shorter := _TYPE_SUFFIX.sub("", callee)) != callee:
        callee = shorter
    return callee


def row_of(value: Value) -> Operation:
    """What its name says that an instruction is, whether or not this use of it is understood."""
    if not isinstance(value, Instruction) or value.predicate == DEFINED:
        return UNMODELLED
    if value.opcode != "call":
        return TABLE.get(value.opcode) or machine.OPERATIONS.get(value.opcode, UNMODELLED)
    if value.is_intrinsic:
        return intrinsic(value.callee)
    if not value.callee or value.is_assembly:
        return UNMODELLED
    external = CONVERGENT_CALL if "convergent" in value.attributes else PLAIN_CALL
    return TABLE.get(value.callee, external) if value.callee.startswith("_") else external


def calls(value: Value, *rows: str) -> bool:
    """Whether it calls the intrinsic of one of these rows, for whichever types."""
    return (
        isinstance(value, Instruction)
        and value.is_intrinsic
        and any(row_of(value) is TABLE[name] for name in rows)
    )


def operation_of(instruction: Instruction) -> Operation:
    found = row_of(instruction)
    if instruction.flags:
        if not instruction.flags <= _FLAGS:
            return UNMODELLED if found in (PLAIN_CALL, CONVERGENT_CALL) else not_understood(found)
        if not instruction.flags.isdisjoint(_ORDERING_FLAGS):
            found = pointers.ORDERED_ACCESSES.get(found, found)
    if instruction.callee:
        if found is hardware.READ_REGISTER:
            return hardware.read_of_register(instruction)
        if hardware.reads_into_memory(found, instruction):
            return UNMODELLED_INTRINSIC
        if found in markers.VOLATILE_TRANSFERS and markers.may_be_volatile(instruction):
            return markers.VOLATILE_TRANSFERS[found]
    if found.run in (effect, unmodelled) or found in TOKENS:
        return found
    for operand in instruction.operands:
        if operand.type.leaves is None or type(operand) is Literal:
            return not_understood(found)
    return found if instruction.type.leaves is not None else not_understood(found)


def not_understood(row: Operation) -> Operation:
    """For a use of a row that its meaning does not cover."""
    return row if row.run is unmodelled and not is_understood(row) else UNMODELLED_INTRINSIC


def is_understood(operation: Operation) -> bool:
    """Whether anything is known of its result."""
    return operation.run is not unmodelled or operation.scope is not Scope.LANE


def name_of_callee(call: Instruction) -> str:
    """One intrinsic has had two spellings, with and without its type."""
    return call.callee.removesuffix(".i32") if call.is_intrinsic else call.callee


def flags_refine(new: Instruction, old: Instruction) -> bool:
    """Whether `new` has only lost flags, and only those that promise something."""
    return new.flags <= old.flags and old.flags - new.flags <= _DROPPABLE_FLAGS


def execute(
    wave: Wave[W], operation: Operation, instruction: Instruction, operands: list[Elements[W]]
) -> Elements[W]:
    if instruction.operand_attributes and wave.checks_every_fault:
        operands = attributes.of_operands(wave, instruction, operands)
    try:
        result = operation.run(wave, instruction, operands)
        if instruction.callee and len(result) != len(instruction.type.leaves or ()):
            raise TypeError
    except UnmodelledError as error:
        result = wave.unmodelled(instruction, operands, str(error))
    except (AssertionError, IndexError, TypeError, ValueError):
        if instruction.opcode != "call":
            raise
        # The reader does not know each intrinsic's signature, and LLVM changes them.
        result = wave.unmodelled(instruction, operands, f"{describe(instruction)} with this signature")
    return attributes.of_result(wave, instruction, result) if instruction.attributes else result
