"""Running samples through a function, for as long as that is worthwhile."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from enum import Enum, auto

import numpy as np

from uniprove.interpreter.batch import Batch
from uniprove.interpreter.concrete import Interpreter
from uniprove.interpreter.memory import flat_address, is_near
from uniprove.interpreter.samples import Sample
from uniprove.interpreter.unwritten import Unwritten
from uniprove.ir.flow import Loop
from uniprove.ir.model import MISSING_GROUP, Block, Instruction, Value
from uniprove.semantics.execution import MaskedExecution, holds
from uniprove.semantics.program import Program
from uniprove.semantics.table import execute
from uniprove.semantics.wave import BROKEN_PROMISES, Elements
from uniprove.terms.arrays import Array, Data

AMPLE_FUEL = 20_000

Observer = Callable[["Run", Instruction, Elements[Array]], None]

_REPEATED_LEVELS = 3


class Pace(Enum):
    """How soon a run gives up on the waves that keep the others waiting behind a loop."""

    PATIENT = auto()
    BRISK = auto()
    HASTY = auto()

    def stragglers(self, trips: int) -> float:
        """The share of a loop's waves that may be left behind in it."""
        if self is Pace.PATIENT or (self is Pace.BRISK and trips == 1):
            return 0
        return min(trips / 7 + 0.6 * (self is Pace.HASTY), 0.95)


class Run(MaskedExecution[Array]):
    """Runs on construction. A wave stops at undefined behaviour, at a doubtful branch, or in a long loop.

    `fuel` bounds the instructions that loops repeat. A run `after` another starts from the same arguments
    and memory. Where lanes do not affect each other, only some `lanes` need run. Of the instructions, only
    the `needed` ones do, which must include all that bears on them. The `foreseen` ones also run first.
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
        doubted: Container[Instruction] = (),
        after: Run | None = None,
        fuel: int = AMPLE_FUEL,
        pace: Pace = Pace.PATIENT,
        observer: Observer | None = None,
        lanes: Data | None = None,
        needed: Container[Value] | None = None,
        foreseen: Sequence[Instruction] = (),
    ) -> None:
        self.path: list[tuple[Block, Data]] = []
        self.executed = self._counted = 0
        self._entrants: dict[Loop, int] = {}  # how many waves began its current run
        self._fuel, self._pace, self._observer = fuel, pace, observer
        # A first trip costs no fuel, but in nested loops there are ever more of those.
        self._most_executed = 4 * (fuel + len(program.flow.position))
        batch = Batch.of(samples)
        self.lanes, columns = lanes, np.arange(batch.size) if lanes is None else lanes
        with np.errstate(all="ignore"):
            geometry, self.entering = batch.geometry(columns)
            wave = Interpreter(program.launch, geometry, batch, exact=exact)
            wave.entered = self.entering
            wave.strict_floats, wave.doubts_choices, wave.doubted = strict_floats, doubts_choices, doubted
            stated = program.function.attributes.items()  # a missing group may state any mode
            modes = (text for key, text in stated if key.startswith(("denormal", MISSING_GROUP)))
            wave.may_flush = any(set(text.split(",")) != {"ieee"} for text in modes)
            self._signature = after.program.function if after else program.function
            favourites = (after.program if after else program).sought_words
            wave.unwritten = Unwritten(wave.seeds, favourites, like=after.wave.unwritten if after else None)
            self.arguments = batch.passed_to(self._signature, columns)
            super().__init__(wave, program, self.arguments)
            self.needed = needed
            self.allowed = self._allowed()
            wave.stop(~self.allowed)
            self._foresee(foreseen)
            self.run(self.entering)

    @property
    def defined(self) -> Data:
        """For each wave: it is an allowed launch, and met no undefined behaviour."""
        return (self.allowed & ~self.wave.undefined)[:, 0]

    @property
    def intended(self) -> Data:
        """For each wave: its launch is allowed and it broke no promise, whatever else befell it later."""
        broken = [row for row, (_, cause) in self.wave.faults.items() if cause in BROKEN_PROMISES]
        intended = self.allowed[:, 0].copy()
        intended[broken] = False
        return intended

    @property
    def counted(self) -> Data:
        """The lanes that run the current block, in the waves that have met nothing undefined so far."""
        wave = self.wave
        return wave.active.data & ~wave.undefined if wave.faults else wave.active.data

    @property
    def finished(self) -> Data:
        return self.wave.running[:, 0]

    def running(self, mask: Array) -> Array | None:
        return self.wave.surely_running(mask)

    def repeats(self, loop: Loop, trips: int, mask: Array) -> bool:
        wave = self.wave
        staying = wave.in_any_lane(mask.data) & wave.running
        if trips == 1:
            self._entrants[loop] = int((wave.in_any_lane(self._masks[loop.header].data) & wave.running).sum())
        else:
            self._fuel -= self.executed - self._counted
        self._counted = self.executed
        stragglers = self._pace.stragglers(trips) * self._entrants[loop]
        is_spent = (self._fuel < 0 and trips > 1) or self.executed > self._most_executed
        if is_spent or np.count_nonzero(staying) <= stragglers:
            wave.stop(staying)
            return False
        return True

    def computed(self, instruction: Instruction, elements: Elements[Array]) -> None:
        self.executed += 1
        if self.wave.exact and instruction.opcode == "alloca":
            self._allocate(elements[0].bits, instruction.type.space)
        if self._observer:
            self._observer(self, instruction, elements)
        if self.wave.exact and instruction.block and instruction is instruction.block.terminator:
            self.path.append((instruction.block, self.wave.active.data))

    def _allocate(self, address: Array, space: int) -> None:
        """A new object holds `undef`, and no argument points into it."""
        wave, first = self.wave, self.wave.constant(0, 6)
        start = flat_address(address, space, first).cell(0, 0)
        if self._signature is self.program.function:  # for a target, any contents are a possible choice
            wave.memory.clear(start)
        for argument in (it for it in self._signature.arguments if it.type.kind == "pointer"):
            pointer = flat_address(self.arguments[argument.index][0].bits, argument.type.space, first)
            wave.stop(wave.waves_where(is_near(pointer.data, start)))

    def _foresee(self, instructions: Sequence[Instruction]) -> None:
        values: dict[Value, Elements[Array]] = dict(
            zip(self.program.function.arguments, self.arguments, strict=False)
        )
        self.wave.active = self.entering
        for it in instructions:
            operands = [values.get(operand) or self.value(operand) for operand in it.operands]
            values[it] = execute(self.wave, self.operations[it], it, operands)

    def _allowed(self) -> Data:
        wave = self.wave
        named = {argument.name: self.arguments[argument.index] for argument in self._signature.arguments}
        return (
            wave.in_any_lane(self.entering.data) & (wave.geometry.fits(wave.launch) & holds(wave, named)).data
        )


class UnguardedRun(Run):
    """Runs every block in every lane, and each loop twice. That yields hints, and never a witness."""

    @property
    def counted(self) -> Data:
        return self.entering.data

    def running(self, mask: Array) -> Array | None:
        return self.entering

    def repeats(self, loop: Loop, trips: int, mask: Array) -> bool:
        # Each level of a nest would double the work.
        return trips < 2 and len(list(self.program.flow.enclosing(loop.header))) <= _REPEATED_LEVELS

    def _bypass(self, block: Block, mask: Array) -> None:
        for successor in block.successors:
            self._arrive(successor, mask)
