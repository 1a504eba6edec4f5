"""A document as GitHub-flavoured Markdown."""

from __future__ import annotations

import re
from collections.abc import Sequence

from uniprove.report.document import (
    Block,
    Items,
    Line,
    Listing,
    Paragraph,
    Section,
    ShapeMap,
    Span,
    Table,
    WavePicture,
    spans,
)
from uniprove.report.lanes import draw_wave
from uniprove.report.strings import printable

# Inline markup; what would start a list at the head of a line; and the colon of a bare link.
_MARKUP = re.compile(r"[\\`*_\[\]<>~&#$@]|^[-+](?= )|(?<=\d)[.)](?= )|:(?=//)")


def render_markdown(blocks: Sequence[Block]) -> str:
    text = _blocks(blocks, 2)
    return text + "\n" if text else ""


def _blocks(blocks: Sequence[Block], level: int) -> str:
    return "\n\n".join(filter(None, (_block(block, level) for block in blocks)))


def _block(block: Block, level: int) -> str:
    match block:
        case Section(title, blocks):
            return f"{'#' * level} {_line(title)}\n\n{_blocks(blocks, level + 1)}".rstrip()
        case Paragraph(line):
            return _line(line)
        case Items(lines):
            return "\n".join(f"- {_line(line)}" for line in lines)
        case Table(header, rows, numbers_from):
            left = len(header) if numbers_from is None else numbers_from
            rule = "|" + "---|" * left + "--:|" * (len(header) - left)
            return "\n".join([_row(header), rule, *map(_row, rows)])
        case Listing(text):
            return _fenced(text)
        case WavePicture(counterexample):
            return _fenced(draw_wave(counterexample))
        case ShapeMap():
            return ""


def _row(cells: Sequence[Line]) -> str:
    return "| " + " | ".join(_line(cell).replace("|", r"\|") for cell in cells) + " |"


def _line(line: Line) -> str:
    return "".join(map(_span, spans(line)))


def _span(span: Span) -> str:
    if span.style == "code":
        fence = _fence(span.text, 1)
        padding = " " if "`" in span.text else ""
        return f"{fence}{padding}{span.text}{padding}{fence}"
    text = _MARKUP.sub(r"\\\g<0>", span.text)
    return f"**{text}**" if span.style in ("bad", "warning") else text


def _fenced(text: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}\n{printable(text).rstrip()}\n{fence}"


def _fence(text: str, shortest: int) -> str:
    """More backticks than the text has in a row."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
