"""Splits PTX into declarations and instructions, and gives each register in a scope a name of its own."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from uniprove.assembly.constraints import UnreadableError, quoted

_NAME = r"[A-Za-z_$%][\w$]*+"
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_PIECE = re.compile(r"[\s;]*+(?:([{}])|([^;]++))")
_DECLARATION = re.compile(r"\.reg\s*\.(pred|b?f16(?:x2)?|[bus](?:8|16|32|64)|f32|f64|b128)\s(.+)", re.DOTALL)
_DECLARED = re.compile(rf"\s*({_NAME})\s*(?:<\s*(\d{{1,3}})\s*>\s*)?")
_INSTRUCTION = re.compile(
    r"(?:@\s*(!?\s*[^\s!]+)\s+)?([a-z]\w*+(?:\s*\.\w++(?:::\w++)*+)*+)(?!\s*:)(.*)", re.DOTALL
)
_OPERAND = re.compile(r"(?:\{[^{}]*\}|\[[^][]*\]|[^,])+")
_USE = re.compile(rf"(?<![\w.$%]){_NAME}")
_MAX_LINES = 2000


class Declaration(NamedTuple):
    name: str
    type: str


class Line(NamedTuple):
    guard: str  # such as `!p`, or empty
    mnemonic: str
    operands: tuple[str, ...]  # without spaces


@lru_cache(maxsize=1024)
def parse(text: str) -> tuple[Declaration | Line, ...]:
    lines = tuple(_lines(_COMMENT.sub(" ", text).rstrip("; \t\r\n")))
    if len(lines) > _MAX_LINES:
        raise UnreadableError(f"more than {_MAX_LINES} instructions and registers")
    return lines


def _lines(text: str) -> Iterator[Declaration | Line]:
    scopes = ChainMap[str, str]()

    def resolved(operand: str) -> str:
        if re.search(r"\w\s+\w", operand):
            raise UnreadableError(quoted(operand))
        return "".join(_USE.sub(lambda use: scopes.get(use[0], use[0]), operand).split())

    for piece in _PIECE.finditer(text):
        brace, body = piece[1], piece[2]
        if brace == "{":
            scopes = scopes.new_child()
        elif len(scopes.maps) == 1 and (brace or body.startswith(".reg")):
            raise UnreadableError("registers that other statements can see")
        elif brace:
            scopes = scopes.parents
        elif declaration := _DECLARATION.fullmatch(body):
            for name in _declared(declaration[2]):
                scopes[name] = f"{name}@{piece.start()}"
                yield Declaration(scopes[name], declaration[1])
        elif match := _INSTRUCTION.fullmatch(body):
            operands = tuple(filter(None, map(resolved, _OPERAND.findall(match[3]))))
            yield Line(resolved(match[1] or ""), "".join(match[2].split()), operands)
        else:
            raise UnreadableError(quoted(body.split()[0]))
    if len(scopes.maps) > 1:
        raise UnreadableError("registers that other statements can see")


def _declared(names: str) -> Iterator[str]:
    for part in names.split(","):
        if not (match := _DECLARED.fullmatch(part)):
            raise UnreadableError(quoted(part))
        yield from (f"{match[1]}{n}" for n in range(int(match[2]))) if match[2] else [match[1]]
