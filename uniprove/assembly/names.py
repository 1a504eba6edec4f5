"""The names of helpers: the values and blocks that a statement is read into, which no report shows."""

from __future__ import annotations

import re

from uniprove.ir.model import Block, Instruction

_SUFFIX = re.compile(r"#asm\d+")


def helper_name(written: str, number: int) -> str:
    return f"{written}#asm{number}"


def is_helper(part: Instruction | Block) -> bool:
    if isinstance(part, Instruction) and part.opcode == "br":
        part = part.blocks[0]
    return bool(_SUFFIX.search(part.name))


def as_written(text: str) -> str:
    """With the name of its statement, or of the user's block, in place of each helper's."""
    return _SUFFIX.sub("", text)
