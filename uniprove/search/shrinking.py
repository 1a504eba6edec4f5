"""Making a counterexample small by running simpler ones."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace

import numpy as np

from uniprove.interpreter.differences import Watch
from uniprove.interpreter.runs import Run
from uniprove.interpreter.samples import ORIGIN, Sample, argument_leaves
from uniprove.interpreter.shapes import allowed_shapes
from uniprove.ir.launch import Launch
from uniprove.ir.model import Instruction, Value
from uniprove.semantics.program import Program


def shrink(
    sample: Sample, program: Program, failing: Callable[[Sequence[Sample]], int | None], *, rounds: int = 40
) -> Sample:
    """A simpler sample that still fails. `failing` gives the index of the first in a batch that does."""
    for simplify in (_elsewhere, _fewer_lanes, _smaller_arguments, _fewer_lanes):
        for _ in range(rounds):
            candidates = list(simplify(sample, program))
            found = failing(candidates) if candidates else None
            if found is None:
                break
            sample = candidates[found]
    return sample


def _smaller_shapes(sample: Sample, launch: Launch) -> Iterator[Sample]:
    if not launch.packed:
        return
    shapes = allowed_shapes(launch, sample.size)
    shapes = shapes[shapes.prod(axis=1) < np.prod(sample.enqueued)]
    cropped = shapes[(shapes != sample.enqueued).sum(axis=1) == 1]
    for x, y, z in [*shapes[:12].tolist(), *cropped[:: len(cropped) // 40 + 1].tolist()]:
        last = min(sample.wave_index, (x * y * z - 1) // sample.size)
        yield replace(sample, enqueued=(x, y, z), wave_index=last)


def _elsewhere(sample: Sample, program: Program) -> Iterator[Sample]:
    if (sample.block, sample.full_blocks, sample.remainder) != (ORIGIN, (1, 1, 1), ORIGIN):
        yield replace(sample, block=ORIGIN, full_blocks=(1, 1, 1), remainder=ORIGIN)
    if any(sample.offset):
        yield replace(sample, offset=ORIGIN)
    yield from (replace(sample, wave_index=index) for index in range(sample.wave_index))
    if sample.threads is None:
        yield from _smaller_shapes(sample, program.launch)
    elif (allowed_shapes(program.launch, sample.size) == (sample.size, 1, 1)).all(axis=1).any():
        yield replace(sample, threads=None, enqueued=(sample.size, 1, 1), wave_index=0)


def _fewer_lanes(sample: Sample, program: Program) -> Iterator[Sample]:
    lanes = (
        []
        if program.launch.all_lanes_enter
        else [1 << n for n in range(sample.size) if sample.lanes >> n & 1]
    )
    if sum(lanes) & (sum(lanes) + 1):  # move them to the lowest lanes, with their arguments
        order = np.argsort([not sample.lanes >> n & 1 for n in range(sample.size)], kind="stable")
        poison = None if sample.poison is None else sample.poison[:, order]
        yield replace(sample, lanes=2 ** len(lanes) - 1, arguments=sample.arguments[:, order], poison=poison)
    if len(lanes) > 1:
        yield from (replace(sample, lanes=lane) for lane in lanes[:8])
    if len(lanes) > 2:
        yield from (replace(sample, lanes=lanes[0] | lane) for lane in lanes[1:])
    run = len(lanes) // 2
    while run:
        yield from (
            replace(sample, lanes=sum(lanes) - sum(lanes[n : n + run]))
            for n in reversed(range(0, len(lanes), run))
        )
        run //= 2


def _smaller_arguments(sample: Sample, program: Program) -> Iterator[Sample]:
    if sample.poison is not None and sample.poison.any():
        yield replace(sample, poison=None)
    active = [lane for lane in range(sample.size) if sample.lanes >> lane & 1]
    for row, (index, leaf) in enumerate(argument_leaves(program.function)[:32]):
        whole = program.function.shares(program.function.arguments[index]) or len(active) > 4
        for lanes in [slice(None)] if whole else active:
            for smaller in (0, 1, 2) if leaf.kind == "int" else ():
                if np.max(sample.arguments[row, lanes]) > smaller:
                    arguments = sample.arguments.copy()
                    arguments[row, lanes] = np.minimum(arguments[row, lanes], smaller)
                    yield replace(sample, arguments=arguments)


def smallest_divergence(
    program: Program, sample: Sample, instruction: Instruction, needed: Container[Value] | None = None
) -> Sample:
    def failing(candidates: Sequence[Sample]) -> int | None:
        watch = Watch([instruction])
        defined = Run(program, candidates, fuel=4000, observer=watch, needed=needed).intended
        return min((wave for _, wave in watch.differing(defined)), default=None)

    return shrink(sample, program, failing)
