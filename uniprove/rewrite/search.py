"""Finds the changes that pay, by compiling sets of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import inf

from uniprove.results import Cost
from uniprove.rewrite.changes import Change
from uniprove.rewrite.costs import is_no_worse, may_gain_occupancy, rank

_MAX_GROUPS = 8  # with more changes than this, neighbours are tried together
_WORTH_A_TRIAL = 0.001  # the share of a large function's cost that a change must be able to save

_Set = frozenset[Change]
Measure = Callable[[Sequence[Change]], Cost | None]  # None for a set that does not compile


def paying(changes: Sequence[Change], measure: Measure, *, thorough: bool = True) -> list[Change]:
    """Climb until no step helps. A run on the result would try only steps tried here, and so take none.

    Unless `thorough`, each change gets one chance, by itself, and only if it has some prospect of paying.
    """
    climb = _Climb(changes, measure, thorough)
    # Most often the shape bears on what a read saves, and not the other way round.
    chosen = climb.best_step(frozenset(), [frozenset(change for change in changes if change.shape)])
    may_add = True
    while True:
        best = climb.adding(chosen) if may_add else chosen
        if best == chosen:  # a change may have come in with its group, or been outdone by a later one
            doubted = chosen if thorough else chosen - climb.paid_alone
            best = climb.best_step(chosen, (chosen - {change} for change in changes if change in doubted))
        if best == chosen:
            return [change for change in changes if change in chosen]
        chosen, may_add = best, thorough


class _Climb:
    def __init__(self, changes: Sequence[Change], measure: Measure, thorough: bool) -> None:
        self._changes, self._measure, self._thorough = changes, measure, thorough
        self.paid_alone: set[Change] = set()

    def best_step(self, start: _Set, steps: Iterable[_Set]) -> _Set:
        old = self._cost(start)
        harmless = (step for step in steps if old and (new := self._cost(step)) and is_no_worse(new, old))
        best = min([start, *harmless], key=self._score)
        self.paid_alone |= best - start if len(best - start) == 1 else set()
        return best

    def adding(self, chosen: _Set) -> _Set:
        groups = self._groups(chosen)
        singles = [chosen | group for group in groups]
        winners = chosen.union(*(self.best_step(chosen, [single]) for single in singles))
        together = [self._together(chosen, groups)] if self._thorough else []
        return self.best_step(chosen, [*together, winners, *singles])

    def _together(self, chosen: _Set, groups: Sequence[_Set]) -> _Set:
        """Some changes pay only together. Where their effects merely add up, there are none to look for."""
        groups = [group for group in groups if not self._is_idle_shape(chosen, group)]
        together, start = chosen.union(*groups), self._weighted(chosen)
        if self._weighted(together) - start < sum(self._weighted(chosen | group) - start for group in groups):
            for group in reversed(groups):
                together = min(together, together - group, key=self._score)
        return together

    def _is_idle_shape(self, chosen: _Set, group: _Set) -> bool:
        """Whether the code generator makes nothing at all of the block's shape."""
        return all(change.shape for change in group) and self._cost(chosen | group) == self._cost(chosen)

    def _groups(self, chosen: _Set) -> list[_Set]:
        left = [change for change in self._changes if change not in chosen]
        cost = self._cost(chosen)
        least = _WORTH_A_TRIAL * cost.weighted if cost else 0
        unlikely = frozenset(change for change in left if not (self._thorough or change.prospect > least))
        code = [change for change in left if not (change.shape or change in unlikely)]
        size = -(-len(code) // _MAX_GROUPS) or 1
        groups = [frozenset([change]) for change in left if change.shape]
        groups += (frozenset(code[start : start + size]) for start in range(0, len(code), size))
        return [*groups, unlikely] if cost and may_gain_occupancy(cost, freed=len(unlikely)) else groups

    def _cost(self, chosen: _Set) -> Cost | None:
        return self._measure([change for change in self._changes if change in chosen])

    def _weighted(self, chosen: _Set) -> float:
        return cost.weighted if (cost := self._cost(chosen)) else inf

    def _score(self, chosen: _Set) -> tuple[float, ...]:
        return (*rank(cost), len(chosen)) if (cost := self._cost(chosen)) else (inf,)
