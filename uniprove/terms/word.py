"""The machine word that all semantics is written against.

A word is a bit-vector in each lane; one of width 1 is also a truth value. Terms and NumPy arrays each supply
five primitives, with SMT-LIB's meaning, and share everything else here.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Self, TypeVar


def ones(width: int) -> int:
    return (1 << width) - 1


def signed(value: int, width: int) -> int:
    return value - (value >> (width - 1) << width)


# The binary primitives on plain numbers, given the width of the right operand. Results are yet to be wrapped.
ON_NUMBERS: dict[str, Callable[[int, int, int], int]] = {
    "add": lambda a, b, _: a + b,
    "sub": lambda a, b, _: a - b,
    "mul": lambda a, b, _: a * b,
    "udiv": lambda a, b, _: a // b if b else -1,
    "urem": lambda a, b, _: a % b if b else a,
    "and": lambda a, b, _: a & b,
    "or": lambda a, b, _: a | b,
    "xor": lambda a, b, _: a ^ b,
    "shl": lambda a, b, width: a << min(b, width),
    "lshr": lambda a, b, width: a >> min(b, width),
    "ashr": lambda a, b, width: signed(a, width) >> min(b, width),
    "eq": lambda a, b, _: int(a == b),
    "ult": lambda a, b, _: int(a < b),
    "concat": lambda a, b, width: a << width | b,
}


def result_width(op: str, left: int, right: int) -> int:
    return 1 if op in ("eq", "ult") else left + right if op == "concat" else left


class Word(ABC):
    __slots__ = ("upper", "value", "width")

    width: int
    value: int | None  # known only for a constant
    upper: int  # no lane's unsigned value is above this

    @abstractmethod
    def constant(self, value: int, width: int) -> Self: ...

    @abstractmethod
    def binary(self, op: str, other: Self) -> Self: ...

    @abstractmethod
    def extract(self, low: int, width: int) -> Self: ...

    @abstractmethod
    def zext(self, width: int) -> Self: ...

    @abstractmethod
    def choose(self, if_true: Self, if_false: Self) -> Self: ...

    def like(self, other: Self | int) -> Self:
        return self.constant(other, self.width) if isinstance(other, int) else other

    def __add__(self, other: Self | int) -> Self:
        return self.binary("add", self.like(other))

    def __sub__(self, other: Self | int) -> Self:
        return self.binary("sub", self.like(other))

    def __mul__(self, other: Self | int) -> Self:
        return self.binary("mul", self.like(other))

    def __floordiv__(self, other: Self | int) -> Self:
        return self.binary("udiv", self.like(other))

    def __mod__(self, other: Self | int) -> Self:
        return self.binary("urem", self.like(other))

    def __and__(self, other: Self | int) -> Self:
        return self.binary("and", self.like(other))

    def __or__(self, other: Self | int) -> Self:
        return self.binary("or", self.like(other))

    def __xor__(self, other: Self | int) -> Self:
        return self.binary("xor", self.like(other))

    def __lshift__(self, other: Self | int) -> Self:
        return self.binary("shl", self.like(other))

    def __rshift__(self, other: Self | int) -> Self:
        return self.binary("lshr", self.like(other))

    def __invert__(self) -> Self:
        return self ^ -1

    def __neg__(self) -> Self:
        return self.like(0) - self

    def ashr(self, other: Self | int) -> Self:
        return self.binary("ashr", self.like(other))

    def concat(self, low: Self) -> Self:
        return self.binary("concat", low)

    def eq(self, other: Self | int) -> Self:
        return self.binary("eq", self.like(other))

    def ne(self, other: Self | int) -> Self:
        return ~self.eq(other)

    def ult(self, other: Self | int) -> Self:
        return self.binary("ult", self.like(other))

    def ule(self, other: Self | int) -> Self:
        return ~self.like(other).ult(self)

    def slt(self, other: Self | int) -> Self:
        other, top = self.like(other), 1 << (self.width - 1)
        if self.upper < top and other.upper < top:
            return self.ult(other)
        return (self ^ top).ult(other ^ top)

    def implies(self, other: Self) -> Self:
        return ~self | other

    @property
    def negative(self) -> Self:
        return self.extract(self.width - 1, 1)

    def low(self, width: int) -> Self:
        return self.extract(0, width)

    def bit(self, index: Self) -> Self:
        return (self >> index.resize(self.width)).low(1)

    def resize(self, width: int) -> Self:
        return self.low(width) if width < self.width else self.zext(width)

    def sext(self, width: int) -> Self:
        """Extend by the sign, or truncate."""
        if width <= self.width:
            return self.low(width)
        wide = self.zext(width)
        return self.negative.choose(wide | ~ones(self.width), wide)

    def negated_if(self, condition: Self) -> Self:
        return condition.choose(-self, self)

    def abs(self) -> Self:
        return self.negated_if(self.negative)

    def sdiv(self, other: Self) -> Self:
        return (self.abs() // other.abs()).negated_if(self.negative ^ other.negative)

    def srem(self, other: Self) -> Self:
        return (self.abs() % other.abs()).negated_if(self.negative)

    def count_ones(self) -> Self:
        """A flat, narrow sum, which solvers take far better than nested choices."""
        narrow = self.width.bit_length()
        total = self.constant(0, narrow)
        for position in range(self.width):
            total += self.extract(position, 1).zext(narrow)
        return total.zext(self.width)


_W = TypeVar("_W", bound=Word)


def joined(pieces: Iterable[_W]) -> _W:
    """One word from its pieces, the lowest first."""
    return reduce(lambda low, high: high.concat(low), pieces)
