"""The opcodes whose results are not computed, by what they can depend on and do.

No pattern admits a `_dpp` or `_sdwa` form, or a `V_CMPX`, by accident: each must match a whole name.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal

Kind = Literal["function", "crossing", "image.load", "image.sample", "image.store", "output", "effect"]

_ENCODING = r"(?:_t16|_fake16|_opsel|_gfx9)?(?:_e32|_e64)"
_FLOAT = r"F(?:16|32|64)"
_NUMBER = r"(?:[FIUB](?:16|32|64)|UBYTE[0-3])"
_IN_EACH_LANE = rf"""
    (?:ADD|SUB|SUBREV|MUL|MUL_LEGACY|FMA|FMAC|MAD|MAC|MIN|MAX|MIN3|MAX3|MED3|MINMAX|MAXMIN|MINIMUM|MAXIMUM
      |LDEXP|RCP|RCP_IFLAG|RSQ|SQRT|EXP|LOG|SIN|COS|FRACT|TRUNC|CEIL|FLOOR|RNDNE|FREXP_MANT|FREXP_EXP_I(?:16|32)
      |DIV_SCALE|DIV_FMAS|DIV_FIXUP|TRIG_PREOP|PACK_B32)_{_FLOAT}
    |CVT_{_NUMBER}_{_NUMBER}
    |CMP_(?:N?(?:LT|EQ|LE|GT|LG|GE)|O|U|CLASS)_{_FLOAT}
    |CMP_(?:LT|EQ|LE|GT|NE|GE)_[IU]16
    |(?:ADD|SUB|SUBREV|ADD_NC|SUB_NC|MUL_LO|MAD|MIN|MAX|MIN3|MAX3|MED3)_[IU]16
    |(?:MOV|NOT|AND|OR|XOR|LSHLREV|LSHRREV|CNDMASK)_B16|ASHRREV_I16
    |(?:ADD|SUB)_I32|FFBH_[IU]32|(?:ALIGNBIT|ALIGNBYTE|PERM|BFM)_B32|SAD_U(?:8|16|32)|LSHL_ADD_U64"""
_TYPED = r"_V\d+_V\d+(?:_nsa)?(?:_gfx\d+a?)?"
_ATOMIC = r"(?:ADD|SUB|RSUB|INC|DEC|[SU]?MIN|[SU]?MAX|AND|OR|XOR|SWAP|CMPSWAP|CMPST|CMPSTORE|WRXCHG)"

_KINDS: dict[Kind, str] = {
    "function": rf"""V_(?:{_IN_EACH_LANE}){_ENCODING}
        |V_PK_(?:(?:ADD|MUL|FMA|MIN|MAX)_F(?:16|32)|(?:ADD|SUB|MUL_LO|MAD|MIN|MAX)_[IU]16|MOV_B32)
        |V_(?:FMAAK|FMAMK|MADAK|MADMK|FMA_MIX|MAD_MIX)_F32
        |S_(?:BFE_I32|BFE_[IU]64|BFM_B(?:32|64)|BREV_B64|FLBIT_I32(?:_[BI]32|_[BI]64)?|PACK_[LH][LH]_B32_B16)
        |SI_PC_ADD_REL_OFFSET""",
    # These never read what a register holds in an inactive lane.
    "crossing": r"""V_(?:MOV_B32|(?:ADD|SUB|MIN|MAX)_[IUF]32|(?:AND|OR|XOR)_B32)_dpp
        |DS_(?:B?PERMUTE|SWIZZLE)_B32""",
    "image.load": rf"IMAGE_(?:LOAD|LOAD_MIP|GET_RESINFO|SAMPLE_LZ|SAMPLE_L){_TYPED}",
    "image.sample": rf"IMAGE_SAMPLE{_TYPED}",
    "image.store": rf"IMAGE_STORE(?:_MIP)?{_TYPED}",
    "output": r"S_BARRIER|WAVE_BARRIER|S_NOP",
    "effect": rf"""(?:GLOBAL|FLAT)_ATOMIC_{_ATOMIC}(?:_X2|_F32|_F64)?(?:_SADDR)?(?:_RTN)?
        |DS_{_ATOMIC}(?:_RTN)?_[BIUF](?:32|64)(?:_gfx9)?
        |SI_CALL|ATOMIC_FENCE|S_SLEEP|S_WAITCNT|S_SETPRIO|SCHED_BARRIER|LIFETIME_START|LIFETIME_END""",
}
_PATTERNS = {kind: re.compile(pattern, re.VERBOSE) for kind, pattern in _KINDS.items()}
_ALL_DWORDS = re.compile(r"(?!.*(?:16|64_|64$|_PK_|_MIX_))")

RETURNS = frozenset({"S_ENDPGM", "SI_RETURN", "SI_RETURN_TO_EPILOG", "S_SETPC_B64_return"})
STACK_MARKERS = frozenset({"ADJCALLSTACKUP", "ADJCALLSTACKDOWN"})


@cache
def kind_of(opcode: str) -> Kind | None:
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(opcode)), None)


@cache
def takes_plain_immediates(opcode: str) -> bool:
    """Whether an immediate means what a register with its bits would. Not so for 16 or 64 bits."""
    return bool(_ALL_DWORDS.match(opcode.removesuffix("_e64")))


def mask_source(opcode: str) -> int | None:
    """Which source is a lane mask, the implicit VCC coming last."""
    if opcode.startswith("V_DIV_FMAS"):
        return 8
    return 4 if opcode.startswith("V_CNDMASK") else None


def may_read_inactive_lanes(opcode: str, operands: Sequence[object]) -> bool:
    """A fifth control after DPP's usual four would make it fetch from them."""
    return opcode.endswith("_dpp") and len(operands) != (
        6 if "MOV" in opcode else 9 if "_F32" in opcode else 7
    )
