"""Watching a run for values in which the active lanes of a wave surely differ."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from uniprove.ir.model import Instruction
from uniprove.semantics.arrays import Array, Data, either
from uniprove.semantics.runs import Run
from uniprove.semantics.wave import Elements, Scalar

_ENOUGH_WAVES = 3  # some may yet meet undefined behaviour, which disqualifies them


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
            if (lanes := apart(run, data, doubt)) is not None:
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

    def __call__(self, run: Run, instruction: Instruction, elements: Elements[Array]) -> None:
        if instruction in self.watched:
            shape = run.wave.shape
            for bits, poison in elements:
                if bits.doubt is not None or (
                    poison and (poison.doubt is not None or poison.data.shape[1:] == shape[1:])
                ):
                    self._note([instruction], differing_waves(run, [Scalar(bits, poison)])[None, :])
                elif bits.data.shape[1:] == shape[1:]:
                    self._owners.append(instruction)
                    self._words.append(run.wave.everywhere(bits.data * ~poison.data if poison else bits.data))
        if self._words and instruction not in run.program.operations:
            mask, words = run.wave.active.data, np.array(self._words)
            first = words[:, np.arange(len(mask)), mask.argmax(axis=1), None]
            # Eight flags at a time: every batch has a multiple of eight lanes.
            packed = ((words != first) & mask).view(np.uint64)
            self._note(self._owners, packed[:, :, 0] != 0 if packed.shape[2] == 1 else packed.any(axis=2))
            self._owners, self._words = [], []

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
