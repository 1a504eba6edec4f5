"""Which writes a read cannot see, by address spaces, types, and the objects that pointers come from."""

from __future__ import annotations

from itertools import product

from uniprove.ir.model import Argument, Global, Instruction, Value
from uniprove.ir.types import CONSTANT, GLOBAL, PRIVATE, SHARED
from uniprove.semantics.attributes import have_unrelated_types
from uniprove.semantics.pointers import LOAD, STORE, origins
from uniprove.semantics.program import Program
from uniprove.semantics.table import row_of

_APART = frozenset({GLOBAL, SHARED, PRIVATE})


def may_overlap(written: int, read: int) -> bool:
    """For two address spaces."""
    return read != CONSTANT and (written == read or not {written, read} <= _APART)


def may_change(program: Program, writer: Instruction, read: Instruction) -> bool:
    """Whether what a read finds may differ before and after another instruction of its program."""
    operation, pointer = program.operations.get(writer), read.operands[0] if row_of(read) is LOAD else None
    if pointer and pointer.type.space == CONSTANT:
        return False
    if operation is None:
        return writer.opcode == "unmodelled"
    if operation is STORE:
        written = writer.operands[1]
        if pointer:
            return may_alias(written, pointer) and not have_unrelated_types(writer, read)
        return written.type.space not in (SHARED, PRIVATE)
    return bool(operation.effects.writes)


def may_alias(written: Value, read: Value) -> bool:
    if not may_overlap(written.type.space, read.type.space):
        return False
    ours, theirs = origins(written), origins(read)
    return not (
        ours and theirs and all(_are_apart(a, b) or _are_apart(b, a) for a, b in product(ours, theirs))
    )


def _are_apart(one: Value, other: Value) -> bool:
    """What is written through a `noalias` argument is reached by no pointer that is not based on it."""
    is_exclusive = isinstance(one, Argument) and "noalias" in one.attributes
    return is_exclusive and other is not one and isinstance(other, Argument | Global)
