"""The interpreter for whole blocks. A row is still a wave, and the rows of a block lie together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from uniprove.interpreter.batch import Batch
from uniprove.interpreter.concrete import Interpreter
from uniprove.interpreter.memory import Memory, is_private
from uniprove.interpreter.samples import Sample
from uniprove.interpreter.unwritten import Unwritten
from uniprove.ir.launch import Launch
from uniprove.ir.types import Type
from uniprove.semantics.wave import Scalar
from uniprove.terms.arrays import Array, Data, by_wave
from uniprove.terms.word import ones

_WAVE_IN_ADDRESS = np.uint64(38)  # of private memory: above the lane


def waves_of(block: Sample) -> int:
    x, y, z = block.enqueued if block.holes else block.actual
    return -(-x * y * z // block.size)


class BlockWaves(Interpreter):
    """Each sample stands for its whole block. A block stops as soon as one of its waves does."""

    def __init__(
        self, launch: Launch, blocks: Sequence[Sample], favourites: Sequence[int], like: Unwritten | None
    ) -> None:
        self.blocks, counts = blocks, [waves_of(block) for block in blocks]
        self.first_rows = np.cumsum([0, *counts])
        self.owner = np.repeat(np.arange(len(blocks)), counts)  # by row
        whole = Batch.of([replace(block, lanes=ones(block.size)) for block in blocks])
        batch = whole.take(self.owner.tolist())
        batch.places["wave_index"] = np.arange(len(self.owner)) - self.first_rows[self.owner]
        geometry, entering = batch.geometry(np.arange(batch.size))
        super().__init__(launch, geometry, batch, exact=False)
        self.doubts_choices = True  # no violation may rest on what undef happens to be
        self.entered = self.existing = Array(self.everywhere(entering.data), 1)
        self.unwritten = Unwritten(self.seeds[self.first_rows[:-1]], favourites, like)

    def schedule(self) -> Array:
        return self.constant(-1, self.geometry.size)

    def new_memory(self) -> Memory:
        return _BlockMemory(self)

    def stop(self, waves: Data) -> None:
        super().stop(self.over_blocks(waves[:, 0], np.logical_or)[:, None])

    def by_block(self, rows: Data, fold: np.ufunc = np.logical_or) -> Data:
        return fold.reduceat(rows, self.first_rows[:-1])

    def over_blocks(self, rows: Data, fold: np.ufunc) -> Data:
        """For each wave, a fold of what the waves of its block have."""
        return self.by_block(rows, fold)[self.owner]

    def rows(self, block: int) -> slice:
        return slice(int(self.first_rows[block]), int(self.first_rows[block + 1]))

    def threads(self, flags: Data, block: int) -> int:
        """A set of a block's threads, with a bit for each."""
        packed = np.packbits(self.everywhere(flags)[self.rows(block)], bitorder="little")
        return int.from_bytes(packed.tobytes(), "little")

    @cached_property
    def existing_lanes(self) -> Data:
        """A mask for each wave."""
        return by_wave(self.existing.data)[:, None].astype(np.uint64)


class _BlockMemory(Memory):
    def __init__(self, wave: BlockWaves) -> None:
        super().__init__(wave.unwritten, len(wave.blocks), 1024)
        self._owner = wave.owner
        self._own = wave.samples.places["wave_index"] << _WAVE_IN_ADDRESS

    def load(
        self, start: Data, leaf: Type, rows: Data, *, stored: bool = True
    ) -> tuple[Array, Data | None, Data | None]:
        start = np.where(is_private(start), start | self._own[rows], start)
        return super().load(start, leaf, self._owner[rows], stored=stored)

    def store(self, address: Array, element: Scalar[Array], mask: Data) -> None:
        private = is_private(address.data)
        if np.any(private):
            address = Array(np.where(private, address.data | self._own[:, None], address.data), 64)
        super().store(address, element, mask)

    def _claim(self, word: Data, rows: Data, *, keep: bool) -> tuple[Data, Data]:
        return super()._claim(word, self._owner[rows], keep=keep)
