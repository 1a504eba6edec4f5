"""Reads types. Typed pointers become opaque ones, and unfamiliar types become opaque."""

from __future__ import annotations

import re

from uniprove.frontend.llvm.layout import FLOAT_BITS, Layout, opaque
from uniprove.frontend.llvm.omissions import Kind, Omissions
from uniprove.frontend.llvm.tokens import END, MAX_NESTING, Tokens, is_word
from uniprove.ir.types import VOID, Type

METADATA = opaque("metadata")
MAX_INTEGER_BITS = 2**23

_SUFFIXES = frozenset({"*", "(", "addrspace"})
_INTEGER = re.compile(r"i([1-9][0-9]{0,6})")
_POINTER = re.compile(r"ptr(?: addrspace\(([0-9]{1,8})\))?")
_VECTOR = re.compile(r"<([0-9]{1,10}) x (\w+)>")


class TypeReader:
    def __init__(self, layout: Layout, definitions: dict[str, Tokens], omissions: Omissions) -> None:
        self.layout = layout
        self.omissions = omissions
        self._definitions = definitions  # of named types, each at what follows `type`
        self.names = set(definitions)
        self._entered: set[str] = set()
        self._depth = 0
        self.boolean = layout.integer(1)
        self.known = {name: layout.floating(name) for name in FLOAT_BITS}  # by how they are written
        self.known |= {name: opaque(name) for name in ("token", "label", "x86_amx", "x86_mmx")}
        self.known |= {"void": VOID, "metadata": METADATA}

    def starts(self, tokens: Tokens, index: int) -> bool:
        """Whether a familiar type starts at a token."""
        token = tokens.items[index]
        if token == "[":
            return tokens.items[index + 2] == "x"
        if token in self.known or token in self._definitions or token[:1] in ("<", "{"):
            return True
        return token == "target" or self._simple(token) is not None

    def read(self, tokens: Tokens, *, or_function: bool = False) -> Type:
        """A type. For a function type, its return type."""
        items, start = tokens.items, tokens.at
        known = self.known.get(items[start])
        if known is not None and items[start + 1] not in _SUFFIXES:
            tokens.at = start + 1
            return known
        # Suffixes come first: a pointee is never read, so a struct may point to itself.
        tokens.at = stop = tokens.after_arguments(start) if items[start] == "target" else tokens.after(start)
        pointer, end = self._pointer_suffixes(tokens), tokens.at
        if end > stop and (end > start + 2 or not self.starts(tokens, start)):
            tokens.check_words(start, end)
        if pointer:
            return pointer
        if end > stop and not or_function:
            raise tokens.error("a function type cannot stand here", start)
        tokens.at = start
        written = tokens.written(start, stop)
        found = self.known.get(written) or self._simple(items[start])
        if found is None:
            if self._depth >= 2 * MAX_NESTING:  # a named type is two steps: its name, then its body
                raise tokens.too_deep()
            self._depth += 1
            try:
                found = self._compound(tokens, stop)
            finally:
                self._depth -= 1
            if found.kind != "opaque" or items[start][0] == "%":
                self.known[written] = found
        tokens.at = end
        return found

    def address_space(self, tokens: Tokens) -> int:
        """The number in `addrspace(N)`, or 0 if that does not come next."""
        if not tokens.accept("addrspace"):
            return 0
        tokens.expect("(")
        named = tokens.peek().strip('"') in self.layout.named_spaces
        space = self.layout.named_spaces[tokens.string()] if named else tokens.number()
        tokens.expect(")")
        return space

    def _pointer_suffixes(self, tokens: Tokens) -> Type | None:
        pointer = None
        while tokens.peek() in _SUFFIXES:
            if tokens.peek() == "(":
                tokens.at = tokens.after(tokens.at)
                continue
            after_ptr = tokens.peek(-1) == "ptr" and tokens.peek() == "addrspace"
            pointer = self.layout.pointer(self.address_space(tokens))
            if not after_ptr:
                tokens.expect("*")
        return pointer

    def _simple(self, token: str) -> Type | None:
        if (match := _INTEGER.fullmatch(token)) and int(match[1]) <= MAX_INTEGER_BITS:
            found = self.layout.integer(int(match[1]))
        elif match := _POINTER.fullmatch(token):
            found = self.layout.pointer(int(match[1] or 0))
        elif (m := _VECTOR.fullmatch(token)) and (of := self.known.get(m[2]) or self._simple(m[2])):
            found = self.layout.vector(int(m[1]), of)
        else:
            return None
        self.known[token] = found
        return found

    def _compound(self, tokens: Tokens, stop: int) -> Type:
        start, token = tokens.at, tokens.peek()
        if token[:1] == "%":
            return self._named(tokens)
        if is_word(token) or _VECTOR.fullmatch(token) or (token == "<" and tokens.peek(1) == "vscale"):
            if stop == start + 1 and (token, tokens.peek(-1)) != ("opaque", "type"):
                tokens.unfamiliar("type", start)
            return opaque(tokens.spelled(start, stop))
        if token == "{":
            return self.layout.struct([self.read(tokens) for _ in tokens.listed("{")])
        if token not in ("<", "["):
            raise tokens.expected("a type")
        tokens.take()
        if token == "<" and tokens.peek() == "{":
            found = self.layout.struct([self.read(tokens) for _ in tokens.listed("{")], packed=True)
        else:
            count = tokens.number()
            tokens.expect("x")
            found = (self.layout.vector if token == "<" else self.layout.array)(count, self.read(tokens))
        tokens.expect(">" if token == "<" else "]")
        return found

    def _named(self, tokens: Tokens) -> Type:
        name = tokens.peek()
        definition = self._definitions.get(name)
        if definition is None:
            if self.omissions.excuses(Kind.TYPE, name, tokens):
                self.names.add(name)
                return opaque(name)
            raise tokens.error(f"expected a type, and none is named '{name}'")
        if name in self._entered:
            raise tokens.error(f"the type '{name}' contains itself")
        self._entered.add(name)
        start = definition.at
        try:
            found = self.read(definition, or_function=True)
            definition.expect(END)
        finally:  # a body with a mistake is read twice, and must meet the same one
            definition.at = start
            self._entered.remove(name)
        return opaque(name) if found.kind == "opaque" else self.layout.named(name, found)
