"""The typed values of AMD's pseudocode, and its operators.

A value's data is one number, or an array with one for each lane. Integers are Python's, in arrays of
objects, because the pseudocode also computes in 65 bits and more.
"""

import operator
from typing import Any, NamedTuple

import numpy as np

from machine.errors import MachineError

FLOATS = {16: np.float16, 32: np.float32, 64: np.float64}
_UNSIGNED = {16: np.uint16, 32: np.uint32, 64: np.uint64}


class Value(NamedTuple):
    kind: str  # "u", "i" or "f"
    width: int
    data: Any


def ones(width):
    return (1 << width) - 1


def per_lane(data):
    return type(data) is np.ndarray and data.ndim > 0


def whole(numbers):
    """NumPy's integers, as Python's."""
    return np.asarray(numbers).astype(object)[()]


def where(condition, if_true, if_false):
    """For integers' data."""
    if not per_lane(condition):
        return if_true if condition else if_false
    return np.where(condition, np.asarray(if_true, object), np.asarray(if_false, object))


def integer(kind, width, data):
    if kind == "u":
        return Value(kind, width, data & ones(width))
    sign = 1 << width - 1
    return Value(kind, width, (data + sign & ones(width)) - sign)


def real(width, data):
    return Value("f", width, np.asarray(data).astype(FLOATS[width]))


def boolean(flags):
    return Value("u", 1, whole(flags.astype(np.uint8)) if per_lane(flags) else int(flags))


def truth(value):
    return value.data != 0 if per_lane(value.data) else bool(value.data)


def bits(value):
    if value.kind == "f":
        return whole(value.data.view(_UNSIGNED[value.width]))
    return value.data if value.kind == "u" else value.data & ones(value.width)


def quiet_bit(width):
    return 1 << np.finfo(FLOATS[width]).nmant - 1


def signals(value):
    return np.isnan(value.data) & (bits(value) & quiet_bit(value.width) == 0)


def reinterpret(value, kind, width):
    """`x.u32` and the like."""
    if value.kind == kind and value.width == width:
        return value
    if kind != "f":
        return integer(kind, width, bits(value))
    if value.kind == "f":
        return convert(value, kind, width)
    return Value(kind, width, np.array(bits(value) & ones(width), _UNSIGNED[width]).view(FLOATS[width]))


def convert(value, kind, width):
    """`32'U(x)` and the like."""
    if value.kind == kind and value.width == width:
        return value
    if "f" not in (kind, value.kind):
        return integer(kind, width, value.data)
    if kind == value.kind:
        # The pseudocode widens a NaN before it asks whether it signals, and NumPy would quieten it.
        result = real(width, value.data)
        if width > value.width and np.any(signalling := signals(value)):
            kept = where(signalling, bits(result) & ~quiet_bit(width), bits(result))
            return reinterpret(Value("u", width, kept), kind, width)
        return result
    if width != value.width:
        raise MachineError(f"a cast from {value.kind}{value.width} to {kind}{width}")
    return reinterpret(value, kind, width)


def _alike(a, b):
    """Both in one type, as in C."""
    if a.kind == b.kind and a.width == b.width:
        return a, b
    if "f" in (a.kind, b.kind):
        width = max(value.width for value in (a, b) if value.kind == "f")
        return real(width, a.data), real(width, b.data)
    width = max(a.width, b.width)
    kind = "u" if ("u", width) in (a[:2], b[:2]) else "i"
    return convert(a, kind, width), convert(b, kind, width)


def _promoted(value):
    return Value("i", 32, value.data) if value.width < 32 and value.kind != "f" else value


def choose(condition, if_true, if_false):
    if not per_lane(condition):
        return if_true if condition else if_false
    if (if_true.kind == "f") != (if_false.kind == "f"):  # a register that some lanes have given a float
        if_true, if_false = (Value("u", value.width, bits(value)) for value in (if_true, if_false))
    a, b = _alike(if_true, if_false)
    return Value(a.kind, a.width, (np.where if a.kind == "f" else where)(condition, a.data, b.data))


def _arithmetic(on_integers, on_floats=None):
    def compute(a, b):
        a, b = _alike(_promoted(a), _promoted(b))
        if a.kind == "f":
            return real(a.width, (on_floats or on_integers)(a.data, b.data))
        return integer(a.kind, a.width, on_integers(a.data, b.data))

    return compute


def _shift(move):
    def compute(a, count):
        a = _promoted(a)
        return integer(a.kind, a.width, move(a.data, count.data))

    return compute


def _comparison(holds):
    def compute(a, b):
        a, b = _alike(_promoted(a), _promoted(b))
        return boolean(holds(a.data, b.data))

    return compute


def _power(base, exponent):
    if base.kind != "f":
        return _arithmetic(operator.pow)(base, exponent)
    # In double precision, so that `x * 2.0F ** n` is rounded once.
    return real(64, real(64, base.data).data ** real(64, exponent.data).data)


def _negative(a):
    return real(a.width, -a.data) if a.kind == "f" else integer(*_promoted(a)[:2], -a.data)


UNARY = {
    "+": lambda a: a,
    "-": _negative,
    "~": lambda a: integer(a.kind, a.width, ~a.data),
    "!": lambda a: boolean(a.data == 0),
}
BINARY = {
    "+": _arithmetic(operator.add),
    "-": _arithmetic(operator.sub),
    "*": _arithmetic(operator.mul),
    "/": _arithmetic(operator.floordiv, operator.truediv),
    "%": _arithmetic(operator.mod),
    "&": _arithmetic(operator.and_),
    "|": _arithmetic(operator.or_),
    "^": _arithmetic(operator.xor),
    "**": _power,
    "<<": _shift(operator.lshift),
    ">>": _shift(operator.rshift),
    "==": _comparison(operator.eq),
    "!=": _comparison(operator.ne),
    "<": _comparison(operator.lt),
    "<=": _comparison(operator.le),
    ">": _comparison(operator.gt),
    ">=": _comparison(operator.ge),
    "<>": _comparison(lambda a, b: (a < b) | (a > b)),
    "&&": lambda a, b: boolean(truth(a) & truth(b)),
    "||": lambda a, b: boolean(truth(a) | truth(b)),
}
