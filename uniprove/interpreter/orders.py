"""Showing that no order of the lanes of a source's atomics gives what a target does.

A target must be right beside any other waves, and so beside none. Then memory ends the same in every order,
and each lane gets what the one before it left. If a lane's result bears on no other lane, one run in which
all of them get a number shows which of them it would suit.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from uniprove.interpreter.comparison import Comparison, Difference, approximations, undefined
from uniprove.interpreter.concrete import may_be_local
from uniprove.interpreter.samples import Sample
from uniprove.interpreter.solo import Probe, SoloRun, Turns
from uniprove.interpreter.stores import final_bytes, held_byte, stores_somewhere_unknown
from uniprove.interpreter.traces import DOUBT, POISON, number_in
from uniprove.ir.graph import closure
from uniprove.ir.model import Instruction
from uniprove.results import Shown
from uniprove.semantics.atomics import fold_of
from uniprove.semantics.effects import NONE, State
from uniprove.semantics.markers import BARRIER
from uniprove.semantics.pointers import ATOMIC, LOAD, STORE
from uniprove.semantics.program import Program

_MAX_WAVES_PROBED, _MAX_PROBES, _MAX_STATES = 2, 140, 5000


def can_run_alone(program: Program) -> bool:
    """Whether all that it writes is known."""
    return all(
        not may_be_local(i.operands[0]) and i.type.bits <= 64
        if row is ATOMIC and fold_of(i)
        else not row.effects.writes or row is BARRIER or i.opcode in ("load", "store", "fence")
        for i, row in program.operations.items()
    )


class _Influence:
    """What the results of a source's atomics bear on."""

    def __init__(self, program: Program) -> None:
        self._flow, rows = program.flow, program.operations
        results = (user for atomic in filter(fold_of, rows) for user in self._flow.users.get(atomic, ()))
        reached = list(closure(results, self._onward))
        stores = [i for i in reached if i.opcode == "store"]
        later = (rows.get(i) for i in closure(stores, self._next))
        is_read_back = any(
            row and row is not ATOMIC and row.effects.reads & (State.MEMORY | State.WORLD) for row in later
        )
        self.stays_in_its_lane = not is_read_back and all(
            i.opcode in ("br", "switch", "ret")
            or (i in rows and (rows[i].effects == NONE or rows[i] in (LOAD, STORE)))
            for i in reached
        )

    def _onward(self, instruction: Instruction) -> Iterable[Instruction]:
        is_branch = len(instruction.blocks) > 1 and instruction.opcode != "phi"
        return closure([instruction], self._next) if is_branch else self._flow.users.get(instruction, ())

    def _next(self, instruction: Instruction) -> Sequence[Instruction]:
        block, position = instruction.block, self._flow.position
        assert block
        if instruction is block.terminator:
            return [successor.instructions[0] for successor in block.successors]
        return [block.instructions[position[instruction] - position[block.instructions[0]] + 1]]


