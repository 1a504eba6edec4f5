"""One wave's inputs, as plain data: what the sampler draws, a model gives, and the interpreter runs."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from uniprove.ir.launch import Shape
from uniprove.ir.model import Function
from uniprove.ir.types import PRIVATE, Type
from uniprove.semantics.arrays import Array, Data
from uniprove.semantics.geometry import Axis, Geometry
from uniprove.semantics.wave import Elements, Scalar
from uniprove.terms.word import ones

ORIGIN: Shape = (0, 0, 0)


@dataclass(frozen=True)
class Cell:
    """Memory that holds a given value when the wave starts."""

    space: int
    lane: int  # its owner, if it is private
    address: int
    value: int
    width: int
    poison: bool = False


@dataclass(eq=False, slots=True)
class Sample:
    size: int
    enqueued: Shape
    arguments: Data  # a row for each leaf of each argument, and a column for each lane
    poison: Data | None = None  # of the same shape
    block: Shape = ORIGIN
    full_blocks: Shape = (1, 1, 1)
    remainder: Shape = ORIGIN
    offset: Shape = ORIGIN
    wave_index: int = 0
    lanes: int = ones(64)  # those that enter, if the block has them
    holes: bool = False  # an edge block is packed as a full one would be
    permutes_in_halves: bool = False
    threads: Data | None = None  # a row for each dimension, where ids are not packed into lanes
    seed: int = 0  # of memory and all else that is arbitrary
    memory: tuple[Cell, ...] = ()
    fixed: Mapping[str, int] = field(default_factory=dict)  # values for `Wave.shared`

    @property
    def actual(self) -> Shape:
        x, y, z = (
            size if block < full else rest
            for size, block, full, rest in zip(
                self.enqueued, self.block, self.full_blocks, self.remainder, strict=True
            )
        )
        return x, y, z


def object_address(name: str, pointer: Type) -> int:
    """Objects and pointer arguments lie far apart, unless a sample says otherwise."""
    number = zlib.crc32(name.encode())
    if pointer.bits < 64 or pointer.space in (3, PRIVATE):
        return (number % 0x7FFF + 1) << 16 & ones(pointer.bits)
    return (number % 0x7FFFF + 1) << 36


def argument_leaves(function: Function) -> list[tuple[int, Type]]:
    """The rows of `Sample.arguments`: each leaf, with its argument's index."""
    return [(argument.index, leaf) for argument in function.arguments for leaf in argument.type.leaves or ()]


def column(values: Sequence[int], width: int) -> Array:
    return Array(np.array(values, dtype=np.uint64)[:, None], width)


def lane_numbers(size: int) -> Array:
    return Array(np.arange(size, dtype=np.uint64)[None, :], size.bit_length() - 1)


def place(samples: Sequence[Sample], columns: Data) -> tuple[Geometry[Array], Array]:
    """The geometry of a batch, and the lanes that enter. Its samples share a wave size."""
    size = samples[0].size
    lane = Array(columns.astype(np.uint64)[None, :], size.bit_length() - 1)
    table = np.array(
        [(s.enqueued, s.remainder, s.full_blocks, s.block, s.offset) for s in samples], np.uint64
    )
    axes = tuple(
        Axis(*(Array(table[:, part, d, None], width) for part, width in enumerate((16, 16, 32, 32, 64))))
        for d in range(3)
    )
    holes = Array(np.array([[sample.holes] for sample in samples]), 1)
    across, down, _ = (holes.choose(axis.enqueued, axis.actual).zext(32) for axis in axes)
    linear = column([sample.wave_index for sample in samples], 32) * size + lane.zext(32)
    thread = (linear % across, linear // across % down, linear // across // down)
    if rows := [row for row, sample in enumerate(samples) if sample.threads is not None]:
        given = np.array([samples[row].threads for row in rows])[:, :, columns]
        for dimension, word in enumerate(thread):
            word.data[rows] = given[:, dimension]
    entering = column([sample.lanes for sample in samples], 64).bit(lane)
    for word, axis in zip(thread, axes, strict=True):
        entering &= word.ult(axis.actual.zext(32))
    return Geometry(size, lane, axes, thread, samples[0].permutes_in_halves), entering


def arguments_of(samples: Sequence[Sample], function: Function, columns: Data) -> list[Elements[Array]]:
    bits = np.array([sample.arguments for sample in samples]).swapaxes(0, 1)
    poison = None
    if any(sample.poison is not None for sample in samples):
        clean = np.zeros(samples[0].arguments.shape, bool)
        poison = np.stack([clean if sample.poison is None else sample.poison for sample in samples], axis=1)
    found: list[Elements[Array]] = [[] for _ in function.arguments]
    for row, (index, leaf) in enumerate(argument_leaves(function)):
        lanes = slice(0, 1) if function.shares(function.arguments[index]) else columns
        spoilt = Array(poison[row][:, lanes], 1) if poison is not None and poison[row].any() else None
        found[index].append(Scalar(Array.wrap(bits[row][:, lanes], leaf.bits), spoilt))
    return found
