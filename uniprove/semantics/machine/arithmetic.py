"""The opcodes with an exact meaning: integer arithmetic, comparisons, and the logic of lane masks.

A letter stands for each source and result, the implicit VCC or SCC last:

| `w`, `d` | 32 bits, 64 bits |
| `m` | a lane mask, of which each lane has its own bit |
| `c` | SCC |
| `0` | a modifier; unless it is 0, the results are unknown functions |
| `?` | a last result, a mask or SCC, that is left as an unknown function |
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from uniprove.semantics.machine.builder import Bits

Meaning = Callable[..., Any]


class Exact(NamedTuple):
    sources: str
    results: str
    meaning: Meaning  # from `Bits` to one of them, or to a tuple


# On numbers as on `Bits`, so that it also tells what becomes of an inactive lane's bit.
LOGIC: dict[str, Meaning] = {
    "AND": operator.and_,
    "OR": operator.or_,
    "XOR": operator.xor,
    "ANDN2": lambda a, b: a & ~b,
    "ORN2": lambda a, b: a | ~b,
    "NAND": lambda a, b: ~(a & b),
    "NOR": lambda a, b: ~(a | b),
    "XNOR": lambda a, b: ~(a ^ b),
    "NOT": operator.invert,
}
_RELATIONS = {"EQ": "eq", "NE": "ne", "LG": "ne", "LT": "lt", "LE": "le", "GT": "gt", "GE": "ge"}
_SIZES = {32: "w", 64: "d"}


def _same(a: Bits) -> Bits:
    return a


def _add(a: Bits, b: Bits, carry: Bits | None = None) -> tuple[Bits, Bits]:
    total = a + b
    if carry is None:
        return total, total.compare("ult", a)
    result = total + carry.resize(a.width)
    return result, total.compare("ult", a) | result.compare("ult", total)


def _subtract(a: Bits, b: Bits, borrow: Bits | None = None) -> tuple[Bits, Bits]:
    if borrow is None:
        return a - b, a.compare("ult", b)
    return a - b - borrow.resize(a.width), a.compare("ult", b) | borrow & a.compare("eq", b)


def _add_signed(a: Bits, b: Bits) -> tuple[Bits, Bits]:
    return a + b, ((a ^ a + b) & (b ^ a + b)).compare("slt", 0)


def _subtract_signed(a: Bits, b: Bits) -> tuple[Bits, Bits]:
    return a - b, ((a ^ b) & (a ^ a - b)).compare("slt", 0)


def _reversed(meaning: Meaning) -> Meaning:
    return lambda a, b, *rest: meaning(b, a, *rest)


def _and_nonzero(meaning: Meaning) -> Meaning:
    return lambda *sources: ((result := meaning(*sources)), result.compare("ne", 0))


def _product(a: Bits, b: Bits, is_signed: bool) -> Bits:
    return a.resize(64, is_signed=is_signed) * b.resize(64, is_signed=is_signed)


def _high(product: Bits) -> Bits:
    return (product >> 32).resize(32)


def _low(a: Bits, bits: int, is_signed: bool) -> Bits:
    return a.resize(bits).resize(32, is_signed=is_signed) if is_signed else a & (1 << bits) - 1


def _field(a: Bits, offset: Bits, width: Bits) -> Bits:
    return a >> offset & (a.like(1) << width) - 1


def _signed_field(a: Bits, offset: Bits, width: Bits) -> Bits:
    field, sign = a.ashr(offset) & (a.like(1) << width) - 1, a.like(1) << width >> 1
    return (field ^ sign) - sign


def _scalar_field(a: Bits, control: Bits) -> Bits:
    width = control >> 16 & 127
    return width.compare("ult", 32).choose(_field(a, control, width), a >> control)


def _count(a: Bits) -> Bits:
    return a.intrinsic(f"ctpop.i{a.width}").resize(32)


def _lowest_one(a: Bits) -> Bits:
    return a.compare("ne", 0).choose(_count(~a & a - 1), -1)


def _comparing(predicate: str) -> Meaning:
    return lambda a, b: a.compare(predicate, b)


def _predicates() -> Iterator[tuple[str, str, str]]:
    for relation, ending in _RELATIONS.items():
        for sign, start in (("U", "u"), ("I", "s")):
            yield relation, sign, ending if ending in ("eq", "ne") else start + ending


def _vector(name: str, sources: str, results: str, meaning: Meaning, clamp: str = "") -> dict[str, Exact]:
    """In both encodings. Only the long one has a clamp."""
    return {
        f"V_{name}_e32": Exact(sources, results, meaning),
        f"V_{name}_e64": Exact(sources + clamp, results, meaning),
    }


def _by_sign(sign: str) -> dict[str, Exact]:
    is_signed, start = sign == "I", "s" if sign == "I" else "u"

    def least(a: Bits, b: Bits) -> Bits:
        return a.intrinsic(f"{start}min.i32", b)

    def most(a: Bits, b: Bits) -> Bits:
        return a.intrinsic(f"{start}max.i32", b)

    def narrow(a: Bits) -> Bits:
        return _low(a, 24, is_signed)

    def upper(a: Bits, b: Bits) -> Bits:
        return _high(_product(a, b, is_signed))

    of_three: dict[str, Meaning] = {
        "MIN3": lambda a, b, c: least(least(a, b), c),
        "MAX3": lambda a, b, c: most(most(a, b), c),
        "MED3": lambda a, b, c: most(least(a, b), least(most(a, b), c)),
        "MINMAX": lambda a, b, c: most(least(a, b), c),
        "MAXMIN": lambda a, b, c: least(most(a, b), c),
        "BFE": _signed_field if is_signed else _field,
    }
    wide = Exact("wwd0", "d?", lambda a, b, c: _product(a, b, is_signed) + c)
    return {
        **_vector(f"MIN_{sign}32", "ww", "w", least),
        **_vector(f"MAX_{sign}32", "ww", "w", most),
        **_vector(f"MUL_{sign}32_{sign}24", "ww", "w", lambda a, b: narrow(a) * narrow(b), "0"),
        **_vector(f"MUL_HI_{sign}32_{sign}24", "ww", "w", lambda a, b: upper(narrow(a), narrow(b))),
        **{f"V_{name}_{sign}32_e64": Exact("www", "w", meaning) for name, meaning in of_three.items()},
        f"V_MAD_{sign}32_{sign}24_e64": Exact("www0", "w", lambda a, b, c: narrow(a) * narrow(b) + c),
        f"V_MAD_{sign}64_{sign}32_e64": wide,
        f"V_MAD_{sign}64_{sign}32_gfx11_e64": wide,
        f"V_MUL_HI_{sign}32_e64": Exact("ww", "w", upper),
        f"S_MUL_HI_{sign}32": Exact("ww", "w", upper),
        f"S_MIN_{sign}32": Exact("ww", "w?", least),
        f"S_MAX_{sign}32": Exact("ww", "w?", most),
    }


def _by_size(bits: int) -> dict[str, Exact]:
    size = _SIZES[bits]
    shifts = {"LSHL_B": operator.lshift, "LSHR_B": operator.rshift, "ASHR_I": Bits.ashr}
    rows = {
        f"S_MOV_B{bits}": Exact(size, size, _same),
        f"S_CSELECT_B{bits}": Exact(f"{size * 2}c", size, lambda a, b, scc: scc.choose(a, b)),
        f"S_BCNT1_I32_B{bits}": Exact(size, "wc", _and_nonzero(_count)),
        f"S_FF1_I32_B{bits}": Exact(size, "w", _lowest_one),
        f"S_BITCMP0_B{bits}": Exact(f"{size}w", "c", lambda a, n: (a >> n & 1).compare("eq", 0)),
        f"S_BITCMP1_B{bits}": Exact(f"{size}w", "c", lambda a, n: (a >> n & 1).compare("ne", 0)),
    }
    for name, meaning in LOGIC.items():
        rows[f"S_{name}_B{bits}"] = Exact(
            size * (1 if name == "NOT" else 2), f"{size}c", _and_nonzero(meaning)
        )
    for name, meaning in shifts.items():
        rows[f"S_{name}{bits}"] = Exact(f"{size}w", f"{size}c", _and_nonzero(meaning))
        for encoding in ("e32", "e64") if bits == 32 else ("e64",):
            rows[f"V_{name.replace('_', 'REV_')}{bits}_{encoding}"] = Exact(
                f"w{size}", size, _reversed(meaning)
            )
    for relation, sign, predicate in _predicates():
        if relation != "LG":
            rows |= _vector(f"CMP_{relation}_{sign}{bits}", size * 2, "m", _comparing(predicate))
        if relation != "NE" and (bits == 32 or (sign == "U" and relation in ("EQ", "LG"))):
            rows[f"S_CMP_{relation}_{sign}{bits}"] = Exact(size * 2, "c", _comparing(predicate))
    return rows


_OF_THREE: dict[str, Meaning] = {
    "ADD3_U32": lambda a, b, c: a + b + c,
    "ADD_LSHL_U32": lambda a, b, c: a + b << c,
    "LSHL_ADD_U32": lambda a, b, c: (a << b) + c,
    "LSHL_OR_B32": lambda a, b, c: a << b | c,
    "AND_OR_B32": lambda a, b, c: a & b | c,
    "OR3_B32": lambda a, b, c: a | b | c,
    "XOR3_B32": lambda a, b, c: a ^ b ^ c,
    "XAD_U32": lambda a, b, c: (a ^ b) + c,
    "BFI_B32": lambda a, b, c: a & b | ~a & c,
}


def _scaled_add(shift: int) -> Exact:
    return Exact("ww", "w?", lambda a, b: (a << shift) + b)


EXACT: dict[str, Exact] = {
    **_by_sign("U"),
    **_by_sign("I"),
    **_by_size(32),
    **_by_size(64),
    **{f"V_{name}_e64": Exact("www", "w", meaning) for name, meaning in _OF_THREE.items()},
    **_vector("MOV_B32", "w", "w", _same),
    **_vector("NOT_B32", "w", "w", operator.invert),
    **_vector("AND_B32", "ww", "w", operator.and_),
    **_vector("OR_B32", "ww", "w", operator.or_),
    **_vector("XOR_B32", "ww", "w", operator.xor),
    **_vector("XNOR_B32", "ww", "w", LOGIC["XNOR"]),
    **_vector("BFREV_B32", "w", "w", lambda a: a.intrinsic("bitreverse.i32")),
    **_vector("FFBL_B32", "w", "w", _lowest_one),
    **_vector("ADD_U32", "ww", "w", operator.add, "0"),
    **_vector("SUB_U32", "ww", "w", operator.sub, "0"),
    **_vector("SUBREV_U32", "ww", "w", _reversed(operator.sub), "0"),
    **_vector("ADD_CO_U32", "ww", "wm", _add, "0"),
    **_vector("SUB_CO_U32", "ww", "wm", _subtract, "0"),
    **_vector("SUBREV_CO_U32", "ww", "wm", _reversed(_subtract), "0"),
    **_vector("ADDC_U32", "wwm", "wm", _add, "0"),
    **_vector("SUBB_U32", "wwm", "wm", _subtract, "0"),
    **_vector("SUBBREV_U32", "wwm", "wm", _reversed(_subtract), "0"),
    "V_CNDMASK_B32_e32": Exact("wwm", "w", lambda a, b, bit: bit.choose(b, a)),
    "V_CNDMASK_B32_e64": Exact("0w0wm", "w", lambda a, b, bit: bit.choose(b, a)),
    "V_MOV_B64_PSEUDO": Exact("d", "d", _same),
    "V_MUL_LO_U32_e64": Exact("ww", "w", operator.mul),
    "V_BCNT_U32_B32_e64": Exact("ww", "w", lambda a, b: _count(a) + b),
    "V_MBCNT_LO_U32_B32_e64": Exact("ww", "w", lambda a, b: a.intrinsic("amdgcn.mbcnt.lo", b)),
    "V_MBCNT_HI_U32_B32_e64": Exact("ww", "w", lambda a, b: a.intrinsic("amdgcn.mbcnt.hi", b)),
    "S_MOV_B64_IMM_PSEUDO": Exact("d", "d", _same),
    "S_ADD_U32": Exact("ww", "wc", _add),
    "S_SUB_U32": Exact("ww", "wc", _subtract),
    "S_ADDC_U32": Exact("wwc", "wc", _add),
    "S_SUBB_U32": Exact("wwc", "wc", _subtract),
    "S_ADD_I32": Exact("ww", "wc", _add_signed),
    "S_SUB_I32": Exact("ww", "wc", _subtract_signed),
    "S_MUL_I32": Exact("ww", "w", operator.mul),
    "S_ABS_I32": Exact("w", "wc", _and_nonzero(lambda a: a.compare("slt", 0).choose(a.like(0) - a, a))),
    "S_BREV_B32": Exact("w", "w", lambda a: a.intrinsic("bitreverse.i32")),
    "S_BFE_U32": Exact("ww", "wc", _and_nonzero(_scalar_field)),
    "S_SEXT_I32_I8": Exact("w", "w", lambda a: _low(a, 8, True)),
    "S_SEXT_I32_I16": Exact("w", "w", lambda a: _low(a, 16, True)),
    **{f"S_LSHL{shift}_ADD_U32": _scaled_add(shift) for shift in (1, 2, 3, 4)},
}
