"""When one read gives a part of what a wider one does."""

from __future__ import annotations

import re
from collections.abc import Callable
from math import gcd
from typing import NamedTuple

from uniprove import premises
from uniprove.ir.model import Instruction, Value, number_of
from uniprove.semantics.pointers import base_and_offset
from uniprove.semantics.table import stem_of

_BUFFER = re.compile(r"llvm\.amdgcn\.(s|raw|raw\.ptr|struct|struct\.ptr)\.buffer\.load(\.format)?")
_IMAGE = re.compile(r"llvm\.amdgcn\.image\.(load|sample)\.(?!.*(pck|msaa)).*")

Refines = Callable[[Value, Value], bool]


class Narrowing(NamedTuple):
    """`elements` are places in the wide result, seen as a vector of the narrow one's scalars."""

    elements: list[int]
    alignment: int = 1  # that the narrow address is sure to have
    premise: str = ""


def narrowing(narrow: Instruction, wide: Instruction, refines: Refines) -> Narrowing | None:
    """For two plain reads of one row. `refines` relates an operand of the first to one of the second."""
    ours, theirs = narrow.type.scalar, wide.type.scalar
    if narrow.opcode == "load":
        is_bits = {ours.kind, theirs.kind} <= {"int", "float"} and _bits(wide) % ours.bits == 0
        is_whole = ours.kind in ("int", "float", "pointer") and ours.bits % 8 == theirs.bits % 8 == 0
        return _of_memory(narrow, wide, refines) if is_whole and (is_bits or ours == theirs) else None
    stem = stem_of(narrow.callee)
    if ours != theirs or ours.kind not in ("int", "float") or stem != stem_of(wide.callee):
        return None
    if [it.type for it in narrow.operands] != [it.type for it in wide.operands]:
        return None
    if buffer := _BUFFER.fullmatch(stem):
        return _of_a_buffer(narrow, wide, refines, buffer)
    return _of_an_image(narrow, wide, refines) if _IMAGE.fullmatch(stem) else None


def _bits(read: Instruction) -> int:
    return read.type.scalar.bits * (read.type.count or 1)


def _from_byte(narrow: Instruction, wide: Instruction, offset: int) -> list[int] | None:
    first, rest = divmod(8 * offset, narrow.type.scalar.bits)
    is_inside = offset >= 0 and not rest and 8 * offset + _bits(narrow) <= _bits(wide)
    return list(range(first, first + (narrow.type.count or 1))) if is_inside else None


def _of_memory(narrow: Instruction, wide: Instruction, refines: Refines) -> Narrowing | None:
    """One step forward from the wide address stays within what is read there, so it is in bounds."""
    [pointer], [start], offset = narrow.operands, wide.operands, 0
    if not refines(pointer, start):
        if not (isinstance(pointer, Instruction) and pointer.opcode == "getelementptr"):
            return None
        before, *indices = pointer.operands
        if not all(
            (number := number_of(it)) is not None and not number >> it.type.bits - 1 for it in indices
        ):
            return None
        (base, far), (same_base, near) = base_and_offset(pointer), base_and_offset(before)
        if base is not same_base or not refines(before, start):
            return None
        offset = far - near
    elements = _from_byte(narrow, wide, offset)
    return Narrowing(elements, gcd(wide.alignment, offset)) if elements else None


def _of_a_buffer(
    narrow: Instruction, wide: Instruction, refines: Refines, name: re.Match[str]
) -> Narrowing | None:
    """A format converts a whole record, so only its last channels may be left out."""
    is_formatted, at = bool(name[2]), 2 if name[1].startswith("struct") else 1
    pairs = list(zip(narrow.operands, wide.operands, strict=True))
    if len(pairs) <= at or not all(refines(*pair) for n, pair in enumerate(pairs) if n != at):
        return None
    offset = 0 if refines(*pairs[at]) else None if is_formatted else _distance(*pairs[at], refines)
    if offset is None or not (is_formatted or offset % 4 == _bits(narrow) % 32 == _bits(wide) % 32 == 0):
        return None
    elements = _from_byte(narrow, wide, offset)
    return Narrowing(elements, premise="" if is_formatted else premises.BOUNDS_BY_DWORD) if elements else None


def _distance(later: Value, earlier: Value, refines: Refines) -> int | None:
    """Between two offsets, of which the later is poison only if the earlier is."""
    (ours, far), (theirs, near) = _as_a_sum(later), _as_a_sum(earlier)
    if isinstance(later, Instruction) and later.flags:
        return None
    if ours and refines(ours, earlier):
        return far
    is_same_base = refines(ours, theirs) if ours and theirs else ours is theirs
    return far - near if is_same_base else None


def _as_a_sum(offset: Value) -> tuple[Value | None, int]:
    match offset:
        case Instruction(opcode="add", operands=[base, addend]) if (number := number_of(addend)) is not None:
            return base, number
    return (offset, 0) if (number := number_of(offset)) is None else (None, number)


def _of_an_image(narrow: Instruction, wide: Instruction, refines: Refines) -> Narrowing | None:
    """The first operand has a bit for each channel, and those that are asked for come back packed."""
    ours, theirs = (number_of(it.operands[0]) if it.operands else None for it in (narrow, wide))
    if not (ours and theirs) or ours & ~theirs or theirs > 15 or ours.bit_count() != (narrow.type.count or 1):
        return None
    elements = [(theirs & (1 << bit) - 1).bit_count() for bit in range(4) if ours >> bit & 1]
    is_same = all(map(refines, narrow.operands[1:], wide.operands[1:]))
    return Narrowing(elements) if is_same and elements[-1] < (wide.type.count or 1) else None
