"""Finds words and launch brackets in source that is not preprocessed."""

from __future__ import annotations

import re
from collections.abc import Iterator

_NOT_CODE = re.compile(
    rb"""//(?:\\\r?\n|[^\r\n])* | /\*.*?\*/ | \b(?:u8|[uUL])?R"([^\s()\\]{0,16})\(.*?\)\1"
       | "(?:\\.|[^"\\\n])*" | (?<![0-9a-fA-F])'(?:\\.|[^'\\\n])+'
    """,
    re.VERBOSE | re.DOTALL,
)
_WORD = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")
_OPENING = re.compile(rb"(?P<operator>\boperator\s*)?<<\s*<")  # `operator<< <T>` is no launch
_CLOSING = re.compile(rb">\s*>\s*>(?=[\s\\]*\()|;")


def code_only(text: bytes) -> bytes:
    """With spaces for comments and literals, so that everything else keeps its offset."""
    return _NOT_CODE.sub(lambda match: re.sub(rb"[^\r\n]", b" ", match[0]), text)


def words(code: bytes) -> set[bytes]:
    return set(_WORD.findall(code))


def launch_brackets(code: bytes) -> Iterator[tuple[re.Match[bytes], re.Match[bytes]]]:
    """The `<<<` and `>>>` of each launch, however they are spaced."""
    for opening in _OPENING.finditer(code):
        closing = None if opening["operator"] else _CLOSING.search(code, opening.end())
        if closing and closing[0] != b";":
            yield opening, closing
