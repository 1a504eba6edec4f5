"""Float operations, traced through the NumPy code that the table of meanings has for them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from uniprove.interpreter.native.machine import UntraceableError
from uniprove.interpreter.native.operations import OF_ONE_DOUBLE
from uniprove.interpreter.native.trace import Register
from uniprove.ir.types import Type
from uniprove.semantics.floats import FloatFunction

_REALS: dict[str, np.dtype[Any]] = {"float": np.dtype(np.float32), "double": np.dtype(np.float64)}
_NAMES = {32: "float", 64: "double"}
_TRUTH, _INTEGER = np.dtype(bool), np.dtype(np.int64)


def traced(function: FloatFunction, operands: Sequence[Register]) -> Register:
    assert function.on_numbers
    if function.gives.text == "float" and function.kinds[0].kind == "int" and operands[0].width > 53:
        operands = [_rounded_to_odd(operands[0].sext(64)).low(operands[0].width), *operands[1:]]
    numbers = function.on_numbers(*map(_decoded, operands, function.kinds))
    result: Numbers = numbers.astype(_real(function.gives)) if function.gives.kind == "float" else numbers
    return result.word.resize(function.gives.bits)


def _rounded_to_odd(word: Register) -> Register:
    """An integer that a double holds, and that gives the same float: two roundings would not."""
    spare = (1 << 11) - 1
    return (word + (1 << 53)).ult(1 << 54).choose(word, (word | (word & spare) + spare) & ~spare)


def _real(kind: Type) -> np.dtype[Any]:
    if kind.text not in _REALS:
        raise UntraceableError
    return _REALS[kind.text]


def _decoded(word: Register, kind: Type) -> Numbers:
    return Numbers(word, _real(kind)) if kind.kind == "float" else Numbers(word.sext(64), _INTEGER)


class Numbers(NDArrayOperatorsMixin):
    """Stands in for an array of truths, of 64-bit integers, or of floats of 32 or 64 bits."""

    def __init__(self, word: Register, dtype: np.dtype[Any]) -> None:
        self.word, self.dtype = word, dtype

    def view(self, dtype: Any) -> Numbers:
        return Numbers(self.word, np.dtype(dtype))

    def astype(self, wanted: Any) -> Numbers:
        dtype, word, trace = np.dtype(wanted), self.word, self.word.trace
        if dtype == self.dtype or "f" not in (dtype.kind, self.dtype.kind):
            return Numbers(word, dtype)
        if self.dtype.kind != "f":
            word = trace.step("sitofp", 64, word).doubted_if(
                word.negative if self.dtype.kind == "u" else None
            )
        elif word.width == 32:
            word = trace.step("widen", 64, word)
        if dtype.kind != "f":
            whole = trace.step("fptosi", 64, word)
            return Numbers(whole.doubted_if(whole.eq(2**63 - 1) if dtype.kind == "u" else None), dtype)
        return Numbers(trace.step("narrow", 32, word) if dtype.itemsize == 4 else word, dtype)

    def like(self, other: Any) -> Numbers:
        if isinstance(other, Numbers):
            return other
        bits = np.array(other, self.dtype).view(f"u{self.dtype.itemsize}")
        return Numbers(self.word.like(int(bits)), self.dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any) -> Any:
        return self._apply(ufunc.__name__, inputs)

    def __array_function__(self, function: Callable[..., Any], kinds: Any, inputs: Any, options: Any) -> Any:
        return self._apply(function.__name__, inputs)

    def _apply(self, name: str, inputs: Sequence[Any]) -> Any:
        if name not in _MEANINGS:
            raise UntraceableError
        return _MEANINGS[name](*map(self.like, inputs))


def _by_kind(operation: str, *, tests: bool = False) -> Callable[[Numbers, Numbers], Numbers]:
    def meaning(a: Numbers, b: Numbers) -> Numbers:
        if a.dtype != b.dtype or a.dtype.kind != "f":
            raise UntraceableError
        width, dtype = (1, _TRUTH) if tests else (a.word.width, a.dtype)
        return Numbers(a.word.trace.step(f"{operation}.{_NAMES[a.word.width]}", width, a.word, b.word), dtype)

    return meaning


def _as_doubles(operation: str) -> Callable[..., Numbers]:
    def meaning(*numbers: Numbers) -> Numbers:
        doubles = [it.astype(np.float64) for it in numbers]
        word = doubles[0].word.trace.step(operation, 64, *(it.word for it in doubles))
        return Numbers(word, doubles[0].dtype).astype(numbers[0].dtype)

    return meaning


def _sign_of(a: Numbers) -> int:
    return 1 << a.word.width - 1


def _where(condition: Numbers, a: Numbers, b: Numbers) -> Numbers:
    return Numbers(condition.word.choose(a.word, b.word), a.dtype)


def _clip(a: Numbers, low: Numbers, high: Numbers) -> Numbers:
    word = a.word.slt(low.word).choose(low.word, high.word.slt(a.word).choose(high.word, a.word))
    return Numbers(word, a.dtype)


def _ldexp(a: Numbers, exponent: Numbers) -> Numbers:
    """A double holds the product exactly, unless the power of two is out of its range."""
    biased = exponent.word + 1023
    power = Numbers((biased << 52).doubted_if(~(biased - 1).ult(2046)), _REALS["double"])
    return _by_kind("fmul")(a.astype(np.float64), power).astype(a.dtype)


def _frexp(a: Numbers) -> tuple[Numbers, Numbers]:
    bits = a.astype(np.float64).word
    biased = bits.extract(52, 11).zext(64)
    is_normal = (biased - 1).ult(2046)
    fraction = is_normal.choose(
        bits & ~(2047 << 52) | 1022 << 52, bits.doubted_if(biased.eq(0) & (bits << 1).ne(0))
    )
    exponent = is_normal.choose(biased - 1022, biased.like(0))
    return Numbers(fraction, _REALS["double"]).astype(a.dtype), Numbers(exponent, _INTEGER)


_MEANINGS: dict[str, Callable[..., Any]] = {
    "add": _by_kind("fadd"),
    "multiply": _by_kind("fmul"),
    "divide": _by_kind("fdiv"),
    "equal": _by_kind("oeq", tests=True),
    "less": _by_kind("olt", tests=True),
    **{name: _as_doubles(name) for name in (*OF_ONE_DOUBLE, "power", "fmod")},
    "subtract": lambda a, b: a + -b,
    "reciprocal": lambda a: 1 / a,
    "greater_equal": lambda a, b: (b < a) | (a == b),
    "isnan": lambda a: ~(a == a),
    "fmin": lambda a, b: _where((a < b) | np.isnan(b), a, b),
    "positive": lambda a: a,
    "negative": lambda a: Numbers(a.word ^ _sign_of(a), a.dtype),
    "signbit": lambda a: Numbers(a.word.negative, _TRUTH),
    "copysign": lambda a, b: Numbers(a.word & ~_sign_of(a) | b.word & _sign_of(b), a.dtype),
    "invert": lambda a: Numbers(~a.word, a.dtype),
    "bitwise_and": lambda a, b: Numbers(a.word & b.word, a.dtype),
    "bitwise_or": lambda a, b: Numbers(a.word | b.word, a.dtype),
    "where": _where,
    "clip": _clip,
    "ldexp": _ldexp,
    "frexp": _frexp,
}
