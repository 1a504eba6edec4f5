"""The block shapes that a launch allows, and the cases into which a proof over them is split."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from uniprove.interpreter.concrete import Interpreter
from uniprove.ir.launch import Assumption, Launch, Shape
from uniprove.semantics.execution import holds
from uniprove.semantics.geometry import Axis, Geometry
from uniprove.semantics.launch_reads import SHAPE_READS
from uniprove.semantics.table import operation_of
from uniprove.terms.arrays import Array, Data, constant


class Case(NamedTuple):
    """Each dimension of the enqueued shape lies between `lowest` and `highest`."""

    size: int
    lowest: Shape
    highest: Shape
    most_threads: int
    holes: bool = False
    permutes_in_halves: bool = False

    def __str__(self) -> str:
        shape = "x".join(
            str(a) if a == b else f"[{a}..{b}]" for a, b in zip(self.lowest, self.highest, strict=True)
        )
        return f"wave{self.size}, block {shape}" + (", edge blocks packed with holes" if self.holes else "")


@lru_cache(maxsize=8)
def _every_shape(most_threads: int) -> Data:
    """Fewest threads first, and among those the flattest."""
    planes = np.array([(y, z) for z in range(1, most_threads + 1) for y in range(1, most_threads // z + 1)])
    widths = most_threads // planes.prod(axis=1)
    x = np.arange(widths.sum()) - np.repeat(np.cumsum(widths) - widths, widths) + 1
    shapes = np.vstack([x, np.repeat(planes.T, widths, axis=1)]).T
    threads = shapes.prod(axis=1).astype(np.min_scalar_type(most_threads))  # narrow keys get a radix sort
    return _rows(shapes, np.argsort(threads, kind="stable"))


def _rows(shapes: Data, indices: Data) -> Data:
    """Laid out by column: NumPy is slow to reduce many short rows."""
    return shapes.T.take(indices, axis=1).T


def reads_only_the_shape(assumption: Assumption) -> bool:
    """Of the launch, that is: it may name arguments."""
    calls = (operation_of(i) for i in assumption.function.instructions() if i.opcode == "call")
    return all(call.spreads_poison or call in SHAPE_READS for call in calls)


def is_about_shape(assumption: Assumption) -> bool:
    return not assumption.function.arguments and reads_only_the_shape(assumption)


@dataclass(frozen=True)
class ByShapes:
    """A launch, equal to another if it allows the same shapes."""

    launch: Launch

    def _facts(self) -> object:
        texts = tuple(assumption.text for assumption in self.launch.assumptions)
        return replace(self.launch, assumptions=(), stated=(), place=None), texts

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByShapes) and self._facts() == other._facts()

    def __hash__(self) -> int:
        return hash(self._facts())


def allowed_shapes(launch: Launch, size: int) -> Data:
    """A row for each enqueued shape that the limits and the assumptions about shapes alone allow."""
    return _allowed_shapes(_by_shapes_alone(launch), size)


def block_sizes(launch: Launch, size: int) -> Data:
    """In threads, of the blocks that it allows."""
    threads: Data = allowed_shapes(launch, size).prod(axis=1)
    return threads


def has_whole_waves(launch: Launch) -> bool:
    """Whether each wave of each launch starts with all its lanes."""
    if not (launch.packed and launch.all_lanes_enter and launch.edges == "none"):
        return False
    return not any((block_sizes(launch, size) % size).any() for size in launch.waves)


def _by_shapes_alone(launch: Launch) -> ByShapes:
    return ByShapes(replace(launch, assumptions=tuple(filter(is_about_shape, launch.assumptions))))


@lru_cache(maxsize=64)
def _allowed_shapes(key: ByShapes, size: int) -> Data:
    launch = key.launch
    if launch.blocks is not None and launch.edges != "smaller":
        shapes = np.array(launch.blocks).reshape(-1, 3)
    else:
        shapes = _every_shape(launch.max_threads)
        if launch.blocks is not None:
            shapes = shapes[np.any([(shapes <= block).all(axis=1) for block in launch.blocks], axis=0)]
        least = 1 if launch.edges == "smaller" else launch.min_threads
        fits = (shapes <= launch.max_block).all(axis=1) & (shapes.prod(axis=1) >= least)
        shapes = _rows(shapes, np.flatnonzero(fits))
    if not launch.assumptions or not len(shapes):
        return shapes
    zero, one = constant(0, 32), constant(1, 32)
    sizes = (Array(shapes[:, d, None].astype(np.uint64), 16) for d in range(3))
    axes = tuple(Axis(word, constant(0, 16), one, zero, constant(0, 64)) for word in sizes)
    lanes = Array(np.arange(size, dtype=np.uint64)[None, :], size.bit_length() - 1)
    wave = Interpreter(launch, Geometry(size, lanes, axes, (zero,) * 3), None, exact=False)
    with np.errstate(all="ignore"):
        return _rows(shapes, np.flatnonzero(np.broadcast_to(holds(wave, {}).data, (len(shapes), 1))))


def cases(launch: Launch, *, permutes: bool = False) -> tuple[Case, ...]:
    """`permutes` says that the code uses `ds.bpermute`, on which wave64 targets disagree."""
    return _cached_cases(_by_shapes_alone(launch), permutes)


@lru_cache(maxsize=64)
def _cached_cases(key: ByShapes, permutes: bool) -> tuple[Case, ...]:
    return tuple(_cases(key.launch, permutes))


def _cases(launch: Launch, permutes: bool) -> Iterator[Case]:
    for size in launch.waves:
        shapes = allowed_shapes(launch, size)
        if launch.blocks is None:
            groups = [shapes]
        elif launch.edges == "smaller":
            groups = [shapes[(shapes <= block).all(axis=1)] for block in launch.blocks]
        else:
            groups = [shapes[row : row + 1] for row in range(len(shapes))]
        halves = [bool(launch.permutes_in_halves) and size == 64]
        halves += [True] if permutes and size == 64 and launch.permutes_in_halves is None else []
        for group in filter(len, groups):
            lowest, highest = tuple(group.min(axis=0).tolist()), tuple(group.max(axis=0).tolist())
            packings_differ = launch.edges == "partial" and launch.packed and sum(n > 1 for n in highest) > 1
            for holes in (False, True)[: 1 + packings_differ]:
                for in_halves in halves:
                    yield Case(size, lowest, highest, int(group.prod(axis=1).max()), holes, in_halves)
