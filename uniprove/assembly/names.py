"""The names of helpers: the values and blocks that a statement is read into, which no report shows."""

from __future__ import annotations

import re

from uniprove.ir.model import Instruction

_SUFFIX = re.compile(r"#asm\d+")


def helper_name(written: str, number: int) -> str:
    return f"{written}#asm{number}"


def is_helper(instruction: Instruction) -> bool:
    guards = instruction.opcode == "br" and len(instruction.blocks) == 2
    return bool(_SUFFIX.search(instruction.blocks[0].name if guards else instruction.name))


def as_written(text: str) -> str:
    """With the name of its statement, or of the user's block, in place of each helper's."""
    return _SUFFIX.sub("", text)
