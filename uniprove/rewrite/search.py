"""Finds the changes that pay, by compiling sets of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import inf

from uniprove.results import Cost
from uniprove.rewrite.changes import Change
from uniprove.rewrite.costs import is_no_worse, rank

_MAX_GROUPS = 8  # with more changes than this, neighbours are tried together


def paying(changes: Sequence[Change], measure: Callable[[Sequence[Change]], Cost | None]) -> list[Change]:
    """Climb until no step helps. A run on the result would try only steps tried here, and so take none.

    `measure` gives None for a set that does not compile.
    """

    def cost(chosen: frozenset[Change]) -> Cost | None:
        return measure([change for change in changes if change in chosen])

    def score(chosen: frozenset[Change]) -> tuple[float, ...]:
        return (*rank(found), len(chosen)) if (found := cost(chosen)) else (inf,)

    def best_step(start: frozenset[Change], steps: Iterable[frozenset[Change]]) -> frozenset[Change]:
        old = cost(start)
        harmless = (step for step in steps if old and (new := cost(step)) and is_no_worse(new, old))
        return min([start, *harmless], key=score)

    chosen = frozenset[Change]()
    while True:
        groups = _groups([change for change in changes if change not in chosen])
        # Some changes pay only together, so start from all of them as well as from each.
        together = chosen.union(*groups)
        for group in reversed(groups):
            together = min(together, together - group, key=score)
        best = best_step(chosen, [together, *(chosen | group for group in groups)])
        if best == chosen:  # a change may have come in with its group, or been outdone by a later one
            best = best_step(chosen, (chosen - {change} for change in changes if change in chosen))
        if best == chosen:
            return [change for change in changes if change in chosen]
        chosen = best


def _groups(changes: Sequence[Change]) -> list[frozenset[Change]]:
    code = [change for change in changes if not change.shape]
    size = -(-len(code) // _MAX_GROUPS) or 1
    metadata = [frozenset([change]) for change in changes if change.shape]
    return metadata + [frozenset(code[start : start + size]) for start in range(0, len(code), size)]
