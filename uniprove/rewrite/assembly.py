"""Applies changes to a module, with the attributes, metadata and declarations that they need."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from uniprove.frontend.call_graph import CallGraph
from uniprove.frontend.llvm.names import spelling
from uniprove.ir.launch import Shape
from uniprove.ir.model import LOCAL_LINKAGES, Function, Module
from uniprove.rewrite.changes import Change, Splice, spliced
from uniprove.rewrite.metadata import FLAT_SIZE, flat_size
from uniprove.rewrite.text import ModuleText, Span

Changes = Mapping[Function, Sequence[Change]]

_GROUP = re.compile(r"#[0-9]+")
_BEFORE_ATTRIBUTES = ("unnamed_addr", "local_unnamed_addr", "addrspace")


class Assembler:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.text = ModuleText(module)
        self.calls = CallGraph(module.definitions)
        self.groups: dict[str, Span] = {}  # what is between the braces of each attribute group
        for entity in self.text.entities:
            if entity.kind == "attributes":
                opening = self.text.code.index("{", entity.rest)
                self.groups[self.text.tokens((entity.rest, opening))[0][0]] = opening + 1, entity.stop - 1

    def patched(self, changes: Changes) -> str:
        return spliced(self.text.text, _Assembly(self).splices(changes))

    def excerpt(self, function: Function, changes: Sequence[Change]) -> str:
        """The patched module without the bodies that the function cannot reach. It is quick to compile."""
        taken = (f for f in self.module.definitions if f.name in self.module.address_taken)
        needed = set(self.calls.with_callees(function, *taken))
        stubs = [self._stub(other) for other in self.module.definitions if other not in needed]
        # With its callers gone, a local function would not be compiled at all.
        header = self.text.tokens(self.text.header(function))
        exported = [Splice(*span, "") for token, span in header if token in LOCAL_LINKAGES]
        return spliced(self.text.text, [*stubs, *exported, *_Assembly(self).splices({function: changes})])

    def _stub(self, function: Function) -> Splice:
        return Splice(*function.span, f"declare void @{spelling(function.name)}()")


class _Assembly:
    """One patched text in the making. Attribute groups are shared, so they are copied, never edited."""

    def __init__(self, assembler: Assembler) -> None:
        self._assembler, self._text, self._module = assembler, assembler.text, assembler.module
        self._new_groups: dict[str, str] = {}

    def splices(self, changes: Changes) -> Iterator[Splice]:
        everything = [change for own in changes.values() for change in own]
        for change in everything:
            yield from change.splices
        # Without `convergent`, a call may be moved to where other lanes are active.
        reading = (f for f, own in changes.items() if any(change.declarations for change in own))
        convergent = self._assembler.calls.with_callers(*reading)
        shapes = {f: change.shape for f, own in changes.items() for change in own if change.shape}
        for function in self._module.definitions:
            if function in convergent or function in shapes:
                yield from self._header(function, function in convergent, shapes.get(function))
        yield from self._call_sites(convergent)

        needed = dict(declaration for change in everything for declaration in change.declarations)
        additions = {
            ("define", "declare"): [needed[name] for name in sorted(needed.keys() - self._module.functions)],
            ("define", "declare", "attributes"): [
                f"attributes {name} = {{ {group} }}" for group, name in self._new_groups.items()
            ],
        }
        yield from (self._text.after_last(kinds, lines) for kinds, lines in additions.items() if lines)

    def _header(self, function: Function, convergent: bool, shape: Shape | None) -> Iterator[Splice]:
        start, brace = self._text.header(function)
        attributes = self._attributes_start(start, brace)
        if convergent and "convergent" not in function.attributes:
            yield Splice(attributes, attributes, " convergent")
        new = {"speculatable": ""} if convergent else {}
        if shape:
            key = f'"{FLAT_SIZE}"'
            new[key] = f'{key}="{flat_size(shape)}"'
            if FLAT_SIZE not in function.attributes:
                yield Splice(attributes, attributes, f" {new[key]}")
        yield from self._restated((attributes, brace), new)

    def _call_sites(self, convergent: Sequence[Function]) -> Iterator[Splice]:
        """A call may be `speculatable` only while its callee is."""
        callees = {function.name for function in convergent if "speculatable" in function.attributes}
        for function in convergent if callees else ():
            for call in function.instructions():
                if call.callee in callees:
                    yield from self._restated(call.span, {"speculatable": ""})

    def _attributes_start(self, start: int, brace: int) -> int:
        """Where function attributes may begin: after the parameters, `unnamed_addr` and the address space."""
        tokens = self._text.tokens((start, brace))
        name = next(n for n, (token, _) in enumerate(tokens) if token.startswith("@"))
        depth, end = 0, brace
        for token, span in tokens[name + 1 :]:
            if not depth and token not in ("(", *_BEFORE_ATTRIBUTES):
                break
            depth += (token == "(") - (token == ")")
            end = span[1]
        return end

    def _restated(self, span: Span, new: Mapping[str, str]) -> Iterator[Splice]:
        """Replace some attributes in a stretch of text, and in copies of the groups that it names."""
        tokens = self._text.tokens(span)
        for n, (token, (start, stop)) in enumerate(tokens):
            if token in new and not new[token]:
                yield self._removing(start, stop)
            elif token in new:
                has_value = n + 2 < len(tokens) and tokens[n + 1][0] == "="
                yield Splice(start, tokens[n + 2][1][1] if has_value else stop, new[token])
            elif group := self._assembler.groups.get(token):
                copy = self._text.rewritten(group, self._restated(group, new)).strip()
                if copy != self._text.rewritten(group, ()).strip():
                    yield Splice(start, stop, self._group(copy)) if copy else self._removing(start, stop)

    def _removing(self, start: int, stop: int) -> Splice:
        return Splice(start - (self._text.code[start - 1] == " "), stop, "")

    def _group(self, attributes: str) -> str:
        if attributes not in self._new_groups:
            # A group may be named and never defined, so every mention counts.
            last = max(int(name[1:]) for name in _GROUP.findall(self._text.code))
            self._new_groups[attributes] = f"#{last + 1 + len(self._new_groups)}"
        return self._new_groups[attributes]
