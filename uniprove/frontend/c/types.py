"""The scalar types of C++ on LP64, their spellings and their conversions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class CType:
    """`long long` is `long`: no value can tell them apart. A float is only ever copied, as its bits."""

    name: str
    bits: int
    signed: bool = False
    is_float: bool = False

    @property
    def ir(self) -> str:
        return f"i{self.bits}"

    @property
    def size(self) -> int:
        return max(1, self.bits // 8)

    @property
    def promoted(self) -> CType:
        return INT if self.bits < INT.bits else self

    @property
    def in_memory(self) -> CType:
        return UCHAR if self == BOOL else self

    def wrap(self, number: int) -> int:
        """The value that converting a number to this type gives."""
        if self == BOOL:
            return int(number != 0)
        lowest = -(1 << (self.bits - 1)) if self.signed else 0
        return (number - lowest) % (1 << self.bits) + lowest


BOOL = CType("bool", 1)
CHAR = CType("char", 8, signed=True)
SCHAR, UCHAR = CType("signed char", 8, signed=True), CType("unsigned char", 8)
SHORT, USHORT = CType("short", 16, signed=True), CType("unsigned short", 16)
INT, UINT = CType("int", 32, signed=True), CType("unsigned", 32)
LONG, ULONG = CType("long", 64, signed=True), CType("unsigned long", 64)
HALF = CType("_Float16", 16, is_float=True)
AUTO = CType("auto", 0)

SIGNED = {ctype.bits: ctype for ctype in (SCHAR, SHORT, INT, LONG)}
UNSIGNED = {ctype.bits: ctype for ctype in (UCHAR, USHORT, UINT, ULONG)}

_STANDARD = {
    **{f"int{kind}{bits}_t": ctype for bits, ctype in SIGNED.items() for kind in ("", "_least")},
    **{f"uint{kind}{bits}_t": ctype for bits, ctype in UNSIGNED.items() for kind in ("", "_least")},
    **dict.fromkeys(("size_t", "uintptr_t", "uintmax_t"), ULONG),
    **dict.fromkeys(("ptrdiff_t", "intptr_t", "intmax_t"), LONG),
}
_ONE_WORD = {
    **_STANDARD,
    **{f"std::{name}": ctype for name, ctype in _STANDARD.items()},
    **{"uchar": UCHAR, "ushort": USHORT, "uint": UINT, "ulong": ULONG, "ssize_t": LONG},
    **{"bool": BOOL, "_Bool": BOOL, "auto": AUTO, "_Float16": HALF, "__half": HALF},
    **{"float": CType("float", 32, is_float=True), "double": CType("double", 64, is_float=True)},
}
_SIZES = {"": 32, "int": 32, "char": 8, "short": 16, "int short": 16}
_SIZES |= dict.fromkeys(("long", "int long", "long long", "int long long"), 64)

QUALIFIERS = frozenset({"const", "constexpr", "volatile", "static", "register", "__private"})
TYPE_WORDS = frozenset({*_ONE_WORD, "signed", "unsigned", "char", "short", "int", "long"})


def type_named(words: Sequence[str]) -> CType | None:
    """The type that words such as `const unsigned long` spell, in any order."""
    words = [word for word in words if word not in QUALIFIERS]
    if len(words) == 1 and words[0] in _ONE_WORD:
        return _ONE_WORD[words[0]]
    if words == ["char"]:
        return CHAR
    signs = [word for word in words if word in ("signed", "unsigned")]
    bits = _SIZES.get(" ".join(sorted(word for word in words if word not in signs)))
    if not words or bits is None or len(signs) > 1:
        return None
    return (UNSIGNED if signs == ["unsigned"] else SIGNED)[bits]


def common_type(a: CType, b: CType) -> CType:
    """The usual arithmetic conversions."""
    return max(a.promoted, b.promoted, key=lambda ctype: (ctype.bits, not ctype.signed))
