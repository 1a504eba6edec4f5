"""Everything that is known about how a function is launched."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from uniprove.errors import Place

if TYPE_CHECKING:
    from uniprove.ir.model import Function

Shape = tuple[int, int, int]

# What may happen at the edge of the grid:
# - "none": every block has its full shape.
# - "smaller": any block may be smaller in each dimension, and knows only its real size (specs).
# - "partial": the last block of a dimension may be smaller, packed densely or with holes (IR).
Edges = Literal["none", "smaller", "partial"]

MAX_UINT32 = 2**32 - 1


def show_shape(shape: Shape) -> str:
    return "x".join(map(str, shape))


@dataclass(frozen=True)
class Assumption:
    """A condition on the launch and on shared arguments.

    `function` returns i1. Its arguments stand for those of the same name in the launched function.
    """

    text: str
    function: Function
    place: Place | None = None
    with_casts: str = ""  # the text with the types that it gives to IR's signless arguments, if any


@dataclass(frozen=True)
class Launch:
    """The launches that a proof must cover. Shapes are the enqueued ones."""

    waves: tuple[int, ...] = (32, 64)
    blocks: tuple[Shape, ...] | None = None  # None: every shape within the limits below
    min_threads: int = 1
    max_threads: int = 1024
    max_block: Shape = (1024, 1024, 1024)
    max_grid: Shape = (MAX_UINT32, MAX_UINT32, MAX_UINT32)  # in blocks
    counts_work_items: bool = False  # AMD: each dimension of the grid holds fewer than 2^32 work-items
    edges: Edges = "none"
    packed: bool = True  # thread ids fill lanes in linear order; otherwise they say nothing about lanes
    all_lanes_enter: bool = True  # otherwise any non-empty set of lanes may be active on entry
    permutes_in_halves: bool | None = False  # wave64 `ds.bpermute` stays within 32 lanes; None: not known
    independent_threads: bool = False  # sm_70 and later: lanes need not have rejoined at an `activemask`
    code_object: int = 6  # 4 has no sizes among the implicit arguments
    assumptions: tuple[Assumption, ...] = ()
    stated: tuple[str, ...] = ()  # these facts and where each came from, for reports
    place: Place | None = None  # where to point if no launch satisfies them
