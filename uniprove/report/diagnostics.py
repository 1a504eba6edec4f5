"""Errors as a compiler prints them."""

from __future__ import annotations

import unicodedata

from uniprove.errors import InputError
from uniprove.report.strings import clip, printable

_CONTEXT = 60  # characters on each side of the caret, in a line too long to show
_MAX_CAUSE = 4000


def format_error(error: InputError) -> str:
    """`file:line:col: error: cause`, then the line with a caret under that column."""
    place = error.place
    lines = [printable(clip(str(error), _MAX_CAUSE))]
    if place and place.line_text.strip():
        column = max(place.column - 1, 0)
        before, after = place.line_text[:column], place.line_text[column:]
        if len(place.line_text) > 2 * _CONTEXT:
            before, after = clip(before[::-1], _CONTEXT)[::-1], clip(after, _CONTEXT)
        before, after = (printable(part).replace("\t", " ") for part in (before, after))
        lines.append(f"  {before}{after}")
        if place.column:
            lines.append(f"  {' ' * sum(map(_width, before))}^")
    return "\n".join(lines)


def _width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
