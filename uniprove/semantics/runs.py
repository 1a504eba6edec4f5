"""Running samples through a function, for as long as that is worthwhile."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence

import numpy as np

from uniprove.ir.flow import Loop
from uniprove.ir.model import Block, Instruction, Value
from uniprove.semantics.arrays import Array, Data
from uniprove.semantics.execution import Execution, holds
from uniprove.semantics.interpreter import Interpreter
from uniprove.semantics.program import Program
from uniprove.semantics.samples import Sample, arguments_of, place
from uniprove.semantics.wave import Elements

Observer = Callable[["Run", Instruction, Elements[Array]], None]


class Run(Execution[Array]):
    """Runs on construction. A wave stops at undefined behaviour, at a doubtful branch, or in a long loop.

    `fuel` bounds the instructions that loops repeat. With `patient`, only fuel ends a loop early.
    A run `after` another starts from the same arguments and memory. Where lanes do not affect each other,
    only some `lanes` need run; and instructions that nothing needs may be `skipped`.
    """

    wave: Interpreter

    def __init__(
        self,
        program: Program,
        samples: Sequence[Sample],
        *,
        exact: bool = False,
        strict_floats: bool = False,
        doubts_choices: bool = False,
        after: Run | None = None,
        fuel: int = 20_000,
        patient: bool = True,
        observer: Observer | None = None,
        lanes: Sequence[int] | None = None,
        skipped: Container[Value] = (),
    ) -> None:
        self.path: list[tuple[Block, Data]] = []
        self.executed = self._counted = 0
        self._fuel, self._patient, self._observer = fuel, patient, observer
        columns = np.arange(samples[0].size) if lanes is None else np.array(lanes)
        with np.errstate(all="ignore"):
            geometry, self.entering = place(samples, columns)
            wave = Interpreter(program.launch, geometry, samples, exact=exact)
            wave.entered = self.entering
            wave.strict_floats, wave.doubts_choices = strict_floats, doubts_choices
            self._signature = after.program.function if after else program.function
            wave.favourites = (after.program if after else program).sought_words
            if after:
                wave.looks = after.wave.looks
            self.arguments = arguments_of(samples, self._signature, columns)
            super().__init__(wave, program, self.arguments)
            self.skipped = skipped
            self.allowed = self._allowed()
            wave.stop(~self.allowed)
            self.run(self.entering)

    @property
    def defined(self) -> Data:
        """For each wave: it is an allowed launch, and met no undefined behaviour."""
        return (self.allowed & ~self.wave.undefined)[:, 0]

    @property
    def intended(self) -> Data:
        """For each wave: its launch is allowed and it broke no promise, whatever else befell it later."""
        broken = [
            row
            for row, (_, cause) in self.wave.faults.items()
            if "assumption" in cause or "unreachable" in cause
        ]
        intended = self.allowed[:, 0].copy()
        intended[broken] = False
        return intended

    @property
    def counted(self) -> Data:
        """The lanes that run the current block, in the waves that have met nothing undefined so far."""
        return self.wave.active.data & ~self.wave.undefined

    @property
    def finished(self) -> Data:
        return self.wave.running[:, 0]

    def running(self, mask: Array) -> Array | None:
        wave = self.wave
        if mask.doubt is not None:
            wave.stop(wave.everywhere(mask.doubt).any(axis=1, keepdims=True))
        lanes = wave.everywhere(mask.data & wave.running)
        return Array(lanes, 1) if np.count_nonzero(lanes) else None

    def repeats(self, loop: Loop, trips: int, mask: Array) -> bool:
        wave = self.wave
        staying = wave.everywhere(mask.data).any(axis=1, keepdims=True) & wave.running
        left_behind, waves = int(staying.sum()), int(wave.running.sum())
        if trips > 1:
            self._fuel -= self.executed - self._counted
        self._counted = self.executed
        # Waves that have left the loop are waiting, so stragglers get less patience as it goes on.
        share = 0.0 if self._patient or trips < 2 else min(trips / 7, 0.95)
        if (self._fuel < 0 and trips > 1) or left_behind <= share * waves:
            wave.stop(staying)
            return False
        return True

    def computed(self, instruction: Instruction, elements: Elements[Array]) -> None:
        self.executed += 1
        if self._observer:
            self._observer(self, instruction, elements)
        if self.wave.exact and instruction.block and instruction is instruction.block.terminator:
            self.path.append((instruction.block, self.wave.active.data))

    def _allowed(self) -> Data:
        wave, function = self.wave, self._signature
        allowed = Array(wave.everywhere(self.entering.data).any(axis=1, keepdims=True), 1)
        for dimension, axis in enumerate(wave.geometry.axes):
            allowed &= axis.holds_block() & axis.within_limits(wave.launch, dimension)
        allowed &= holds(
            wave, {argument.name: self.arguments[argument.index] for argument in function.arguments}
        )
        return allowed.data


class UnguardedRun(Run):
    """Runs every block in every lane, and each loop twice. That yields hints, and never a witness."""

    @property
    def counted(self) -> Data:
        return self.entering.data

    def running(self, mask: Array) -> Array | None:
        return self.entering

    def repeats(self, loop: Loop, trips: int, mask: Array) -> bool:
        return trips < 2
