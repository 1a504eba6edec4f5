"""What running waves has shown: the values that differ, and the blocks that lanes reach."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from uniprove.analysis.differences import Watch, apart
from uniprove.analysis.poison import may_be_undefined
from uniprove.analysis.sampling import Sampler
from uniprove.ir.model import Block, Instruction, Value
from uniprove.ir.types import FLAT
from uniprove.semantics.arrays import Array, Data
from uniprove.semantics.program import Program
from uniprove.semantics.runs import Run, UnguardedRun
from uniprove.semantics.samples import Sample
from uniprove.semantics.wave import Elements, Scalar

_MAX_ROUNDS = 8
_AMPLE = 200
_COST_OF_A_ROUND = 120  # beside its instructions, and in their units


class Evidence:
    """`work` is about how many instructions exploring may execute, after its first round."""

    def __init__(self, program: Program, watched: Iterable[Instruction], work: int = 30_000) -> None:
        self.program = program
        self.watched = set(watched)
        self.witnesses: dict[Instruction, Sample] = {}
        self.visitors: dict[Block, Sample] = {}  # two of its lanes run the block together
        self.reached: set[Block] = set()
        self.spreads: dict[Instruction, int] = {}  # for a header phi, the bits that have differed
        self.suspects: set[Instruction] = set()  # lanes differ in it if guards are ignored
        self._spent = 0
        self._work = work
        self._fuel = 2 * work  # for loops, over all runs, since some never end
        self._sampler = Sampler(program)
        self._phis = {phi for loop in program.flow.loops for phi in loop.header.phis()} & self.watched

    def explore(self) -> None:
        """Run random waves, then variations of those that came nearest to what is left, while that pays."""
        waves, sampler, thin = self.program.launch.waves, self._sampler, self._thin
        count = min(16 + 3 * len(self.program.flow.order), 112) if thin else 12
        for size in waves:
            self.run(sampler.draw(size, count), lanes=sampler.few_lanes(size) if thin else None)
        size_of_function = len(self.program.operations)
        self._spent, patience = 0, 1 + self._work // 5000
        for attempt in range(_MAX_ROUNDS):
            before = len(self.watched)
            # A round repeats all the guards before what is left, so much must be left, or work be ample.
            is_worthwhile = before > size_of_function * 0.7 or self._work > size_of_function * 0.75 + _AMPLE
            if not (before and patience and is_worthwhile and self._spent < self._work):
                return
            size = waves[attempt % len(waves)]
            parents = [sample for sample in self._nearest() if sample.size == size]
            few = thin and attempt % 3 != 2
            wanted = min(48 + self._work // 100, 256) if few else min(8 + self._work // 400, 64)
            samples = sampler.vary(parents, wanted) if parents else sampler.draw(size, wanted)
            self.run(samples, lanes=sampler.few_lanes(size) if few else None)
            patience -= before - len(self.watched) < 40

    def ignore_guards(self, wanted: Iterable[Instruction]) -> None:
        """Find the `suspects` among some values: those for which a proof would have to use a guard."""
        size, watch = self.program.launch.waves[-1], Watch(wanted)
        lane_bits = size.bit_length() - 1

        def observe(run: Run, instruction: Instruction, elements: Elements[Array]) -> None:
            if instruction in watch.watched and any(element.bits.doubt is not None for element in elements):
                self.suspects.add(instruction)
            elif instruction in watch.watched and instruction.opcode == "icmp":
                # A threshold is rarely hit by chance. Only whole, aligned waves can miss it for sure.
                compared = [bits for operand in instruction.operands for bits, _ in run.value(operand)]
                elements = [Scalar(bits >> min(lane_bits, bits.width - 1)) for bits in compared]
            watch(run, instruction, elements)

        if watch.watched and (samples := self._sampler.draw(size, 32)):
            skipped = self._unneeded(watch.watched, guards=False)
            crosses = any(op.crosses_lanes for i, op in self.program.operations.items() if i not in skipped)
            lanes = None if crosses else self._sampler.few_lanes(size)
            UnguardedRun(
                self.program,
                samples[: 8 if crosses else None],
                observer=observe,
                lanes=lanes,
                skipped=skipped,
            )
            found = dict(watch.differing(np.True_))
            self.suspects.update(found)
            # What exposed a value without its guards often does so with them, where those let lanes through.
            rows = dict.fromkeys(
                row for i, row in found.items() if i.opcode != "icmp" and i.block in self.visitors
            )
            self.run(
                [samples[row] for row in list(rows)[:8]], lanes=lanes if self._thin else None, only=found
            )

    def replay(self, sample: Sample, *, variations: int = 0) -> None:
        varied = self._sampler.vary([sample], variations) if variations else ()
        self.run([sample, *varied], patient=not variations)

    def run(
        self,
        samples: Sequence[Sample],
        *,
        patient: bool = False,
        lanes: Sequence[int] | None = None,
        only: Iterable[Instruction] | None = None,
    ) -> None:
        if not samples:
            return
        watch = Watch(self.watched if only is None else only)
        masks: list[tuple[Block | None, Data]] = []

        def observe(run: Run, instruction: Instruction, elements: Elements[Array]) -> None:
            watch(run, instruction, elements)
            if instruction in self._phis:
                self._note_spread(run, instruction, elements)
            elif instruction not in operations and instruction.block not in self.visitors:
                masks.append((instruction.block, run.counted))

        operations, fuel = self.program.operations, max(self._fuel // 4, 20_000 * patient, _COST_OF_A_ROUND)
        skipped = self._unneeded(watch.watched, guards=True)
        run = Run(
            self.program, samples, fuel=fuel, patient=patient, observer=observe, lanes=lanes, skipped=skipped
        )
        self._spent += run.executed + _COST_OF_A_ROUND
        self._fuel -= run.executed
        for instruction, wave in watch.differing(run.intended):
            self.witnesses.setdefault(instruction, samples[wave])
            self.watched.discard(instruction)
        if masks:
            crowds = np.array([mask for _, mask in masks]).sum(axis=2, dtype=np.uint8) * run.intended
            for (block, _), most, wave in zip(
                masks, crowds.max(axis=1).tolist(), crowds.argmax(axis=1).tolist(), strict=True
            ):
                if block and most:
                    self.reached.add(block)
                if block and most > 1:
                    self.visitors[block] = samples[wave]

    def _note_spread(self, run: Run, phi: Instruction, elements: Elements[Array]) -> None:
        for bits, _ in elements:
            if (lanes := apart(run, bits.data, bits.doubt)) is not None:
                self.spreads[phi] = self.spreads.get(phi, 0) | int(np.bitwise_or.reduce(lanes, axis=None))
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

    @cached_property
    def _thin(self) -> bool:
        """Whether a few lanes can stand for a wave: here one could see another only by a data race."""
        operations = self.program.operations
        return not any(
            op.crosses_lanes or "barrier" in i.callee or i.opcode == "fence" for i, op in operations.items()
        )

    def _unneeded(self, watched: Iterable[Instruction], *, guards: bool) -> set[Instruction]:
        """What bears on no watched value and, with `guards`, on no branch and no undefined behaviour."""
        program = self.program
        kept = (i for i in program.flow.position if (i.blocks and i.opcode != "phi") or may_be_undefined(i))
        needed: set[Value] = set()
        pending: list[Value] = [*watched, *kept] if guards else [*watched]
        writers = [
            i
            for i, operation in program.operations.items()
            if not operation.pure and i.opcode != "load" and _written(i)
        ]
        spaces: set[int] = set()
        while pending:
            value = pending.pop()
            if isinstance(value, Instruction) and value not in needed:
                needed.add(value)
                pending += value.operands
                if value.opcode == "phi" and not guards:
                    pending += (origin.terminator for origin in value.blocks)
                if (
                    guards
                    and value.opcode == "load"
                    and (space := value.operands[0].type.space) not in spaces
                ):
                    spaces.add(space)
                    pending += (i for i in writers if space == FLAT or _written(i) & {space, FLAT})
        return {instruction for instruction in program.operations if instruction not in needed}


def _written(instruction: Instruction) -> set[int]:
    """The address spaces to which something other than a load may write."""
    return {operand.type.space for operand in instruction.operands if operand.type.kind == "pointer"}