class OrderComparison(Comparison):
    """Both sides must be fit to run alone. The source is shown with its lanes in ascending order."""

    old: SoloRun
    new: SoloRun

    def __init__(self, source: Program, target: Program, samples: Sequence[Sample]) -> None:
        run = partial(SoloRun, samples=samples, doubted=approximations(source, target))
        self._samples, self._run_source = samples, partial(run, source, is_source=True)
        self.old = self._run_source()
        self.new = run(target, is_source=False, after=self.old)

    @cached_property
    def _has_independent_lanes(self) -> bool:
        return _Influence(self.old.program).stays_in_its_lane

    def differences(self) -> Iterator[Difference]:
        old, new, probed = self.old, self.new, 0
        rows = np.flatnonzero(old.defined & old.finished).tolist() if self._has_independent_lanes else []
        for row in rows:
            if not old.turns[row] or any(min(turns.address, turns.end) < 0 for turns in old.turns[row]):
                continue
            if row in new.wave.faults:
                lane, cause = new.wave.faults[row]
                yield Difference(row, lane, f"the target is undefined: {cause}", target=undefined)
            elif not (new.finished[row] and self._keeps_atomics_apart(row)):
                continue
            elif found := self._in_net_effects(row):
                yield found
            elif probed < _MAX_WAVES_PROBED and (found := self._in_ascending_order(row)):
                probed += 1
                if len(self._samples) > 1:  # each probe is a run, which need not take the other waves along
                    alone = OrderComparison(old.program, new.program, [self._samples[row]])
                    yield from (replace(it, row=row) for it in alone.differences())
                elif turns := next(filter(partial(self._fits_no_order, row), self._lone_turns(row)), None):
                    summary = f"no order of the atomics, from {turns.start}, gives the target's results"
                    yield replace(found, summary=f"{summary}; in ascending order, {found.summary}")

    def _keeps_atomics_apart(self, row: int) -> bool:
        """Whether the bytes of each have one address and width, and no plain store."""
        turns = [*self.old.turns[row], *self.new.turns[row]]
        places = [place for cell in {it.bytes for it in turns} for place in cell]
        stored = (
            event.operands[0].bits.cell(row, lane) + offset
            for run in (self.old, self.new)
            for event in run.wave.events
            if event.instruction.opcode == "store"
            for lane in np.flatnonzero(event.mask[row]).tolist()
            for offset in range(-(-event.operands[1].bits.width // 8))
        )
        is_lost = stores_somewhere_unknown(self.old, row) or stores_somewhere_unknown(self.new, row)
        return not is_lost and len(set(places)) == len(places) and set(places).isdisjoint(stored)

    def _in_net_effects(self, row: int) -> Difference | None:
        ours, theirs = self.old.turns[row], self.new.turns[row]
        for address, first in {it.address: it for it in reversed([*ours, *theirs])}.items():
            olds, news = ([it for it in side if it.address == address] for side in (ours, theirs))
            before, after = (side[-1].end if side else first.start for side in (olds, news))
            commute = len({fold_of(it.atomic) for it in olds}) <= 1
            if commute and first.start >= 0 and after not in (before, DOUBT):
                summary = (
                    f"in any order, the atomics take address {address:#x} from {first.start} to {before}"
                )
                left = partial(_shown, before), partial(_shown, after)
                return Difference(row, min(first.operands), summary, *left, first.atomic)
        return None

    def _in_ascending_order(self, row: int) -> Difference | None:
        lanes = (lane for lane in self._lanes(row) if not self._returns_alike(self.old, row, lane))
        if (lane := next(lanes, None)) is not None:
            return Difference(row, lane, "the returned value differs")
        return self._in_memory(row)

    def _lone_turns(self, row: int) -> list[Turns]:
        """A lane might make one atomic before another has made an earlier one at that address."""
        executions = Counter(turns.address for turns in self.old.turns[row])
        return [turns for turns in self.old.turns[row] if executions[turns.address] == 1]

    def _fits_no_order(self, row: int, turns: Turns) -> bool:
        # Where lanes race to store, any of their bytes may be left, and so those say nothing of one lane.
        written = final_bytes(self.old, row, last_writers=False).values()
        races = any(sum(by.instruction.opcode == "store" for _, by in at.values()) > 1 for at in written)
        left = final_bytes(self.new, row, last_writers=True)
        memory = None if races else {place: writers[max(writers)][0] for place, writers in left.items()}
        suited: dict[int, set[int]] = {}  # for each result that a lane may get
        reached = {turns.start}
        for _ in turns.operands:
            for result in reached:
                lanes = (
                    self._suited_by(Probe(row, turns, result), memory) if len(suited) < _MAX_PROBES else None
                )
                if lanes is None:
                    return False
                suited[result] = lanes
            reached = {turns.after(it, lane) for it in reached for lane in suited[it]} - suited.keys()
        return not _may_line_up(turns, suited)

    def _suited_by(self, probe: Probe, memory: dict[int, int] | None) -> set[int] | None:
        """The lanes that would return and store what the target does. None if the run does not tell."""
        run, row = self._run_source(after=self.old, probe=probe), probe.row
        if not (run.defined[row] and run.finished[row]) or stores_somewhere_unknown(run, row):
            return None
        lanes = {lane for lane in probe.turns.operands if self._returns_alike(run, row, lane)}
        if memory is None:
            return lanes
        for place, writers in final_bytes(run, row, last_writers=False).items():
            if not lanes.isdisjoint(writers):
                found = memory[place] if place in memory else held_byte(self.new, row, place)
                lanes -= {lane for lane, (byte, _) in writers.items() if _differs(byte, found)}
        return lanes

    def _lanes(self, row: int) -> list[int]:
        return [lane for lane in range(self.old.wave.shape[1]) if self.old.entering.cell(row, lane)]

    def _returns_alike(self, source: SoloRun, row: int, lane: int) -> bool:
        pairs = zip(source.returned or (), self.new.returned or (), strict=False)
        return not any(_differs(number_in(old, row, lane), number_in(new, row, lane)) for old, new in pairs)


def _differs(old: int, new: int) -> bool:
    return old not in (POISON, DOUBT) and new not in (old, DOUBT)


def _shown(number: int, lane: int) -> Shown:
    return "poison" if number == POISON else number


def _may_line_up(turns: Turns, suited: dict[int, set[int]]) -> bool:
    """False only if in each order some lane gets a result that does not suit it."""
    if set(turns.operands).difference(*suited.values()):
        return False
    # Lanes with one operand, which the same results suit, can stand in for each other.
    kinds = {
        lane: (it, tuple(lane in lanes for lanes in suited.values())) for lane, it in turns.operands.items()
    }

    def onward(state: tuple[int, frozenset[int]]) -> list[tuple[int, frozenset[int]]]:
        held, waiting = state
        ready = waiting & suited.get(held, set())
        if idle := {lane for lane in ready if turns.after(held, lane) == held}:
            return [(held, waiting - idle)]  # these change nothing, so they may as well go now
        return [
            (turns.after(held, it), waiting - {it}) for it in {kinds[n]: n for n in sorted(ready)}.values()
        ]

    states = enumerate(closure([(turns.start, frozenset(turns.operands))], onward))
    return any(not waiting or n >= _MAX_STATES for n, (_, waiting) in states)
