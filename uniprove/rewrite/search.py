"""Finds the changes that pay, by compiling sets of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf

from uniprove.results import Cost
from uniprove.rewrite.changes import Change
from uniprove.rewrite.costs import rank

_MAX_GROUPS = 8  # with more changes than this, neighbours are tried together


def paying(changes: Sequence[Change], measure: Callable[[Sequence[Change]], Cost | None]) -> list[Change]:
    """Climb until none of the rest helps. A run on the result would try the same steps, and so take none.

    `measure` gives None for a set that does not compile.
    """

    def score(chosen: frozenset[Change]) -> tuple[float, ...]:
        cost = measure([change for change in changes if change in chosen])
        return (*rank(cost), sum(-1 if c.leaves_loop else 1 for c in chosen)) if cost else (inf,)

    chosen = frozenset[Change]()
    while groups := _groups([change for change in changes if change not in chosen]):
        # Some changes pay only together, so start from all of them as well as from each.
        pruned = chosen.union(*groups)
        for group in reversed(groups):
            pruned = min(pruned, pruned - group, key=score)
        best = min(chosen, pruned, *(chosen | group for group in groups), key=score)
        if best == chosen:
            break
        chosen = best
    return [change for change in changes if change in chosen]


def _groups(changes: Sequence[Change]) -> list[frozenset[Change]]:
    code = [change for change in changes if not change.shape]
    size = -(-len(code) // _MAX_GROUPS) or 1
    metadata = [frozenset([change]) for change in changes if change.shape]
    return metadata + [frozenset(code[start : start + size]) for start in range(0, len(code), size)]
