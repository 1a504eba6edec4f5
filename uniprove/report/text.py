"""A document for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from tabulate import tabulate

from uniprove.report.document import (
    Block,
    Items,
    Line,
    Listing,
    Paragraph,
    Section,
    ShapeMap,
    Table,
    WavePicture,
    spans,
)
from uniprove.report.lanes import draw_wave
from uniprove.report.strings import printable

_WIDTH = 110
_COLOURS = {"good": 32, "bad": 31, "warning": 33, "faint": 2}
_BOLD = 1


def render_text(blocks: Sequence[Block], colour: bool = False) -> str:
    text = _Terminal(colour).blocks(blocks, _WIDTH)
    return text + "\n" if text else ""


class _Terminal:
    def __init__(self, colour: bool) -> None:
        self._colour = colour

    def blocks(self, blocks: Sequence[Block], width: int) -> str:
        return "\n\n".join(filter(None, (self._block(block, width) for block in blocks)))

    def _block(self, block: Block, width: int) -> str:
        match block:
            case Section(title, blocks):
                body = textwrap.indent(self.blocks(blocks, width - 2), "  ")
                return f"{self._line(title, _BOLD)}\n{body}".rstrip()
            case Paragraph(str(prose)):  # a line with code in it is left whole, to be copied
                plain = self._line(prose)
                return textwrap.fill(plain, width, break_long_words=False, break_on_hyphens=False)
            case Paragraph(line):
                return self._line(line)
            case Items(lines):
                return "\n".join(f"- {self._line(line)}" for line in lines)
            case Table():
                return self._table(block)
            case Listing(text):
                return printable(text).rstrip("\n")
            case WavePicture(counterexample):
                return printable(draw_wave(counterexample))
            case ShapeMap():
                return ""

    def _table(self, table: Table) -> str:
        columns = len(table.header)
        left = columns if table.numbers_from is None else table.numbers_from
        text = tabulate(
            [[self._line(cell) for cell in row] for row in table.rows],
            [self._line(cell) for cell in table.header],
            disable_numparse=True,
            colalign=["left"] * left + ["right"] * (columns - left),
        )
        return "\n".join(line.rstrip() for line in text.split("\n"))

    def _line(self, line: Line, default: int | None = None) -> str:
        return "".join(self._paint(span.text, _COLOURS.get(span.style, default)) for span in spans(line))

    def _paint(self, text: str, colour: int | None) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if self._colour and colour else text
