"""The bits of integer and floating-point literals."""

from __future__ import annotations

import math
import re
import struct
from fractions import Fraction

from uniprove.ir.types import Type

_FRACTION_BITS = {"half": 10, "bfloat": 7, "float": 23, "double": 52, "fp128": 112}
_DOUBLE_FRACTION_BITS = _FRACTION_BITS["double"]

_DECIMAL_INTEGER = re.compile(r"-?[0-9]{1,4000}")
_HEX_INTEGER = re.compile(r"([us])0x([0-9A-Fa-f]+)")
_RAW_FLOAT = re.compile(r"(f0x|0x[HRK])([0-9A-Fa-f]+)")
_RAW_PREFIXES = {"half": "0xH", "bfloat": "0xR", "x86_fp80": "0xK"}
_SWAPPED_FLOAT = re.compile(r"0x[LM]([0-9A-Fa-f]{16})([0-9A-Fa-f]{16})")  # the low half comes first
_DOUBLE_BITS = re.compile(r"0x([0-9A-Fa-f]{1,16})")
_DECIMAL_FLOAT = re.compile(r"[-+]?[0-9]{1,1000}\.[0-9]{0,2000}(?:[eE][-+]?[0-9]{1,4})?")
_HEX_FLOAT = re.compile(r"[-+]?0x([0-9A-Fa-f]+)\.([0-9A-Fa-f]*)[pP]([-+]?[0-9]{1,5})")
_SPECIAL_FLOAT = re.compile(r"[-+]?(inf|qnan|nan|snan)(?:\(0x([0-9A-Fa-f]+)\))?")


def integer_bits(text: str, width: int, *, wraps: bool = True) -> int | None:
    if width == 1 and text in ("true", "false"):
        return int(text == "true")
    if _DECIMAL_INTEGER.fullmatch(text):
        value = int(text)
    elif match := _HEX_INTEGER.fullmatch(text):
        value = int(match[2], 16)
        if match[1] == "s" and value:  # LLVM takes the highest set bit for the sign
            value -= 1 << value.bit_length()
    else:
        return None
    return value % (1 << width) if wraps or -1 << width - 1 <= value < 1 << width else None


def is_range(text: str, width: int, *, is_metadata: bool) -> bool:
    """Whether `i8 0, 9`, or as metadata `i8 0, i8 9, ...`, gives intervals that neither touch nor overlap."""
    pair, size = rf"i{width} ([-\w]+), {f'i{width} ' * is_metadata}([-\w]+)", 1 << width
    written = [bound for bounds in re.findall(pair, text) for bound in bounds]
    bounds = [n for bound in written if (n := integer_bits(bound, width, wraps=is_metadata)) is not None]
    if len(bounds) < len(written) or not re.fullmatch(f"{pair}(, {pair})*" if is_metadata else pair, text):
        return False
    steps = [(after - before) % size for before, after in zip(bounds, bounds[1:] + bounds[:1], strict=True)]
    return (all(steps) and sum(steps) == size) or (bounds == [0, 0] and not is_metadata)


def float_bits(text: str, of: Type) -> int | None:
    if match := _RAW_FLOAT.fullmatch(text):
        fits = match[1] in ("f0x", _RAW_PREFIXES.get(of.text)) and len(match[2]) * 4 <= of.bits
        return int(match[2], 16) if fits else None
    if of.bits == 128 and (match := _SWAPPED_FLOAT.fullmatch(text)):
        return int(match[2] + match[1], 16)
    if of.text not in _FRACTION_BITS:
        return None
    fraction_bits = _FRACTION_BITS[of.text]
    infinity = (1 << of.bits - 1) - (1 << fraction_bits)
    quiet = 1 << fraction_bits - 1
    sign = text.startswith("-") << of.bits - 1
    if match := _SPECIAL_FLOAT.fullmatch(text):
        payload = int(match[2] or "0", 16) % quiet
        return sign | infinity | {"inf": 0, "snan": payload or 1}.get(match[1], quiet | payload)
    if match := _DOUBLE_BITS.fullmatch(text):
        bits = int(match[1], 16)
        sign = bits >> 63 << of.bits - 1
        [double] = struct.unpack("<d", bits.to_bytes(8, "little"))
        if not math.isfinite(double):
            payload = bits % (1 << _DOUBLE_FRACTION_BITS) << fraction_bits >> _DOUBLE_FRACTION_BITS
            return sign | infinity | payload
        value = Fraction(double)
    elif match := _HEX_FLOAT.fullmatch(text):
        value = int(match[1] + match[2], 16) * Fraction(2) ** (int(match[3]) - 4 * len(match[2]))
    elif _DECIMAL_FLOAT.fullmatch(text):
        value = Fraction(text)
    else:
        return None
    return sign | min(_nearest(abs(value), of.bits - 1 - fraction_bits, fraction_bits), infinity)


def _nearest(value: Fraction, exponent_bits: int, fraction_bits: int) -> int:
    """The encoding of the nearest float, ties to even."""
    if not value:
        return 0
    lowest = 2 - (1 << exponent_bits - 1)
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    exponent = max(lowest, exponent - (value < Fraction(2) ** exponent))
    # The hidden bit, or a carry out of the fraction, raises the exponent field.
    return (exponent - lowest << fraction_bits) + round(value * Fraction(2) ** (fraction_bits - exponent))
