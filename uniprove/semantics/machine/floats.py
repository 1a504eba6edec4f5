"""What the common single-precision opcodes give in a run. To a solver they stay unknown functions."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from typing import NamedTuple

import numpy as np

from uniprove.terms.arrays import Array, Data, either

Compute = Callable[..., Array]


class _Float(NamedTuple):
    sources: str  # `f` for a float, `i` or `u` for an integer
    on_numbers: Callable[..., Data]
    is_exact: bool = True


def _to_integer(kind: type[np.integer]) -> _Float:
    limits = np.iinfo(kind)
    return _Float(
        "f", lambda a: np.clip(np.nan_to_num(a).astype(np.float64), limits.min, limits.max).astype(kind)
    )


def _relation(test: Callable[[Data, Data], Data], *, holds: bool) -> _Float:
    return _Float("ff", lambda a, b: test(a, b) == holds)


_RELATIONS = {
    "LT": np.less,
    "EQ": np.equal,
    "LE": np.less_equal,
    "GT": np.greater,
    "GE": np.greater_equal,
    "LG": np.not_equal,  # a NaN is in doubt anyway
}
_FUSED = _Float("fff", lambda a, b, c: (a.astype(np.float64) * b + c).astype(np.float32), is_exact=False)
_ROUNDINGS = {"FLOOR": np.floor, "CEIL": np.ceil, "TRUNC": np.trunc}
_ESTIMATES = {
    "RNDNE": np.rint,
    "RCP": np.reciprocal,
    "RCP_IFLAG": np.reciprocal,
    "SQRT": np.sqrt,
    "EXP": np.exp2,
    "LOG": np.log2,
}

FLOATS: dict[str, _Float] = {
    "ADD_F32": _Float("ff", np.add),
    "SUB_F32": _Float("ff", np.subtract),
    "MUL_F32": _Float("ff", np.multiply),
    "MIN_F32": _Float("ff", lambda a, b: np.where((a < b) | (a == b) & np.signbit(a), a, b)),
    "MAX_F32": _Float("ff", lambda a, b: np.where((a < b) | (a == b) & np.signbit(a), b, a)),
    "MIN3_F32": _Float("fff", lambda a, b, c: np.minimum(np.minimum(a, b), c), is_exact=False),
    "MAX3_F32": _Float("fff", lambda a, b, c: np.maximum(np.maximum(a, b), c), is_exact=False),
    "MED3_F32": _Float("fff", lambda a, b, c: np.clip(c, np.minimum(a, b), np.maximum(a, b)), is_exact=False),
    "CMP_O_F32": _Float("ff", lambda a, b: ~(np.isnan(a) | np.isnan(b))),
    "CMP_U_F32": _Float("ff", lambda a, b: np.isnan(a) | np.isnan(b)),
    "FMA_F32": _FUSED,
    "FMAC_F32": _FUSED,
    "CVT_F32_I32": _Float("i", lambda a: a.astype(np.float32)),
    "CVT_F32_U32": _Float("u", lambda a: a.astype(np.float32)),
    "CVT_I32_F32": _to_integer(np.int32),
    "CVT_U32_F32": _to_integer(np.uint32),
    "LDEXP_F32": _Float("fi", lambda a, n: np.ldexp(a, np.clip(n, -512, 512)), is_exact=False),
    "FREXP_MANT_F32": _Float("f", lambda a: np.frexp(a)[0], is_exact=False),
    "FREXP_EXP_I32_F32": _Float("f", lambda a: np.frexp(a)[1], is_exact=False),
    **{f"{name}_F32": _Float("f", rounding) for name, rounding in _ROUNDINGS.items()},
    **{f"{name}_F32": _Float("f", estimate, is_exact=False) for name, estimate in _ESTIMATES.items()},
    **{f"CMP_{name}_F32": _relation(test, holds=True) for name, test in _RELATIONS.items()},
    **{f"CMP_N{name}_F32": _relation(test, holds=False) for name, test in _RELATIONS.items()},
}
_PLAIN = re.compile(r"V_(\w+)_e(32|64)(?: _)+ #0(?:\.0)?")
_PACKED = re.compile(r"V_PK_(\w+_F32)((?: \d+ __)+)(?: 0)+ #0\.([01])")
_TYPES = {"f": np.float32, "i": np.int32, "u": np.uint32}
_NEGATE, _ABSOLUTE, _SELECT, _SIGN = 1, 2, 4, 1 << 31


@cache
def computation(label: str, *, exact: bool) -> Compute | None:
    """For the label of a `machine.function`. With `exact`, only if every GPU gives these very bits."""
    match = _PLAIN.fullmatch(label) or _PACKED.fullmatch(label)
    row = FLOATS.get(match[1]) if match else None
    if not (match and row) or (exact and not row.is_exact):
        return None
    if match.re is _PACKED:
        modifiers = [int(number) >> int(match[3]) for number in match[2].split()[::2]]
        return partial(_packed, row, modifiers) if len(modifiers) == len(row.sources) else None
    has_modifiers = match[2] == "64" and "f" in row.sources
    if label.count(" _") < len(row.sources) * (1 + has_modifiers):
        return None
    return partial(_plain, row, has_modifiers)


def _packed(row: _Float, modifiers: Sequence[int], *words: Array) -> Array:
    """The modifiers of the high half lie one bit above those of the low."""
    halves = (words[2 * n + bool(it & _SELECT)] ^ _SIGN * (it & _NEGATE) for n, it in enumerate(modifiers))
    return _result(row, list(halves), None)


def _plain(row: _Float, has_modifiers: bool, *words: Array) -> Array:
    count = len(row.sources) * (1 + has_modifiers)
    sources, unmodelled = list(words[:count]), list(words[count:])  # a clamp, or a scale
    if has_modifiers:
        pairs = list(zip(row.sources, sources[::2], sources[1::2], strict=True))
        unmodelled += [it & ~(_NEGATE | _ABSOLUTE) if kind == "f" else it for kind, it, _ in pairs]
        sources = [word & ~((it & _ABSOLUTE) << 30) ^ (it & _NEGATE) << 31 for _, it, word in pairs]
    return _result(row, sources, None if all(word.value == 0 for word in unmodelled) else np.True_)


def _result(row: _Float, sources: Sequence[Array], doubt: Data | None) -> Array:
    pairs = zip(row.sources, sources, strict=True)
    numbers = [np.atleast_2d(word.data).astype(np.uint32).view(_TYPES[kind]) for kind, word in pairs]
    result = row.on_numbers(*numbers)
    nans = (np.isnan(it) for it in (*numbers, result) if it.dtype == np.float32)
    doubt = reduce(either, (*(word.doubt for word in sources), *(it for it in nans if it.any())), doubt)
    return Array(result, 1, doubt) if result.dtype == bool else Array(result.view(np.uint32), 32, doubt)
