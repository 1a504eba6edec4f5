"""Which bits of a ballot its users look at."""

from __future__ import annotations

from uniprove.ir.flow import Flow
from uniprove.ir.model import Instruction, Value, number_of
from uniprove.terms.word import ones

_BITWISE = frozenset({"copy", "freeze", "phi", "select", "or", "xor", "and", "trunc", "zext", "asm.input"})


def demanded_bits(flow: Flow, ballot: Instruction) -> int:
    """A mask. All the bits of an operand count wherever nothing more is known."""
    known: dict[Value, int] = {}

    def of_value(value: Instruction, depth: int) -> int:
        if value not in known:
            known[value] = 0 if depth else -1  # round a loop, no bit is wanted that is not wanted anyway
            for user in flow.users.get(value, ()) if depth else ():
                known[value] |= by_user(value, user, depth - 1)
        return known[value] & ones(value.type.bits or 64)

    def by_user(value: Instruction, user: Instruction, depth: int) -> int:
        number = number_of(user.operands[-1])
        if user.opcode == "extractelement" and number is not None and value.type.text == "<2 x i32>":
            return of_value(user, depth) << 32 * min(number, 2)
        if user.opcode == "bitcast" and user.type.text == "<2 x i32>":
            return of_value(user, depth)
        if user.type.kind != "int" or value.type.kind != "int":
            return -1
        if user.opcode == "and" and number is not None:
            return of_value(user, depth) & number
        if user.opcode in _BITWISE:
            return of_value(user, depth)
        if user.opcode == "lshr" and number is not None:
            return of_value(user, depth) << min(number, 64)
        if user.opcode == "shl" and number is not None:
            return of_value(user, depth) >> number
        if user.opcode in ("add", "sub", "mul"):
            return ones(of_value(user, depth).bit_length())
        return -1

    return of_value(ballot, 40)
