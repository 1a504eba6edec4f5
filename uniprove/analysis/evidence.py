"""What running waves has shown: the values that differ, and the blocks that lanes reach."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from uniprove.analysis.sampling import Sampler
from uniprove.ir.model import Block, Instruction
from uniprove.semantics.arrays import Array, Data, either
from uniprove.semantics.program import Program
from uniprove.semantics.runs import Run
from uniprove.semantics.samples import Sample
from uniprove.semantics.wave import Elements

_ENOUGH_WAVES = 3  # some may yet meet undefined behaviour, which disqualifies them


class Differences:
    """Finds the waves in which active lanes surely differ."""

    def __init__(self) -> None:
        self._mask: Data = None

    def of(self, run: Run, elements: Elements[Array]) -> Data | None:
        """A flag for each wave, from the first element that has any."""
        for bits, poison in elements:
            doubt = either(bits.doubt, poison.doubt if poison else None)
            data = (
                bits.data
                if poison is None
                else np.where(poison.data, ~np.zeros((), bits.data.dtype), bits.data)
            )
            apart = self.apart(run, data, doubt)
            if poison is not None:
                apart = either(apart, self.apart(run, poison.data, doubt))
            if apart is not None and (waves := apart.any(axis=1)).any():
                return waves
        return None

    def apart(self, run: Run, data: Data, doubt: Data | None) -> Data | None:
        """For each active lane, the bits in which it differs from the first."""
        wave = run.wave
        if data.shape[1:] != wave.shape[1:]:
            return None
        mask = wave.active.data if doubt is None else wave.active.data & ~doubt
        if mask is not self._mask:
            self._mask, self._first = mask, (np.arange(len(mask)), mask.argmax(axis=1))
        data = wave.everywhere(data)
        return (data ^ data[self._first][:, None]) * mask


class Evidence:
    def __init__(self, program: Program, watched: Iterable[Instruction]) -> None:
        self.program = program
        self.watched = set(watched)
        self.witnesses: dict[Instruction, Sample] = {}
        self.visitors: dict[Block, Sample] = {}  # two of its lanes run the block together
        self.reached: set[Block] = set()
        self.spreads: dict[Instruction, int] = {}  # for a header phi, the bits that have differed
        self.doubted: set[Instruction] = set()  # the interpreter could not compute it
        self.launches = 0
        self._sampler = Sampler(program)
        self._size = len(program.flow.position)
        self._phis = {phi for loop in program.flow.loops for phi in loop.header.phis()} & self.watched

    def explore(self) -> None:
        """Run random waves, then variations of those that came nearest to what is left, while that pays."""
        flow, waves = self.program.flow, self.program.launch.waves
        count = min(24 + len(flow.order), 64)
        for size in waves:
            if self.watched or not self.launches:
                self.run(self._sampler.draw(size, count))
        for attempt in range(6):
            before = len(self.watched)
            if not before:
                return
            size = waves[attempt % len(waves)]
            parents = [sample for sample in self._nearest() if sample.size == size]
            self.run(self._sampler.vary(parents, count) if parents else self._sampler.draw(size, count))
            if before - len(self.watched) <= self._size // 150:
                return

    def replay(self, sample: Sample, *, variations: int = 0) -> None:
        self.run(
            [sample, *(self._sampler.vary([sample], variations) if variations else ())],
            patient=not variations,
        )

    def run(self, samples: Sequence[Sample], *, patient: bool = False) -> None:
        if not samples:
            return
        differences, watched = Differences(), set(self.watched)
        differing: dict[Instruction, Data] = {}
        lanes: dict[Block, Data] = {}

        def observe(run: Run, instruction: Instruction, elements: Elements[Array]) -> None:
            if instruction in watched:
                if (waves := differences.of(run, elements)) is not None:
                    differing[instruction] = waves = either(differing.get(instruction), waves)
                    if np.count_nonzero(waves) >= _ENOUGH_WAVES:
                        watched.discard(instruction)
                elif any(element.bits.doubt is not None for element in elements):
                    self.doubted.add(instruction)
            if instruction in self._phis and elements:
                self._note_spread(run, instruction, elements, differences)
            elif (
                (block := instruction.block)
                and instruction is block.terminator
                and block not in self.visitors
            ):
                lanes[block] = np.maximum(lanes.get(block, 0), np.count_nonzero(run.wave.active.data, axis=1))

        fuel = 3000 + 3 * self._size if not patient else 20_000
        run = Run(self.program, samples, fuel=fuel, patient=patient, observer=observe)
        defined = run.defined
        self.launches += int(run.allowed.sum())
        for instruction, waves in differing.items():
            if (waves := waves & defined).any():
                self.witnesses[instruction] = samples[waves.argmax()]
                self.watched.discard(instruction)
        for block, counts in lanes.items():
            if (counts := counts * defined).any():
                self.reached.add(block)
                if counts.max() > 1:
                    self.visitors[block] = samples[counts.argmax()]

    def _note_spread(
        self, run: Run, phi: Instruction, elements: Elements[Array], differences: Differences
    ) -> None:
        for bits, _ in elements:
            if (apart := differences.apart(run, bits.data, bits.doubt)) is not None:
                self.spreads[phi] = self.spreads.get(phi, 0) | int(np.bitwise_or.reduce(apart, axis=None))
        if self.spreads.get(phi, 0) >> 10 or (self.spreads.get(phi) and phi.type.kind != "int"):
            self._phis.discard(phi)

    def _nearest(self) -> list[Sample]:
        flow, found = self.program.flow, {}
        wanted = {instruction.block for instruction in self.watched}
        for block in (block for block in flow.order if block in wanted):
            while block not in self.visitors and block in flow.idom:
                block = flow.idom[block]
            if block in self.visitors:
                found[block] = self.visitors[block]
        return list(found.values())
