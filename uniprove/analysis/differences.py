"""Watching a run for values in which the active lanes of a wave surely differ."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from uniprove.ir.model import Instruction
from uniprove.semantics.arrays import Array, Data, either
from uniprove.semantics.runs import Run
from uniprove.semantics.wave import Elements, Scalar

_ENOUGH_WAVES = 2  # some may yet break an assumption, which disqualifies them


def apart(run: Run, data: Data, doubt: Data | None = None) -> Data | None:
    """For each active lane, the bits in which it differs from the first."""
    wave = run.wave
    if data.shape[1:] != wave.shape[1:]:
        return None
    mask, data = wave.active.data if doubt is None else wave.active.data & ~doubt, wave.everywhere(data)
    return (data ^ data[np.arange(len(mask)), mask.argmax(axis=1)][:, None]) * mask


def differing_waves(run: Run, elements: Elements[Array]) -> Data:
    found = np.zeros(run.wave.shape[0], bool)
    for bits, poison in elements:
        doubt = either(bits.doubt, poison.doubt if poison else None)
        for data in [bits.data] if poison is None else [bits.data * ~poison.data, poison.data]:
            if (lanes := apart(run, data, doubt)) is not None and np.count_nonzero(lanes):
                found |= lanes.any(axis=1)
    return found


class Watch:
    """An observer for a run. It checks a block's values together, which costs far less than one by one."""

    def __init__(self, watched: Iterable[Instruction]) -> None:
        self.watched = set(watched)
        self._found: list[
            tuple[list[Instruction], Data]
        ] = []  # with a row for each, and a flag for each wave
        self._owners: list[Instruction] = []
        self._words: list[Data] = []
        self._awkward: list[tuple[Instruction, Scalar[Array]]] = []  # with poison or doubt

    def __call__(self, run: Run, instruction: Instruction, elements: Elements[Array]) -> None:
        if instruction in self.watched:
            shape = run.wave.shape
            for element in elements:
                data = element.bits.data
                if element.poison is not None or element.bits.doubt is not None:
                    self._awkward.append((instruction, element))
                elif data.shape[1:] == shape[1:]:
                    self._owners.append(instruction)
                    self._words.append(data if data.shape == shape else np.broadcast_to(data, shape))
        if (self._words or self._awkward) and instruction not in run.program.operations:
            self._end_block(run)

    def _end_block(self, run: Run) -> None:
        mask = run.counted
        if self._words:
            words = np.array(self._words)
            first = words[:, np.arange(len(mask)), mask.argmax(axis=1), None]
            # Eight flags at a time: every batch has a multiple of eight lanes.
            packed = np.ascontiguousarray((words != first) & mask).view(np.uint64)
            self._note(self._owners, packed[:, :, 0] != 0 if packed.shape[2] == 1 else packed.any(axis=2))
        if awkward := [pair for pair in self._awkward if pair[0] in self.watched]:
            waves = np.array([differing_waves(run, [element]) for _, element in awkward])
            self._note([owner for owner, _ in awkward], waves & mask.any(axis=1))
        self._owners, self._words, self._awkward = [], [], []

    def differing(self, among: Data) -> Iterator[tuple[Instruction, int]]:
        """Each value that has differed, with a wave in which it has."""
        for owners, waves in self._found:
            waves = waves & among
            for owner, any_wave, wave in zip(
                owners, waves.any(axis=1).tolist(), waves.argmax(axis=1).tolist(), strict=True
            ):
                if any_wave:
                    yield owner, wave

    def _note(self, owners: list[Instruction], waves: Data) -> None:
        self._found.append((owners, waves))
        counts = waves.sum(axis=1).tolist()
        self.watched.difference_update(
            o for o, count in zip(owners, counts, strict=True) if count >= _ENOUGH_WAVES
        )
