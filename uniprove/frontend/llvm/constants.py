"""Reads constants, constant expressions and the addresses of globals."""

from __future__ import annotations

from collections.abc import Sequence

from uniprove.frontend.llvm import opcodes
from uniprove.frontend.llvm.keywords import KEYWORDS
from uniprove.frontend.llvm.names import symbol_name, unescape
from uniprove.frontend.llvm.numbers import float_bits, integer_bits
from uniprove.frontend.llvm.omissions import Kind
from uniprove.frontend.llvm.opcodes import CASTS, INTEGER_OPERATORS, address_type, can_cast
from uniprove.frontend.llvm.tokens import CLOSERS, Tokens, has_stray_word, is_word
from uniprove.frontend.llvm.types import TypeReader
from uniprove.ir.model import Constant, Global, Instruction, Literal, Undefined, Value
from uniprove.ir.types import Type

MAX_CONTENTS_BYTES = 2**20

_FILLERS: dict[str, int | Undefined] = {
    "zeroinitializer": 0,
    "undef": Undefined.UNDEF,
    "poison": Undefined.POISON,
}


class ConstantReader:
    def __init__(self, types: TypeReader) -> None:
        self.types = types
        self.globals: dict[str, Global] = {}
        self.thread_local: set[Global] = set()
        self.left_out: set[str] = set()  # the globals that an excerpt names and does not declare
        self.mentioned: set[str] = set()  # the globals whose address is used
        self._known: dict[tuple[str, str], Value] = {}  # by type and spelling

    def read(self, tokens: Tokens, of: Type) -> Value:
        start = tokens.at
        token = tokens.items[start]
        # A bracketed constant is looked up whole: long vectors such as shuffle masks repeat.
        stop = self._stop(tokens) if token in CLOSERS or token[-1:].isalpha() else start + 1
        key = of.text, token if stop == start + 1 else tokens.written(start, stop)
        value = self._known.get(key)
        if value is None:
            value = self._parse(tokens, of, stop)
            if isinstance(value, Constant) and "%" not in of.text:
                value = self.types.layout.commons.constants.setdefault(key, value)
            self._known[key] = value
        tokens.at = stop
        return value

    def typed(self, tokens: Tokens) -> Value:
        return self.read(tokens, self.types.read(tokens))

    def contents(self, tokens: Tokens, of: Type) -> bytes | None:
        """Step over an initialiser, and give its bytes if they are all plain numbers."""
        start = tokens.at
        found = self._bytes(tokens, of) if of.kind != "opaque" and of.size <= MAX_CONTENTS_BYTES else None
        if found is None:
            tokens.at = start
            self.read(tokens, of)
        return found

    def mention(self, tokens: Tokens, start: int, stop: int) -> None:
        """Note the globals among tokens that are not otherwise read."""
        self.mentioned.update(symbol_name(token) for token in tokens.items[start:stop] if token[:1] == "@")

    def _stop(self, tokens: Tokens) -> int:
        items, index = tokens.items, tokens.at
        token = items[index]
        if token in ("dso_local_equivalent", "no_cfi"):
            return tokens.after(index + 1)
        if token in CLOSERS or token in opcodes.PLAIN_CONSTANTS or not is_word(token.lstrip("+-")):
            return tokens.after(index)
        if token in opcodes.OPCODES:
            while is_word(items[index + 1]):
                index = tokens.after(index + 2) - 1 if items[index + 1] == "inrange" else index + 1
        return tokens.after_arguments(index)

    def _parse(self, tokens: Tokens, of: Type, stop: int) -> Value:
        start, token = tokens.at, tokens.peek()
        if token[:1] == "@":
            return self._global(tokens, of)
        if token[:1] in ("", "%", ",", ")", "]", "}", ">", "=") or token[-1] == ":" or of.kind == "void":
            raise tokens.expected(f"a value of type {of}")
        text = tokens.spelled(start, stop)
        value: Value | None = None
        if token in INTEGER_OPERATORS or token in CASTS or token == "getelementptr":
            value = self._expression(tokens, of, stop)
        elif of.leaves is not None:
            elements = self._elements(tokens, of, text)
            value = None if elements is None else Constant(of, elements)
        self.mention(tokens, start, stop)
        if value is None:
            tokens.check_words(start, stop)
        return value or Literal(of, text)

    def _global(self, tokens: Tokens, of: Type) -> Global | Literal:
        token = tokens.peek()
        found = self.globals.get(symbol_name(token))
        if found is None:
            if of.kind != "pointer" or not self.types.omissions.excuses(Kind.GLOBAL, token, tokens):
                raise tokens.error(f"use of undefined global '{token}'")
            found = self.globals[symbol_name(token)] = Global(of, symbol_name(token))
            self.left_out.add(found.name)
        if found.type != of:
            raise tokens.error(f"'{token}' has type {found.type}, but {of} is expected")
        self.mentioned.add(found.name)
        return Literal(of, token) if found in self.thread_local else found  # not one address for all lanes

    def _elements(self, tokens: Tokens, of: Type, text: str) -> tuple[int | Undefined, ...] | None:
        token = tokens.peek()
        if token in _FILLERS:
            return (_FILLERS[token],) * len(of.leaves or ())
        parts: list[Value] = []
        if token == "splat" and of.kind == "vector":
            tokens.take()
            tokens.expect("(")
            parts = [self.read(tokens, self._member_type(tokens, of.scalar))] * of.count
            tokens.expect(")")
        elif token in CLOSERS and of.kind in ("vector", "array", "struct"):
            for index, member in enumerate(self._open(tokens, of)):
                parts.append(self.read(tokens, self._member_type(tokens, member, index)))
            self._close(tokens, of)
        elif token.startswith('c"') and of.kind == "array" and of.members[0].text == "i8":
            return tuple(self._string(tokens, of))
        else:
            bits = self._scalar(tokens, of, text)
            return None if bits is None else (bits,)
        plain = [part for part in parts if isinstance(part, Constant)]
        return (
            tuple(element for part in plain for element in part.elements)
            if len(plain) == len(parts)
            else None
        )

    def _scalar(self, tokens: Tokens, of: Type, text: str) -> int | None:
        bits = None
        if of.kind == "int":
            bits = integer_bits(text, of.bits)
        elif of.kind == "float":
            bits = float_bits(text, of)
        elif of.kind == "pointer" and text == "null":
            bits = 0
        is_whole = tokens.peek() not in KEYWORDS or text[-1] == ")" or tokens.peek(1)[:1] == "@"
        unfamiliar = is_word(tokens.peek()) and is_whole and text[1:3] != "0x" and not text[1:].isdigit()
        if bits is None and not unfamiliar and not (of.kind == "float" and of.bits > 64):
            raise tokens.expected(f"a value of type {of}")
        return bits

    def _bytes(self, tokens: Tokens, of: Type) -> bytes | None:
        token = tokens.peek()
        if token == "zeroinitializer":
            tokens.take()
            return bytes(of.size)
        if token.startswith('c"') and of.kind == "array" and of.members[0].text == "i8":
            return self._string(tokens, of)
        if token in CLOSERS and of.kind in ("array", "struct"):
            found = bytearray()
            for index, member in enumerate(self._open(tokens, of)):
                part = self._bytes(tokens, self._member_type(tokens, member, index))
                if part is None:
                    return None
                found += bytes(of.offsets[index] - len(found)) + part if of.offsets else part
            self._close(tokens, of)
            return bytes(found).ljust(of.size, b"\0")
        value, width = self.read(tokens, of), of.scalar.bits
        if not isinstance(value, Constant) or not width or width % 8:
            return None
        parts = [bits.to_bytes(width // 8, "little") for bits in value.elements if isinstance(bits, int)]
        return b"".join(parts).ljust(of.size, b"\0") if len(parts) == len(value.elements) else None

    def _string(self, tokens: Tokens, of: Type) -> bytes:
        data = unescape(tokens.peek()[2:-1])
        if len(data) != of.count:
            raise tokens.error(f"this string has {len(data)} bytes, but its type is {of}")
        tokens.take()
        return data

    def _open(self, tokens: Tokens, of: Type) -> Sequence[Type]:
        """Step into an aggregate, and give the types of its members."""
        if of.kind == "struct":
            tokens.accept("<")
            tokens.expect("{")
            return of.members
        tokens.expect("<" if of.kind == "vector" else "[")
        return of.members * min(of.count, len(tokens.items))  # a larger count fails where the text ends

    def _close(self, tokens: Tokens, of: Type) -> None:
        tokens.expect({"struct": "}", "vector": ">", "array": "]"}[of.kind])
        if of.kind == "struct":
            tokens.accept(">")

    def _member_type(self, tokens: Tokens, expected: Type, index: int = 0) -> Type:
        if index:
            tokens.expect(",")
        start = tokens.at
        if (found := self.types.read(tokens)) != expected:
            raise tokens.error(f"this element has type {found}, but {expected} is expected", start)
        return expected

    def _expression(self, tokens: Tokens, of: Type, stop: int) -> Instruction | None:
        start, opcode = tokens.at, tokens.take()
        if "inrange" in tokens.items[start:stop] or has_stray_word(tokens.written(start, stop)):
            return None
        flags = set()
        while tokens.peek() in opcodes.FLAGS_OF.get(opcode, ()):
            flags.add(tokens.take())
        tokens.expect("(")
        element = None
        if opcode == "getelementptr":
            element = self.types.read(tokens)
            tokens.expect(",")
        operands = [self.typed(tokens)]
        while tokens.accept(","):
            operands.append(self.typed(tokens))
        named = [operand.type for operand in operands]
        if element is not None:
            fits = address_type(self.types.layout, element, operands) == of
        elif opcode in CASTS:
            tokens.expect("to")
            fits = self.types.read(tokens) == of and len(named) == 1 and can_cast(opcode, named[0], of)
        else:
            fits = named == [of, of] and of.scalar.kind == "int"
        tokens.expect(")")
        if any(isinstance(operand, Literal) for operand in operands):
            return None
        if fits:
            return Instruction(of, "", opcode, operands, flags=frozenset(flags), element=element)
        if any(involved.kind == "opaque" for involved in (of, element or of, *named)):
            return None
        raise tokens.error(f"this '{opcode}' does not give a value of type {of}", start)
