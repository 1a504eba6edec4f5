"""Coverage-guided rounds of waves on the native machine: random ones, then ones bred from the nearest."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache

import numpy as np

from uniprove.interpreter.batch import Batch
from uniprove.interpreter.differences import Replay
from uniprove.interpreter.native.machine import LANES_IN_A_PLANE, MAX_ROWS, UntraceableError
from uniprove.interpreter.native.runs import NativeRuns, Outcome
from uniprove.ir.model import Instruction, Value
from uniprove.search.budgets import Budget
from uniprove.search.evidence import Evidence
from uniprove.search.frontier import Influence, branch_distances, frontier
from uniprove.search.fuzzing import fuzz
from uniprove.search.sampling import Seed
from uniprove.semantics.program import has_undef
from uniprove.terms.arrays import Data

# Costs are in instructions of a thin wave, each about a tenth of a microsecond.
_COST_OF_A_WAVE, _COST_OF_SLICING, _COST_OF_COMPILING = 40, 30, 130  # beside its instructions; for each one
_WORTH_OF_AN_OPEN_VALUE, _MAX_ROUNDS = 280, 3
_MIN_WAVES, _MAX_WAVES = 32, 256
_FIRST_WAVES, _MAX_FIRST_WAVES = 16, 128  # and one more for each block
_MAX_SEEDS, _FUEL_FOR_A_VALUE = 12, 40
_SHORT = 150  # instructions; after more, other lanes are checked only if some wave has faulted


def seek_witnesses(evidence: Evidence, budget: Budget, scale: float) -> None:
    """The interpreter proper follows where the machine fell short, or where the budget is ample.

    The machine doubts `undef`. In a large function that is nearly always in a part that nothing uses.
    """
    program = evidence.program
    is_complete = evidence.watched and sweep(evidence, program.flow.position, scale)
    is_ample = budget.searches or (budget.proves_integers and any(map(has_undef, program.flow.users)))
    if evidence.watched and (is_ample or not is_complete):
        fuzz(evidence, budget.running, scale)


def glance(evidence: Evidence) -> None:
    """One round, of only what bears on the watched values."""
    if evidence.watched and not sweep(evidence, evidence.slicing.needed(evidence.watched), 0):
        fuzz(evidence, work=0)


def sweep(evidence: Evidence, needed: Collection[Instruction], scale: float) -> bool:
    """Says whether the machine could compute everything."""
    try:
        return all([_Sweep(evidence, size, needed).run(scale) for size in evidence.program.launch.waves])  # noqa: C419
    except UntraceableError:
        return False


class _Sweep:
    def __init__(self, evidence: Evidence, size: int, needed: Collection[Instruction]) -> None:
        self._evidence, self._size, self._influence = evidence, size, Influence(evidence.program)
        self._behind_loops = 0  # how many open values wait for a wave to leave a loop
        self._compile(needed)

    def run(self, scale: float) -> bool:
        """Each round is as large as the open values are worth, until too many have found too little."""
        evidence, is_complete, misses = self._evidence, self._runs.is_complete, 0
        most = _MAX_FIRST_WAVES if scale else _FIRST_WAVES
        count = min(_FIRST_WAVES + len(evidence.program.flow.order), most)
        if not (batch := evidence.sampler.draw(self._size, count)):
            return True
        self._round(batch)
        for _ in range(round(_MAX_ROUNDS * scale**0.5)):
            before = len(evidence.watched)
            worth = before * _WORTH_OF_AN_OPEN_VALUE * scale
            if not before or misses >= scale**0.5:
                break
            needed = self._narrowed(worth)
            count = min(int(worth / (len(needed) + _COST_OF_A_WAVE)), int(_MAX_WAVES * scale), MAX_ROWS)
            if count < _MIN_WAVES and not self._has_a_cheap_guard_to_pass():
                break
            count = max(count, _MIN_WAVES)
            seeds = self._seeds(batch)
            if needed is not self._needed:
                self._compile(needed)
            batch = (
                evidence.sampler.breed(seeds, count) if seeds else evidence.sampler.draw(self._size, count)
            )
            self._round(batch)
            misses += 8 * (before - len(evidence.watched)) < before
        return is_complete

    def _has_a_cheap_guard_to_pass(self) -> bool:
        """In a short kernel, even one value behind a guard is what its author will ask about."""
        evidence = self._evidence
        return len(self._needed) < _SHORT and any(it.block not in evidence.reached for it in evidence.watched)

    def _compile(self, needed: Collection[Instruction]) -> None:
        evidence = self._evidence
        self._needed, self._sliced_for = needed, len(evidence.watched)
        self._runs = NativeRuns(
            evidence.program, self._size, needed, evidence.watched, evidence.followed, evidence.foreseen
        )
        self._sought = np.ones(len(self._runs.watched), bool)
        self._crosses_lanes = any(instruction in needed for instruction in evidence.needs_the_wave)

    def _narrowed(self, worth: float) -> Collection[Instruction]:
        """Without what no longer bears on an open value, if that repays compiling again."""
        watched, length = self._evidence.watched, len(self._needed)
        if worth < _COST_OF_SLICING * length or 2 * len(watched) > self._sliced_for:
            return self._needed
        self._sliced_for, needed = len(watched), self._evidence.slicing.needed(watched)
        saved = 2 * worth * (1 - len(needed) / length)
        return needed if saved > _COST_OF_COMPILING * len(needed) else self._needed

    def _seeds(self, latest: Batch) -> list[Seed]:
        evidence, influence, seeds = self._evidence, self._influence, []
        guards = frontier(evidence.program, evidence.watched, evidence.visitors).most_common(_MAX_SEEDS)
        exits = (edge for loop in evidence.program.flow.loops for edge in loop.exits)
        never_left = {origin.terminator for origin, onward in exits if onward not in evidence.reached}
        self._behind_loops = sum(behind for guard, behind in guards if guard in never_left)
        for guard, behind in guards:
            assert guard.block
            if (visitor := evidence.visitors[guard.block]).batch.size == self._size:
                missed = self._distances(guard, visitor.row) if visitor.batch is latest else ()
                inputs = influence.of_value[guard], influence.of_block[guard.block]
                seeds.append(Seed(visitor.sample, *inputs, missed, behind**0.5))
        return seeds

    def _distances(self, guard: Instruction, row: int) -> tuple[int, ...]:
        rows = np.array([row])

        @cache
        def rerun() -> None:
            self._runs.run(rows, self._fuels(rows), self._sought, self._lanes)

        def read(value: Value) -> int | None:
            rerun()
            return self._runs.last_value(value, LANES_IN_A_PLANE // 2)

        return branch_distances(guard, read, self._evidence.visitors)

    def _fuels(self, rows: Data) -> Data:
        """A wave that loops for long seldom shows more, so only a few may."""
        length = len(self._needed)
        ample = 5 * length + 2000 + self._behind_loops * _FUEL_FOR_A_VALUE
        return np.where(rows % 8 == 5, ample, 3 * length + 200)

    def _round(self, batch: Batch) -> None:
        """Thin waves first. Where the other lanes may matter, whole ones run the samples that showed most."""
        rows, length = np.arange(len(batch)), len(self._needed)
        self._lanes = self._evidence.sampler.few_lanes(self._size)
        self._runs.load(batch)
        thin = self._runs.run(rows, self._fuels(rows), self._sought, self._lanes)
        self._note_visits(batch, thin)
        is_launched = self._evidence.program.launch.all_lanes_enter
        if not (self._crosses_lanes or (is_launched and (thin.faulted or length < _SHORT))):
            self._note_differences(batch if is_launched else batch.entered_by(self._lanes), thin)
            return
        finds = np.bincount(thin.differing + 1, minlength=len(batch) + 1)[1:]
        is_chosen = (finds * _WORTH_OF_AN_OPEN_VALUE * 2 >= length) | (rows % 32 == 0) & self._crosses_lanes
        whole = self._runs.run(rows[is_chosen], self._fuels(rows[is_chosen]), self._sought)
        self._note_visits(batch, whole)
        self._note_differences(batch, whole)

    def _note_differences(self, batch: Batch, outcome: Outcome) -> None:
        evidence, watched = self._evidence, self._runs.watched
        found = np.flatnonzero(outcome.differing >= 0)
        rows = outcome.differing[found].tolist()
        replays = {row: Replay(batch, row) for row in set(rows)}
        values = list(map(watched.__getitem__, found.tolist()))
        evidence.witnesses.update(zip(values, map(replays.__getitem__, rows), strict=True))
        evidence.watched.difference_update(values)
        self._sought[found] = False
        for value, spread in zip(watched, outcome.spreads.tolist(), strict=True) if evidence.followed else ():
            if value in evidence.followed:
                evidence.spreads[value] = evidence.spreads.get(value, 0) | spread

    def _note_visits(self, batch: Batch, outcome: Outcome) -> None:
        evidence = self._evidence
        columns = (it.tolist() for it in (outcome.crowds, outcome.visitors, outcome.visits))
        for block, crowd, row, visits in zip(evidence.program.flow.order, *columns, strict=True):
            if crowd:
                evidence.reached.add(block)
            if crowd > 1:
                evidence.visits[block] += visits
                evidence.visitors[block] = Replay(batch, row)
