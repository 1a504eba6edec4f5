"""Writes lane reads for any type, in the types that the back end can take."""

from __future__ import annotations

from collections.abc import Iterable

from uniprove.ir.model import Block, Instruction
from uniprove.ir.types import CONSTANT, FLAT, GLOBAL, SHARED, Type
from uniprove.results import Edit
from uniprove.rewrite.changes import Change, Splice
from uniprove.rewrite.draft import READ_FIRST_LANE, READ_LANE, Draft, is_numbered

_SUFFIXES = {"i1": "i1", "i16": "i16", "i32": "i32", "i64": "i64", "float": "f32", "double": "f64"}
_MAX_BITS = 256


class UnwritableError(Exception):
    """No lane read can be written here. The argument says why."""


def can_read(of: Type, *, overloaded: bool) -> bool:
    if of.kind == "pointer":  # as an integer it would lose its provenance
        return overloaded and of.space in (FLAT, GLOBAL, SHARED, CONSTANT)
    return of.scalar.kind in ("int", "float") and bits_of(of) <= _MAX_BITS


def bits_of(of: Type) -> int:
    return of.scalar.bits * (of.count or 1)


class Reader:
    """Gathers new instructions for one place in `block`. They read the first active lane, or else `lane`."""

    def __init__(self, draft: Draft, origin: Instruction, block: Block, lane: str = "") -> None:
        self.lines: list[str] = []
        self._draft, self._origin, self._lane = draft, origin, lane
        self._declarations: dict[str, str] = {}
        token = draft.token_at(block)
        if token is None:
            raise UnwritableError("no convergence token stands for the lanes that are active there")
        self._bundle = f' [ "convergencectrl"(token {token}) ]' if token else ""
        self._location = f", !dbg {origin.debug}" if origin.debug else ""

    def read(self, of: Type, value: str) -> str:
        """Gives the operation that yields the result, for the caller to name."""
        if not can_read(of, overloaded=self._draft.overloaded):
            raise UnwritableError(f"a lane read cannot take {of}")
        suffix = f"p{of.space}" if of.kind == "pointer" else _SUFFIXES.get(of.text)
        if suffix == "i32" or (suffix and self._draft.overloaded):
            return self._call(of.text, suffix, value)
        bits = bits_of(of)
        words = -(-bits // 32)
        steps = [of.text, f"i{bits}", f"i{32 * words}", "i32" if words == 1 else f"<{words} x i32>"]
        casts = [
            (old, new, resizes)
            for old, new, resizes in zip(steps, steps[1:], (False, True, False), strict=False)
            if old != new
        ]
        for old, new, resizes in casts:
            value = self.define(f"{'zext' if resizes else 'bitcast'} {old} {value} to {new}", "lane")
        operation = self._call("i32", "i32", value) if words == 1 else self._by_word(words, value)
        for old, new, resizes in reversed(casts):
            operation = f"{'trunc' if resizes else 'bitcast'} {new} {self.define(operation)} to {old}"
        return operation

    def define(self, operation: str, suffix: str = "first") -> str:
        name = self._draft.fresh(self._origin, suffix)
        self.lines.append(f"{name} = {operation}")
        return name

    def change(self, edit: Edit, splices: Iterable[Splice]) -> Change:
        return Change(edit, tuple(splices), tuple(self._declarations.items()))

    def _by_word(self, words: int, value: str) -> str:
        vector, operation = f"<{words} x i32>", ""
        for n in range(words):
            so_far = self.define(operation) if operation else "zeroinitializer"
            word = self.define(f"extractelement {vector} {value}, i32 {n}", "lane")
            read = self.define(self._call("i32", "i32", word))
            operation = f"insertelement {vector} {so_far}, i32 {read}, i32 {n}"
        return operation

    def _call(self, of: str, suffix: str, value: str) -> str:
        name = (READ_LANE if self._lane else READ_FIRST_LANE) + (
            f".{suffix}" if self._draft.overloaded else ""
        )
        self._declarations[name] = f"declare {of} @{name}({of}{', i32' if self._lane else ''})"
        lane = f", i32 {self._lane}" if self._lane else ""
        return f"call {of} @{name}({of} {value}{lane}){self._bundle}{self._location}"


def read_result(draft: Draft, value: Instruction) -> Change:
    """Make every use of a value, which must be written in the text, see the first lane's."""
    written, text = draft.written(value), draft.text
    assert written and written.block and value.block
    reader = Reader(draft, written, value.block)
    edit = draft.edit(f"readfirstlane on {value.name}", written, value.type)
    phis = list(written.block.phis())
    last = draft.end_of_phis(written.block) if written in phis else written
    passed = written.block.instructions[: written.block.instructions.index(last) + 1]
    if is_numbered(written) and any(map(is_numbered, passed[passed.index(written) + 1 :])):
        # Numbers must stay in order, so this one cannot move below the other phis.
        names = {written.name: reader.define(reader.read(value.type, written.name))}
        users = (user for user in draft.function.instructions() if written in user.operands)
        splices = [splice for user in users for splice in text.substituting(user, names)]
    else:
        own = draft.fresh(written, "lane")
        operation = reader.read(value.type, own)
        reader.lines.append(f"{written.name} = {operation}")
        splices = [text.renaming(written, own)]
    return reader.change(edit, [*splices, text.after(last.span, reader.lines)])
