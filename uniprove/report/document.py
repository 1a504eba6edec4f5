"""What a report says, apart from its format. Strings are plain text, which each format escapes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from uniprove.errors import Place
from uniprove.report.strings import printable
from uniprove.results import Condition, Counterexample

Style = Literal["plain", "code", "good", "bad", "warning", "faint"]


@dataclass(frozen=True)
class Span:
    text: str
    style: Style = "plain"


Line = str | Span | Sequence["Line"]


@dataclass(frozen=True)
class Paragraph:
    line: Line


@dataclass(frozen=True)
class Items:
    lines: Sequence[Line]


@dataclass(frozen=True)
class Table:
    header: Sequence[Line]
    rows: Sequence[Sequence[Line]]
    numbers_from: int | None = None  # this column and those after it are aligned to the right


@dataclass(frozen=True)
class Listing:
    text: str


@dataclass(frozen=True)
class WavePicture:
    counterexample: Counterexample


@dataclass(frozen=True)
class ShapeMap:
    """Drawn only in HTML. It shows nothing that the condition's text does not say."""

    condition: Condition


@dataclass(frozen=True)
class Section:
    title: Line
    blocks: Sequence[Block]


Block = Paragraph | Items | Table | Listing | WavePicture | ShapeMap | Section


@dataclass(frozen=True)
class Finding:
    """One thing to act on, at one place, for code scanning."""

    rule: str
    level: Literal["error", "warning", "note"]
    message: str
    place: Place
    allowed: bool = False


def spans(line: Line) -> list[Span]:
    """A line's pieces, each of them printable and free of line breaks."""
    if isinstance(line, str):
        line = Span(line)
    if isinstance(line, Span):
        return [Span(re.sub(r"[\n\t][\n\t ]*", " ", printable(line.text)), line.style)] if line.text else []
    return [span for piece in line for span in spans(piece)]


def code(text: object) -> Span:
    return Span(str(text), "code")


def faint(text: object) -> Span:
    return Span(str(text), "faint")
