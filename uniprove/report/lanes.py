"""A wave's lanes, grouped by value and drawn in characters."""

from __future__ import annotations

import itertools
import string
from collections.abc import Iterable

from uniprove.report.strings import clip, count
from uniprove.results import Counterexample, Shown

_LETTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+#"
_MAX_VALUES = 6


def lanes_by_value(counterexample: Counterexample) -> dict[Shown, list[int]]:
    groups: dict[Shown, list[int]] = {}
    for lane, value in enumerate(counterexample.wave_values):
        if value is not None:
            groups.setdefault(value, []).append(lane)
    return groups


def legend_values(counterexample: Counterexample) -> list[Shown]:
    """The few values that a legend names: those of the counterexample's own lanes, and the first others."""
    groups = lanes_by_value(counterexample)
    witnesses = {lane.lane for lane in counterexample.lanes}
    by_interest = sorted(groups, key=lambda value: witnesses.isdisjoint(groups[value]))
    chosen = by_interest[: _MAX_VALUES if len(groups) <= _MAX_VALUES else _MAX_VALUES // 2]
    return [value for value in groups if value in chosen]


def describe_lanes(lanes: Iterable[int]) -> str:
    """Such as `lane 3` or `lanes 0-31, 40`."""
    numbers = list(lanes)
    runs = [
        [lane for _, lane in run]
        for _, run in itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    ]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"lane{'s' * (len(numbers) != 1)} {ranges}"


def draw_wave(counterexample: Counterexample) -> str:
    """One character for each lane, equal where the values are, with a legend."""
    values, groups = counterexample.wave_values, lanes_by_value(counterexample)
    letters: dict[Shown | None, str] = {None: "."}
    letters.update(zip(groups, _LETTERS, strict=False))
    witnesses = {lane.lane for lane in counterexample.lanes}
    lines = [
        "lane   " + "".join(f"{lane:<8}" for lane in range(0, len(values), 8)),
        "value  " + "".join(letters[value] for value in values),
        "       " + "".join("^" if lane in witnesses else " " for lane in range(len(values))),
    ]
    named = legend_values(counterexample)
    width = max((len(str(value)) for value in named), default=0)
    lines += [f"{letters[v]} = {v:>{width}}  in {clip(describe_lanes(groups[v]), 60)}" for v in named]
    if len(groups) > len(named):
        lines.append(f"and {count(len(groups) - len(named), 'other value')}")
    if None in values:
        lines.append(". is a lane that takes no part")
    return "\n".join(line.rstrip() for line in lines)
