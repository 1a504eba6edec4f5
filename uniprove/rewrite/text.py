"""Where things are in a module's text, and splices that leave the lines around them alone."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from uniprove.frontend.llvm.outline import Entity, entities
from uniprove.frontend.llvm.tokens import END, Tokens, blank_comments
from uniprove.ir.model import Function, Instruction, Module
from uniprove.rewrite.changes import Splice, spliced

Span = tuple[int, int]

_POISON_FLAGS = frozenset({"nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nusw"})
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_SPACES = re.compile(r"[ \t]*")


class ModuleText:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.text = module.source.text
        self.code = blank_comments(self.text)
        self.newline = "\r\n" if self.text.partition("\n")[0].endswith("\r") else "\n"

    @cached_property
    def entities(self) -> list[Entity]:
        return list(entities(self.module.source, self.code))

    def header(self, function: Function) -> Span:
        """From `define` to the opening brace."""
        return function.span[0], self._bodies[function.span[0]]

    def tokens(self, span: Span) -> list[tuple[str, Span]]:
        found = Tokens(self.module.source, self.code, *span)
        return [(token, found.span(n, n + 1)) for n, token in enumerate(found.items) if token != END]

    def operation(self, instruction: Instruction) -> Span:
        """An instruction without its `%name =`, which a numbered one need not have."""
        tokens = self.tokens(instruction.span)
        is_named = len(tokens) > 2 and tokens[1][0] == "="
        return tokens[2 if is_named else 0][1][0], instruction.span[1]

    def renaming(self, instruction: Instruction, name: str) -> Splice:
        return Splice(instruction.span[0], self.operation(instruction)[0], f"{name} = ")

    def substituting(self, instruction: Instruction, names: Mapping[str, str]) -> Iterator[Splice]:
        """Give an instruction other operands. A label or a type may be spelled like a value."""
        tokens = self.tokens(self.operation(instruction))
        for n, (token, span) in enumerate(tokens):
            following = tokens[n + 1][0] if n + 1 < len(tokens) else ""
            is_type = following[:1] in ("%", "*") or tokens[n - 1][0] in ("getelementptr", "inbounds", "load")
            if token in names and not is_type:
                yield Splice(*span, names[token])

    def dropping_flags(self, instruction: Instruction) -> Iterator[Splice]:
        if instruction.flags & _POISON_FLAGS:
            tokens = self.tokens(self.operation(instruction))
            for (token, (start, _)), (_, (stop, _)) in pairwise(tokens[1:]):
                if token not in instruction.flags:
                    return
                if token in _POISON_FLAGS:
                    yield Splice(start, stop, "")

    def copy_of(self, instruction: Instruction, names: Mapping[str, str]) -> str:
        """Its operation on other operands, with no poison flags."""
        splices = [*self.substituting(instruction, names), *self.dropping_flags(instruction)]
        return self.rewritten(self.operation(instruction), splices)

    def rewritten(self, span: Span, splices: Iterable[Splice]) -> str:
        start, stop = span
        return spliced(self.code[start:stop], (Splice(a - start, b - start, new) for a, b, new in splices))

    def before(self, span: Span, lines: Sequence[str]) -> Splice:
        gap = self.newline + self._indent(span[0])
        return Splice(span[0], span[0], "".join(line + gap for line in lines))

    def after(self, span: Span, lines: Sequence[str]) -> Splice:
        """A comment at the end of the line stays where it is."""
        gap, end = self.newline + self._indent(span[0]), self._line_end(span[1])
        if self.code[span[1] : end].strip():
            end = span[1]
        return Splice(end, end, "".join(gap + line for line in lines))

    def after_last(self, kinds: Sequence[str], lines: Sequence[str]) -> Splice:
        """Add top-level lines behind the last entity of these kinds."""
        last = [entity for entity in self.entities if entity.kind in kinds][-1]
        span = last.start, last.start + len(self.code[last.start : last.stop].rstrip())
        if self._line_end(span[1]) == len(self.text):  # a last line with no line end must not get one
            return self.before(span, lines)
        return self.after(span, ["", *lines] if last.body else lines)

    def deleting(self, instruction: Instruction) -> Splice:
        start, stop = instruction.span
        line_start, line_end = self.text.rfind("\n", 0, start) + 1, self._line_end(stop)
        if self.text[line_start:start].strip() or self.text[stop:line_end].strip():
            return Splice(start, stop, "")
        return Splice(line_start, self.text.index("\n", line_end) + 1, "")

    @cached_property
    def _bodies(self) -> dict[int, int]:
        return {entity.start: entity.body for entity in self.entities if entity.body}

    def _indent(self, offset: int) -> str:
        spaces = _SPACES.match(self.text, self.text.rfind("\n", 0, offset) + 1)
        return spaces[0] if spaces else ""

    def _line_end(self, offset: int) -> int:
        rest = _REST_OF_LINE.match(self.text, offset)
        return rest.end() if rest else offset
