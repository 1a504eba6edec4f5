"""Blocks to run in search of a violation: their shapes, and conditions that may describe the good ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from uniprove.interpreter.samples import ORIGIN, Sample, argument_leaves
from uniprove.interpreter.shapes import allowed_shapes
from uniprove.ir.launch import Shape
from uniprove.ir.model import number_of
from uniprove.search.sampling import Sampler
from uniprove.semantics.launch_reads import thread_axes
from uniprove.semantics.program import Program

WHOLE_WAVES = "blockDim.x * blockDim.y * blockDim.z % warpSize == 0"

_USUAL: dict[int, list[tuple[int, ...]]] = {
    1: [(n,) for n in (128, 256, 64, 32, 512, 1024)],
    2: [(16, 16), (32, 8), (64, 4), (8, 8), (32, 2), (64, 2), (32, 4), (16, 4), (16, 2), (8, 4), (32, 32)],
    3: [(8, 8, 4), (32, 2, 2), (64, 2, 2), (4, 4, 4), (8, 2, 2), (8, 8, 8)],
}
_MAX_HINTS = 6
_FAR = 1 << 16  # blocks


def axes_read(program: Program) -> list[int]:
    return sorted({axis for it in program.operations if it.callee for axis in thread_axes(it)})


def usual_shapes(program: Program, size: int) -> list[Shape]:
    """The allowed ones or, where that is any, those of whole waves that span just the axes that it reads."""
    launch = program.launch
    allowed = allowed_shapes(launch, size)
    if launch.blocks is not None or len(allowed) <= 8:
        return [(x, y, z) for x, y, z in allowed.tolist()]
    axes = axes_read(program) or [0]
    hints = _bounds(program)
    extents = [*_USUAL[len(axes)], *product(hints, repeat=len(axes)), (launch.max_threads,) * len(axes)]
    shapes = dict.fromkeys(
        tuple(extent[axes.index(d)] if d in axes else 1 for d in range(3))
        for extent in extents
        if not np.prod(extent) % size
    )
    codes = allowed @ (1, 1 << 11, 1 << 22)
    found = [(x, y, z) for x, y, z in shapes if (codes == x + (y << 11) + (z << 22)).any()][:16]
    if found:
        return found
    whole = allowed[allowed.prod(axis=1) % size == 0]
    return [(x, y, z) for x, y, z in (whole if len(whole) else allowed[::-1])[:6].tolist()]


def _bounds(program: Program) -> list[int]:
    """The constants with which it compares a thread's index."""
    indices = {it for it in program.operations if it.callee and thread_axes(it)}
    tests = (it for index in indices for it in program.flow.users.get(index, ()) if it.opcode == "icmp")
    numbers = {(number_of(it.operands[1]) or 0) + step for it in tests for step in (0, 1)}
    return sorted((n for n in numbers if 2 <= n <= 1024 and not n % 2), reverse=True)[:_MAX_HINTS]


class Blocks:
    """Random inputs for blocks of given shapes. They lie near the origin, where no index overflows.

    Chance seldom meets a launch's assumptions, so most blocks take what those name from an `allowed` sample.
    """

    def __init__(self, program: Program, allowed: Sequence[Sample] = ()) -> None:
        self._sampler, self._allowed = Sampler(program), allowed
        named = {it.name for fact in program.launch.assumptions for it in fact.function.arguments}
        arguments = program.function.arguments
        self._named = np.array(
            [arguments[n].name in named for n, _ in argument_leaves(program.function)], bool
        )

    def draw(self, size: int, shapes: Sequence[Shape]) -> list[Sample]:
        batch, found = self._sampler.draw(size, max(len(shapes), 8)), []
        for number, (sample, shape) in enumerate(zip(batch, shapes, strict=False)):
            sample = reshaped(_near(sample, number), shape)
            for model in self._allowed[:1] if number % 4 != 2 else ():
                arguments = np.where(self._named[:, None], model.arguments[:, :1], sample.arguments)
                x, y, z = (max(n, 1) for n in model.full_blocks)
                block = (x - 1, y - 1, z - 1) if number % 4 == 3 and x < _FAR else ORIGIN
                sample = replace(sample, arguments=arguments, full_blocks=(x, y, z), block=block)
            found.append(sample)
        return found


def _near(sample: Sample, number: int) -> Sample:
    return replace(
        sample, block=(number % 4 // 3, 0, 0), full_blocks=(1 + number % 4 // 2, 1, 1), offset=ORIGIN
    )


def reshaped(sample: Sample, shape: Shape) -> Sample:
    return replace(sample, enqueued=shape, remainder=ORIGIN, wave_index=0)


def conditions(good: Sequence[Shape], bad: Sequence[Shape], size: int) -> Iterator[str]:
    """The most general first. Each is met by a good shape, and by no bad one."""
    flat = [f"blockDim.{'xyz'[d]} == 1" for d in range(3) if all(shape[d] == 1 for shape in [*good, *bad])]

    def exactly(shape: Shape) -> str:
        return " && ".join(f"blockDim.{axis} == {n}" for axis, n in zip("xyz", shape, strict=True))

    rows = [shape for shape in good if not shape[0] % size]
    if not bad:
        yield WHOLE_WAVES
    if rows and all(shape[0] % size for shape in bad):
        yield " && ".join(["blockDim.x % warpSize == 0", *flat])
    largest = sorted(good, key=lambda shape: -np.prod(shape))
    if bad and len(flat) == 2 and (below := [it for it in largest if it[0] < min(shape[0] for shape in bad)]):
        yield " && ".join([f"blockDim.x <= {below[0][0]}", *flat])
    yield from map(exactly, dict.fromkeys([*largest[:2], *largest[-1:] * bool(bad)]))
