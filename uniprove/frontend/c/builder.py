"""Writing one function of LLVM IR as text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from uniprove.frontend.c.types import BOOL, CType


@dataclass(frozen=True)
class Operand:
    """A C value: a register, or a constant within its type's range."""

    type: CType
    value: str | int
    positive: bool = False  # a register that is known to hold 1 or more, such as `warpSize`

    @property
    def constant(self) -> int | None:
        return self.value if isinstance(self.value, int) else None

    @property
    def typed(self) -> str:
        return f"{self.type.ir} {self}"

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return self.value
        if self.type == BOOL:
            return "true" if self.value else "false"
        return str(self.value - (self.value >> (self.type.bits - 1) > 0) * (1 << self.type.bits))


def constant(ctype: CType, number: int) -> Operand:
    return Operand(ctype, ctype.wrap(number))


@dataclass(eq=False)
class TextBlock:
    label: str  # with its `%`
    live: bool = True  # code that never runs is checked like any other, in blocks that are not written
    lines: list[str] = field(default_factory=list)
    terminator: str = ""


class Builder:
    def __init__(self) -> None:
        self.declarations: dict[str, None] = {}
        self._uses: Counter[str] = Counter()
        self._taken: set[str] = set()
        self._temporaries: set[str] = set()
        self._renamed: dict[str, str] = {}
        self._entry = self.block = TextBlock(self.fresh("entry"))
        self._blocks = {self._entry: None}

    def fresh(self, stem: str) -> str:
        """A name for a value or a block, like `stem` and unlike any other."""
        stem = re.sub(r"[^\w.]", "_", stem[:100])
        name = _local(stem)
        while name in self._taken:
            self._uses[stem] += 1
            name = _local(f"{stem}.{self._uses[stem]}")
        self._taken.add(name)
        return name

    def emit(self, stem: str, instruction: str) -> str:
        register = self.fresh(stem)
        self.block.lines.append(f"{register} = {instruction}")
        if "." not in stem:
            self._temporaries.add(register)
        return register

    def compute(self, ctype: CType, instruction: str, stem: str = "") -> Operand:
        return Operand(ctype, self.emit(stem or instruction.partition(" ")[0], instruction))

    def call(self, ctype: CType, callee: str, *arguments: Operand, stem: str = "") -> Operand:
        self.declarations[f"declare {ctype.ir} @{callee}({', '.join(a.type.ir for a in arguments)})"] = None
        call = f"call {ctype.ir} @{callee}({', '.join(a.typed for a in arguments)})"
        return self.compute(ctype, call, stem or callee.split(".")[1])

    def phi(self, incoming: Sequence[tuple[Operand, TextBlock]], stem: str) -> Operand:
        first = incoming[0][0]
        if all(value == first for value, _ in incoming):
            return first
        pairs = ", ".join(f"[ {value}, {block.label} ]" for value, block in incoming)
        return self.compute(first.type, f"phi {first.type.ir} {pairs}", stem)

    def local(self, operand: Operand, stem: str) -> Operand:
        """The operand as an instruction of the current block, which just the lanes that are here compute."""
        if self.block.lines and self.block.lines[-1].startswith(f"{operand} = "):
            self.rename(operand, stem)
            return operand
        return self.compute(operand.type, f"add {operand.typed}, {constant(operand.type, 0)}", stem)

    def rename(self, operand: Operand, stem: str) -> None:
        """Name an intermediate result after the first C variable that holds it."""
        register = str(operand)
        if register in self._temporaries:
            self._temporaries.remove(register)
            if register[1:].partition(".")[0] != stem:
                self._renamed[register] = self.fresh(stem)

    def name_of(self, operand: Operand) -> str:
        """The operand as the finished text spells it."""
        return self._renamed.get(str(operand), str(operand))

    def new_block(self, stem: str) -> TextBlock:
        return TextBlock(self.fresh(stem), self.block.live)

    def enter(self, block: TextBlock) -> None:
        self.block = block
        if block.live:
            self._blocks[block] = None

    def branch(self, condition: Operand, if_true: str, if_false: str) -> tuple[TextBlock, TextBlock]:
        taken, not_taken = self.new_block(if_true), self.new_block(if_false)
        self.block.terminator = f"br {condition.typed}, label {taken.label}, label {not_taken.label}"
        return taken, not_taken

    def merge(self, blocks: Sequence[TextBlock], stem: str) -> None:
        """Go on in a new block that these all lead to."""
        joined = TextBlock(self.fresh(stem), any(block.live for block in blocks))
        for block in blocks:
            self.finish(block, f"br label {joined.label}")
        self.enter(joined)

    def finish(self, block: TextBlock, terminator: str) -> None:
        self.enter(block)
        block.terminator = terminator

    @contextmanager
    def at_entry(self) -> Iterator[None]:
        """Emit where the result dominates every use."""
        current, self.block = self.block, self._entry
        yield
        self.block = current

    def body(self) -> str:
        paragraphs = (
            "\n  ".join((f"{block.label[1:]}:", *block.lines, block.terminator)) for block in self._blocks
        )
        return re.sub(r"%[\w.]+", lambda name: self._renamed.get(name[0], name[0]), "\n\n".join(paragraphs))

    def module(self, signature: str) -> str:
        return "\n".join((f"define {signature} {{", self.body(), "}", "", *self.declarations, ""))


def _local(name: str) -> str:
    return f"%{name}" if name.isascii() else f'%"{name}"'
