"""The loads and stores: what each moves, and which of its operands make up the address."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from uniprove.ir.types import FLAT, GLOBAL, PRIVATE, SHARED


class Access(NamedTuple):
    """A letter for each operand.

    | `d`, `w`, `i` | a part of the address: 64 bits, 32 bits that are not signed, an immediate |
    | `x` | data to store |
    | `k` | an offset in elements, of which `DS_READ2` and `DS_WRITE2` have two |
    | `r` | a buffer's descriptor, which must be that of the stack |
    | `0` | a cache policy or the like; unless it is 0, the access is an opaque effect |
    """

    operands: str
    space: int
    bits: int  # of an element
    is_signed: bool = False
    is_scalar: bool = False
    skipped: int = 0  # the low bits of the register that a store passes over

    @property
    def is_store(self) -> bool:
        return "x" in self.operands


_SIZES = {"BYTE": 8, "SHORT": 16, "DWORD": 32, **{f"DWORDX{n}": 32 * n for n in (2, 3, 4, 8, 16)}}
_SCALAR = re.compile(r"S_LOAD_(DWORD(?:X[2348]|X16)?)_(IMM|SGPR_IMM)(?:_ec)?")
_VECTOR = re.compile(
    r"(GLOBAL|FLAT|SCRATCH|BUFFER)_(LOAD|STORE)_([US]?)(BYTE|SHORT|DWORD(?:X[234])?)"
    r"(?:_D16(?=.*_t16))?(|_SADDR|_SVS|_OFFEN|_OFFSET)(?:_t16)?"
)
_LOCAL = re.compile(r"DS_(READ|WRITE)(2?)_([BUI])(8|16|32|64|96|128)(_gfx9|_t16|_D16_HI)")
# For a load and for a store.
_LAYOUTS = {
    ("GLOBAL", ""): (GLOBAL, "di0", "dxi0"),
    ("GLOBAL", "_SADDR"): (GLOBAL, "dwi0", "wxdi0"),
    ("FLAT", ""): (FLAT, "di0", "dxi0"),
    ("SCRATCH", ""): (PRIVATE, "wi0", "xwi0"),
    ("SCRATCH", "_SADDR"): (PRIVATE, "wi0", "xwi0"),
    ("SCRATCH", "_SVS"): (PRIVATE, "wwi0", "xwwi0"),
    ("BUFFER", "_OFFEN"): (PRIVATE, "wr0i00", "xwr0i00"),
    ("BUFFER", "_OFFSET"): (PRIVATE, "r0i00", "xr0i00"),
}


@cache
def access_of(opcode: str) -> Access | None:
    if match := _SCALAR.fullmatch(opcode):
        return Access("di0" if match[2] == "IMM" else "dwi0", GLOBAL, _SIZES[match[1]], is_scalar=True)
    if (match := _VECTOR.fullmatch(opcode)) and (match[1], match[5]) in _LAYOUTS:
        space, load, store = _LAYOUTS[match[1], match[5]]
        return Access(load if match[2] == "LOAD" else store, space, _SIZES[match[4]], match[3] == "S")
    if match := _LOCAL.fullmatch(opcode):
        is_store, is_high = match[1] == "WRITE", match[5] == "_D16_HI"
        operands = ("wxxkk0" if is_store else "wkk0") if match[2] else "wxi0" if is_store else "wi0"
        if is_store or not is_high:
            return Access(operands, SHARED, int(match[4]), match[3] == "I", skipped=16 * is_high)
    return None


def offsets_of(access: Access, gpu: str) -> range:
    """The immediate offsets that its field holds. One of LDS is taken modulo its 16 bits."""
    generation = int(match[1]) if (match := re.match(r"gfx(1\d(?=\w\w)|\d)", gpu)) else 0
    if access.space == SHARED:
        return range(-(2**15), 2**16)
    if access.is_scalar:  # before gfx8 it counts dwords
        return range(-(2**20) * (generation > 8), 2**20 if generation >= 8 else 1)
    if generation >= 12:
        return range(-(2**23) * ("r" not in access.operands), 2**23)
    if "r" in access.operands:
        return range(4096)
    limit = {9: 4096, 10: 2048, 11: 4096}.get(generation, 1)
    return range(0 if access.space == FLAT or limit == 1 else -limit, limit)
