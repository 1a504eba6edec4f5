"""One lane's integer operations, as LangRef defines them. A value is an unsigned int, or None for poison."""

import operator


class Undefined(Exception):
    """The program has undefined behaviour."""


def signed(value, width):
    return value - (1 << width) if value >> (width - 1) else value


_RING = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
_BITWISE = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
_DIVISIONS = ("udiv", "urem", "sdiv", "srem")
_SHIFTS = ("shl", "lshr", "ashr")
BINARY = (*_RING, *_BITWISE, *_DIVISIONS, *_SHIFTS)
CASTS = ("trunc", "zext", "sext", "ptrtoint", "inttoptr")
EXTREMES = ("umin", "umax", "smin", "smax")


def binary(opcode, flags, width, a, b):
    if opcode in _DIVISIONS:
        return _divide(opcode, flags, width, a, b)
    if a is None or b is None:
        return None
    if opcode in _BITWISE:
        return None if "disjoint" in flags and a & b else _BITWISE[opcode](a, b)
    if opcode in _RING:
        operation = _RING[opcode]
        return _fitted(flags, width, operation(a, b), operation(signed(a, width), signed(b, width)))
    if b >= width:
        return None
    if opcode == "shl":
        return _fitted(flags, width, a << b, signed(a, width) << b)
    if "exact" in flags and a % (1 << b):
        return None
    return ((signed(a, width) if opcode == "ashr" else a) >> b) % (1 << width)


def _fitted(flags, width, as_unsigned, as_signed):
    result = as_unsigned % (1 << width)
    if ("nuw" in flags and result != as_unsigned) or ("nsw" in flags and signed(result, width) != as_signed):
        return None
    return result


def _divide(opcode, flags, width, a, b):
    if not b:
        raise Undefined("division by zero or poison")
    if opcode[0] == "s" and signed(b, width) == -1 and a in (None, 1 << (width - 1)):
        raise Undefined("signed division overflows")
    if a is None:
        return None
    if opcode[0] == "s":
        a, b = signed(a, width), signed(b, width)
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    remainder = a - quotient * b
    if "exact" in flags and remainder:
        return None
    return (quotient if opcode.endswith("div") else remainder) % (1 << width)


def compare(predicate, flags, width, a, b):
    if a is None or b is None or ("samesign" in flags and (a ^ b) >> (width - 1)):
        return None
    if predicate[0] == "s":
        a, b = signed(a, width), signed(b, width)
    return int(getattr(operator, predicate[-2:])(a, b))


def cast(opcode, flags, old_width, width, a):
    if a is None or ("nneg" in flags and signed(a, old_width) < 0):
        return None
    if opcode == "sext":
        return signed(a, old_width) % (1 << width)
    return _fitted(flags, width, a, signed(a, old_width))


def extreme(name, width, values):
    if None in values:
        return None
    key = (lambda value: signed(value, width)) if name[0] == "s" else None
    return (min if name.endswith("min") else max)(values, key=key)


def intrinsic(name, width, values):
    """`llvm.NAME`, for the integer intrinsics that `opt` makes of plain arithmetic."""
    if None in values:
        return None
    top = (1 << width) - 1
    match name.split("."), values:
        case [kind, *_], _ if kind in EXTREMES:
            return extreme(kind, width, values)
        case ["ctpop", *_], [a]:
            return a.bit_count()
        case ["abs", *_], [a, strict]:
            return None if strict and a == 1 << (width - 1) else abs(signed(a, width))
        case ["usub", "sat", *_], [a, b]:
            return max(a - b, 0)
        case ["uadd", "sat", *_], [a, b]:
            return min(a + b, top)
        case ["fshl", *_], [a, b, count]:
            return (a << width | b) << count % width >> width & top
    raise NotImplementedError(f"llvm.{name}")
