"""Puts a claim into a real file, just before the line that it is about."""

from __future__ import annotations

import re

from uniprove.errors import InputError, Place
from uniprove.frontend.source.syntax import enclosing
from uniprove.frontend.source.tokens import code_only

_BODIES = (
    "if_statement",
    "else_clause",
    "for_statement",
    "for_range_loop",
    "while_statement",
    "do_statement",
)
_LISTS = ("compound_statement", "case_statement", "labeled_statement")
_STATEMENT = re.compile(r"\w+_statement|declaration|alias_declaration|type_definition|for_range_loop")
_PRAGMA = re.compile(rb"\s*#\s*pragma\b")


def with_claim(text: bytes, line: int, claim: str, name: str, place: Place) -> bytes:
    """`claim` is an expression that is always false. No line of the file changes its number."""
    lines = code_only(text).splitlines(keepends=True)
    if line > len(lines):
        raise InputError(f"{name} has only {len(lines)} lines", place)
    code = lines[line - 1]
    offset = sum(map(len, lines[: line - 1])) + len(code) - len(code.lstrip())
    nodes = enclosing(text, offset) if code.strip() else []
    statement = next((n for n in nodes if n.start_byte == offset and _STATEMENT.fullmatch(n.type)), None)
    parent = statement and statement.parent
    while parent and parent.type.startswith("preproc_"):
        parent = parent.parent
    closes = len(nodes) > 1 and nodes[0].type == "}" and nodes[1].type == "compound_statement"
    is_label = statement is not None and statement.type in ("case_statement", "labeled_statement")
    if closes or (parent and parent.type in _LISTS and not is_label):
        addition = f"{claim};"
    elif parent and parent.type in _BODIES and not is_label:  # with no braces, it must stay one statement
        addition = f"if ({claim}) {{}} else "
    else:
        raise InputError(
            f"line {line} of {name} does not start a statement of a function, or end a block", place
        )
    first = line  # a pragma must stay next to its loop
    while first > 1 and _PRAGMA.match(lines[first - 2]):
        first -= 1
    if first < line:
        offset, addition = sum(map(len, lines[: first - 1])), f"{addition}\n#line {first}\n"
    return text[:offset] + addition.encode() + text[offset:]
