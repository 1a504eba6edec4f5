"""Input texts, places in them, and the one error that bad input raises."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

_PAGE = 2048  # characters


@dataclass(frozen=True)
class Place:
    """A position as a person reads it. `line` and `column` count from 1; 0 means not known."""

    file: str
    line: int = 0
    column: int = 0
    line_text: str = ""

    def __str__(self) -> str:
        return ":".join([self.file, *(str(n) for n in (self.line, self.column) if n)])


@dataclass(frozen=True)
class Source:
    """A decoded input. `text` keeps the input's own line endings."""

    name: str
    text: str

    @cached_property
    def _line_of_page(self) -> list[int]:
        """The line in which each page of the text starts. Finding every line would take far longer."""
        counts = (self.text.count("\n", start, start + _PAGE) for start in range(0, len(self.text), _PAGE))
        return list(accumulate(counts, initial=1))

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode(errors="backslashreplace")).hexdigest()

    def place(self, offset: int) -> Place:
        page = min(offset, len(self.text)) // _PAGE
        line = self._line_of_page[page] + self.text.count("\n", page * _PAGE, offset)
        start = self.text.rfind("\n", 0, offset) + 1
        end = self.text.find("\n", offset)
        line_text = self.text[start : end if end >= 0 else None].rstrip("\r")
        return Place(self.name, line, offset - start + 1, line_text)


class InputError(Exception):
    """Bad input or usage: the cause, and its place where there is one."""

    def __init__(self, cause: str, place: Place | None = None) -> None:
        super().__init__(cause, place)
        self.cause = cause
        self.place = place

    def __str__(self) -> str:
        return f"{self.place or 'uniprove'}: error: {self.cause}"
