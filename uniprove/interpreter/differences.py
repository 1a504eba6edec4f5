"""Watching a run for values in which the active lanes of a wave surely differ."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from uniprove.interpreter.batch import Batch
from uniprove.interpreter.runs import Run
from uniprove.interpreter.samples import Sample
from uniprove.ir.model import Block, Instruction
from uniprove.semantics.wave import Elements
from uniprove.terms.arrays import Array, Data, by_wave, either

_Result = tuple[Instruction, Elements[Array]]


class Replay(NamedTuple):
    """A wave that was run. As a witness, one in which two lanes were seen to differ."""

    batch: Batch
    row: int

    @property
    def sample(self) -> Sample:
        return self.batch[self.row]


def apart(run: Run, data: Data, doubt: Data | None = None) -> Data:
    """For each active lane, the bits in which it differs from the first."""
    wave = run.wave
    if data.shape[1:] != wave.shape[1:]:
        return np.zeros((wave.shape[0], 1), data.dtype)
    mask, data = wave.active.data if doubt is None else wave.active.data & ~doubt, wave.everywhere(data)
    return (data ^ data[np.arange(len(mask)), mask.argmax(axis=1)][:, None]) * mask


def _observable(elements: Elements[Array]) -> Iterator[tuple[Data, Data | None]]:
    """What lanes may differ in, and where that is in doubt. The bits of poison do not count."""
    for bits, poison in elements:
        if poison is None:
            yield bits.data, bits.doubt
        else:
            doubt = either(bits.doubt, poison.doubt)
            yield bits.data * ~poison.data, doubt
            yield poison.data, doubt


def differing_waves(run: Run, elements: Elements[Array]) -> Data:
    found = np.zeros(run.wave.shape[0], bool)
    for data, doubt in _observable(elements):
        found |= apart(run, data, doubt).any(axis=1)
    return found


class Watch:
    """An observer for a run. It checks a block's values together, which costs far less than one by one.

    A value is watched until it has differed in `enough` waves, since some may yet break an assumption.
    """

    def __init__(self, watched: Iterable[Instruction], enough: int = 2) -> None:
        self.watched = set(watched)
        self.crowds: dict[Block, Data] = {}  # for each wave, the most lanes that have run it together
        self._enough = enough
        self._found: dict[Instruction, set[int]] = {}
        self._pending: list[_Result] = []

    def __call__(self, run: Run, instruction: Instruction, elements: Elements[Array]) -> None:
        if instruction in self.watched:
            self._pending.append((instruction, elements))
        if instruction.block and instruction is instruction.block.instructions[-1]:
            self._end_block(run, instruction.block)

    def differing(self, among: Data) -> Iterator[tuple[Instruction, int]]:
        """Each value that has differed, with the first wave in which it was seen to."""
        counts = among.tolist()
        for instruction, waves in self._found.items():
            for wave in sorted(waves):
                if counts[wave]:
                    yield instruction, wave
                    break

    def replays(self, run: Run) -> dict[Instruction, Replay]:
        """For each value that has differed in a launch that counts."""
        batch = run.wave.samples
        if run.lanes is not None and not run.program.launch.all_lanes_enter:
            batch = batch.entered_by(run.lanes)
        replay = cache(lambda row: Replay(batch, row))
        return {instruction: replay(row) for instruction, row in self.differing(run.intended)}

    def _end_block(self, run: Run, block: Block) -> None:
        if not self._pending and block in self.crowds:
            return
        mask = run.counted
        lanes = by_wave(mask)
        crowd = np.bitwise_count(lanes)
        self.crowds[block] = np.maximum(crowd, self.crowds[block]) if block in self.crowds else crowd
        pending, self._pending = self._pending, []
        if not pending or crowd.item(wave := int(crowd.argmax())) < 2:
            return
        if self._enough == 1:
            for glanced in dict.fromkeys([wave, len(crowd) - 1 - int(crowd[::-1].argmax())]):
                pending = self._glance(pending, glanced, lanes.item(glanced), mask.shape)
        if pending:
            self._examine(run, pending, mask)

    def _glance(self, values: list[_Result], wave: int, lanes: int, shape: tuple[int, ...]) -> list[_Result]:
        """Most values differ between any two lanes. Notes those, and gives the rest."""
        a, b = (wave * shape[1] + bits.bit_length() - 1 for bits in (lanes & -lanes, lanes))
        left = []
        for instruction, elements in values:
            for bits, poison in elements:
                if (
                    bits.data.shape == shape
                    and bits.data.item(a) != bits.data.item(b)
                    and bits.doubt is None
                    and (poison is None or _is_clear(poison, shape, a, b))
                ):
                    self._found[instruction] = {wave}
                    self.watched.discard(instruction)
                    break
            else:
                left.append((instruction, elements))
        return left

    def _examine(self, run: Run, values: list[_Result], mask: Data) -> None:
        """Lanes differ if two neighbours among the active ones do."""
        cells = mask.ravel().nonzero()[0]
        waves = cells >> mask.shape[1].bit_length() - 1
        neighbours = waves[1:] == waves[:-1]
        for instruction, elements in values:
            for data, doubt in _observable(elements):
                if data.shape[1:] != mask.shape[1:] or instruction not in self.watched:
                    continue
                if doubt is not None and np.count_nonzero(doubt & mask):
                    self._note(
                        instruction, np.flatnonzero(apart(run, data, doubt).any(axis=1) & mask.any(axis=1))
                    )
                    continue
                active = run.wave.everywhere(data).take(cells)
                differs = (active[1:] != active[:-1]) & neighbours
                if differs[first := differs.argmax()]:
                    self._note(
                        instruction, waves[first : first + 1] if self._enough == 1 else waves[1:][differs]
                    )

    def _note(self, instruction: Instruction, waves: Data) -> None:
        found = self._found.setdefault(instruction, set())
        found.update(waves.tolist())
        if len(found) >= self._enough:
            self.watched.discard(instruction)


def _is_clear(flag: Array, shape: tuple[int, ...], a: int, b: int) -> bool:
    return flag.doubt is None and flag.data.shape == shape and not (flag.data.item(a) or flag.data.item(b))
