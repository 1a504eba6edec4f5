"""Reads flags and attributes. An unfamiliar word is told from a type or a value by what follows it."""

from __future__ import annotations

import re
from collections.abc import Container
from functools import cache

from uniprove.frontend.llvm import keywords
from uniprove.frontend.llvm.keywords import ARGUMENTS, KEYWORDS, MODIFIERS, OF_A_CALL, OF_A_PARAMETER
from uniprove.frontend.llvm.numbers import is_range
from uniprove.frontend.llvm.omissions import Kind
from uniprove.frontend.llvm.opcodes import CONSTANT_WORDS, FAST_MATH
from uniprove.frontend.llvm.tokens import Tokens, is_word
from uniprove.frontend.llvm.types import TypeReader
from uniprove.ir.model import MISSING_GROUP, NO_ATTRIBUTES, Attributes
from uniprove.ir.types import Type

_ALIGNMENTS = frozenset(str(1 << power) for power in range(33))


class AttributeReader:
    def __init__(self, types: TypeReader) -> None:
        self.types = types
        self.groups: dict[str, Attributes] = {}
        self.emptied_a_group = False

    def one(self, tokens: Tokens, allowed: Container[str], what: str, lax: bool = False) -> tuple[str, str]:
        """`what` names what is `allowed`. If `lax`, a word that LLVM does not have gets only a note."""
        start, text = tokens.at, ""
        if tokens.peek()[:1] == '"' and ("noundef" in allowed or "nounwind" in allowed):
            # A string attribute must not pass for a keyword, or for metadata.
            key = f'"{key}"' if (key := tokens.string()) in KEYWORDS or key[:1] in "!." else key
            return key, tokens.string() if tokens.accept("=") else ""
        if (key := tokens.take()) in allowed and key not in ARGUMENTS and tokens.peek() not in ("(", "="):
            return key, ""
        if key[:2] == "cc" and key[2:].isdecimal() and "cc" in allowed:
            return "cc", key[2:]
        if tokens.peek() == "(":
            tokens.at = tokens.after(tokens.at)
            text = tokens.spelled(start + 2, tokens.at - 1)
        elif tokens.accept("=") or key in ("align", "cc"):
            text = tokens.take()
        elif key in keywords.TAKE_A_STRING:
            text = tokens.string()
        if key not in allowed:
            tokens.unfamiliar(what, start, tolerated=lax)
            return f'"{key}"' if key in KEYWORDS else key, text
        if key == "align" and text not in _ALIGNMENTS:
            raise tokens.error("an alignment must be a power of two, at most 2^32", start)
        if key in keywords.TAKE_A_TYPE:
            tokens.check_words(start, tokens.at)
        elif not re.fullmatch(ARGUMENTS.get(key, ""), text):
            tokens.unfamiliar(f"{what} with {repr(text[:40]) if text else 'nothing'} for an argument", start)
        return key, text

    def before_type(self, tokens: Tokens, allowed: Container[str], what: str, lax: bool) -> dict[str, str]:
        start, found = tokens.at, dict[str, str]()
        while self._precedes_type(tokens):
            key, found[key] = self.one(tokens, allowed, what, lax)
        for kind in (keywords.LINKAGES, keywords.CONVENTIONS) if len(found) > 1 else ():
            if len(rivals := kind.intersection(found)) > 1:
                raise tokens.error(f"only one of these may be stated: {', '.join(sorted(rivals))}", start)
        return found

    def of_parameter(self, tokens: Tokens, of: Type, *, before_value: bool = False) -> Attributes:
        start, items, found = tokens.at, tokens.items, dict[str, str]()
        while (token := items[tokens.at])[:1] == '"' or (is_word(token) and token not in CONSTANT_WORDS):
            if before_value and items[tokens.after_arguments(tokens.at)] in (",", ")"):
                break
            key, found[key] = self.one(tokens, OF_A_PARAMETER, "attribute of a parameter")
        check_attributes(tokens, found, of, start)
        return found or NO_ATTRIBUTES

    def of_function(self, tokens: Tokens, allowed: Container[str], lax: bool = False) -> Attributes:
        """After a call they end at an unfamiliar word, which may start the next instruction."""
        found, grouped = dict[str, str](), dict[str, str]()
        while (token := tokens.peek()) not in ("personality", "prefix", "prologue") and token[-1:] != ":":
            if token[:1] == "#" and token[1:].isdigit() and not lax:
                grouped |= self._group(tokens)
            elif token in allowed or token[:1] == '"' or (allowed is not OF_A_CALL and is_word(token)):
                key, found[key] = self.one(tokens, allowed, "attribute of a function", lax)
            else:
                break
        return found | grouped  # as in LLVM, a group wins wherever it stands

    def _group(self, tokens: Tokens) -> Attributes:
        name, omissions = tokens.take(), self.types.omissions
        if name in self.groups:
            return self.groups[name]
        if omissions.excuses(Kind.GROUP, name, tokens):
            return {MISSING_GROUP: omissions.stand_in(name)}
        self.emptied_a_group = True
        return {}  # as LLVM does, in a whole module

    def _precedes_type(self, tokens: Tokens) -> bool:
        token = tokens.items[tokens.at]
        if token in MODIFIERS:
            return True
        if self.types.starts(tokens, tokens.at):
            return False
        if not is_word(token):
            return token[:1] == '"'
        following = tokens.after_arguments(tokens.at)
        if self.types.starts(tokens, following):
            return True
        token = tokens.items[following]
        is_value = token in CONSTANT_WORDS or token == "asm" or tokens.items[following + 1] in (",", "to")
        return token[:1] == '"' or (is_word(token) and not is_value)


@cache
def flag_set(words: tuple[str, ...]) -> frozenset[str]:
    return frozenset(words) - {"fast"} | FAST_MATH if "fast" in words else frozenset(words)


def check_attributes(tokens: Tokens, attributes: Attributes, of: Type, index: int) -> None:
    for key, text in attributes.items() if of.kind != "opaque" else ():
        if key in keywords.KINDS and of.scalar.kind not in keywords.KINDS[key]:
            raise tokens.error(f"'{key}' does not apply to {of}", index)
        if key in ("range", "!range") and not is_range(text, of.scalar.bits, is_metadata=key == "!range"):
            raise tokens.error(f"'{text[:60]}' is not a well-formed range of {of}", index)
