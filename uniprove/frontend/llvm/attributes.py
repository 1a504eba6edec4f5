"""Reads flags and attributes. An unfamiliar word is told from a type or a value by what follows it."""

from __future__ import annotations

from uniprove.frontend.llvm.opcodes import CONSTANT_WORDS, FAST_MATH, FLAGS, OPCODES, PREDICATES
from uniprove.frontend.llvm.tokens import Tokens, is_word
from uniprove.frontend.llvm.types import TypeReader
from uniprove.ir.model import NO_ATTRIBUTES, Attributes

_NO_FLAGS: frozenset[str] = frozenset()
_PLAIN_FLAGS = FLAGS | PREDICATES["icmp"] | PREDICATES["fcmp"]
_FAMILIAR = _PLAIN_FLAGS | {"noundef", "align", "cc"}
_TAKE_A_NUMBER = ("align", "cc")
_TAKE_A_STRING = ("section", "partition", "gc")
# Any other word that starts a line after a call is taken for the next instruction.
_COMMON_CALL_ATTRIBUTES = frozenset(
    {"convergent", "nounwind", "readnone", "readonly", "memory", "willreturn"}
)


class AttributeReader:
    def __init__(self, types: TypeReader) -> None:
        self.types = types
        self.groups: dict[str, Attributes] = {}
        self._flag_sets: dict[tuple[str, ...], frozenset[str]] = {}
        self._spellings: dict[str, str] = {}

    def one(self, tokens: Tokens) -> tuple[str, str]:
        if tokens.peek()[:1] == '"':
            key = tokens.string()
            return key, tokens.string() if tokens.accept("=") else ""
        key = tokens.take()
        if tokens.peek() == "(":
            start, tokens.at = tokens.at, tokens.after(tokens.at)
            written = tokens.written(start, tokens.at)
            if written not in self._spellings:
                self._spellings[written] = tokens.spelled(start + 1, tokens.at - 1)
            return key, self._spellings[written]
        if tokens.accept("=") or key in _TAKE_A_NUMBER:
            return key, tokens.take()
        return key, tokens.string() if key in _TAKE_A_STRING else ""

    def before_type(self, tokens: Tokens) -> dict[str, str]:
        found: dict[str, str] = {}
        while self._precedes_type(tokens):
            key, found[key] = self.one(tokens)
        return found

    def flags(self, tokens: Tokens) -> frozenset[str]:
        items, start = tokens.items, tokens.at
        if items[start] in self.types.known:
            return _NO_FLAGS
        while items[tokens.at] in _PLAIN_FLAGS:
            tokens.at += 1
        words = tuple(items[start : tokens.at])
        return self.flag_set(
            words if items[tokens.at] in self.types.known else (*words, *self.before_type(tokens))
        )

    def flag_set(self, words: tuple[str, ...]) -> frozenset[str]:
        found = self._flag_sets.get(words)
        if found is None:
            found = frozenset(words)
            found = self._flag_sets[words] = found - {"fast"} | FAST_MATH if "fast" in found else found
        return found

    def of_parameter(self, tokens: Tokens) -> Attributes:
        found: dict[str, str] = {}
        while tokens.peek()[:1] == '"' or is_word(tokens.peek()):
            key, found[key] = self.one(tokens)
        return found or NO_ATTRIBUTES

    def of_argument(self, tokens: Tokens) -> Attributes:
        """Like `of_parameter`, but a value follows."""
        found: dict[str, str] = {}
        while (token := tokens.items[tokens.at])[:1] != "%" and token not in CONSTANT_WORDS:
            is_attribute = is_word(token) and tokens.items[tokens.after_arguments(tokens.at)] not in (
                ",",
                ")",
            )
            if not is_attribute and token[:1] != '"':
                break
            key, found[key] = self.one(tokens)
        return found or NO_ATTRIBUTES

    def of_function(self, tokens: Tokens, *, in_body: bool = False) -> dict[str, str]:
        found: dict[str, str] = {}
        while True:
            token = tokens.peek()
            if token[:1] == "#" and token[1:].isdigit():
                found |= self.groups.get(tokens.take(), {})  # LLVM too lets a group be undefined
            elif (token[:1] == '"' and token[-1] != ":") or (
                is_word(token) and not (in_body and self._starts_instruction(tokens))
            ):
                if token in ("personality", "prefix", "prologue"):
                    return found
                key, found[key] = self.one(tokens)
            else:
                return found

    def _starts_instruction(self, tokens: Tokens) -> bool:
        token = tokens.peek()
        return token in OPCODES or (token not in _COMMON_CALL_ATTRIBUTES and tokens.starts_line(tokens.at))

    def _precedes_type(self, tokens: Tokens) -> bool:
        token = tokens.items[tokens.at]
        if token in _FAMILIAR:
            return True
        if self.types.starts(tokens, tokens.at):
            return False
        if not is_word(token) or token == "target":
            return token[:1] == '"'
        following = tokens.after_arguments(tokens.at)
        if self.types.starts(tokens, following):
            return True
        token = tokens.items[following]
        is_value = token in CONSTANT_WORDS or token == "asm" or tokens.items[following + 1] in (",", "to")
        return token[:1] == '"' or (is_word(token) and not is_value)
