"""Running both sides of a rewrite, and finding where the target does what the source cannot."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from uniprove.analysis.witnesses import argument_labels, counterexample, inputs_of, show, thread_of
from uniprove.ir.model import Instruction
from uniprove.ir.types import integer
from uniprove.results import Counterexample, Lane, Shown
from uniprove.semantics.arrays import Array, Data
from uniprove.semantics.interpreter import Event
from uniprove.semantics.program import Program
from uniprove.semantics.runs import Run
from uniprove.semantics.samples import Sample
from uniprove.semantics.table import describe
from uniprove.semantics.wave import Scalar

POISON, DOUBT = -1, -2  # in the place of a byte

_MAX_LANES_SHOWN, _MAX_PATH, _MAX_WAVES_BY_BYTE = 4, 24, 12


@dataclass(frozen=True)
class Difference:
    row: int
    lane: int
    summary: str
    source: Shown | None = None  # if it is not the returned value that differs
    target: Shown | None = None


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


def final_bytes(run: Run, row: int, *, last_writers: bool) -> dict[int, dict[int, tuple[int, Event]]]:
    """For each address, the byte that each lane last stored there, or that the last store's lanes did."""
    found: dict[int, dict[int, tuple[int, Event]]] = {}
    for event in run.wave.events:
        if event.instruction.opcode != "store":
            continue
        (address, _), (bits, poison) = event.operands
        touched: set[int] = set()
        for lane in np.flatnonzero(event.mask[row]).tolist():
            unsure = bits.doubtful(row, lane) or (poison is not None and poison.doubtful(row, lane))
            state = DOUBT if unsure else POISON if poison is not None and poison.cell(row, lane) else 0
            start, number = address.cell(row, lane), bits.cell(row, lane)
            for place in range(start, start + -(-bits.width // 8)):
                if last_writers and place not in touched:
                    found.pop(place, None)
                    touched.add(place)
                found.setdefault(place, {})[lane] = state or number >> 8 * (place - start) & 255, event
    return found


class Comparison:
    """With `choosing`, the source takes one value for each undef, so a difference may not beat every choice."""

    def __init__(
        self,
        source: Program,
        target: Program,
        samples: Sequence[Sample],
        *,
        choosing: bool = False,
        patient: bool = True,
    ) -> None:
        # The same float operations give the same bits on both sides, whatever a GPU's are.
        strict = _float_work(source) != _float_work(target)
        fuel = 6000 + 2 * len(source.operations)
        self.old = Run(
            source,
            samples,
            exact=True,
            strict_floats=strict,
            doubts_choices=not choosing,
            fuel=fuel,
            patient=patient,
        )
        self.new = Run(
            target, samples, exact=True, strict_floats=strict, after=self.old, fuel=fuel, patient=patient
        )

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
                yield Difference(row, lane, f"the target is undefined: {cause}", target="undefined")
            elif not new.finished[row]:
                continue
            elif wrong[row].any():
                yield Difference(row, int(wrong[row].argmax()), "the returned value differs")
            elif not alike[row] and examined < max(_MAX_WAVES_BY_BYTE, 600 // (1 + len(old.wave.events))):
                examined += 1
                if found := self._in_calls(row) or self._in_memory(row):
                    yield found

    def counterexample(self, difference: Difference) -> Counterexample:
        old, new, row = self.old, self.new, difference.row
        labels, kind = argument_labels(old.program), old.program.function.return_type
        active = [lane for lane in range(old.wave.shape[1]) if old.entering.cell(row, lane)]
        involved = active if len(active) <= _MAX_LANES_SHOWN else sorted({active[0], difference.lane})

        def result(run: Run, lane: int, given: Shown | None) -> Shown:
            if given is not None and (lane == difference.lane or row in run.wave.faults):
                return given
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
            if [e.bits.width for e in old.operands] != [e.bits.width for e in new.operands]:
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
        for old, new in zip(ours, theirs, strict=False):
            what, shapes = (
                describe(old.instruction),
                [[e.bits.width for e in side.operands] for side in (old, new)],
            )
            if len(ours) != len(theirs) or what != describe(new.instruction) or shapes[0] != shapes[1]:
                return None
            if (lanes := old.mask[row] != new.mask[row]).any():
                lane = int(lanes.argmax())
                ran = ("runs it", "does not") if old.mask[row, lane] else ("does not", "runs it")
                return Difference(row, lane, f"other lanes run {what}", *ran)
            for pair in zip(old.operands, new.operands, strict=True):
                if (lanes := (_unrefined(*pair) & old.mask)[row]).any():
                    lane = int(lanes.argmax())
                    shown = (show([element], integer(element.bits.width), row, lane) for element in pair)
                    return Difference(row, lane, f"an operand of {what} differs", *shown)
        return None

    def _in_memory(self, row: int) -> Difference | None:
        stores = (
            e for run in (self.old, self.new) for e in run.wave.events if e.instruction.opcode == "store"
        )
        if any(
            e.operands[0].bits.doubt is not None and (e.operands[0].bits.doubt & e.mask)[row].any()
            for e in stores
        ):
            return None
        # Lanes that store to one address race, so the source may leave any of their bytes.
        ours = final_bytes(self.old, row, last_writers=False)
        theirs = final_bytes(self.new, row, last_writers=True)
        for place in sorted(ours.keys() | theirs.keys()):
            allowed = (
                {byte for byte, _ in ours[place].values()}
                if place in ours
                else {self._held(self.old, row, place)}
            )
            left = theirs.get(place) or {next(iter(ours[place])): (self._held(self.new, row, place), None)}
            for lane, (byte, event) in left.items():
                if byte != DOUBT and allowed.isdisjoint((byte, POISON, DOUBT)):
                    writer, (_, before) = (
                        (lane, ours[place][lane])
                        if lane in ours.get(place, ())
                        else next(iter(ours.get(place, {0: (0, None)}).items()))
                    )
                    return Difference(
                        row,
                        lane,
                        f"memory at {place:#x} differs",
                        _stored(before, row, writer),
                        _stored(event, row, lane),
                    )
        return None

    @staticmethod
    def _held(run: Run, row: int, place: int) -> int:
        with np.errstate(all="ignore"):
            bits, poison = run.wave.memory.load(
                run.wave.constant(place, 64), integer(8), np.ones(run.wave.shape, bool)
            )
        return (
            DOUBT
            if bits.doubtful(row, 0)
            else POISON
            if poison and poison.cell(row, 0)
            else bits.cell(row, 0)
        )


def _stored(event: Event | None, row: int, lane: int) -> Shown:
    if event is None:
        return "no store"
    element, kind = event.operands[1], event.instruction.operands[0].type.scalar
    return show(
        [element], kind if kind.bits == element.bits.width else integer(element.bits.width), row, lane
    )


def _has_effect(instruction: Instruction) -> bool:
    """Whether its operands are behaviour in themselves, and not only through its result."""
    if instruction.opcode != "call" or instruction.callee.startswith(
        ("llvm.lifetime", "llvm.experimental", "llvm.mem")
    ):
        return instruction.opcode in ("atomicrmw", "cmpxchg")
    memory = instruction.attributes.get("memory", "write")
    if "write" not in memory or instruction.attributes.keys() & {"readnone", "readonly"}:
        return False
    return (
        instruction.type.kind == "void"
        or "atomic" in instruction.callee
        or not instruction.callee.startswith("llvm.")
    )
