"""Two threads of one block that differ in a value."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from uniprove.interpreter.blocks.runs import BlockRun
from uniprove.interpreter.counterexamples import Label, show
from uniprove.interpreter.runs import AMPLE_FUEL
from uniprove.interpreter.samples import Sample
from uniprove.ir.model import Argument, Instruction, Value
from uniprove.results import Counterexample, Lane, Shown
from uniprove.semantics.program import Program
from uniprove.semantics.requirements import requirements
from uniprove.semantics.wave import Elements
from uniprove.terms.arrays import Array


class BlockDivergence:
    """`threads` are the first two that differ in it, by their numbers in the block."""

    def __init__(self, program: Program, sample: Sample, result: Label) -> None:
        self.threads: tuple[int, ...] = ()
        self._result, self._sample = result, sample
        self._values: dict[Value, Elements[Array]] = {}
        sites = [site for it in program.operations for site in requirements(it, wave64=False)]
        self.run = BlockRun(program, sites, [sample], fuel=AMPLE_FUEL, observer=self._observe)

    @property
    def reproduced(self) -> bool:
        return bool(self.threads) and bool(self.run.intended[0])

    def _observe(self, run: BlockRun, instruction: Instruction, elements: Elements[Array]) -> None:
        for bits, poison in elements if instruction is self._result.value and not self.threads else ():
            counted = run.wave.active.data & run.wave.running
            for unsure in (bits.doubt, poison.data if poison else None):
                counted = counted if unsure is None else counted & ~unsure
            threads = np.flatnonzero(counted)
            values = run.wave.everywhere(bits.data).ravel()[threads]
            if len(threads) and (values != values[0]).any():
                self.threads = int(threads[0]), int(threads[(values != values[0]).argmax()])
                self._values = {**run.values, instruction: elements}

    def counterexample(self, inputs: Sequence[Label], named: Sequence[Label]) -> Counterexample:
        run, sample = self.run, self._sample

        def shown(label: Label, thread: int) -> Shown:
            row, lane = divmod(thread, sample.size)
            return show(
                self._values.get(label.value) or run.value(label.value),
                label.value.type,
                row,
                lane,
                signed=label.signed,
            )

        def of_thread(thread: int) -> Lane:
            x, y, z = (word.cell(*divmod(thread, sample.size)) for word in run.wave.geometry.thread)
            varying = {it.text: shown(it, thread) for it in inputs if it not in shared}
            values = {it.text: shown(it, thread) for it in named if it.value in self._values}
            return Lane(thread, (x, y, z), shown(self._result, thread), varying, values)

        function = run.program.function
        shared = [it for it in inputs if isinstance(it.value, Argument) and function.shares(it.value)]
        return Counterexample(
            wave=sample.size,
            block_dim=sample.actual,
            grid_dim=sample.grid,
            block_idx=sample.block,
            wave_index=0,
            active=int(run.wave.existing_lanes[0, 0]),
            args={it.text: shown(it, 0) for it in shared},
            lanes=tuple(map(of_thread, self.threads)),
            summary="The claim is about the whole block, so lanes are counted on from its first wave.",
        )
