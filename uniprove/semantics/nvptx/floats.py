"""PTX's float instructions and conversions, by their mnemonics, such as `cvt.rn.f16.f32`.

To a solver each is an unknown function, and none is taken for one of LLVM's: they differ in how they flush,
fuse and saturate. The numbers here serve only to find lanes that differ.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from uniprove.semantics.floats import LOOSE_FLAGS, greatest, least, with_fast_math
from uniprove.semantics.geometry import W
from uniprove.semantics.operation import Operation, Step, lanewise
from uniprove.terms import arrays
from uniprove.terms.arrays import Array, Data
from uniprove.terms.word import joined, ones


class _Format(NamedTuple):
    bits: int
    precision: int
    bias: int

    @property
    def smallest_normal(self) -> float:
        return 2.0 ** (1 - self.bias)

    @property
    def largest(self) -> float:
        return (2 - 2.0 ** (1 - self.precision)) * 2.0**self.bias


_FORMATS = {
    "f16": _Format(16, 11, 15),
    "bf16": _Format(16, 8, 127),
    "f32": _Format(32, 24, 127),
    "f64": _Format(64, 53, 1023),
}
_TYPE = re.compile(r"(b?f16)x2|(bf16|[fsu](?:8|16|32|64))")
_ROUNDINGS: dict[str, Callable[[Data], Data]] = {"rn": np.rint, "rz": np.trunc, "rm": np.floor, "rp": np.ceil}
_ORDERED: dict[str, Callable[..., Data]] = {
    "eq": np.equal,
    "ne": lambda a, b: (a < b) | (a > b),
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}


def _or_unordered(test: Callable[..., Data]) -> Callable[..., Data]:
    return lambda a, b: test(a, b) | np.isnan(a) | np.isnan(b)


_TESTS: dict[str, Callable[..., Data]] = {
    **_ORDERED,
    **{f"{name}u": _or_unordered(test) for name, test in _ORDERED.items()},
    "nan": lambda a, b: np.isnan(a) | np.isnan(b),
    "num": lambda a, b: ~(np.isnan(a) | np.isnan(b)),
}
_BY_ARITY: dict[int, dict[str, Callable[..., Data]]] = {
    1: {
        **{name: getattr(np, name) for name in ("abs", "sqrt", "sin", "cos", "tanh")},
        **{"cvt": np.positive, "neg": np.negative, "rcp": np.reciprocal, "ex2": np.exp2, "lg2": np.log2},
        "rsqrt": lambda a: 1 / np.sqrt(a),
    },
    2: {
        **{"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide},
        **{"min": least, "max": greatest},
        **_TESTS,
    },
    3: dict.fromkeys(("fma", "mad"), lambda a, b, c: a * b + c),
}
_TO_WHOLE = {f"{mode}i": rounding for mode, rounding in _ROUNDINGS.items()}
_MODIFIERS = {*_ROUNDINGS, *_TO_WHOLE, *_TESTS, "ftz", "sat", "relu", "NaN", "approx", "full"}


def _bits(kind: str) -> int:
    return int(kind.lstrip("bfsu"))


def _flushed(numbers: Data, kind: str, modifiers: set[str]) -> Data:
    if "ftz" not in modifiers or kind == "f64" or (kind != "f32" and "cvt" in modifiers):
        return numbers
    return np.where(np.abs(numbers) < _FORMATS[kind].smallest_normal, np.copysign(0, numbers), numbers)


def _decode(word: Array, kind: str, modifiers: set[str]) -> Data:
    if kind not in _FORMATS:
        return (word.sext(64).data.view(np.int64) if kind[0] == "s" else word.data).astype(np.float64)
    word = word.zext(32) << 16 if kind == "bf16" else word
    size = word.width // 8
    return _flushed(word.data.astype(f"u{size}").view(f"f{size}").astype(np.float64), kind, modifiers)


def _rounded(numbers: Data, to: _Format, mode: str) -> Data:
    step = np.ldexp(1.0, np.maximum(np.frexp(numbers)[1], 2 - to.bias) - to.precision)
    rounded = _ROUNDINGS[mode](numbers / step) * step
    inwards = {"rn": False, "rz": True, "rm": numbers > 0, "rp": numbers < 0}[mode]
    limit = np.where(inwards & np.isfinite(numbers), to.largest, np.inf)
    return np.where(np.abs(rounded) > to.largest, np.copysign(limit, numbers), rounded)


def _encode_float(numbers: Data, kind: str, modifiers: set[str]) -> Array:
    if kind != "f64":
        numbers = _rounded(numbers, _FORMATS[kind], min(modifiers & _ROUNDINGS.keys(), default="rn"))
    numbers = _flushed(numbers, kind, modifiers)
    if "sat" in modifiers:
        numbers = np.where(numbers > 0, np.minimum(numbers, 1), 0)
    if "relu" in modifiers:
        numbers = np.where(numbers <= 0, 0, numbers)
    width = _bits(kind)
    size = 4 if kind == "bf16" else width // 8
    data = numbers.astype(f"f{size}").view(f"u{size}") >> 8 * size - width
    return Array.wrap(np.where(np.isnan(numbers), ones(width - 1), data), width)


def _encode_integer(numbers: Data, kind: str, source: str) -> Array:
    """It saturates."""
    width, signed = _bits(kind), kind[0] == "s"
    lowest, highest = -(signed << width - 1), ones(width - signed)
    inside = np.clip(np.nan_to_num(numbers), lowest, np.nextafter(highest + 1.0, 0))
    word = Array.wrap(inside.astype(np.int64 if signed else np.uint64), width)
    word = Array(numbers >= float(highest), 1).choose(word.like(highest), word)
    of_nan = 1 << width - 1 if width == 64 or source == "f64" else 0
    return Array(np.isnan(numbers), 1).choose(word.like(of_nan), word)


@lru_cache(maxsize=1024)
def _computation(mnemonic: str, arity: int) -> Callable[..., Array] | None:
    name, *words = mnemonic.split(".")
    types = [match for word in words if (match := _TYPE.fullmatch(word))]
    modifiers = {word for word in words if not _TYPE.fullmatch(word)}
    if not (types and modifiers <= _MODIFIERS):
        return None
    result, source = (match[1] or match[2] for match in (types[0], types[-1]))
    halves = 2 if types[-1][1] else 1
    packs = name == "cvt" and arity == 2  # each operand gives a half of the result, the high one first
    name = min(modifiers & _TESTS.keys(), default="") if name in ("set", "setp") else name
    on_numbers = _BY_ARITY.get(arity - packs, {}).get(name)
    if on_numbers is None or (result == "f64" and modifiers & {"rz", "rm", "rp", "approx"}):
        return None
    modifiers.add(name)

    def element(*operands: Array) -> Array:
        inputs = [_decode(word, source, modifiers) for word in operands]
        numbers = on_numbers(*inputs)
        if name == "div" and "approx" in modifiers:  # a product with a reciprocal that is flushed
            numbers = np.where(np.abs(inputs[1]) > 2.0**126, inputs[0] * np.copysign(0, inputs[1]), numbers)
        if name in _TESTS and result not in _FORMATS:
            return Array(numbers, 1).sext(_bits(result) // halves)
        if mnemonic.startswith("setp"):
            return Array(numbers, 1)
        if "NaN" in modifiers:
            numbers = np.where(np.isnan(inputs[0]) | np.isnan(inputs[-1]), np.nan, numbers)
        for mode in modifiers & _TO_WHOLE.keys():
            numbers = _TO_WHOLE[mode](numbers)
        if result in _FORMATS:
            return _encode_float(numbers.astype(np.float64), result, modifiers)
        return _encode_integer(numbers, result, source)

    def compute(*operands: Array) -> Array:
        width = _bits(source)
        parts = [[word.extract(width * n, width) for word in operands] for n in range(halves)]
        word = joined(element(*part) for part in ([operands[1:], operands[:1]] if packs else parts))
        return Array(word.data, word.width, reduce(arrays.either, [it.doubt for it in operands], None))

    return compute


def named_function(step: Step[W], mnemonic: str, words: tuple[W, ...]) -> W:
    """Any lane-wise instruction. Its bits are computed if it is one of floats, and are not vouched for."""
    compute = None if step.wave.exact else _computation(mnemonic, len(words))
    return step.wave.function(mnemonic, step.width, words, compute).resize(step.width)


# LLVM spells the types of these in several ways, so they are taken from the call.
_PTX_TYPES = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}
_TYPE_WORD = re.compile(r"[fd]|(v2)?b?f\d+(x2)?")


def _intrinsic(stem: str, to_whole: bool = False, result: str = "", source: str = "") -> Operation:
    """`result` and `source` are the types of a conversion, where they are integers."""

    def meaning(step: Step[W], *words: W) -> W:
        call = step.instruction
        stated = (word for word in call.callee.split(".")[3:] if not _TYPE_WORD.fullmatch(word))
        modifiers = (
            f"{word}i" if to_whole and word in _ROUNDINGS else word.replace("nan", "NaN") for word in stated
        )
        new, old = (_PTX_TYPES.get(value.type.scalar.text, "?") for value in (call, call.operands[0]))
        latitude = sorted(call.flags & LOOSE_FLAGS) if step.wave.exact else []
        return named_function(
            step, ".".join([stem, *modifiers, result or new, source or old, *latitude]), words
        )

    return replace(with_fast_math(meaning), approximate=True)


_INTEGERS = {"i": "s32", "ui": "u32", "ll": "s64", "ull": "u64"}
_FAMILIES = {
    **{
        name: _intrinsic(name)
        for name in ["add", "mul", "div", "fma", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos"]
    },
    **{f"f{name}": _intrinsic(name) for name in ("abs", "min", "max")},
    "round": _intrinsic("cvt.rni"),  # to even, unlike `llvm.round`
    "trunc": _intrinsic("cvt.rzi"),
    "floor": _intrinsic("cvt.rmi"),
    "ceil": _intrinsic("cvt.rpi"),
    "saturate": _intrinsic("cvt.sat"),
    "d2f": _intrinsic("cvt"),
    **{f"{a}2{b}": _intrinsic("cvt", True, result=it) for a in "fd" for b, it in _INTEGERS.items()},
    **{f"{a}2{b}": _intrinsic("cvt", source=it) for a, it in _INTEGERS.items() for b in "fd"},
}

OPERATIONS: dict[str, Operation] = {
    **{f"llvm.nvvm.{name}.*": row for name, row in _FAMILIES.items()},
    "llvm.nvvm.d2i.lo": lanewise(lambda step, a: a.low(32)),
    "llvm.nvvm.d2i.hi": lanewise(lambda step, a: a.extract(32, 32)),
    "llvm.nvvm.lohi.i2d": with_fast_math(lambda step, low, high: high.concat(low)),
}
