"""Running both sides of a rewrite, and finding where the target does what the source cannot."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from uniprove.interpreter.concrete import Event
from uniprove.interpreter.counterexamples import argument_labels, counterexample, inputs_of, show, thread_of
from uniprove.interpreter.runs import Pace, Run
from uniprove.interpreter.samples import Sample
from uniprove.interpreter.stores import first_clash
from uniprove.ir.model import Instruction
from uniprove.ir.types import integer
from uniprove.results import Counterexample, Lane, Shown
from uniprove.semantics.program import Program
from uniprove.semantics.table import describe
from uniprove.semantics.wave import Scalar
from uniprove.terms.arrays import Array, Data

_MAX_LANES_SHOWN, _MAX_PATH, _MAX_WAVES_BY_BYTE = 4, 24, 12
FULL_FUEL = 6000  # instructions that loops may repeat

ByLane = Callable[[int], Shown]


@dataclass(frozen=True)
class Difference:
    """`source` and `target` say what each side does, where it is not the returned value that differs."""

    row: int
    lane: int
    summary: str
    source: ByLane | None = None
    target: ByLane | None = None
    use: Instruction | None = None  # the store or call at which it shows


def undefined(lane: int) -> Shown:
    return "undefined"


def _float_work(program: Program) -> list[tuple[str, str, list[str]]]:
    touching = (i for i in program.operations if any(v.type.scalar.kind == "float" for v in i.operands))
    computing = (i for i in touching if not program.operations[i].crosses_lanes and i.opcode != "copy")
    return sorted((i.opcode, i.callee, sorted(i.flags)) for i in computing)


def _unrefined(old: Scalar[Array], new: Scalar[Array]) -> Data:
    """The lanes in which `new` surely does not refine `old`."""

    def surely(word: Array | None, truth: bool) -> Data:
        if word is None:
            return np.bool_(not truth)
        return (word.data == truth) & (np.True_ if word.doubt is None else ~word.doubt)

    return surely(old.poison, False) & (surely(new.poison, True) | surely(old.bits.ne(new.bits), True))


class Comparison:
    """With `choosing`, the source takes one value for each undef, and another might hide a difference."""

    def __init__(
        self,
        source: Program,
        target: Program,
        samples: Sequence[Sample],
        *,
        choosing: bool = False,
        pace: Pace = Pace.PATIENT,
        fuel: int = FULL_FUEL,
    ) -> None:
        # The same float operations give the same bits on both sides, whatever a GPU's are.
        strict, fuel = _float_work(source) != _float_work(target), fuel + 2 * len(source.operations)
        run = partial(Run, samples=samples, exact=True, strict_floats=strict, fuel=fuel, pace=pace)
        self.old = run(source, doubts_choices=not choosing)
        self.new = run(target, after=self.old)

    def reads_inactive(self, row: int) -> bool:
        return bool(self.old.wave.used_rule[row, 0] or self.new.wave.used_rule[row, 0])

    def differences(self) -> Iterator[Difference]:
        old, new = self.old, self.new
        with np.errstate(all="ignore"):
            wrong = np.zeros(old.wave.shape, bool)
            for before, after in zip(old.returned or (), new.returned or (), strict=False):
                wrong |= _unrefined(before, after) & old.entering.data
            alike, examined = self._same_events(), 0
        for row in np.flatnonzero(old.defined & old.finished).tolist():
            if row in new.wave.faults:
                lane, cause = new.wave.faults[row]
                yield Difference(row, lane, f"the target is undefined: {cause}", target=undefined)
            elif not new.finished[row]:
                continue
            elif wrong[row].any():
                yield Difference(row, int(wrong[row].argmax()), "the returned value differs")
            elif not alike[row] and examined < max(_MAX_WAVES_BY_BYTE, 600 // (1 + len(old.wave.events))):
                examined += 1
                if found := self._in_calls(row) or self._in_memory(row):
                    yield found

    def counterexample(self, difference: Difference, *also: int) -> Counterexample:
        """Shows every active lane if they are few, and else the first, the failing one and `also`."""
        old, new, row = self.old, self.new, difference.row
        labels, kind = argument_labels(old.program), old.program.function.return_type
        active = [lane for lane in range(old.wave.shape[1]) if old.entering.cell(row, lane)]
        involved = active if len(active) <= _MAX_LANES_SHOWN else sorted({active[0], difference.lane, *also})

        def result(run: Run, lane: int, given: ByLane | None) -> Shown:
            if given:
                return given(lane)
            return show(run.returned, kind, row, lane) if run.returned and row not in run.wave.faults else "-"

        def path(run: Run, lane: int) -> tuple[str, ...]:
            names = [block.name for block, mask in run.path if mask[row, lane]]
            return tuple(names if len(names) <= _MAX_PATH else [*names[: _MAX_PATH - 4], "...", *names[-3:]])

        lanes = [
            Lane(
                lane,
                thread_of(old, row, lane),
                result(old, lane, difference.source),
                varying=inputs_of(old, labels, row, lane),
                target_value=result(new, lane, difference.target),
                path=path(old, lane),
                target_path=path(new, lane),
            )
            for lane in involved
        ]
        return replace(counterexample(old, row, labels, lanes), summary=difference.summary)

    def _same_events(self) -> Data:
        ours, theirs = self.old.wave.events, self.new.wave.events
        alike = np.full(self.old.wave.shape[0], len(ours) == len(theirs))
        for old, new in zip(ours, theirs, strict=False):
            if _widths(old) != _widths(new):
                return alike & False
            apart = old.mask != new.mask
            for before, after in zip(old.operands, new.operands, strict=True):
                apart |= _unrefined(before, after) & old.mask
            alike &= ~apart.any(axis=1)
        return alike

    def _in_calls(self, row: int) -> Difference | None:
        ours, theirs = (
            [event for event in run.wave.events if _has_effect(event.instruction) and event.mask[row].any()]
            for run in (self.old, self.new)
        )
        if len(ours) != len(theirs):
            return None
        for old, new in zip(ours, theirs, strict=True):
            what = describe(old.instruction)
            if what != describe(new.instruction) or _widths(old) != _widths(new):
                return None
            if (lanes := old.mask[row] != new.mask[row]).any():
                runs = partial(_runs, old, row), partial(_runs, new, row)
                return Difference(row, int(lanes.argmax()), f"other lanes run {what}", *runs, old.instruction)
            for position, pair in enumerate(zip(old.operands, new.operands, strict=True)):
                if (lanes := (_unrefined(*pair) & old.mask)[row]).any():
                    passed = partial(_passed, old, position, row), partial(_passed, new, position, row)
                    summary = f"an operand of {what} differs"
                    return Difference(row, int(lanes.argmax()), summary, *passed, old.instruction)
        return None

    def _in_memory(self, row: int) -> Difference | None:
        clash = first_clash(self.old, self.new, row)
        if clash is None:
            return None

        def stored(event: Event | None, writer: int, lane: int) -> Shown:
            if lane == clash.lane:
                return _stored(event, row, writer)
            return _stored(event, row, lane) if event else "-"

        before, after = partial(stored, clash.old, clash.old_lane), partial(stored, clash.new, clash.lane)
        event = clash.old or clash.new
        summary = f"memory at {clash.address:#x} differs"
        return Difference(row, clash.lane, summary, before, after, event.instruction if event else None)


def _widths(event: Event) -> list[int]:
    return [element.bits.width for element in event.operands]


def _runs(event: Event, row: int, lane: int) -> Shown:
    return "runs it" if event.mask[row, lane] else "does not"


def _passed(event: Event, position: int, row: int, lane: int) -> Shown:
    element = event.operands[position]
    return show([element], integer(element.bits.width), row, lane) if event.mask[row, lane] else "-"


def _stored(event: Event | None, row: int, lane: int) -> Shown:
    if event is None or not event.mask[row, lane]:
        return "no store"
    element, kind = event.operands[1], event.instruction.operands[0].type.scalar
    width = element.bits.width
    return show([element], kind if kind.bits == width else integer(width), row, lane)


def _has_effect(instruction: Instruction) -> bool:
    """Whether its operands are behaviour in themselves, and not only through its result."""
    callee, attributes = instruction.callee, instruction.attributes
    if instruction.opcode != "call":
        return instruction.opcode in ("atomicrmw", "cmpxchg")
    writes = "write" in attributes.get("memory", "write") and not attributes.keys() & {"readnone", "readonly"}
    if not writes or callee.startswith(("llvm.lifetime", "llvm.experimental", "llvm.mem")):
        return False
    return instruction.type.kind == "void" or "atomic" in callee or not callee.startswith("llvm.")
