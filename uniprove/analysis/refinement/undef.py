"""Where `undef` can reach. Each use may see another value, which one term for it would not show."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from uniprove.analysis.poison import downstream, is_noundef, must_be_defined
from uniprove.ir.model import Argument, Global, Instruction, Value
from uniprove.ir.types import CONSTANT, FLAT
from uniprove.semantics.pointers import may_be_private, origins
from uniprove.semantics.program import Program, has_undef


def made_from_undef(program: Program) -> set[Value]:
    """The values that are computed from the constant."""
    return _tainted(program, filter(has_undef, program.flow.users))


def unwritten_loads(program: Program) -> set[Instruction]:
    """The loads that may read a part of an alloca that nothing has written."""

    def may_read_alloca(pointer: Value) -> bool:
        is_foreign = all(isinstance(origin, Argument | Global) for origin in origins(pointer) or [pointer])
        return not is_foreign and may_be_private(pointer, program.function)

    if not any(used_allocas(program)):
        return set()
    return {load for load in _having(program, "load") if may_read_alloca(load.operands[0])}


def possibly_undef(program: Program) -> set[Value]:
    """Those made from the constant, and from loads of memory that is unwritten or was given `undef`."""
    found = made_from_undef(program)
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
        return returned or value in must_be_defined(user) or (user.opcode == "store" and loads)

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
    return downstream(program, sources, lambda user: user.opcode != "freeze")


def _loads_after_stores_of(program: Program, values: set[Value]) -> Iterator[Instruction]:
    flow = program.flow
    earliest: dict[int, int] = {}  # for each address space, the first position that such a store can reach
    for store in _having(program, "store"):
        if store.operands[0] in values and store.block:
            starts = [store, *(loop.header.instructions[0] for loop in flow.enclosing(store.block))]
            earliest.setdefault(store.operands[1].type.space, flow.position[starts[-1]])
    for load in _having(program, "load") if earliest else ():
        own = load.operands[0].type.space
        overlapping = (start for space, start in earliest.items() if space == own or FLAT in (space, own))
        if own != CONSTANT and any(start <= flow.position[load] for start in overlapping):
            yield load
