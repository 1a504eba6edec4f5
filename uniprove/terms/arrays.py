"""Concrete words: NumPy arrays with a row for each wave and a column for each lane."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from uniprove.terms.word import ON_NUMBERS, Word, ones, result_width

Data = Any  # an array or NumPy scalar that broadcasts, of the type that `storage` gives for its width

SCRAMBLING = (31, np.uint64(0x9E3779B97F4A7C15)), (29, np.uint64(0xD1B54A32D192ED03))  # shifts and factors

_U64, _U32 = np.uint64, np.dtype(np.uint32)
_LANE_SETS = {lanes: np.dtype(f"<u{lanes // 8}") for lanes in (8, 32, 64)}
_MASKS = [np.array(ones(width), _U64) for width in range(65)]
_SIGNED = {32: np.int32, 64: np.int64}


def storage(width: int) -> Any:
    """32 bits get a type of their own: most words have that width, and then need neither mask nor copy."""
    return bool if width == 1 else _U32 if width == 32 else _U64 if width <= 64 else object


def _arithmetic_shift(a: Data, b: Data, width: int) -> Data:
    if width in _SIGNED:
        return (a.view(_SIGNED[width]) >> np.minimum(b, width - 1).view(_SIGNED[width])).view(a.dtype)
    spare = _U64(64 - width)
    return _arithmetic_shift(a << spare, np.minimum(b, _U64(64)) + spare, 64)


# NumPy's shifts give 0 past the width, as SMT-LIB's do.
_ON_ARRAYS: dict[str, Callable[[Data, Data, int], Data]] = {
    **{op: ON_NUMBERS[op] for op in ("add", "sub", "mul", "and", "or", "xor")},
    "udiv": lambda a, b, width: np.where(b, a // b, _MASKS[width]),
    "urem": lambda a, b, _: np.where(b, a % b, a),
    "shl": lambda a, b, _: a << b,
    "lshr": lambda a, b, _: a >> b,
    "ashr": _arithmetic_shift,
    "eq": lambda a, b, _: a == b,
    "ult": lambda a, b, _: a < b,
    "concat": lambda a, b, width: a << _U64(width) | b,
}
_STAYS_IN_RANGE = frozenset({"and", "or", "xor", "lshr", "udiv", "urem", "eq", "ult", "concat"})
_CHANGES_WIDTH = frozenset({"eq", "ult", "concat"})
_NEUTRAL = {"add": 0, "sub": 0, "mul": 1, "or": 0, "xor": 0, "shl": 0, "lshr": 0}  # on the right
_ON_TRUTHS = frozenset({"and", "or", "xor", "eq"})


def either(a: Data | None, b: Data | None) -> Data | None:
    return b if a is None else a if b is None else a | b


class Array(Word):
    """`doubt` marks the lanes whose value depends on something that the interpreter does not model."""

    __slots__ = ("data", "doubt")

    def __init__(self, data: Data, width: int, doubt: Data | None = None) -> None:
        self.data = data.astype(_U32) if width == 32 and data.dtype is not _U32 else data
        self.width = width
        self.doubt = doubt
        self.value = None
        self.upper = (1 << width) - 1

    @staticmethod
    def wrap(data: Data, width: int, doubt: Data | None = None) -> Array:
        """The low bits of integers of any NumPy type, or of Python's."""
        data = np.asarray(data)
        if width > 64 or data.dtype == object:
            # With no axis, NumPy would turn each result into a Python number.
            data = np.atleast_2d(data).astype(object) & ones(width)
        elif width not in _SIGNED:
            data = data.astype(_U64, copy=False) & _MASKS[width]
        return Array(data.astype(storage(width), copy=False), width, doubt)

    def constant(self, value: int, width: int) -> Array:
        return constant(value, width)

    def binary(self, op: str, other: Array) -> Array:
        width = result_width(op, self.width, other.width) if op in _CHANGES_WIDTH else self.width
        if other.value is not None:
            if self.value is not None:
                return constant(ON_NUMBERS[op](self.value, other.value, other.width), width)
            if other.value == _NEUTRAL.get(op):
                return self
        elif self.value == 0 and op in ("add", "or"):
            return other
        doubt = None if self.doubt is None and other.doubt is None else self._doubt(op, other)
        if self.width > 64 or width > 64:
            on_numbers = np.frompyfunc(lambda a, b: ON_NUMBERS[op](int(a), int(b), other.width), 2, 1)
            return Array.wrap(np.asarray(on_numbers(self.data, other.data), dtype=object), width, doubt)
        if (self.width == 1 or other.width == 1) and op not in _ON_TRUTHS:
            data = _ON_ARRAYS[op](self.data.astype(_U64), other.data.astype(_U64), other.width)
            return Array.wrap(data, width, doubt)
        data = _ON_ARRAYS[op](self.data, other.data, other.width)
        return Array(
            data if width in _SIGNED or op in _STAYS_IN_RANGE else data & _MASKS[width], width, doubt
        )

    def _doubt(self, op: str, other: Array) -> Data | None:
        if self.width == 1 and op == "or":
            return (~self)._doubt("and", ~other)
        if self.width > 1 or op != "and":
            return either(self.doubt, other.doubt)
        # A lane that is surely masked off spreads no doubt.
        maybe = either(self.data, self.doubt) & either(other.data, other.doubt)  # type: ignore[operator]
        return maybe & either(self.doubt, other.doubt)

    def extract(self, low: int, width: int) -> Array:
        if self.value is not None:
            return constant(self.value >> low, width)
        if width == self.width:
            return self
        if self.width > 64:
            return Array.wrap(np.asarray(self.data >> low, dtype=object), width, self.doubt)
        data = self.data >> low if low else self.data
        if width == 32:
            return Array(data, width, self.doubt)
        return Array((data & _MASKS[width]).astype(storage(width), copy=False), width, self.doubt)

    def zext(self, width: int) -> Array:
        if self.value is not None:
            return constant(self.value, width)
        if width == self.width:
            return self
        if width <= 64:
            return Array(self.data.astype(storage(width), copy=False), width, self.doubt)
        return Array.wrap(self.data.astype(_U64) if self.width == 1 else self.data, width, self.doubt)

    def choose(self, if_true: Array, if_false: Array) -> Array:
        if self.value is not None:
            return if_true if self.value else if_false
        doubt = self.doubt
        if if_true.doubt is not None:
            doubt = either(doubt, if_true.doubt & self.data)
        if if_false.doubt is not None:
            doubt = either(doubt, if_false.doubt & ~self.data)
        return Array(np.where(self.data, if_true.data, if_false.data), if_true.width, doubt)

    # What follows is in `Word` too, but NumPy does each in one step.

    def __invert__(self) -> Array:
        return Array(~self.data, 1, self.doubt) if self.width == 1 and self.value is None else self ^ -1

    def slt(self, other: Array | int) -> Array:
        other, kind = self.like(other), _SIGNED.get(self.width)
        if kind is None or (self.value is not None and other.value is not None):
            return super().slt(other)
        return Array(self.data.view(kind) < other.data.view(kind), 1, either(self.doubt, other.doubt))

    def sext(self, width: int) -> Array:
        if (self.width, width) != (32, 64) or self.value is not None:
            return super().sext(width)
        return Array(self.data.view(np.int32).astype(_U64), width, self.doubt)

    def count_ones(self) -> Array:
        if self.width == 1 or self.width > 64 or self.value is not None:
            return super().count_ones()
        return Array(np.bitwise_count(self.data).astype(_U64), self.width, self.doubt)

    def cell(self, row: int, lane: int) -> int:
        return int(_cell(self.data, row, lane))

    def doubtful(self, row: int, lane: int) -> bool:
        return self.doubt is not None and bool(_cell(self.doubt, row, lane))


def _cell(data: Data, row: int, lane: int) -> Any:
    grid = np.atleast_2d(data)
    return grid[row % grid.shape[0], lane % grid.shape[1]]


@lru_cache(maxsize=1 << 14)
def constant(value: int, width: int) -> Array:
    value &= ones(width)
    word = Array(
        np.bool_(value) if width == 1 else np.array(value, storage(width), ndmin=2 * (width > 64)), width
    )
    word.value = word.upper = value
    return word


def by_wave(flags: Data) -> Data:
    """Each row of 8, 32 or 64 flags as one number, which is far quicker to test than the row."""
    return np.packbits(flags, bitorder="little").view(_LANE_SETS[flags.shape[1]])


def u64(number: int) -> Data:
    """A constant in the form that NumPy takes the least time over."""
    return np.array(number, _U64)


def scramble(data: Data) -> Data:
    """A 64-bit hash, from which all arbitrary values come, so that one wave can be run again alone."""
    for shift, factor in SCRAMBLING:
        data = (data ^ data >> shift) * factor
    return data ^ data >> _U64(32)
