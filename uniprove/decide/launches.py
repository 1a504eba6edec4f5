"""Launch facts that only the target states. It is undefined in each launch that they rule out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from uniprove.decide.refinement import Decision
from uniprove.interpreter.comparison import Comparison, Difference, undefined
from uniprove.interpreter.samples import ORIGIN, Sample
from uniprove.interpreter.shapes import allowed_shapes
from uniprove.ir.launch import Launch
from uniprove.search.baseline import Baseline
from uniprove.terms.arrays import Data

_SHAPES_TRIED = 48


def narrowed_launch(source: Baseline, required: Launch) -> Decision | None:
    """The verdict on a target that requires this launch; None if it allows each one that the source does."""
    promise = next(_promises(source.program.launch, required), None)
    return _outside_launch(source, required, promise) if promise else None


def _excluded_shapes(source: Launch, target: Launch, size: int) -> Data:
    """The shapes that the source may be launched with and the target may not."""
    ours, theirs = (allowed_shapes(launch, size) for launch in (source, target))
    key = np.array([1, 1 << 16, 1 << 32])
    return ours[~np.isin(ours @ key, theirs @ key)]


def _promises(source: Launch, target: Launch) -> Iterator[str]:
    if replace(target, stated=source.stated, place=source.place) == source:
        return
    if not set(source.waves) <= set(target.waves):
        yield f"a wave size of {target.waves[0]}"
    elif any(len(_excluded_shapes(source, target, size)) for size in source.waves):
        yield "a narrower set of block shapes"
    # Only a kernel packs threads itself. Another function's callers may be left out of its module.
    if source.all_lanes_enter and source.packed and not target.packed:
        yield "a system that may spread thread ids over lanes in any way"
    if source.edges != "none" and target.edges == "none":
        yield "that there are no edge blocks"
    if any(new < old for new, old in zip(target.max_grid, source.max_grid, strict=True)):
        yield "a smaller grid"
    if target.code_object != source.code_object and min(target.code_object, source.code_object) < 5:
        yield "another code object version"
    if 64 in source.waves and {target.permutes_in_halves, source.permutes_in_halves} == {True, False}:
        yield "a target on which ds.bpermute works differently"


def _outside_launch(source: Baseline, required: Launch, promise: str) -> Decision:
    """Look for a launch in which the source is defined and which the target forbids."""
    for batch in source.batches:
        if samples := list(_forbidden(batch, source.program.launch, required)):
            comparison = Comparison(source.program, source.program, samples)
            for row in np.flatnonzero(comparison.old.defined & comparison.old.finished).tolist():
                summary = f"the target is undefined in this launch: only it states {promise}"
                lane = int(comparison.old.entering.data[row].argmax())
                found = comparison.counterexample(Difference(row, lane, summary, target=undefined))
                return Decision("invalid", counterexample=found)
    return Decision("unknown", f"only the target states {promise}")


def _forbidden(batch: Sequence[Sample], launch: Launch, required: Launch) -> Iterator[Sample]:
    size = batch[0].size
    if size in required.waves:
        shapes = _excluded_shapes(launch, required, size)
        spread = shapes[:: len(shapes) // _SHAPES_TRIED + 1].tolist()
        for sample, (x, y, z) in zip(batch, cycle(spread)):
            first_block = replace(sample, remainder=ORIGIN, block=ORIGIN, full_blocks=(1, 1, 1), wave_index=0)
            yield replace(first_block, enqueued=(x, y, z))
    if launch.edges != "none" and required.edges == "none":
        yield from (sample for sample in batch if any(sample.remainder))
