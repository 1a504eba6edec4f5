"""What running waves has shown: the values that differ, and the blocks that lanes reach."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from uniprove.interpreter.batch import Batch
from uniprove.interpreter.differences import Replay, Watch, apart
from uniprove.interpreter.runs import AMPLE_FUEL, Pace, Run
from uniprove.interpreter.samples import Sample
from uniprove.ir.model import Block, Instruction
from uniprove.prover.dataflow import Groundwork
from uniprove.search.cross_lane_dependence import needing_the_wave
from uniprove.search.foresight import foreseeable
from uniprove.search.sampling import Sampler, Seed
from uniprove.search.slicing import Slicing
from uniprove.semantics.program import Program
from uniprove.semantics.wave import Elements
from uniprove.terms.arrays import Array, Data

_BRIEF_FUEL = 2000
_SHORT_RUN = 150  # instructions; after a longer one, other lanes are checked only if some wave has faulted
_WIDE_SPREAD = 1 << 10  # no invariant is tried about the bits above these


class Evidence:
    def __init__(
        self, program: Program, watched: Iterable[Instruction], groundwork: Groundwork | None = None
    ) -> None:
        self.program = program
        self.watched: set[Instruction] = set()
        self.witnesses: dict[Instruction, Replay] = {}
        # Two lanes of the sample run the block together.
        self.visitors: dict[Block, Replay] = {}
        self.visits = Counter[Block | None]()  # how many waves have run it with two lanes or more
        self.reached: set[Block] = set()
        self.spreads: dict[Instruction, int] = {}  # for a header phi, the bits that have differed
        self.unguarded_differences: set[Instruction] = set()  # lanes differ in it if guards are ignored
        self.slicing = Slicing(groundwork or Groundwork(program, exact=False))
        self.followed: set[Instruction] = set()  # the header phis whose spread still matters
        self.watch(watched)

    @cached_property
    def sampler(self) -> Sampler:
        return Sampler(self.program)

    @cached_property
    def needs_the_wave(self) -> set[Instruction]:
        return needing_the_wave(self.program, self.slicing)

    @cached_property
    def foreseen(self) -> list[Instruction]:
        return foreseeable(self.program, self.slicing.assumptions)

    def watch(self, values: Iterable[Instruction]) -> None:
        self.watched.update(values)
        self.followed = {phi for loop in self.program.flow.loops for phi in loop.header.phis()} & self.watched

    def replay(self, sample: Sample, *, variations: int) -> None:
        """Run a sample that the solver found, and some like it."""
        self.run_in_full([sample, *self.sampler.breed([Seed(sample)], variations)], Pace.BRISK)

    def run_in_full(self, samples: Sequence[Sample], pace: Pace = Pace.PATIENT) -> None:
        """Every lane, through every branch."""
        needed = self.slicing.needed([*self.watched, *self.slicing.branches])
        fuel = AMPLE_FUEL if pace is Pace.PATIENT else _BRIEF_FUEL
        self.run(Batch.of(samples), needed, fuel=fuel, pace=pace, thin=False)

    def run(
        self,
        batch: Batch,
        needed: set[Instruction],
        *,
        fuel: int,
        pace: Pace = Pace.HASTY,
        thin: bool = True,
    ) -> tuple[Run, dict[Block, int]]:
        """Gives the run, and for each block a wave in which two lanes ran it.

        With `thin`, only a few lanes run if they can stand for a wave.
        """
        watch = Watch(self.watched, enough=2 if self.slicing.assumptions else 1)

        def observe(run: Run, instruction: Instruction, elements: Elements[Array]) -> None:
            if instruction in self.followed:
                self._note_spread(run, instruction, elements)
            watch(run, instruction, elements)

        thin = thin and needed.isdisjoint(self.needs_the_wave)
        lanes = self.sampler.few_lanes(batch.size) if thin else None
        observer = observe if self.followed else watch
        run = Run(
            self.program,
            batch,
            fuel=fuel,
            pace=pace,
            observer=observer,
            lanes=lanes,
            needed=needed,
            foreseen=self.foreseen,
        )
        found = watch.replays(run)
        if thin and self.program.launch.all_lanes_enter:
            found = self._defined_in_other_lanes(run, found)
        self.witnesses |= found
        self.watched -= found.keys()
        return run, self._note_visits(batch, watch.crowds, run.intended)

    def _defined_in_other_lanes(
        self, run: Run, found: dict[Instruction, Replay]
    ) -> dict[Instruction, Replay]:
        """What a run of few lanes has found, less the waves in which another lane is undefined before it."""
        slicing, needed = self.slicing, run.needed or ()
        hazards = [hazard for hazard in slicing.hazards if hazard in needed]
        if not (found and hazards and (run.wave.faults or run.executed < _SHORT_RUN)):
            return found
        rows = sorted({it.row for it in found.values()})
        checks = {i for i in slicing.needed(hazards) if i in needed}
        whole = Run(self.program, run.wave.samples.take(rows), fuel=run.executed // 2, needed=checks)
        spoilt = {rows[row] for row in whole.wave.faults}
        return {i: it for i, it in found.items() if it.row not in spoilt or slicing.precedes(i, hazards[0])}

    def _note_visits(self, batch: Batch, by_block: dict[Block, Data], intended: Data) -> dict[Block, int]:
        if not by_block:
            return {}
        crowds = np.array(list(by_block.values())) * intended
        together = crowds > 1
        # The best wave for a block is the one that has come to most others.
        best = (together * (together.sum(axis=0) * 16 + np.minimum(crowds, 15))).argmax(axis=1).tolist()
        self.visits.update(dict(zip(by_block, together.sum(axis=1).tolist(), strict=True)))
        waves = {}
        for block, most, wave in zip(by_block, crowds.max(axis=1).tolist(), best, strict=True):
            if most:
                self.reached.add(block)
            if most > 1:
                waves[block] = wave
                if block not in self.visitors:
                    self.visitors[block] = Replay(batch, wave)
        return waves

    def _note_spread(self, run: Run, phi: Instruction, elements: Elements[Array]) -> None:
        for bits, _ in elements:
            if bits.data.shape[1:] == run.wave.shape[1:]:
                lanes = apart(run, bits.data, bits.doubt)
                self.spreads[phi] = self.spreads.get(phi, 0) | int(np.bitwise_or.reduce(lanes, axis=None))
        if self.spreads.get(phi, 0) >= (_WIDE_SPREAD if phi.type.kind == "int" else 1):
            self.followed.discard(phi)
