"""The numbers that a function tests its arguments for, which chance would rarely hit."""

from __future__ import annotations

from collections.abc import Iterator

from uniprove.ir.model import Argument, Constant, Instruction, Value
from uniprove.semantics.program import Program
from uniprove.terms.word import ones

_KEEPS_VALUE = frozenset({"trunc", "zext", "sext", "copy", "freeze"})
_MAX_STEPS = 5
_SCATTERED_BITS = 0x9E3779B97F4A7C15


def hinted_values(program: Program) -> dict[Argument, list[int]]:
    found: dict[Argument, dict[int, None]] = {}
    for test in program.flow.position:
        if test.opcode in ("icmp", "switch"):
            steps = (0,) if test.predicate in ("", "eq", "ne") else (0, 1, 2)
            numbers = [
                number + step
                for operand in test.operands[1:]
                for number in _numbers(operand)
                for step in steps
            ]
            if numbers and (hint := _traced(test.operands[0], numbers)):
                found.setdefault(hint[0], {}).update(dict.fromkeys(n & ones(64) for n in hint[1]))
    return {argument: list(numbers) for argument, numbers in found.items()}


def _numbers(value: Value) -> Iterator[int]:
    if isinstance(value, Constant):
        yield from (number for number in value.elements if isinstance(number, int))


def _traced(value: Value, numbers: list[int]) -> tuple[Argument, list[int]] | None:
    """The argument from which a value comes, and what it must be for the value to be each of `numbers`."""
    for _ in range(_MAX_STEPS):
        if not isinstance(value, Instruction) or not value.operands:
            break
        other = next(_numbers(value.operands[-1]), None)
        if value.opcode in _KEEPS_VALUE:
            pass
        elif other is None:
            break
        elif value.opcode == "add":
            numbers = [number - other for number in numbers]
        elif value.opcode in ("lshr", "ashr"):
            numbers = [number << min(other, 63) for number in numbers]
        elif value.opcode == "and":
            # The other bits are most often flags of their own, so set none of them, and then some.
            numbers = [*numbers, other]
            numbers += [n | _SCATTERED_BITS * (other + n) >> 32 & ~other for n in numbers]
        else:
            break
        value = value.operands[0]
    return (value, numbers) if isinstance(value, Argument) else None
