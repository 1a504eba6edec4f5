"""Where `undef` can reach. Each use may see another value, which one term for it would not show."""

from __future__ import annotations

from collections.abc import Iterator

from uniprove.ir.model import Constant, Instruction, Undefined, Value
from uniprove.prover.poison import is_noundef, must_be_defined
from uniprove.prover.undef_in_memory import through_memory
from uniprove.semantics.program import Program, has_undef
from uniprove.transforms import irreducible


def constants(program: Program) -> set[Value]:
    """The values that surely are `undef`, in every element."""
    found = (value for value in program.flow.users if isinstance(value, Constant))
    return {value for value in found if set(value.elements) == {Undefined.UNDEF}}


def made_from_undef(program: Program) -> set[Value]:
    """The values that are computed from the constant."""
    return program.downstream(filter(has_undef, program.flow.users), _keeps_undef)


def possibly_undef(program: Program) -> set[Value]:
    """Those made from the constant, and from loads of memory that is unwritten or was given `undef`."""
    unseen = (i for i in program.flow.position if i.predicate == irreducible.REASON)
    return through_memory(
        program, made_from_undef(program) | program.downstream(unseen, _keeps_undef), _keeps_undef
    )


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


def _having(program: Program, opcode: str) -> Iterator[Instruction]:
    return (instruction for instruction in program.flow.position if instruction.opcode == opcode)


def _keeps_undef(user: Instruction) -> bool:
    return user.opcode != "freeze"
