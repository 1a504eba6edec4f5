"""Reads PTX. Each instruction must match a pattern in one of the tables."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache

from uniprove.assembly.constraints import UnreadableError, quoted
from uniprove.assembly.ptx import arithmetic, memory, warps
from uniprove.assembly.ptx.operands import Reader, Step, declare
from uniprove.assembly.ptx.syntax import Declaration, parse
from uniprove.assembly.registers import Registers
from uniprove.ir.types import Type

_WIDTHS = {"b": 1, "c": 16, "h": 16, "r": 32, "f": 32, "l": 64, "d": 64, "N": 64, "q": 128}  # by constraint
_READERS = {
    re.compile(pattern): reader
    for part in (arithmetic, memory, warps)
    for pattern, reader in part.INSTRUCTIONS.items()
}


def read(text: str, registers: Registers, pointers: Mapping[int, Type]) -> None:
    for name, operand in registers.operands.items():
        if registers.widths[name] > _WIDTHS.get(operand.code, 0):
            raise UnreadableError(f"the constraint `{operand.code}` on {operand.type}")
        registers.widths[name] = _WIDTHS[operand.code]
    for line in parse(text):
        if isinstance(line, Declaration):
            _require_no_capture(line.name, registers)
            declare(registers, line)
        else:
            reader, parts = _look_up(line.mnemonic)
            step = Step(line, registers, pointers)
            reader(step, *parts)
            step.finish()


def _require_no_capture(declared: str, registers: Registers) -> None:
    """LLVM prints operands as `%r1` and the like, so a register of such a name may hide one."""
    match = re.fullmatch(r"%(p|r[sdq]?|fd?|hh?)\d+@\d+", declared)
    if match and any((it.code == "b") == (match[1] == "p") for it in registers.operands.values()):
        raise UnreadableError(f"a register {quoted(declared)} that may hide an operand")


@lru_cache(maxsize=1024)
def _look_up(mnemonic: str) -> tuple[Reader, tuple[str, ...]]:
    """A reader is given its pattern's groups."""
    for pattern, reader in _READERS.items():
        if match := pattern.fullmatch(mnemonic):
            return reader, match.groups("")
    raise UnreadableError(quoted(mnemonic))
