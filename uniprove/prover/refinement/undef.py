"""Where `undef` can reach. Each use may see another value, which one term for it would not show."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from uniprove.ir.model import Argument, Global, Instruction, Value
from uniprove.ir.types import PRIVATE
from uniprove.prover.poison import is_noundef, may_overlap, must_be_defined, written_by
from uniprove.semantics.effects import State
from uniprove.semantics.markers import MEMORY_COPY
from uniprove.semantics.pointers import is_in_an_alloca, may_be_private, origins
from uniprove.semantics.program import Program, has_undef
from uniprove.semantics.table import row_of
from uniprove.transforms import irreducible


def made_from_undef(program: Program) -> set[Value]:
    """The values that are computed from the constant."""
    return _tainted(program, filter(has_undef, program.flow.users))


def reads(program: Program) -> Iterator[tuple[Instruction, Value]]:
    """The loads, atomics and intrinsics that may give what memory holds, each with a pointer to it."""
    for instruction, operation in program.operations.items():
        is_seen = instruction.opcode != "call" or instruction.is_intrinsic
        if is_seen and instruction.type.kind != "void" and State.MEMORY in operation.effects.reads:
            yield from ((instruction, it) for it in instruction.operands if it.type.scalar.kind == "pointer")


def unwritten_loads(program: Program) -> set[Instruction]:
    """The reads that may find an `undef` initialiser, or a part of an alloca that nothing has written."""
    has_stack = any(used_allocas(program))
    return {
        read
        for read, pointer in reads(program)
        if pointer in program.addresses_of_undef or (has_stack and _may_be_alloca(program, pointer))
    }


def possibly_undef(program: Program) -> set[Value]:
    """Those made from the constant, and from loads of memory that is unwritten or was given `undef`."""
    unseen = (i for i in program.flow.position if i.predicate == irreducible.REASON)
    found = made_from_undef(program) | _tainted(program, unseen)
    loads = unwritten_loads(program)
    while True:
        found |= _tainted(program, (load for load in loads if not is_noundef(load)))
        loads = {load for load in _loads_after_stores_of(program, found) if not is_noundef(load)} - found
        if not loads:
            return found


def is_one_choice(program: Program) -> bool:
    """Whether taking one value for each `undef` covers all that the function may do with it."""
    flow, loads = program.flow, any(_having(program, "load"))

    def tells_more(user: Instruction, value: Value) -> bool:
        returned = user.opcode == "ret" and "noundef" in program.function.return_attributes
        return returned or value in must_be_defined(program, user) or (user.opcode == "store" and loads)

    for value in made_from_undef(program):
        users = flow.users.get(value, [])
        if isinstance(value, Instruction) and value.block:
            reused = len(users) > 1 or any(user.block in flow.loop_of for user in users)
            if reused or is_noundef(value):
                return False
        if any(tells_more(user, value) for user in users):
            return False
    return True


def may_be_thawed(source: Program, target: Program) -> bool:
    """Whether the target may hand its caller `undef` where the source has frozen a value."""
    exits = [*_having(target, "ret"), *_having(target, "store")]
    return not made_from_undef(target).isdisjoint(exits) and any(_having(source, "freeze"))


def used_allocas(program: Program) -> Iterator[Instruction]:
    return (alloca for alloca in _having(program, "alloca") if alloca in program.flow.users)


def _having(program: Program, opcode: str) -> Iterator[Instruction]:
    return (instruction for instruction in program.flow.position if instruction.opcode == opcode)


def _tainted(program: Program, sources: Iterable[Value]) -> set[Value]:
    return program.downstream(sources, lambda user: user.opcode != "freeze")


def _may_be_alloca(program: Program, pointer: Value) -> bool:
    is_foreign = all(isinstance(origin, Argument | Global) for origin in origins(pointer) or [pointer])
    return not is_foreign and may_be_private(pointer, program.function)


def _loads_after_stores_of(program: Program, values: set[Value]) -> Iterator[Instruction]:
    flow = program.flow
    earliest: dict[int, int] = {}  # for each address space, the first position that such a store can reach
    for writer, space in _stores_of(program, values):
        assert writer.block
        starts = [writer, *(loop.header.instructions[0] for loop in flow.enclosing(writer.block))]
        start = min(flow.position[instruction] for instruction in starts)
        earliest[space] = min(start, earliest.get(space, start))
    for load, pointer in reads(program) if earliest else ():
        own = pointer.type.scalar.space
        if any(may_overlap(space, own) and start <= flow.position[load] for space, start in earliest.items()):
            yield load


def _stores_of(program: Program, values: set[Value]) -> list[tuple[Instruction, int]]:
    """What may put one of the values in memory, or copy `undef` there; each with the address space."""
    found = [
        (writer, space)
        for writer in program.operations
        for value, space in written_by(program, writer)
        if value in values or value.type.has_padding or writer.predicate == irreducible.REASON
    ]
    copies = [i for i in program.operations if row_of(i) is MEMORY_COPY and len(i.operands) > 1]
    sources = {copy.operands[1] for copy in copies}
    from_stack = any(_may_be_alloca(program, source) for source in sources) and any(used_allocas(program))
    # One copy may pass on what another has brought.
    if found or from_stack or sources & program.addresses_of_undef:
        found += ((copy, _space_of(copy.operands[0])) for copy in copies)
    return found


def _space_of(pointer: Value) -> int:
    return PRIVATE if is_in_an_alloca(pointer) else pointer.type.space
