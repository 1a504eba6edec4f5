"""Comparing the calls, barriers and atomics that each lane makes in two runs."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np

from uniprove.interpreter.concrete import Event, may_be_local
from uniprove.interpreter.runs import Run
from uniprove.ir.model import Constant, Instruction
from uniprove.semantics.effects import State
from uniprove.semantics.markers import CONVERGENT_CALL, LIFETIME_END, LIFETIME_START, PLAIN_CALL, UNMODELLED
from uniprove.semantics.operation import Operation, describe
from uniprove.semantics.pointers import ATOMIC
from uniprove.semantics.table import is_understood, name_of_callee
from uniprove.semantics.wave import Scalar
from uniprove.terms.arrays import Array, Data
from uniprove.terms.word import ones

POISON, DOUBT = -1, -2  # in the place of a number

# The atomics whose effect on memory does not depend on their order, and for which 0 changes nothing.
_COMMUTING: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.add,
    "xor": operator.xor,
    "or": operator.or_,
    "umax": max,
}


@dataclass(frozen=True)
class Mismatch:
    """In the lanes that run an event or, with a position, in one of its operands."""

    lane: int
    old: Event | None
    new: Event | None
    position: int | None = None


@dataclass
class Traces:
    mismatch: Mismatch | None = None  # one that shows whatever the operations mean
    unsure: list[Operation] = field(default_factory=list)  # approximate rows in which the two sides part


def unrefined(old: Scalar[Array], new: Scalar[Array]) -> Data:
    """The lanes in which `new` surely does not refine `old`."""

    def surely(word: Array | None, truth: bool) -> Data:
        if word is None:
            return np.bool_(not truth)
        return (word.data == truth) & (np.True_ if word.doubt is None else ~word.doubt)

    return surely(old.poison, False) & (surely(new.poison, True) | surely(old.bits.ne(new.bits), True))


def number_in(element: Scalar[Array], row: int, lane: int) -> int:
    """What one lane holds: its bits, `POISON` or `DOUBT`."""
    bits, poison = element
    if bits.doubtful(row, lane) or (poison and poison.doubtful(row, lane)):
        return DOUBT
    return POISON if poison and poison.cell(row, lane) else bits.cell(row, lane)


def signature(instruction: Instruction) -> object:
    """Two uses of an approximate operation are taken for the same function only if they agree in this."""
    constants = tuple((v.type, v.elements if isinstance(v, Constant) else None) for v in instruction.operands)
    return describe(instruction), instruction.predicate, instruction.type, constants


def row_in(run: Run, event: Event) -> Operation:
    return run.program.operations.get(event.instruction, UNMODELLED)


def may_write(call: Instruction) -> bool:
    stated = call.attributes
    return "write" in stated.get("memory", "write") and not stated.keys() & {"readnone", "readonly"}


def calls_of(run: Run, row: int) -> Iterator[Event]:
    """The events of a wave that may change anything, its stores aside."""
    for event in run.wave.events:
        operation = row_in(run, event)
        is_marker = operation in (LIFETIME_START, LIFETIME_END) or operation.effects.writes in State.REGISTERS
        if may_write(event.instruction) and not (event.is_store or is_marker) and event.mask[row].any():
            yield event


def compare_traces(old: Run, new: Run, row: int) -> Traces:
    ours, theirs = list(calls_of(old, row)), list(calls_of(new, row))
    traces, pairs = Traces(), dict[tuple[int, int], list[int]]()
    for lane in range(old.wave.shape[1]) if ours or theirs else ():
        olds, news = ([n for n, event in enumerate(side) if event.mask[row, lane]] for side in (ours, theirs))
        for place, (a, b) in enumerate(zip_longest(olds, news)):
            if a is not None and b is not None and _correspond(row_in(old, ours[a]), ours[a], theirs[b]):
                pairs.setdefault((a, b), []).append(lane)
                continue
            rest = [
                *(row_in(old, ours[n]) for n in olds[place:]),
                *(row_in(new, theirs[n]) for n in news[place:]),
            ]
            traces.unsure += (operation for operation in rest if operation.approximate)
            if None in (a, b) and all(operation in (PLAIN_CALL, CONVERGENT_CALL) for operation in rest):
                events = (None if a is None else ours[a]), (None if b is None else theirs[b])
                if not any(event and "allockind" in event.instruction.attributes for event in events):
                    traces.mismatch = traces.mismatch or Mismatch(lane, *events)
            break
    for (a, b), lanes in sorted(pairs.items()):
        operation = row_in(old, ours[a])
        mismatch = _in_pair(operation, ours[a], theirs[b], row, lanes)
        if operation is ATOMIC and (apart := ours[a].mask[row] != theirs[b].mask[row]).any():
            mismatch = mismatch or Mismatch(int(apart.argmax()), ours[a], theirs[b])
        if mismatch:
            if operation is ATOMIC:
                is_sure = len(ours) == len(theirs) == 1 and _net_effects_differ(ours[a], theirs[b], row)
            else:  # an operand may come from an atomic, whose results are then unrelated
                is_known = is_understood(operation) and mismatch.position is not None
                is_sure = (is_known or not operation.approximate) and ATOMIC not in traces.unsure
            if is_sure:
                return Traces(mismatch)
            traces.unsure.append(operation)
    if traces.mismatch and traces.unsure:
        traces.mismatch = None
    return traces


def _correspond(operation: Operation, old: Event, new: Event) -> bool:
    before, after = old.instruction, new.instruction
    if [e.bits.width for e in old.operands] != [e.bits.width for e in new.operands]:
        return False
    if operation.approximate and operation is not ATOMIC:
        return signature(before) == signature(after)
    ours, theirs = ((i.opcode, name_of_callee(i), i.predicate) for i in (before, after))
    return ours == theirs


def _in_pair(operation: Operation, old: Event, new: Event, row: int, lanes: list[int]) -> Mismatch | None:
    synchronises = operation.effects.convergent and State.ORDER in operation.effects.writes
    if synchronises and (apart := old.mask[row] != new.mask[row]).any():
        return Mismatch(int(apart.argmax()), old, new)
    # Each side names its allocas as it likes.
    operands = old.instruction.operands
    are_local = [v.type.kind == "pointer" and may_be_local(v) for v in operands for _ in v.type.leaves or ()]
    for position, (before, after, is_local) in enumerate(
        zip(old.operands, new.operands, are_local, strict=False)
    ):
        wrong = (unrefined(before, after) & old.mask)[row, lanes]
        if wrong.any() and not is_local:
            return Mismatch(lanes[int(wrong.argmax())], old, new, position)
    return None


def _net_effects_differ(old: Event, new: Event, row: int) -> bool:
    """Whether two atomics of one kind leave different memory, from zeros."""
    combine = _COMMUTING.get(old.instruction.predicate)
    if combine is None or len(old.operands) != 2:
        return False
    nets: list[dict[int, int]] = [{}, {}]
    for net, event in zip(nets, (old, new), strict=True):
        for lane in np.flatnonzero(event.mask[row]).tolist():
            place, value = (number_in(element, row, lane) for element in event.operands)
            if {place, value} & {POISON, DOUBT}:
                return False
            net[place] = combine(net.get(place, 0), value) & ones(event.operands[1].bits.width)
    return any(nets[0].get(place, 0) != nets[1].get(place, 0) for place in {*nets[0], *nets[1]})
