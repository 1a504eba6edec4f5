"""Makes the instructions of one statement. They all have its source position."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

from uniprove.assembly.names import helper_name
from uniprove.ir.model import Block, Constant, Instruction, Undefined, Value
from uniprove.ir.types import VOID, Type, integer
from uniprove.semantics.effects import NONE, Effects
from uniprove.semantics.table import operation_of
from uniprove.terms.word import ones

BOOL, I32 = integer(1), integer(32)


def number(value: int, width: int) -> Constant:
    return Constant(integer(width), (value & ones(width),))


def value_of(operand: Value) -> int | None:
    """The bits of a constant scalar."""
    element = operand.elements[0] if isinstance(operand, Constant) and operand.type.bits else None
    return element if isinstance(element, int) else None


def effects_of(instructions: Sequence[Instruction]) -> Effects:
    return Effects.of_all(operation_of(i).effects for i in instructions if i.opcode != "br")


def _given_not(condition: Value, value: Value) -> Value:
    """After `@p` and `@!p` have both written a register, nothing is left of what it held before."""

    def negates(a: Value, b: Value) -> bool:
        if not isinstance(a, Instruction) or a.opcode != "xor":
            return False
        return a.operands[0] is b and value_of(a.operands[1]) == 1

    if isinstance(value, Instruction) and value.opcode == "select":
        earlier, chosen, _ = value.operands
        if negates(condition, earlier) or negates(earlier, condition):
            return chosen
    return value


class Builder:
    """`numbers` keeps names apart within a function. The first block continues the statement's own."""

    def __init__(self, call: Instruction, numbers: Iterator[int]) -> None:
        assert call.block
        self._call, self._numbers, self._home = call, numbers, call.block.name
        self.blocks = [Block(self._home)]

    @property
    def instructions(self) -> list[Instruction]:
        return [instruction for block in self.blocks for instruction in block.instructions]

    def emit(self, of: Type, opcode: str, *operands: Value, **fields: Any) -> Instruction:
        call, block = self._call, self.blocks[-1]
        name = "" if of.kind == "void" else helper_name(call.name or "%asm", next(self._numbers))
        made = Instruction(
            of, name, opcode, list(operands), block, span=call.span, debug=call.debug, **fields
        )
        if call.token and effects_of([made]).convergent:
            made.token = call.token
        block.instructions.append(made)
        return made

    def call(self, of: Type, callee: str, *operands: Value) -> Instruction:
        return self.emit(of, "call", *operands, callee=callee)

    def repeat(self) -> Instruction:
        """The statement's call, as a helper."""
        made = self._call.copy(self.blocks[-1])
        made.name = helper_name(made.name, next(self._numbers))
        self.blocks[-1].instructions.append(made)
        return made

    def apply(self, name: str, *operands: Value | int) -> Instruction:
        """An opcode or an intrinsic whose result, and any plain number, has its first value's type."""
        of = next(operand.type for operand in operands if not isinstance(operand, int))
        values = (number(operand, of.bits) if isinstance(operand, int) else operand for operand in operands)
        return (self.call if name.startswith("llvm.") else self.emit)(of, name, *values)

    def lanewise(self, width: int, mnemonic: str, *operands: Value) -> Instruction:
        return self.emit(integer(width), "asm.lanewise", *operands, predicate=mnemonic)

    def shift(self, opcode: str, value: Value, amount: Value) -> Value:
        """An amount past the width counts as the width."""
        if (known := value_of(amount)) is not None and known < value.type.bits:
            return self.apply(opcode, value, known)
        return self.apply({"shl": "ptx.shl", "lshr": "ptx.shr.u", "ashr": "ptx.shr.s"}[opcode], value, amount)

    def compare(self, predicate: str, a: Value, b: Value) -> Instruction:
        return self.emit(BOOL, "icmp", a, b, predicate=predicate)

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Instruction:
        return self.emit(if_true.type, "select", condition, if_true, if_false)

    def resize(self, value: Value, width: int, *, signed: bool = False) -> Value:
        if width == value.type.bits:
            return value
        return self.emit(
            integer(width), "trunc" if width < value.type.bits else "sext" if signed else "zext", value
        )

    def split(self, value: Value, count: int) -> list[Value]:
        """Into equal parts, the lowest first."""
        width = value.type.bits // count
        return [
            self.resize(self.apply("lshr", value, n * width) if n else value, width) for n in range(count)
        ]

    def join(self, parts: Sequence[Value]) -> Value:
        width = parts[0].type.bits
        wide = (self.resize(part, width * len(parts)) for part in parts)
        placed = [self.apply("shl", part, n * width) if n else part for n, part in enumerate(wide)]
        return reduce(lambda low, high: self.apply("or", low, high), placed)

    def call_for_pair(self, callee: str, *operands: Value) -> list[Value]:
        """An intrinsic that gives a word and a predicate."""
        pair = self.call(Type("{ i32, i1 }", "struct", members=(I32, BOOL)), callee, *operands)
        return self.fields(pair)

    def fields(self, struct: Value) -> list[Value]:
        return [
            self.emit(of, "extractvalue", struct, indices=(n,)) for n, of in enumerate(struct.type.members)
        ]

    def garbage(self, width: int) -> Value:
        """What a register holds before it is written."""
        return self.apply("freeze", Constant(integer(width), (Undefined.POISON,)))

    def guard(self, condition: Value, start: int, writes: Sequence[tuple[Value, Value]]) -> list[Value]:
        """Run the last block's instructions from `start` only under a condition. Gives, for each pair of a
        new value and an old one, the one that a lane is left with.
        """
        above = self.blocks[-1]
        guarded = above.instructions[start:]
        if effects_of(guarded) == NONE:
            return [self.select(condition, new, _given_not(condition, old)) for new, old in writes]
        del above.instructions[start:]
        taken, after = (Block(helper_name(self._home, next(self._numbers))) for _ in range(2))
        self.emit(VOID, "br", condition, blocks=(taken, after))
        self.blocks.append(taken)
        for instruction in guarded:
            instruction.block = taken
        taken.instructions += guarded
        self.emit(VOID, "br", blocks=(after,))
        self.blocks.append(after)
        return [self.emit(new.type, "phi", new, old, blocks=(taken, above)) for new, old in writes]
