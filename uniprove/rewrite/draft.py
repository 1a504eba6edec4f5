"""A function's text with what it takes to write new instructions into it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import count

from uniprove.decide.explanations import site_of
from uniprove.ir.flow import Flow
from uniprove.ir.graph import closure
from uniprove.ir.model import Argument, Block, Function, Instruction, Module, Value, name_of
from uniprove.ir.types import Type
from uniprove.results import Edit
from uniprove.rewrite.changes import Splice
from uniprove.rewrite.source_edits import source_edit
from uniprove.rewrite.text import ModuleText
from uniprove.semantics.markers import ENTRY_TOKEN, LOOP_TOKEN, TOKENS
from uniprove.semantics.table import row_of

READ_FIRST_LANE, READ_LANE = "llvm.amdgcn.readfirstlane", "llvm.amdgcn.readlane"
FIRST_OVERLOADED = 19  # before this LLVM, lane reads take only i32 and have no suffix

_PRODUCER = re.compile(r"(?:clang|LLVM) version ([0-9]{1,3})\.")
_TYPED_POINTER = re.compile(r"addrspace\([0-9]+\)\*|\b(?:i[0-9]+|float|double)\*")
_OUR_NAME = re.compile(r"%.*\.(?:lane|first)[0-9]*")


def computed(values: Iterable[Value]) -> list[Instruction]:
    return [value for value in values if isinstance(value, Instruction)]


def is_numbered(instruction: Instruction) -> bool:
    return instruction.name[1:].isdecimal()


def is_ours(read: Instruction) -> bool:
    """Whether an earlier patch wrote this lane read, and so has it where it wants it."""
    return any(_OUR_NAME.fullmatch(name_of(value)) for value in (read, read.operands[0]))


def has_overloaded_reads(text: ModuleText) -> bool:
    """Where nothing dates a module, it is taken to be recent."""
    for intrinsic in (READ_FIRST_LANE, READ_LANE):
        if f"@{intrinsic}." in text.code:
            return True
    if producer := _PRODUCER.search(text.code):
        return int(producer[1]) >= FIRST_OVERLOADED
    declares_bare = text.module.functions.keys() & {READ_FIRST_LANE, READ_LANE}
    return not (declares_bare or _TYPED_POINTER.search(text.code))


class Draft:
    """Analyses see the prepared function, whose `flow` this is. Edits go to the instructions as written."""

    def __init__(self, text: ModuleText, function: Function, flow: Flow, *, overloaded: bool) -> None:
        self.text, self.function, self.flow = text, function, flow
        self.overloaded = overloaded
        self._written = {i.name: i for i in function.instructions() if i.name}
        self._terminators = {block.terminator.span: block.terminator for block in function.blocks}
        self._names = {*self._written, *(a.name for a in function.arguments)}
        self._names |= {f"%{block.name}" for block in function.blocks}

    @property
    def module(self) -> Module:
        return self.text.module

    def written(self, instruction: Instruction) -> Instruction | None:
        """None for what preparation made up or inlined."""
        if instruction.name:
            return self._written.get(instruction.name)
        found = self._terminators.get(instruction.span)
        return found if found and found.opcode == instruction.opcode else None

    def is_written(self, value: Value) -> bool:
        """Whether it is a local value that the text can name."""
        return isinstance(value, Argument) or name_of(value) in self._written

    def fresh(self, origin: Instruction, suffix: str) -> str:
        """A name, never a number, so that no other value has to be renumbered."""
        assert origin.block
        stem = re.sub(r"[^\w.]", "_", (origin.name[1:] or origin.block.name).strip('"'), flags=re.ASCII)
        stem = f"%v{stem}" if stem[:1].isdigit() else f"%{stem}"
        names = (f"{stem}.{suffix}{n if n > 1 else ''}" for n in count(1))
        name = next(name for name in names if name not in self._names)
        self._names.add(name)
        return name

    def edit(self, description: str, instruction: Instruction, read: Type | None = None) -> Edit:
        """`read` is the type of the value, if the edit is a `readfirstlane` that the source could have."""
        site = site_of(self.module, instruction)
        return Edit(description, site, source_edit(site.source, read) if site.source and read else "")

    def token_at(self, block: Block) -> str | None:
        """The convergence token for a new lane read: "" if the function uses none, None if none fits."""
        if not self._tokens:
            return ""
        loop = self.flow.loop_of.get(block)
        home, kind = (loop.header, LOOP_TOKEN) if loop else (self.flow.order[0], ENTRY_TOKEN)
        return next((i.name for i in self._tokens if i.block is home and row_of(i) is kind), None)

    def end_of_phis(self, block: Block) -> Instruction:
        """The last instruction that a new lane read may not come before."""
        hearts = [i for i in block.instructions if row_of(i) is LOOP_TOKEN]
        return [*block.phis(), *hearts][-1]

    def mentions(self, instruction: Instruction) -> int:
        """Debug records name values too, and are not among their users."""
        start, stop = self.function.span
        return len(re.findall(rf"{re.escape(instruction.name)}(?![-\w$.])", self.text.code[start:stop]))

    def flags_upstream(self, start: Instruction, varies: Callable[[Value], bool]) -> Iterator[Splice]:
        """Drop the flags that can make a value poison in only some lanes."""

        def sources(user: Instruction) -> Iterable[Instruction]:
            return filter(varies, computed(user.operands)) if user is start or user.opcode != "load" else ()

        for instruction in closure([start], sources):
            if written := self.written(instruction):
                yield from self.text.dropping_flags(written)

    @cached_property
    def _tokens(self) -> list[Instruction]:
        return [i for i in self.flow.position if row_of(i) in TOKENS]
