"""Running both sides of a rewrite, and finding where the target does what the source cannot."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

import numpy as np

from uniprove.assembly.names import is_helper
from uniprove.interpreter.blind_spots import blind_spots
from uniprove.interpreter.concrete import Event
from uniprove.interpreter.counterexamples import argument_labels, counterexample, inputs_of, show, thread_of
from uniprove.interpreter.runs import Pace, Run
from uniprove.interpreter.samples import Sample
from uniprove.interpreter.stores import first_clash, loads_race, reads_alike, stores_race
from uniprove.interpreter.traces import (
    Mismatch,
    Traces,
    calls_of,
    compare_traces,
    row_in,
    signature,
    unrefined,
)
from uniprove.ir.model import Block, Constant, Instruction, Value, name_of
from uniprove.ir.types import integer
from uniprove.results import Counterexample, Lane, Shown
from uniprove.semantics.floats import LOOSE_FLAGS
from uniprove.semantics.operation import describe
from uniprove.semantics.pointers import ATOMIC
from uniprove.semantics.program import Program
from uniprove.semantics.table import row_of
from uniprove.terms.arrays import Data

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


def approximations(source: Program, target: Program) -> set[Instruction]:
    """The uses of approximate operations that only one side has. Their results are not known."""
    ours, theirs = (
        {i: signature(i) for i, row in side.operations.items() if row.approximate}
        for side in (source, target)
    )
    shared = set(ours.values()) & set(theirs.values())
    return {i for i, found in (ours | theirs).items() if found not in shared and row_of(i) is not ATOMIC}


def float_work(program: Program) -> Counter[object]:
    """With flags that allow regrouping, an operation is the same only on the same operands."""

    def moves(value: Value) -> bool:
        return isinstance(value, Instruction) and (
            value.opcode == "copy" or row_of(value).effects.crosses_lanes
        )

    def origin(value: Value) -> object:
        while isinstance(value, Instruction) and value.operands and moves(value):
            value = value.operands[0]
        return value.elements if isinstance(value, Constant) else name_of(value)

    touching = (i for i in program.operations if any(v.type.scalar.kind == "float" for v in i.operands))
    return Counter(
        (describe(i), i.flags, tuple(map(origin, i.operands)) if i.flags & LOOSE_FLAGS else ())
        for i in touching
        if not moves(i)
    )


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
        strict, fuel = float_work(source) != float_work(target), fuel + 2 * len(source.operations)
        run = partial(Run, samples=samples, exact=True, strict_floats=strict, fuel=fuel, pace=pace)
        run = partial(run, doubted=approximations(source, target))
        self.old = run(source, doubts_choices=not choosing)
        self.new = run(target, after=self.old)
        self._loads_differ = _count_of_loads(source) != _count_of_loads(target)

    def reads_inactive(self, row: int) -> bool:
        return bool(self.old.wave.used_rule[row, 0] or self.new.wave.used_rule[row, 0])

    def differences(self) -> Iterator[Difference]:
        old, new = self.old, self.new
        with np.errstate(all="ignore"):
            wrong = np.zeros(old.wave.shape, bool)
            for before, after in zip(old.returned or (), new.returned or (), strict=False):
                wrong |= unrefined(before, after) & old.entering.data
            alike, examined = self._same_events(), 0
        most_examined = max(_MAX_WAVES_BY_BYTE, 600 // (1 + len(old.wave.events)))
        for row in np.flatnonzero(old.defined & old.finished).tolist():
            is_wrong = row in new.wave.faults or (new.finished[row] and wrong[row].any())
            is_examined = new.finished[row] and examined < most_examined
            if not is_wrong and (alike[row] or not is_examined):
                continue
            examined += not is_wrong
            if _may_be_undefined(old, row) or self._passes_a_blind_spot(row) or self._depends_on_a_race(row):
                continue
            traces = Traces() if alike[row] else compare_traces(old, new, row)
            if found := self._in_results(row, wrong[row], traces):
                yield found
            elif traces.mismatch and new.finished[row]:
                yield _in_calls(row, traces.mismatch)
            elif new.finished[row] and not traces.unsure and (found := self._in_memory(row)):
                yield found

    @cached_property
    def _blind_spots(self) -> set[Block]:
        return blind_spots(self.old.program, self.new.program)

    def _passes_a_blind_spot(self, row: int) -> bool:
        passed = chain(self.old.path, self.new.path)
        return any(block in self._blind_spots and mask[row].any() for block, mask in passed)

    def _depends_on_a_race(self, row: int) -> bool:
        """What a load finds in a race is no evidence, unless both sides make it at the same point."""
        if reads_alike(self.old, self.new, row):
            return self._loads_differ and stores_race(self.old, row)
        return stores_race(self.old, row) or loads_race(self.old, row)

    def _in_results(self, row: int, wrong: Data, traces: Traces) -> Difference | None:
        new = self.new
        has_atomics = any(row_in(new, event) is ATOMIC for event in calls_of(new, row))
        if ATOMIC in traces.unsure and has_atomics:
            return None  # each side's got results of their own
        if row in new.wave.faults and not _may_have_stopped(new, row):
            lane, cause = new.wave.faults[row]
            return Difference(row, lane, f"the target is undefined: {cause}", target=undefined)
        if new.finished[row] and wrong.any():
            return Difference(row, int(wrong.argmax()), "the returned value differs")
        return None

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
            names = [block.name for block, mask in run.path if mask[row, lane] and not is_helper(block)]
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
            if _outline(old) != _outline(new):
                return alike & False
            apart = old.mask != new.mask
            for before, after in zip(old.operands, new.operands, strict=True):
                apart |= unrefined(before, after) & old.mask
            alike &= ~apart.any(axis=1)
        return alike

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


def _count_of_loads(program: Program) -> int:
    return sum(instruction.opcode == "load" for instruction in program.operations)


def _outline(event: Event) -> object:
    return [element.bits.width for element in event.operands], event.is_store or signature(event.instruction)


def _may_be_undefined(run: Run, row: int) -> bool:
    """Whether the wave gave a poison pointer to an operation that is not understood, such as `memset`."""
    for event in calls_of(run, row):
        operation, kinds = row_in(run, event), [v.type.leaves or () for v in event.instruction.operands]
        for leaf, (_, poison) in zip(chain(*kinds), event.operands, strict=False):
            is_poison = (
                leaf.kind == "pointer" and poison is not None and (poison.data & event.mask)[row].any()
            )
            if is_poison and operation.approximate and operation.effects.may_be_undefined:
                return True
    return False


def _may_have_stopped(run: Run, row: int) -> bool:
    """Whether the wave made a call that perhaps never returns, such as a trap. A declared function may."""
    return any(
        "noreturn" in event.instruction.attributes
        or (
            operation.approximate
            and operation.effects.may_not_return
            and "willreturn" not in event.instruction.attributes
        )
        for event in run.wave.events
        if event.mask[row].any() and (operation := row_in(run, event))
    )


def _in_calls(row: int, mismatch: Mismatch) -> Difference:
    old, new, position = mismatch.old, mismatch.new, mismatch.position
    event = old or new
    assert event
    what = describe(event.instruction)
    if old and new and position is not None:
        passed = partial(_passed, old, position, row), partial(_passed, new, position, row)
        return Difference(row, mismatch.lane, f"an operand of {what} differs", *passed, event.instruction)
    runs = partial(_runs, old, row), partial(_runs, new, row)
    return Difference(row, mismatch.lane, f"other lanes run {what}", *runs, event.instruction)


def _runs(event: Event | None, row: int, lane: int) -> Shown:
    return "runs it" if event and event.mask[row, lane] else "does not"


def _passed(event: Event, position: int, row: int, lane: int) -> Shown:
    element = event.operands[position]
    return show([element], integer(element.bits.width), row, lane) if event.mask[row, lane] else "-"


def _stored(event: Event | None, row: int, lane: int) -> Shown:
    if event is None or not event.mask[row, lane]:
        return "no store"
    element, kind = event.operands[1], event.instruction.operands[0].type.scalar
    width = element.bits.width
    return show([element], kind if kind.bits == width else integer(width), row, lane)
