"""Writes IR with Python's operators. It folds what is plain, so that equal values are more often one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from uniprove.ir.model import Block, Constant, Instruction, Value, number_of
from uniprove.ir.types import Type, integer
from uniprove.terms.word import ON_NUMBERS, ones, signed

BIT, DWORD, QWORD = integer(1), integer(32), integer(64)
HELPER = "#"  # in the name of a value that is no register of the user's


@cache
def constant(number: int, bits: int = 32) -> Constant:
    wrapped = number & ones(bits)
    return Constant(integer(bits), (number,)) if number == wrapped else constant(wrapped, bits)


@cache
def pointer(space: int) -> Type:
    bits = 32 if space in (3, 5) else 64
    text = f"ptr addrspace({space})" if space else "ptr"
    return Type(text, "pointer", bits, space, size=bits // 8, align=bits // 8, index_bits=bits)


class Emitter:
    """Of one function. What it writes is named after `stem`, and has the place `span` in the text."""

    def __init__(self) -> None:
        self.stem, self.span = "%", (0, 0)
        self.shared: dict[object, Instruction] = {}
        self._counts: dict[str, int] = {}

    def at(self, block: Block) -> Builder:
        return Builder(self, block)

    def fresh_name(self) -> str:
        count = self._counts[self.stem] = self._counts.get(self.stem, 0) + 1
        return f"{self.stem}{HELPER}{count}"


class Builder:
    """Appends to one block, which has no terminator yet."""

    __slots__ = ("block", "emitter")

    def __init__(self, emitter: Emitter, block: Block) -> None:
        self.emitter, self.block = emitter, block

    def emit(self, kind: Type, opcode: str, operands: Sequence[Value], **fields: Any) -> Instruction:
        name = "" if kind.kind == "void" else self.emitter.fresh_name()
        made = Instruction(kind, name, opcode, list(operands), self.block, span=self.emitter.span, **fields)
        self.block.instructions.append(made)
        return made

    def pure(self, kind: Type, opcode: str, *operands: Value, **fields: Any) -> Value:
        """The same lanes run all of a block, so one copy of a ballot serves too."""
        key = self.block, opcode, kind.text, *operands, *fields.values()
        found = self.emitter.shared.get(key)
        if found is None:
            found = self.emitter.shared[key] = self.emit(kind, opcode, operands, **fields)
        return found

    def phi(self, kind: Type, origins: Sequence[Block], operands: Sequence[Value] = ()) -> Instruction:
        made = self.emit(kind, "phi", operands, blocks=tuple(origins))
        self.block.instructions.pop()
        self.block.instructions.insert(len(list(self.block.phis())), made)
        return made

    def call(self, kind: Type, callee: str, *operands: Value) -> Value:
        return self.pure(kind, "call", *operands, callee=callee)

    def binary(self, op: str, a: Value, b: Value) -> Value:
        bits, left, right = a.type.bits, number_of(a), number_of(b)
        if left is not None and right is not None:
            return constant(ON_NUMBERS[op](left, right, bits), bits)
        if left is not None and op in ("add", "mul", "and", "or", "xor"):
            a, b, right = b, a, left
        if right == 0:
            return b if op in ("and", "mul") else a
        if op in ("and", "or") and (right == ones(bits) or a is b):
            return a if op == "and" else b
        return self.pure(a.type, op, a, b)

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        if (known := number_of(condition)) is not None or if_true is if_false:
            return if_true if known else if_false
        if if_true is constant(1, 1) and if_false is constant(0, 1):
            return condition
        return self.pure(if_true.type, "select", condition, if_true, if_false)

    def resize(self, value: Value, bits: int, *, is_signed: bool = False) -> Value:
        if bits == value.type.bits:
            return value
        if (number := number_of(value)) is not None:
            return constant(signed(number, value.type.bits) if is_signed else number, bits)
        opcode = "trunc" if bits < value.type.bits else "sext" if is_signed else "zext"
        return self.pure(integer(bits), opcode, value)

    def split(self, value: Value) -> list[Value]:
        """Into dwords, the low one first."""
        if value.type.bits <= 32:
            return [value]
        if (number := number_of(value)) is not None:
            return [constant(number), constant(number >> 32)]
        if isinstance(value, Instruction) and value.opcode == "machine.concat":
            return value.operands[::-1]
        return [self.resize(value, 32), self.pure(DWORD, "machine.high", value)]

    def join(self, words: Sequence[Value]) -> Value:
        """Of one dword or two."""
        if len(words) == 1:
            return words[0]
        low, high = words
        if (below := number_of(low)) is not None and (above := number_of(high)) is not None:
            return constant(above << 32 | below, 64)
        match low, high:
            case Instruction(opcode="trunc"), Instruction(opcode="machine.high"):
                if low.operands == high.operands:
                    return low.operands[0]
        return self.pure(QWORD, "machine.concat", high, low)

    def ballot(self, bit: Value, wave: int) -> Value:
        if bit is constant(0, 1):
            return constant(0, wave)
        return self.call(integer(wave), f"llvm.amdgcn.ballot.i{wave}", bit)

    def own_bit(self, mask: Value) -> Value:
        if (number := number_of(mask)) in (0, ones(mask.type.bits)):
            return constant(bool(number), 1)
        return self.pure(BIT, "machine.bit", mask)


class Bits:
    """A value with a builder. A plain number beside it takes its width."""

    __slots__ = ("builder", "value")

    def __init__(self, builder: Builder, value: Value) -> None:
        self.builder, self.value = builder, value

    @property
    def width(self) -> int:
        return self.value.type.bits

    def like(self, other: Bits | int) -> Bits:
        return other if isinstance(other, Bits) else Bits(self.builder, constant(other, self.width))

    def _binary(self, op: str, other: Bits | int) -> Bits:
        return Bits(self.builder, self.builder.binary(op, self.value, self.like(other).value))

    def _shift(self, op: str, amount: Bits | int) -> Bits:
        """As the hardware does, by the amount modulo the width."""
        return self._binary(op, self.like(amount).resize(self.width) & self.width - 1)

    def __add__(self, other: Bits | int) -> Bits:
        return self._binary("add", other)

    def __sub__(self, other: Bits | int) -> Bits:
        return self._binary("sub", other)

    def __mul__(self, other: Bits | int) -> Bits:
        return self._binary("mul", other)

    def __and__(self, other: Bits | int) -> Bits:
        return self._binary("and", other)

    def __or__(self, other: Bits | int) -> Bits:
        return self._binary("or", other)

    def __xor__(self, other: Bits | int) -> Bits:
        return self._binary("xor", other)

    def __invert__(self) -> Bits:
        return self ^ -1

    def __lshift__(self, amount: Bits | int) -> Bits:
        return self._shift("shl", amount)

    def __rshift__(self, amount: Bits | int) -> Bits:
        return self._shift("lshr", amount)

    def ashr(self, amount: Bits | int) -> Bits:
        return self._shift("ashr", amount)

    def compare(self, predicate: str, other: Bits | int) -> Bits:
        test = self.builder.pure(BIT, "icmp", self.value, self.like(other).value, predicate=predicate)
        return Bits(self.builder, test)

    def choose(self, if_true: Bits, if_false: Bits | int) -> Bits:
        return Bits(
            self.builder, self.builder.select(self.value, if_true.value, if_true.like(if_false).value)
        )

    def resize(self, bits: int, *, is_signed: bool = False) -> Bits:
        return Bits(self.builder, self.builder.resize(self.value, bits, is_signed=is_signed))

    def intrinsic(self, name: str, *others: Bits) -> Bits:
        operands = (it.value for it in (self, *others))
        return Bits(self.builder, self.builder.call(self.value.type, f"llvm.{name}", *operands))
