"""Cuts a module into its top-level entities, without tokenising them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from uniprove.errors import InputError, Source
from uniprove.frontend.llvm.tokens import CLOSERS

_HEAD = r"""(?<![-\w$.%@!\#]) (?:
      (?P<keyword> define | declare | attributes | source_filename | deplibs | uselistorder(?:_bb)?
                 | module(?=\s+asm) | target(?=\s+(?:triple|datalayout)) ) (?![-\w$.:])
    | (?P<name> [%@!$^] (?:[-\w$.\\]++ | "[^"]*+") ) \s*+ = )"""
_ENTITY = re.compile(rf"\s*+{_HEAD}", re.ASCII | re.VERBOSE)
_STEP = re.compile(rf"""{_HEAD} | @?"[^"]*+" | @ | !\{{ | [({{\[]""", re.ASCII | re.VERBOSE)
_NEXT_BRACKET = {
    opener: re.compile(rf'[^"\{opener}\{closer}]*+(?:"[^"]*+"|(.)|\Z)') for opener, closer in CLOSERS.items()
}
_FLAT_NODE = re.compile(r' (?:distinct )?!(?:\w++\((?:[^()"]++|"[^"]*+")*+\)|\{[^{}"]*+\})')
_SIGNATURE = re.compile(r'@(?:[-\w$.]++|"[^"]*+")\(')
_DIRECTIVES = re.compile(  # these have no bearing on what a function means
    r"""(?: \s*+ (?: (?:source_filename\s*= | module\s+asm) \s*"[^"]*+" | deplibs\s*=\s*\[[^]]*+\]
        | \$(?:"[^"]*+"|\S+?) \s*=\s* comdat\s+(?:any|exactmatch|largest|nodeduplicate|samesize)\b
        | \^\d+\s*=\s*\w+:\s*(?:\d+|\(.*\)) | uselistorder(?:_bb)?\s.*,\s*\{[\d,\s]*+\} ) )*+\s*+""",
    re.VERBOSE,
)
_NOT_SPACE = re.compile(r"\S")


class Entity(NamedTuple):
    kind: str  # its keyword, or the first character of the name that it defines
    name: str
    start: int
    rest: int  # where what follows the keyword or `=` starts
    stop: int
    body: int = 0  # the opening brace of a function


def entities(source: Source, text: str) -> Iterator[Entity]:
    position = 0
    while head := _ENTITY.match(text, position):
        name = head["name"] or ""
        kind = head["keyword"] or name[0]
        position, body = _extent(source, text, kind, head.end())
        start = head.start("name" if name else "keyword")
        if kind == "define" and not body:
            raise InputError("this function has no body", source.place(start))
        yield Entity(kind, name, start, head.end(), position, body)
    if stray := _NOT_SPACE.search(text, position):
        cause = "expected a function, a global, a type, attributes or metadata"
        raise InputError(cause if position else f"this is not LLVM IR: {cause}", source.place(stray.start()))


def check_directives(source: Source, text: str, start: int, stop: int) -> None:
    if (known := _DIRECTIVES.match(text, start, stop)) and known.end() < stop:
        raise InputError("this is not a directive, nor part of one", source.place(known.end()))


def _extent(source: Source, text: str, kind: str, position: int) -> tuple[int, int]:
    """Where an entity stops, and where its body starts if it is a function."""
    named = False
    if kind == "!" and (node := _FLAT_NODE.match(text, position)):  # most entities, given debug information
        return node.end(), 0
    while step := _STEP.search(text, position):
        if step.lastgroup:
            return step.start(), 0
        found, position = step[0], step.end()
        named = named or found[0] == "@"
        if kind not in ("define", "declare") and _SIGNATURE.match(text, step.start()):
            raise InputError(
                "expected 'define' or 'declare' before this function", source.place(step.start())
            )
        if found[-1] == '"':
            if kind in ("target", "source_filename"):
                return position, 0
        elif found != "@":
            opening = position - 1
            position = _close(source, text, opening)
            if kind in ("!", "attributes"):
                return position, 0
            if kind == "define" and named and found == "{":
                return position, opening
    return len(text), 0


def _close(source: Source, text: str, opening: int) -> int:
    opener, depth = text[opening], 0
    # `find` is many times as quick as a pattern, and most bodies have no strings or inner braces.
    end = text.find(CLOSERS[opener], opening) + 1
    if end and text.find(opener, opening + 1, end) < 0 and text.find('"', opening, end) < 0:
        return end
    for bracket in _NEXT_BRACKET[opener].finditer(text, opening):
        if bracket[1] == opener:
            depth += 1
        elif bracket[1] == CLOSERS[opener]:
            depth -= 1
            if not depth:
                return bracket.end()
    raise InputError(f"this '{opener}' is never closed; is the file cut short?", source.place(opening))
