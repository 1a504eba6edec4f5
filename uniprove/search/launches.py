"""Looking for a launch in which a source is defined, and which its target's own facts rule out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from uniprove.interpreter.comparison import Comparison, Difference, undefined
from uniprove.interpreter.samples import ORIGIN, Sample
from uniprove.ir.launch import Launch
from uniprove.prover.refinement.conditions import added_launch_facts, excluded_shapes
from uniprove.search.baseline import Baseline

_SHAPES_TRIED = 48


def outside_launch(source: Baseline, required: Launch) -> tuple[Comparison, Difference] | None:
    fact = next(added_launch_facts(source.program.launch, required), None)
    for batch in source.batches if fact else ():
        if samples := list(_forbidden(batch, source.program.launch, required)):
            comparison = Comparison(source.program, source.program, samples)
            for row in np.flatnonzero(comparison.old.defined & comparison.old.finished).tolist():
                summary = f"the target is undefined in this launch: only it states {fact}"
                lane = int(comparison.old.entering.data[row].argmax())
                return comparison, Difference(row, lane, summary, target=undefined)
    return None


def _forbidden(batch: Sequence[Sample], launch: Launch, required: Launch) -> Iterator[Sample]:
    size = batch[0].size
    if size in required.waves:
        shapes = excluded_shapes(launch, required, size)
        spread = shapes[:: len(shapes) // _SHAPES_TRIED + 1].tolist()
        for sample, (x, y, z) in zip(batch, cycle(spread)):
            first_block = replace(sample, remainder=ORIGIN, block=ORIGIN, full_blocks=(1, 1, 1), wave_index=0)
            yield replace(first_block, enqueued=(x, y, z))
    if launch.edges != "none" and required.edges == "none":
        yield from (sample for sample in batch if any(sample.remainder))
