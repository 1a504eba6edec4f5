"""Looking for a wave whose atomics, in a target, do what no order of the source's can."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from uniprove.interpreter.comparison import Comparison, Difference
from uniprove.interpreter.orders import OrderComparison, can_run_alone
from uniprove.interpreter.samples import Cell, Sample
from uniprove.interpreter.solo import Turns
from uniprove.search.baseline import Baseline
from uniprove.search.shrinking import shrink
from uniprove.semantics.atomics import fold_of
from uniprove.semantics.cross_lane import FOLDS
from uniprove.semantics.program import Program

_WAVES, _SHRINKING_ROUNDS = 16, 6


def in_no_order(baseline: Baseline, target: Program) -> tuple[Comparison, Difference] | None:
    source = baseline.program
    if not (can_run_alone(source) and can_run_alone(target)) or source.loads_of_undef:
        return None

    def failing(samples: Sequence[Sample]) -> int | None:
        return next((found.row for found in OrderComparison(source, target, samples).differences()), None)

    for batch in baseline.batches:
        for samples in _variations(source, target, list(batch[:_WAVES])):
            if (row := failing(samples)) is None:
                continue
            for sample in (shrink(samples[row], source, failing, rounds=_SHRINKING_ROUNDS), samples[row]):
                comparison = OrderComparison(source, target, [sample])
                if difference := next(comparison.differences(), None):
                    return comparison, difference
    return None


def _variations(source: Program, target: Program, samples: list[Sample]) -> Iterator[list[Sample]]:
    """An extreme in memory hides a wrong `min`, and a crowd of lanes a wrong `or`."""
    yield samples
    turns = OrderComparison(source, target, samples).old.turns
    samples = [
        replace(sample, memory=(*sample.memory, *dict.fromkeys(map(_neutral, own))))
        for sample, own in zip(samples, turns, strict=True)
    ]
    yield samples
    if not source.launch.all_lanes_enter:
        draw = random.Random(0)
        yield [replace(it, lanes=sum(1 << n for n in draw.sample(range(it.size), 4))) for it in samples]


def _neutral(turns: Turns) -> Cell:
    atomic = turns.atomic
    width, (_, neutral) = atomic.type.bits, FOLDS[fold_of(atomic)]
    return Cell(atomic.operands[0].type.space, 0, max(turns.pointer, 0), neutral(width), width)
