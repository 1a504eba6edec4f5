"""The functions and constants that AMD's pseudocode uses and does not define."""

import re

import numpy as np

from machine.errors import MachineError
from machine.values import (
    FLOATS,
    Value,
    bits,
    boolean,
    integer,
    ones,
    quiet_bit,
    real,
    reinterpret,
    signals,
    where,
    whole,
)

CONSTANTS = {
    "PI": real(64, np.pi),
    "INF": real(64, np.inf),
    "NAN": real(64, np.nan),
    "UNDERFLOW_F32": real(32, 0),
    "OVERFLOW_F32": real(32, np.inf),
}


def _on_floats(compute):
    return lambda *operands: real(operands[0].width, compute(*(x.data.astype(float) for x in operands)))


def _fused(a, b, c):
    if a.width > 32:
        raise MachineError("fma in double precision")
    product, addend = a.data.astype(float) * b.data.astype(float), c.data.astype(float)
    total = np.asarray(product + addend)
    # The product is exact. An inexact sum is rounded to odd, so that rounding it again does no harm.
    part = total - product
    lost = (product - (total - part)) + (addend - part)
    nudged = np.isfinite(total) & (lost != 0) & (total.view(np.uint64) & np.uint64(1) == 0)
    return real(a.width, np.where(nudged, np.nextafter(total, np.copysign(np.inf, lost)), total))


def _exponent(x):
    format_ = np.finfo(FLOATS[x.width])
    return Value("i", 32, bits(x) >> format_.nmant & ones(format_.nexp))


def _extended_from(x, count):
    sign = 1 << count.data >> 1
    return integer("i", x.width, where(count.data == 0, 0, (x.data ^ sign) - sign))


def _lowest_set_bit(x):
    return Value("i", 32, (x.data & -x.data).bit_length() - 1)


def _conversion(kind, width):
    """`f32_to_u32` and the like. An integer result saturates, and a NaN gives 0."""
    if kind == "f":
        return lambda x: real(width, np.asarray(x.data).astype(float))
    low, high = (0, ones(width)) if kind == "u" else (-1 << width - 1, ones(width - 1))

    def convert(x):
        number = np.nan_to_num(np.asarray(x.data).astype(float))
        return Value(kind, width, whole(np.clip(number, low, high).astype(np.int64)))

    return convert


def _normalised(kind, low, scale):
    return lambda x: _conversion(kind, 16)(real(64, np.rint(np.clip(x.data.astype(float), low, 1) * scale)))


_FUNCTIONS = {
    **{name: _on_floats(getattr(np, name)) for name in ("trunc", "floor", "sqrt", "log2", "sin", "cos")},
    "pow": _on_floats(np.power),
    "mantissa": _on_floats(lambda x: np.frexp(x)[0]),
    "fma": _fused,
    "abs": lambda x: x._replace(data=np.asarray(abs(x.data)) if x.kind == "f" else abs(x.data)),
    "sign": lambda x: Value("u", 1, bits(x) >> x.width - 1),
    "exponent": _exponent,
    "isNAN": lambda x: boolean(np.isnan(x.data)),
    "isSignalNAN": lambda x: boolean(signals(x)),
    "isQuietNAN": lambda x: boolean(np.isnan(x.data) & ~signals(x)),
    "cvtToQuietNAN": lambda x: reinterpret(Value("u", x.width, bits(x) | quiet_bit(x.width)), "f", x.width),
    "f32_to_snorm": _normalised("i", -1, ones(15)),
    "f32_to_unorm": _normalised("u", 0, ones(16)),
    "signext": lambda x: Value("i", 64, reinterpret(x, "i", x.width).data),
    "signext_from_bit": _extended_from,
    "s_ff1_i32_b32": _lowest_set_bit,
    "s_ff1_i32_b64": _lowest_set_bit,
    "s_nop": lambda count: None,
}


def function_named(name):
    if match := re.fullmatch(r"[iuf]\d+_to_([iuf])(16|32)|[iuf]\d+_to_(f)(64)", name):
        kind, width = filter(None, match.groups())
        return _conversion(kind, int(width))
    return _FUNCTIONS.get(name)
