"""Lets each thread of a block go at its own pace through the waits that a run recorded, until none can."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from uniprove.interpreter.blocks.runs import BlockRun, Visit
from uniprove.semantics.requirements import BLOCK_BARRIERS, COUNTED, Kind, Requirement, name_of_operation
from uniprove.terms.word import ones

_MAX_ARRIVALS = 3000


@dataclass(eq=False)
class _Arrival:
    """Sets of threads are numbers, with a bit for each."""

    requirement: Requirement
    visit: Visit
    threads: int
    key: Hashable  # arrivals with one key meet
    awaited: int = 0
    count: int = 0  # of a counted barrier


@dataclass(frozen=True)
class Stuck:
    requirement: Requirement
    visit: Visit
    summary: str
    threads: tuple[tuple[int, str], ...]


def lowest(threads: int) -> int:
    return (threads & -threads).bit_length() - 1


def stuck_arrivals(run: BlockRun, block: int, visits: Sequence[tuple[Requirement, Visit]]) -> list[Stuck]:
    """The masks and counted barriers at which threads wait for ever. Empty wherever that is in doubt."""
    pending: list[_Arrival] = []
    for requirement, visit in visits:
        arrivals = _arrivals(run, block, requirement, visit)
        if arrivals is None or len(pending) > _MAX_ARRIVALS:
            break
        pending += arrivals
    else:
        return _settle(run, block, pending, is_whole=bool(run.finished[block]))
    return _settle(run, block, pending, is_whole=False)


def _arrivals(run: BlockRun, block: int, requirement: Requirement, visit: Visit) -> list[_Arrival] | None:
    """None if it is not known whom its threads wait for."""
    wave, size = run.wave, run.wave.shape[1]
    here, existing = wave.threads(visit.active, block), wave.threads(wave.existing.data, block)
    words = [visit.operands[position][0].bits for position in requirement.positions]
    is_doubtful = any(it.doubt is not None and wave.threads(it.doubt, block) & here for it in words)
    if here and (requirement.kind is Kind.NOT_UNDERSTOOD or is_doubtful):
        return None
    if requirement.kind is Kind.WHOLE_WAVE:  # it holds nobody up unless it is broken, and is then undefined
        return None if wave.threads(visit.active & wave.in_any_lane(~visit.active), block) else []
    groups: dict[tuple[int, ...], int] = {}
    for index, row in enumerate(range(len(visit.active))[wave.rows(block)]):
        lanes = here >> index * size & ones(size)
        is_plain = all(it.value is not None for it in words)
        for lane in [0] if is_plain and lanes else np.flatnonzero(visit.active[row]).tolist():
            key = (index * (requirement.kind is Kind.MEMBERS), *(it.cell(row, lane) for it in words))
            groups[key] = groups.get(key, 0) | (lanes if is_plain else 1 << lane) << index * size
    found = []
    for (index, *numbers), threads in groups.items():
        if requirement.kind in BLOCK_BARRIERS:
            found.append(_Arrival(requirement, visit, threads, numbers[0] if numbers else 0, existing))
        elif requirement.kind in COUNTED:
            found.append(_Arrival(requirement, visit, threads, numbers[0], count=numbers[1]))
        else:
            named = (numbers[0] & ones(size)) << index * size & existing
            # One that all of its members run is not the partner of another, which some ran before it.
            name = id(visit) if not named & ~threads else name_of_operation(visit.instruction)
            found.append(_Arrival(requirement, visit, threads, (name, named), named))
    return found


def _settle(run: BlockRun, block: int, pending: list[_Arrival], *, is_whole: bool) -> list[Stuck]:
    size, existing = run.wave.shape[1], run.wave.threads(run.wave.existing.data, block)
    arrived: dict[Hashable, int] = {}  # at counted barriers, without waiting
    while True:
        waiting, busy = dict[Hashable, list[tuple[_Arrival, int]]](), 0
        for arrival in pending:
            if threads := arrival.threads & ~busy:
                waiting.setdefault(arrival.key, []).append((arrival, threads))
            if (busy := busy | arrival.threads) == existing:
                break
        released = []
        for key, group in waiting.items():
            here, first = reduce(or_, (threads for _, threads in group)), group[0][0]
            if first.count:
                released += _at_a_count(group, arrived, key, size)
            elif not first.awaited & ~here & (busy if is_whole else -1):
                released += group
        if not released:
            break
        for arrival, threads in released:
            arrival.threads &= ~threads
        pending = [arrival for arrival in pending if arrival.threads]
    # A thread whose future is not known may yet come anywhere.
    is_sure = is_whole or busy == existing
    return [it for group in waiting.values() for it in _blamed(group, busy)] if is_sure else []


def _at_a_count(
    group: list[tuple[_Arrival, int]], arrived: dict[Hashable, int], key: Hashable, size: int
) -> list[tuple[_Arrival, int]]:
    """The hardware counts whole warps."""

    def warps(threads: int) -> int:
        return sum(threads >> start & ones(size) != 0 for start in range(0, threads.bit_length(), size))

    passing = [it for it in group if it[0].requirement.kind is Kind.ARRIVAL]
    if passing:
        arrived[key] = arrived.get(key, 0) + sum(warps(threads) for _, threads in passing)
        return passing
    missing = group[0][0].count // size - warps(reduce(or_, (threads for _, threads in group)))
    if missing > arrived.get(key, 0):
        return []
    arrived[key] = arrived.get(key, 0) - max(missing, 0)
    return group


def _blamed(group: list[tuple[_Arrival, int]], busy: int) -> Iterator[Stuck]:
    here = reduce(or_, (threads for _, threads in group))
    for arrival, threads in group:
        requirement, waits = arrival.requirement, (lowest(threads), "waits here")
        if arrival.count:
            others = [(lowest(busy & ~here), "waits elsewhere")] if busy & ~here else []
            summary = f"The barrier waits for {arrival.count} threads, and only {here.bit_count()} can come."
            yield Stuck(requirement, arrival.visit, summary, (waits, *others))
        elif requirement.kind is Kind.MEMBERS and (away := arrival.awaited & ~arrival.threads & ~here & busy):
            summary = "The mask names a lane that does not come, and waits elsewhere or with another mask."
            yield Stuck(requirement, arrival.visit, summary, (waits, (lowest(away), "waits elsewhere")))
