"""Counterexamples as people read them, taken from a run of the interpreter."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import replace
from typing import NamedTuple

from uniprove.interpreter.differences import differing_waves
from uniprove.interpreter.runs import Run
from uniprove.interpreter.samples import Sample
from uniprove.ir.model import Instruction, Value
from uniprove.ir.types import Type
from uniprove.results import Counterexample, Lane, Shown, Triple
from uniprove.semantics.floats import computable, decode
from uniprove.semantics.program import Program
from uniprove.semantics.wave import Elements
from uniprove.terms.arrays import Array
from uniprove.terms.word import signed as as_signed


class Label(NamedTuple):
    text: str
    value: Value
    signed: bool = True


def show(elements: Elements[Array], kind: Type, row: int, lane: int, *, signed: bool = True) -> Shown:
    parts: list[Shown] = []
    for (bits, poison), leaf in zip(elements, kind.leaves or (), strict=False):
        number = bits.cell(row, lane)
        if bits.doubtful(row, lane):
            parts.append("?")
        elif poison is not None and poison.cell(row, lane):
            parts.append("poison")
        elif leaf.kind == "int":
            parts.append(as_signed(number, leaf.bits) if signed and leaf.bits > 1 else number)
        elif leaf.kind == "float" and computable(leaf):
            parts.append(str(decode(bits.constant(number, leaf.bits), leaf)))
        else:
            parts.append(hex(number))
    return parts[0] if len(parts) == 1 and not kind.members else f"<{', '.join(map(str, parts))}>"


def thread_of(run: Run, row: int, lane: int) -> Triple:
    x, y, z = (word.cell(row, lane) for word in run.wave.geometry.thread)
    return x, y, z


def argument_labels(program: Program) -> list[Label]:
    return [Label(argument.name, argument) for argument in program.function.arguments]


def inputs_of(run: Run, labels: Sequence[Label], row: int, lane: int | None) -> dict[str, Shown]:
    """The arguments that lanes share or, given a lane, those of its own."""
    function = run.program.function
    return {
        label.text: show(run.arguments[argument.index], argument.type, row, lane or 0, signed=label.signed)
        for label in labels
        for argument in function.arguments
        if label.value is argument and function.shares(argument) == (lane is None)
    }


def counterexample(run: Run, row: int, inputs: Sequence[Label], lanes: Sequence[Lane]) -> Counterexample:
    sample = run.wave.samples[row]
    offsets = {f"get_global_offset({d})": offset for d, offset in enumerate(sample.offset) if offset}
    return Counterexample(
        wave=sample.size,
        block_dim=sample.actual,
        grid_dim=sample.grid,
        block_idx=sample.block,
        wave_index=sample.wave_index,
        active=sum(run.entering.cell(row, lane) << lane for lane in range(sample.size)),
        args={**inputs_of(run, inputs, row, None), **offsets},
        lanes=tuple(lanes),
    )


class Divergence:
    """A sample's whole block, run again and stopped where the lanes of its wave first differ in a value."""

    def __init__(
        self, program: Program, sample: Sample, result: Label, needed: Container[Value] | None = None
    ) -> None:
        x, y, z = sample.enqueued if sample.holes else sample.actual
        waves = -(-x * y * z // sample.size) if program.launch.packed else 1
        self.row = sample.wave_index if program.launch.packed else 0
        self.values: dict[Value, Elements[Array]] = {}
        self._masks: dict[Value, Array] = {}
        self._result = result

        def observe(run: Run, instruction: Instruction, elements: Elements[Array]) -> None:
            self._masks[instruction] = run.wave.active
            if instruction is result.value and not self.values and differing_waves(run, elements)[self.row]:
                self.values, self._mask = {**run.values, instruction: elements}, run.wave.active

        samples = [replace(sample, wave_index=index) if waves > 1 else sample for index in range(waves)]
        self.run = Run(program, samples, observer=observe, needed=needed)

    @property
    def reproduced(self) -> bool:
        return bool(self.values) and bool(self.run.intended[self.row])

    def ran(self, instruction: Value, lane: int) -> bool:
        return instruction in self._masks and bool(self._masks[instruction].cell(self.row, lane))

    def shown(self, label: Label, lane: int, row: int | None = None) -> Shown:
        elements = self.values.get(label.value) or self.run.value(label.value)
        return show(elements, label.value.type, self.row if row is None else row, lane, signed=label.signed)

    def counterexample(self, inputs: Sequence[Label], named: Sequence[Label]) -> Counterexample:
        size, rows = self.run.wave.shape[1], range(self.run.wave.shape[0])
        block = [
            self.shown(self._result, lane, row) if self._mask.cell(row, lane) else None
            for row in rows
            for lane in range(size)
        ]
        wave = block[self.row * size : (self.row + 1) * size]
        counted = [(lane, value) for lane, value in enumerate(wave) if value is not None and value != "?"]
        other = next(((lane, value) for lane, value in counted if value != counted[0][1]), counted[-1])
        lanes = [
            Lane(
                lane,
                thread_of(self.run, self.row, lane),
                value,
                varying=inputs_of(self.run, inputs, self.row, lane),
                named={label.text: self.shown(label, lane) for label in named},
            )
            for lane, value in (counted[0], other)
        ]
        found = counterexample(self.run, self.row, inputs, lanes)
        x, y, z = found.block_dim
        dense = self.run.program.launch.packed and not (
            self.run.wave.samples[0].holes and any(self.run.wave.samples[0].remainder)
        )
        return replace(
            found, wave_values=tuple(wave), block_values=tuple(block[: x * y * z]) if dense else ()
        )
