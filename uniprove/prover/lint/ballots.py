"""Which bits of a ballot its users look at."""

from __future__ import annotations

from functools import reduce
from operator import or_

from uniprove.ir.flow import Flow
from uniprove.ir.model import Instruction, Value, number_of
from uniprove.terms.word import ones

_MAX_DEPTH = 40
_BITWISE = frozenset({"copy", "freeze", "phi", "select", "or", "xor", "trunc", "zext", "asm.input"})


def demanded_bits(flow: Flow, ballot: Instruction) -> int:
    """A mask. All the bits of an operand count wherever nothing more is known."""
    known: dict[Value, int] = {}
    visited: set[Value] = set()

    def of_value(value: Instruction, depth: int) -> int:
        if value not in visited:
            visited.add(value)
            wanted = known.setdefault(value, 0) if depth else -1
            for user in flow.users.get(value, ()) if depth else ():
                wanted |= by_user(value, user, depth - 1)
            known[value] = wanted & ones(value.type.bits or 64)
        return known[value]

    def settled(value: Instruction) -> int:
        """Each trip round a loop may want further bits."""
        before = None
        while before != known:
            before = known.copy()
            visited.clear()
            of_value(value, _MAX_DEPTH)
        return known[value]

    def by_user(value: Instruction, user: Instruction, depth: int) -> int:
        number = number_of(user.operands[-1])
        if user.opcode == "extractelement" and number is not None and value.type.text == "<2 x i32>":
            return of_value(user, depth) << 32 * min(number, 2)
        if user.opcode == "bitcast" and user.type.text == "<2 x i32>":
            return of_value(user, depth)
        if user.type.kind != "int" or value.type.kind != "int":
            return -1
        if user.opcode == "and":
            return of_value(user, depth) & _may_be_set(user.operands[user.operands[0] is value])
        if user.opcode in _BITWISE:
            return of_value(user, depth)
        if user.opcode == "lshr" and number is not None:
            return of_value(user, depth) << min(number, 64)
        if user.opcode == "shl" and number is not None:
            return of_value(user, depth) >> number
        if user.opcode in ("add", "sub", "mul"):
            return ones(of_value(user, depth).bit_length())
        return -1

    def form(call: Instruction) -> object:
        return (
            call.opcode,
            call.callee,
            [it if number_of(it) is None else number_of(it) for it in call.operands],
        )

    # Each half may come from a call of its own.
    assert ballot.block
    twins = (
        it for it in ballot.block.instructions if it.callee == ballot.callee and form(it) == form(ballot)
    )
    return settled(ballot) and reduce(or_, map(settled, twins))


def _may_be_set(value: Value) -> int:
    if isinstance(value, Instruction) and value.opcode == "zext":
        return ones(value.operands[0].type.bits)
    return -1 if (number := number_of(value)) is None else number
