"""Chooses the edits that pay. One run of clang tries a variant of every kernel at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import inf

from uniprove.results import Cost
from uniprove.rewrite.costs import is_no_worse, rank
from uniprove.rewrite.source.text import Span

Subject = tuple[int, str]  # the number of a build, and a function in it
Measured = Mapping[Subject, tuple[Cost, Cost] | str]  # the costs before and after, or why there are none

_MAX_ROUNDS = 6  # with more edits than this in a group, neighbours are left out together


@dataclass(frozen=True)
class Group:
    """Edits that bear on one another, since a function holds several."""

    spans: tuple[Span, ...]
    subjects: frozenset[Subject]


def groups_of(homes: Mapping[Span, set[Subject]]) -> list[Group]:
    groups: list[Group] = []
    for span, subjects in sorted(homes.items()):
        joined = [group for group in groups if not group.subjects.isdisjoint(subjects)]
        spans = sorted([span, *(other for group in joined for other in group.spans)])
        merged = Group(tuple(spans), frozenset(subjects).union(*(group.subjects for group in joined)))
        groups = [*(group for group in groups if group not in joined), merged]
    return groups


def paying(groups: Sequence[Group], measure: Callable[[frozenset[Span]], Measured]) -> frozenset[Span]:
    """Starts from all the edits of each group, and leaves out each that earns nothing."""
    kept = {group: frozenset(group.spans) for group in groups}
    measured = measure(frozenset().union(*kept.values()))
    best = {group: _score(group, measured) for group in groups}
    for turn in range(_MAX_ROUNDS):
        trials = {group: kept[group] - _part(group, turn) for group in groups}
        trying = [group for group in groups if trials[group] and trials[group] != kept[group]]
        if trying:
            measured = measure(frozenset().union(*(trials[group] for group in trying)))
        for group in trying:
            if (score := _score(group, measured)) <= best[group]:
                kept[group], best[group] = trials[group], score
    return frozenset().union(*(kept[group] for group in groups if best[group] < (0,) * len(best[group])))


def _part(group: Group, turn: int) -> frozenset[Span]:
    size = -(-len(group.spans) // _MAX_ROUNDS)
    return frozenset(group.spans[::-1][turn * size : (turn + 1) * size])


def _score(group: Group, measured: Measured) -> tuple[float, ...]:
    """How many functions are harmed, and then the change in each count. Lower is better."""
    own = [measured[subject] for subject in group.subjects if subject in measured]
    pairs = [pair for pair in own if not isinstance(pair, str)]
    if len(pairs) < len(own):
        return (inf,)
    changes = ([new - old for old, new in zip(*map(rank, pair), strict=True)] for pair in pairs)
    return sum(not is_no_worse(new, old) for old, new in pairs), *map(sum, zip(*changes, strict=True))
