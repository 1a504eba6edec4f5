"""Sets of machine integers: a few ranges, and a power of two that divides every member."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product

Range = tuple[int, int]  # both ends are members

_MAX_RANGES = 32


@dataclass(frozen=True)
class Numbers:
    """Every operation may give too many numbers, and never too few. Arithmetic wraps, whatever its flags."""

    bits: int
    ranges: tuple[Range, ...]  # unsigned, apart and in order
    zeros: int = 0  # how many of the low bits are clear

    @staticmethod
    def of(bits: int, ranges: Iterable[Range], zeros: int = 0) -> Numbers:
        """The ranges may be negative or too large, and are wrapped."""
        size, step = 1 << bits, 1 << min(zeros, bits)
        wrapped: list[Range] = []
        for low, high in ranges:
            if low <= high:
                start = low % size
                stop = start + min(high - low, size - 1)
                wrapped += [(start, min(stop, size - 1)), (0, stop - size)]
        kept: list[Range] = []
        for low, high in sorted((-(-low // step) * step, high // step * step) for low, high in wrapped):
            if low > high:
                continue
            if kept and low <= kept[-1][1] + step:
                kept[-1] = kept[-1][0], max(high, kept[-1][1])
            else:
                kept.append((low, high))
        if all(low == high for low, high in kept):
            zeros = min(((low & -low).bit_length() - 1 if low else bits for low, _ in kept), default=bits)
        few = kept if len(kept) <= _MAX_RANGES else [(kept[0][0], kept[-1][1])]
        return Numbers(bits, tuple(few), min(zeros, bits))

    @staticmethod
    def every(bits: int) -> Numbers:
        return Numbers(bits, ((0, (1 << bits) - 1),))

    @staticmethod
    def only(bits: int, *members: int) -> Numbers:
        return Numbers.of(bits, ((member, member) for member in members))

    @property
    def signed(self) -> list[Range]:
        half = 1 << (self.bits - 1)
        negative = [(max(low, half) - 2 * half, high - 2 * half) for low, high in self.ranges if high >= half]
        return negative + [(low, min(high, half - 1)) for low, high in self.ranges if low < half]

    def members(self, limit: int = _MAX_RANGES) -> list[int] | None:
        """None if there are more than `limit`."""
        step = 1 << self.zeros
        if sum((high - low) // step + 1 for low, high in self.ranges) > limit:
            return None
        return [member for low, high in self.ranges for member in range(low, high + 1, step)]

    def __or__(self, other: Numbers) -> Numbers:
        pieces = [*_pieces(self, False), *_pieces(other, False)]
        return Numbers.of(self.bits, pieces, min(self.zeros, other.zeros))

    def __and__(self, other: Numbers) -> Numbers:
        common = ((max(a, c), min(b, d)) for (a, b), (c, d) in product(self.ranges, other.ranges))
        return Numbers.of(self.bits, common, max(self.zeros, other.zeros))

    def __le__(self, other: Numbers) -> bool:
        inside = all(any(c <= a and b <= d for c, d in other.ranges) for a, b in _pieces(self, False))
        return inside and self.zeros >= other.zeros


def _quotient(dividend: int, divisor: int) -> int:
    return abs(dividend) // divisor * (-1 if dividend < 0 else 1)


_Corner = Callable[[int, int], int]
# Operations whose extremes lie at the corners of their operands' ranges, and whether they read a sign.
_MONOTONE: dict[str, tuple[_Corner, bool]] = {
    "add": (lambda a, b: a + b, False),
    "sub": (lambda a, b: a - b, False),
    "mul": (lambda a, b: a * b, True),
    "shl": (lambda a, b: a << b, False),
    "lshr": (lambda a, b: a >> b, False),
    "ashr": (lambda a, b: a >> b, True),
    "udiv": (_quotient, False),
    "sdiv": (_quotient, True),
    "umin": (min, False),
    "umax": (max, False),
    "smin": (min, True),
    "smax": (max, True),
}
_BITWISE: dict[str, _Corner] = {"and": int.__and__, "or": int.__or__, "xor": int.__xor__}
BINARY = frozenset({*_MONOTONE, *_BITWISE, "urem", "srem"})


def binary(operation: str, left: Numbers, right: Numbers) -> Numbers:
    """An operation of `BINARY`, by its name in LLVM."""
    bits = left.bits
    if not (left.ranges and right.ranges):
        return Numbers.only(bits)
    least, most = right.ranges[0][0], right.ranges[-1][1]
    divides = operation.endswith(("div", "rem"))
    if divides and not (least > 0 and most < 1 << (bits - 1)):
        return Numbers.every(bits)
    if operation in ("shl", "lshr", "ashr") and most >= bits:
        return Numbers.every(bits)
    if operation in ("urem", "srem"):
        may_be_negative = operation == "srem" and left.signed[0][0] < 0
        return Numbers.of(bits, [(1 - most if may_be_negative else 0, most - 1)])
    if operation in _BITWISE:
        return _bitwise(operation, left, right)
    corner, is_signed = _MONOTONE[operation]
    pairs = product(_pieces(left, is_signed), _pieces(right, is_signed))
    corners = ([corner(a, b) for a in first for b in second] for first, second in pairs)
    zeros = {
        "mul": left.zeros + right.zeros,
        "shl": left.zeros + least,
        **dict.fromkeys(("lshr", "ashr"), max(left.zeros - most, 0)),
    }.get(operation, 0 if divides else min(left.zeros, right.zeros))
    return Numbers.of(bits, ((min(each), max(each)) for each in corners), zeros)


def _pieces(numbers: Numbers, is_signed: bool) -> list[Range]:
    """Member by member where there are few, so that the result is exact."""
    if members := numbers.members():
        sign = is_signed << (numbers.bits - 1)
        return [((member ^ sign) - sign,) * 2 for member in members]
    return numbers.signed if is_signed else list(numbers.ranges)


def _bitwise(operation: str, left: Numbers, right: Numbers) -> Numbers:
    if (firsts := left.members()) and (seconds := right.members()):
        return Numbers.only(left.bits, *(_BITWISE[operation](a, b) for a in firsts for b in seconds))
    highs = left.ranges[-1][1], right.ranges[-1][1]
    if operation == "and":
        return Numbers.of(left.bits, [(0, min(highs))], max(left.zeros, right.zeros))
    if highs[0] < 1 << right.zeros or highs[1] < 1 << left.zeros:  # no bit is in both, as in a packed `dim3`
        return binary("add", left, right)
    return Numbers.of(left.bits, [(0, (1 << max(highs).bit_length()) - 1)], min(left.zeros, right.zeros))


def converted(opcode: str, numbers: Numbers, bits: int) -> Numbers:
    """By `zext`, `sext` or `trunc`."""
    return Numbers.of(bits, _pieces(numbers, opcode == "sext"), numbers.zeros)


def comparing(predicate: str, others: Numbers, holds: bool) -> Numbers:
    """The numbers for which `icmp predicate number, other` has this outcome with one of the `others`."""
    size, is_signed = 1 << others.bits, predicate.startswith("s")
    least = -size // 2 if is_signed else 0
    true = {"le": ("lt", "eq"), "ge": ("gt", "eq"), "ne": ("lt", "gt")}.get(predicate[-2:], (predicate[-2:],))
    parts = (
        part
        for low, high in _pieces(others, is_signed)
        for name, part in (
            ("lt", (least, high - 1)),
            ("eq", (low, high)),
            ("gt", (low + 1, least + size - 1)),
        )
        if (name in true) == holds
    )
    return Numbers.of(others.bits, parts)
