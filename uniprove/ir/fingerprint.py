"""A digest of what functions say, which does not change with where in a module they stand."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import fields
from operator import attrgetter
from typing import Any

from uniprove.ir.model import Argument, Block, Function, Instruction, Module

_POSITIONS = ("span", "debug", "block")


def _content(kind: type[Any], *apart: str) -> attrgetter[tuple[object, ...]]:
    """Every field but those, so that a new one cannot be forgotten."""
    return attrgetter(*(field.name for field in fields(kind) if field.name not in (*_POSITIONS, *apart)))


_OF_A_FUNCTION, _OF_AN_INSTRUCTION = _content(Function, "blocks"), _content(Instruction, "name", "operands")


class Fingerprints:
    """For the functions of one module."""

    def __init__(self, module: Module) -> None:
        self._target = repr((module.triple, module.pointers, module.is_excerpt))
        self._digests: dict[Function, str] = {}
        # By the identity of what they spell, which the module keeps alive. Most instructions are alike.
        self._spellings: dict[int, str] = {}
        self._forms: dict[tuple[int, ...], str] = {}

    def of(self, functions: Iterable[Function]) -> str:
        return " ".join([self._target, *map(self._digest, functions)])

    def _digest(self, function: Function) -> str:
        if function not in self._digests:
            words = list(map(self._spell, _OF_A_FUNCTION(function)))
            for block in function.blocks:
                words.append(self._spell(block))
                words += map(self._line, block.instructions)
            self._digests[function] = hashlib.sha256(ascii(words).encode()).hexdigest()
        return self._digests[function]

    def _line(self, instruction: Instruction) -> str:
        content = _OF_AN_INSTRUCTION(instruction)
        if (form := self._forms.get(key := tuple(map(id, content)))) is None:
            form = self._forms[key] = _short(repr(list(map(self._spell, content))))
        return "\0".join([instruction.name, form, *map(self._spell, instruction.operands)])

    def _spell(self, item: object) -> str:
        if isinstance(item, Instruction):
            return item.name if item.block else repr(self._line(item))
        if (spelling := self._spellings.get(id(item))) is None:
            spelling = self._spellings[id(item)] = _short(repr(self._plain(item)))
        return spelling

    def _plain(self, item: object) -> object:
        match item:
            case Block():
                return item.name
            case Argument():
                return item.name, item.type, self._plain(item.attributes)
            case Mapping():
                return sorted(item.items())
            case frozenset():
                return sorted(item)
            case tuple() | list():
                return list(map(self._spell, item))
        return item


def _short(text: str) -> str:
    return hashlib.blake2b(ascii(text).encode(), digest_size=12).hexdigest()
