"""A result quotes lines of source, which can change while the IR stays the same."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from uniprove.errors import Place
from uniprove.frontend.debug_info import line_of
from uniprove.results import Site


def quotes_current_lines(result: object) -> bool:
    return all(place.line_text == line_of(place.file, place.line) for place in _source_places(result))


def _source_places(item: object) -> Iterator[Place]:
    if isinstance(item, Site):
        yield from filter(None, [item.source])  # its other place is in the IR
    elif isinstance(item, Place):
        yield item
    elif isinstance(item, tuple):
        for part in item:
            yield from _source_places(part)
    elif dataclasses.is_dataclass(item):
        yield from _source_places(tuple(vars(item).values()))
