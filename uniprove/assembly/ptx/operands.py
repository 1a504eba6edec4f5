"""The operands of one PTX instruction. It reads them all before it writes any, if its guard holds."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Mapping
from contextlib import suppress

from uniprove.assembly.builder import number
from uniprove.assembly.constraints import UnreadableError, quoted
from uniprove.assembly.ptx.syntax import Declaration, Line
from uniprove.assembly.registers import Registers
from uniprove.ir.model import Value
from uniprove.ir.types import Type, integer
from uniprove.semantics.table import intrinsic, is_understood

Reader = Callable[..., None]  # of a `Step`, and the groups of its mnemonic's pattern

_INTEGER = re.compile(r"([-+~]?)(0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,64}|0[0-7]{0,22}|[1-9]\d{0,19})U?")
_FLOAT_BITS = {32: re.compile(r"0[fF]([0-9a-fA-F]{8})"), 64: re.compile(r"0[dD]([0-9a-fA-F]{16})")}
_DECIMAL = re.compile(r"-?\d+\.\d*(?:[eE][-+]?\d+)?")
_ODD_WIDTHS = {"pred": 1, "tf32": 32, "e4m3x2": 16, "e5m2x2": 16, "f16x2": 32, "bf16x2": 32}


def bits_of(kind: str) -> int:
    """Of a type, such as `u32`."""
    return _ODD_WIDTHS.get(kind) or int(kind.lstrip("bfsu"))


def declare(registers: Registers, declaration: Declaration) -> None:
    registers.widths[declaration.name] = bits_of(declaration.type)


def integer_literal(text: str) -> int | None:
    if not (match := _INTEGER.fullmatch(text)):
        return 32 if text == "WARP_SZ" else None
    value = int(match[2], 8 if match[2].isdecimal() and match[2][0] == "0" else 0)
    return {"-": -value, "~": ~value}.get(match[1], value)


def _literal(text: str, kind: str) -> int | None:
    width = bits_of(kind)
    if kind[0] in "fb" and width in _FLOAT_BITS and (match := _FLOAT_BITS[width].fullmatch(text)):
        return int(match[1], 16)
    if kind in ("f32", "f64") and _DECIMAL.fullmatch(text):
        with suppress(OverflowError):
            return int.from_bytes(struct.pack(">f" if width == 32 else ">d", float(text)))
    value = None if "f" in kind else integer_literal(text)
    return value if value is None or kind != "pred" else int(value != 0)


def elements(operand: str) -> list[str]:
    """Of a vector in braces, or else the operand alone."""
    return operand[1:-1].split(",") if operand[0] + operand[-1] == "{}" else [operand]


class Step:
    def __init__(self, line: Line, registers: Registers, pointers: Mapping[int, Type]) -> None:
        self.mnemonic, self.registers, self.pointers = line.mnemonic, registers, pointers
        self.builder, self.all_operands = registers.builder, line.operands
        self._guard = self.read(line.guard, "pred") if line.guard else None
        for name in re.findall(r"[^][{}|,+!]+", ",".join(line.operands)) if line.guard else ():
            if name in registers.widths:
                registers.define(name)  # for the lanes that skip the instruction, too
        self._start = len(self.builder.blocks[-1].instructions)
        self._writes: dict[str, Value] = {}

    def unreadable(self) -> UnreadableError:
        return UnreadableError(f"these operands of {quoted(self.mnemonic)}")

    def operands(self, *counts: int) -> tuple[str, ...]:
        if len(self.all_operands) not in counts:
            raise self.unreadable()
        return self.all_operands

    def sources(self, *kinds: str) -> list[Value]:
        """All the operands after the destination."""
        return list(map(self.read, self.operands(len(kinds) + 1)[1:], kinds))

    def read(self, operand: str, kind: str, *, may_be_wider: bool = False) -> Value:
        """Only `cvt` and `st` take a type from the low bits of a register."""
        width = bits_of(kind)
        if kind == "pred" and operand[:1] == "!":
            return self.builder.apply("xor", self.read(operand[1:], kind), 1)
        if (bits := _literal(operand, kind)) is not None:
            return number(bits, width)
        if operand not in self.registers.widths:
            return self._special(operand, width)
        value = self.registers.read(operand)
        if value.type.bits < width or (value.type.bits > width and not may_be_wider):
            raise UnreadableError(f"{width} bits read from {quoted(operand)}")
        return self.builder.resize(value, width)

    def write(self, operand: str, value: Value, extension: str = "") -> None:
        """Only `cvt` and `ld` fill a wider register, by the `extension` that their type has."""
        if operand == "_":
            return
        if extension and (width := self.registers.width(operand)) > value.type.bits:
            value = self.builder.resize(value, width, signed=extension[0] == "s")
        self._writes[operand] = value

    def give(self, *values: Value) -> None:
        """To the first operand, which may be a pair such as `d|p`."""
        destinations = self.all_operands[0].split("|")
        if len(destinations) > len(values):
            raise self.unreadable()
        for destination, value in zip(destinations, values, strict=False):
            self.write(destination, value)

    def finish(self) -> None:
        registers, values = self.registers, list(self._writes.values())
        if self._guard:
            olds = [registers.values.get(name) for name in self._writes]
            pairs = [
                (new, old) for new, old in zip(values, olds, strict=True) if old and old.type == new.type
            ]
            if len(pairs) < len(values):
                raise self.unreadable()
            values = self.builder.guard(self._guard, self._start, pairs)
        for name, value in zip(self._writes, values, strict=True):
            registers.write(name, value)

    def _special(self, operand: str, width: int) -> Value:
        name = "llvm.nvvm.read.ptx.sreg." + re.sub(r"^(cluster|lanemask)_", r"\1.", operand[1:])
        if not re.fullmatch(r"%[a-z]\w*(\.[xyz])?", operand) or not is_understood(intrinsic(name)):
            raise UnreadableError(quoted(operand))
        # Only `%gridid` has more than 32 bits.
        return self.builder.resize(self.builder.call(integer(max(width, 32)), name), width)
