"""A document as one HTML file that loads nothing and runs nothing."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from importlib import resources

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
from uniprove.report.pictures import block_picture, shape_map
from uniprove.report.strings import printable


def render_html(title: str, blocks: Sequence[Block]) -> str:
    style = resources.files("uniprove.report").joinpath("style.css").read_text("utf-8")
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{escape(title)}</title>
<style>
{style}</style>
</head>
<body>
<h1>{escape(title)}</h1>
{_blocks(blocks, 2)}
</body>
</html>
"""


def _blocks(blocks: Sequence[Block], level: int) -> str:
    return "\n".join(_block(block, level) for block in blocks)


def _block(block: Block, level: int) -> str:
    match block:
        case Section(title, blocks):
            return f"<section>\n<h{level}>{_line(title)}</h{level}>\n{_blocks(blocks, level + 1)}\n</section>"
        case Paragraph(line):
            return f"<p>{_line(line)}</p>"
        case Items(lines):
            return "<ul>" + "".join(f"<li>{_line(line)}</li>" for line in lines) + "</ul>"
        case Table(header, rows, numbers_from):
            lines = [_row("th", header, numbers_from), *(_row("td", row, numbers_from) for row in rows)]
            return "\n".join(["<table>", *lines, "</table>"])
        case Listing(text):
            return f"<pre>{escape(printable(text))}</pre>"
        case WavePicture(counterexample):
            return block_picture(counterexample)
        case ShapeMap(condition):
            return shape_map(condition)


def _row(tag: str, cells: Sequence[Line], numbers_from: int | None) -> str:
    left = len(cells) if numbers_from is None else numbers_from
    openings = [f"<{tag}>"] * left + [f'<{tag} class="number">'] * (len(cells) - left)
    row = "".join(f"{opening}{_line(cell)}</{tag}>" for opening, cell in zip(openings, cells, strict=True))
    return f"<tr>{row}</tr>"


def _line(line: Line) -> str:
    return "".join(map(_span, spans(line)))


def _span(span: Span) -> str:
    text = escape(span.text)
    if span.style == "code":
        return f"<code>{text}</code>"
    return text if span.style == "plain" else f'<span class="{span.style}">{text}</span>'
