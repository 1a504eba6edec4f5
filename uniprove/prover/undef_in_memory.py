"""Which reads of memory may find `undef` or poison that the function itself has left there."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from uniprove.ir.model import Argument, Global, Instruction, Value
from uniprove.ir.types import FLAT, PRIVATE
from uniprove.prover.aliasing import may_overlap
from uniprove.semantics.attributes import is_noundef
from uniprove.semantics.effects import State
from uniprove.semantics.markers import MEMORY_COPY, UNMODELLED_INTRINSIC
from uniprove.semantics.pointers import is_in_an_alloca, may_be_private, origins
from uniprove.semantics.program import Program
from uniprove.semantics.table import row_of
from uniprove.transforms import irreducible

_ANY_MEMORY = State.MEMORY | State.WORLD


def used_allocas(program: Program) -> Iterator[Instruction]:
    return (i for i in program.operations if i.opcode == "alloca" and i in program.flow.users)


def reads(program: Program) -> Iterator[Instruction]:
    """The loads, atomics and intrinsics that may give what memory holds."""
    rows = {row for row in program.rows if row.effects.reads & _ANY_MEMORY}
    for instruction in (i for i, row in program.operations.items() if row in rows):
        if instruction.type.kind != "void" and (instruction.opcode != "call" or instruction.is_intrinsic):
            yield instruction


def unwritten_loads(program: Program) -> set[Instruction]:
    """The reads that may find an `undef` initialiser, or a part of an alloca that nothing has written."""
    has_stack = any(used_allocas(program))
    return {i for i in reads(program) if any(_is_unwritten(program, it, has_stack) for it in _pointers(i))}


def through_memory(program: Program, spoilt: set[Value], passes: Callable[[Instruction], bool]) -> set[Value]:
    """Adds the reads of these values and of unwritten memory, and all that those reach."""
    found, loads = set(spoilt), unwritten_loads(program)
    while True:
        found |= program.downstream((load for load in loads if not is_noundef(load.attributes)), passes)
        loads = {i for i in _reads_after_stores_of(program, found) if not is_noundef(i.attributes)} - found
        if not loads:
            return found


def _pointers(instruction: Instruction) -> list[Value]:
    return [value for value in instruction.operands if value.type.scalar.kind == "pointer"]


def _spaces(instruction: Instruction) -> set[int]:
    """An intrinsic with no pointer has a descriptor, which may name any memory."""
    if instruction.opcode == "store":
        return {instruction.operands[1].type.space}
    named = {pointer.type.scalar.space for pointer in _pointers(instruction)}
    return named or ({FLAT} if instruction.opcode != "call" or instruction.is_intrinsic else set())


def _is_unwritten(program: Program, pointer: Value, has_stack: bool) -> bool:
    return pointer in program.addresses_of_undef or (has_stack and _may_be_alloca(program, pointer))


def _may_be_alloca(program: Program, pointer: Value) -> bool:
    is_foreign = all(isinstance(origin, Argument | Global) for origin in origins(pointer) or [pointer])
    return not is_foreign and may_be_private(pointer, program.function)


def _reads_after_stores_of(program: Program, values: set[Value]) -> Iterator[Instruction]:
    flow = program.flow
    earliest: dict[int, int] = {}  # for each address space, the first position that such a store can reach
    for writer, space in _stores_of(program, values):
        assert writer.block
        starts = [writer, *(loop.header.instructions[0] for loop in flow.enclosing(writer.block))]
        start = min(flow.position[instruction] for instruction in starts)
        earliest[space] = min(start, earliest.get(space, start))
    for read in reads(program) if earliest else ():
        spoilt = [space for space, start in earliest.items() if start <= flow.position[read]]
        if any(may_overlap(space, own) for space in spoilt for own in _spaces(read)):
            yield read


def _stores_of(program: Program, values: set[Value]) -> list[tuple[Instruction, int]]:
    """What may put one of the values in memory, or copy `undef` there; each with the address space."""
    found: list[tuple[Instruction, int]] = []
    copies = []
    writing = {row for row in program.rows if row.effects.writes & _ANY_MEMORY}
    for writer, operation in program.operations.items():
        if operation not in writing:
            continue
        given = writer.operands[:1] if writer.opcode == "store" else writer.operands
        if writer.predicate == irreducible.REASON or any(v in values or v.type.has_padding for v in given):
            found += (
                (writer, space) for space in ({FLAT} if writer.opcode == "unmodelled" else _spaces(writer))
            )
        if row_of(writer) in (MEMORY_COPY, UNMODELLED_INTRINSIC) and (pointers := _pointers(writer)):
            is_known = row_of(writer) is MEMORY_COPY
            copies.append((writer, pointers[is_known:], _space_of(pointers[0]) if is_known else FLAT))
    has_stack = any(used_allocas(program))
    # One copy may pass on what another has brought.
    if found or any(_is_unwritten(program, it, has_stack) for _, sources, _ in copies for it in sources):
        found += ((copy, space) for copy, _, space in copies)
    return found


def _space_of(pointer: Value) -> int:
    return PRIVATE if is_in_an_alloca(pointer) else pointer.type.space
