"""Sets of numbers never lose a member: each operation is held against every pair of 6-bit operands."""

import random

import pytest

from uniprove.frontend.host.numbers import BINARY, Numbers, binary, comparing, converted

BITS = 6
SIZE = 1 << BITS


def signed(number):
    return number - SIZE * (number >= SIZE // 2)


def members(numbers):
    return set(numbers.members(1 << 20))


def some_numbers(draw):
    starts = [draw.randrange(-SIZE, SIZE) for _ in range(draw.randint(1, 3))]
    ranges = [(start, start + draw.choice([0, 0, 3, 40])) for start in starts]
    return Numbers.of(
        BITS, ranges if draw.random() < 0.7 else [(1, draw.randint(1, 5))], draw.choice([0, 0, 2])
    )


MEANINGS = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "shl": lambda a, b: a << b,
    "lshr": lambda a, b: a >> b,
    "ashr": lambda a, b: signed(a) >> b,
    "udiv": lambda a, b: b and a // b,
    "urem": lambda a, b: b and a % b,
    "sdiv": lambda a, b: b and int(signed(a) / signed(b)),
    "srem": lambda a, b: b and signed(a) - int(signed(a) / signed(b)) * signed(b),
    "umin": min,
    "umax": max,
    "smin": lambda a, b: min(signed(a), signed(b)),
    "smax": lambda a, b: max(signed(a), signed(b)),
}


@pytest.mark.parametrize("operation", sorted(BINARY))
def test_an_operation_keeps_every_result(operation):
    draw = random.Random(operation)
    for _ in range(120):
        left, right = some_numbers(draw), some_numbers(draw)
        exact = {MEANINGS[operation](a, b) % SIZE for a in members(left) for b in members(right)}
        assert exact <= members(binary(operation, left, right)), (left, right)


def test_sets_and_conversions_keep_every_member():
    draw = random.Random(0)
    for _ in range(500):
        left, right = some_numbers(draw), some_numbers(draw)
        assert members(left) | members(right) <= members(left | right)
        assert members(left) & members(right) <= members(left & right)
        assert not left <= right or members(left) <= members(right)
        assert {signed(n) % 256 for n in members(left)} <= members(converted("sext", left, 8))
        assert members(left) <= members(converted("zext", left, 8))
        assert {n % 8 for n in members(left)} <= members(converted("trunc", left, 3))


@pytest.mark.parametrize("predicate", ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"])
def test_a_comparison_gives_the_numbers_that_pass_it(predicate):
    read = signed if predicate[0] == "s" else int
    for constant in range(SIZE):
        passing = {n for n in range(SIZE) if getattr(read(n), f"__{predicate[-2:]}__")(read(constant))}
        assert members(comparing(predicate, Numbers.only(BITS, constant), True)) == passing
        assert (
            members(comparing(predicate, Numbers.only(BITS, constant), False)) == set(range(SIZE)) - passing
        )
