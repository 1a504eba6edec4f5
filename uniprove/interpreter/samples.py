"""One wave's inputs, as plain data: what the sampler draws, a model gives, and the interpreter runs."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from uniprove.ir.launch import Shape
from uniprove.ir.model import Function
from uniprove.ir.types import FLAT, PRIVATE, SHARED, Type
from uniprove.semantics.pointers import APERTURES
from uniprove.terms.arrays import Data
from uniprove.terms.word import ones

ORIGIN: Shape = (0, 0, 0)


class Cell(NamedTuple):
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
    def grid(self) -> Shape:
        x, y, z = (full + (rest > 0) for full, rest in zip(self.full_blocks, self.remainder, strict=True))
        return x, y, z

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
    offset = (number % 0x7FFF + 1) << 16 & ones(pointer.bits)
    if pointer.bits < 64 or pointer.space in (SHARED, PRIVATE):
        return offset
    if pointer.space == FLAT and name.startswith("alloca "):  # as NVPTX has them: each thread has its own
        return APERTURES[PRIVATE] | offset
    return (number % 0x7FFFF + 1) << 36


def argument_leaves(function: Function) -> list[tuple[int, Type]]:
    """The rows of `Sample.arguments`: each leaf, with its argument's index."""
    return [(argument.index, leaf) for argument in function.arguments for leaf in argument.type.leaves or ()]
