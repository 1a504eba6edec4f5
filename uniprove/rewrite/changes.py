"""Changes to a module's text, as plain data."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from uniprove.ir.launch import Shape
from uniprove.results import Edit


class Splice(NamedTuple):
    """`text` takes the place of what lies from `start` to `stop`."""

    start: int
    stop: int
    text: str


@dataclass(frozen=True, eq=False)
class Change:
    """One edit to one function. Any set of a function's changes can be applied together."""

    edit: Edit
    splices: tuple[Splice, ...] = ()
    declarations: tuple[tuple[str, str], ...] = ()  # the name and the `declare` of each intrinsic it calls
    shape: Shape | None = None  # whose size is to be stated as the kernel's flat size
    flags: tuple[Splice, ...] = ()  # these drop the poison flags upstream, should the check need that
    prospect: float = inf  # of saving weighted cost; with none, it pays by chance or by freeing a register


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """Insertions at one place keep their order. A splice inside a stretch that is replaced is left out."""
    pieces, position = list[str](), 0
    for start, stop, new in sorted(
        dict.fromkeys(splices), key=lambda s: (s.start, s.stop > s.start, -s.stop)
    ):
        if start >= position:
            pieces += text[position:start], new
            position = stop
    return "".join([*pieces, text[position:]])
