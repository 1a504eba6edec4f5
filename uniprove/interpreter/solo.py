"""Running a wave with no other beside it, so that its atomics see only each other."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from uniprove.interpreter.memory import flat_address
from uniprove.interpreter.runs import Run
from uniprove.interpreter.samples import Sample
from uniprove.interpreter.traces import DOUBT, POISON
from uniprove.ir.model import Instruction
from uniprove.semantics.atomics import fold_of, updated
from uniprove.semantics.program import Program
from uniprove.semantics.wave import Elements, Scalar, Wave
from uniprove.terms.arrays import Array, Data, constant

_FUEL = 400


@dataclass(eq=False)
class Turns:
    """The lanes that made one execution of an atomic at one address. A number may be `POISON` or `DOUBT`."""

    atomic: Instruction
    execution: int  # counted over the whole run
    address: int  # flat
    pointer: int
    start: int  # what memory held
    operands: dict[int, int] = field(default_factory=dict)  # by lane

    @property
    def bytes(self) -> range:
        return range(self.address, self.address + self.atomic.type.bits // 8)

    @cached_property
    def end(self) -> int:
        held = self.start
        for lane in self.operands:
            held = self.after(held, lane)
        return held

    def after(self, held: int, lane: int) -> int:
        operand, width = self.operands[lane], self.atomic.type.bits
        if min(held, operand) < 0:
            return min(held, operand)
        return updated(self.atomic, constant(held, width), constant(operand, width)).upper


@dataclass(frozen=True)
class Probe:
    """In one wave, each lane of some turns gets one `result`. What their other atomics give is in doubt."""

    row: int
    turns: Turns
    result: int


class SoloRun(Run):
    """The lanes of an atomic take their turns from the lowest up. To loads, what it leaves is in doubt."""

    def __init__(
        self,
        program: Program,
        samples: Sequence[Sample],
        *,
        doubted: Container[Instruction],
        is_source: bool,
        after: Run | None = None,
        probe: Probe | None = None,
    ) -> None:
        self.turns: list[list[Turns]] = [[] for _ in samples]  # for each wave
        self._probe, self._executions = probe, 0
        super().__init__(
            program,
            samples,
            exact=True,
            strict_floats=True,
            doubts_choices=is_source,
            doubted=doubted,
            after=after,
            fuel=_FUEL + 2 * len(program.operations) + (0 if is_source else 40 * _FUEL),
        )

    def run(self, entering: Array) -> None:
        rows = self.operations.items()
        self.operations = {i: replace(row, run=self._atomic) if fold_of(i) else row for i, row in rows}
        super().run(entering)

    def _atomic(
        self, _: Wave[Array], atomic: Instruction, operands: list[Elements[Array]]
    ) -> Elements[Array]:
        wave, ([pointer], [operand]), probe = self.wave, operands, self._probe
        wave.must_be_defined(pointer, "an access through a poison pointer")
        wave.undefined_if((pointer.bits & atomic.alignment - 1).ne(0), "a misaligned access")
        flat = flat_address(pointer.bits, atomic.operands[0].type.space, wave.geometry.lane)
        held = wave.load(atomic, pointer.bits, atomic.type)
        columns = [self._numbers(it) for it in (Scalar(flat), pointer, held, operand)]
        results, self._executions = np.zeros(wave.shape, object), self._executions + 1
        for row in np.flatnonzero(wave.waves_where(np.True_)).tolist():
            memory, here = {turns.address: turns.end for turns in self.turns[row]}, dict[int, Turns]()
            for lane in np.flatnonzero(wave.everywhere(wave.active.data)[row]).tolist():
                address, bits, start, number = (column[row, lane] for column in columns)
                found = memory.setdefault(address, start)
                turns = here.setdefault(address, Turns(atomic, self._executions, address, bits, found))
                turns.operands[lane] = number
                results[row, lane], memory[address] = found, turns.after(found, lane)
                if probe and row == probe.row and lane in probe.turns.operands:
                    results[row, lane] = probe.result if self._executions == probe.turns.execution else DOUBT
            self.turns[row] += here.values()
        width, doubt = atomic.type.bits, results == DOUBT
        wave.store(atomic, pointer.bits, Scalar(Array(constant(0, width).data, width, np.True_)))
        return [Scalar(Array.wrap(results, width, doubt), Array(results == POISON, 1, doubt))]

    def _numbers(self, element: Scalar[Array]) -> Data:
        (bits, poison), everywhere = element, self.wave.everywhere
        numbers = everywhere(bits.data).astype(object)
        if poison:
            numbers[everywhere(poison.data)] = POISON
        for doubt in (bits.doubt, poison and poison.doubt):
            if doubt is not None:
                numbers[everywhere(doubt)] = DOUBT
        return numbers
