"""The requirements that a run of whole blocks has seen broken."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from uniprove.interpreter.blocks.runs import BlockRun, Visit
from uniprove.interpreter.blocks.schedule import lowest, stuck_arrivals
from uniprove.interpreter.counterexamples import argument_labels, show
from uniprove.interpreter.samples import Sample
from uniprove.ir.model import Instruction, plain_name
from uniprove.results import BlockCounterexample, Level, Thread
from uniprove.semantics.requirements import BLOCK_BARRIERS, COUNTED, Kind, Requirement, vote_of
from uniprove.terms.arrays import Array, Data, by_wave


@dataclass(frozen=True)
class Violation:
    sample: Sample
    level: Level
    counterexample: BlockCounterexample
    parting: Instruction | None = None  # the branch at which its two threads went different ways


def violation(
    run: BlockRun, block: int, visit: Visit, level: Level, summary: str, *threads: tuple[int, str]
) -> Violation:
    """Each thread is given by its number in the block, with what it does."""
    wave, sample = run.wave, run.wave.blocks[block]
    first_row = wave.rows(block).start
    places = [(first_row + number // sample.size, number % sample.size) for number, _ in threads]
    shown = []
    for (row, lane), (_, does) in zip(places, threads, strict=True):
        x, y, z = (word.cell(row, lane) for word in wave.geometry.thread)
        shown.append(Thread((x, y, z), row - first_row, lane, does))
    arguments = {
        plain_name(label.text): show(run.arguments[n], label.value.type, first_row, 0)
        for n, label in enumerate(argument_labels(run.program))
        if label.value.type.kind != "pointer"
    }
    found = BlockCounterexample(
        sample.size, sample.actual, sample.grid, sample.block, arguments, tuple(shown), summary
    )
    is_together = all(visit.active[place] for place in places)
    shared = (
        it for it, active in reversed(run.path[: visit.moment]) if all(active[place] for place in places)
    )
    last = None if is_together else next(shared, None)
    return Violation(sample, level, found, last.terminator if last else None)


class Violations:
    """Of every rule that one run can show. A block is followed no further than its first."""

    def __init__(self, run: BlockRun) -> None:
        self._run, self._wave = run, run.wave
        self.reached: dict[Requirement, Data] = {}  # by block
        self._intended = run.intended
        self._seen: dict[Requirement, dict[int, Visit]] = {}
        self._visits = [(it, visit) for visit in run.visits for it in run.requirements[visit.instruction]]
        for requirement, visit in self._visits:
            here = self._blocks_with(visit.active)
            self.reached[requirement] = self.reached.get(requirement, False) | here
            if (flags := self._faulty(requirement, visit)) is not None and np.count_nonzero(flags):
                for block in np.flatnonzero(self._blocks_with(flags)).tolist():
                    self._seen.setdefault(requirement, {}).setdefault(block, visit)
        self._stuck: dict[int, dict[Requirement, Violation]] = {}

    def suspected(self, requirement: Requirement) -> dict[int, Visit]:
        """The blocks in which it may be broken, each with the first visit that looks so."""
        return self._seen.get(requirement, {})

    def of(self, requirement: Requirement, block: int) -> Violation | None:
        visit = self.suspected(requirement).get(block)
        if visit is None:
            return None
        if requirement.kind in BLOCK_BARRIERS:
            return self._of_barrier(requirement, block, visit)
        if requirement.kind is Kind.SCALARS:
            return self._of_scalars(requirement, block, visit)
        if requirement.kind is Kind.WHOLE_WAVE:
            return self._of_whole_wave(block, visit)
        if requirement.kind is Kind.BALLOT:
            voter = lowest(self._wave.threads(self._high_voters(visit), block))
            summary = "The vote of a lane from 32 up is dropped, since only the ballot's low half is used."
            return violation(self._run, block, visit, "error", summary, (voter, "votes true"))
        if requirement.kind is Kind.MEMBERS and (found := self._of_members(requirement, block, visit)):
            return found
        if requirement.kind is Kind.MEMBERS or requirement.kind in COUNTED:
            return self._deadlocks(block).get(requirement)
        return None

    def _blocks_with(self, flags: Data) -> Data:
        return self._wave.by_block(self._wave.in_any_lane(flags)[:, 0]) & self._intended

    def _faulty(self, requirement: Requirement, visit: Visit) -> Data | None:
        """The lanes that give cause for a closer look."""
        wave, kind, active = self._wave, requirement.kind, visit.active
        if kind in BLOCK_BARRIERS:
            has_come = wave.over_blocks(wave.in_any_lane(active)[:, 0], np.logical_or)[:, None]
            return has_come & wave.existing.data & ~active
        if kind in COUNTED:
            return active
        if kind is Kind.MEMBERS:
            return self._outsiders(requirement, visit) | self._waiting(requirement, visit)
        if kind is Kind.WHOLE_WAVE:  # PTX calls anything else undefined, and AMD's manuals do not
            return None if self._run.program.launch.counts_work_items else active & wave.in_any_lane(~active)
        if kind is Kind.SCALARS:
            return np.any(
                [flags for _, _, flags in self._differences(requirement, visit)] or [active & False], axis=0
            )
        if kind is Kind.BALLOT:
            return self._high_voters(visit)
        return visit.absent if kind is Kind.LANE_READ else None

    def _sure(self, word: Array, visit: Visit) -> Data:
        return visit.active if word.doubt is None else visit.active & ~word.doubt

    # Masks.

    def _mask(self, requirement: Requirement, visit: Visit) -> Array:
        return visit.operands[requirement.positions[0]][0].bits

    def _outsiders(self, requirement: Requirement, visit: Visit) -> Data:
        mask = self._mask(requirement, visit)
        return self._sure(mask, visit) & ~mask.bit(self._wave.geometry.lane).data

    def _waiting(self, requirement: Requirement, visit: Visit) -> Data:
        """The lanes that name one that exists and is not here with the same mask."""
        wave, mask = self._wave, self._mask(requirement, visit)
        named = mask.data.astype(np.uint64) & wave.existing_lanes
        if mask.value is not None:
            here = by_wave(visit.active)[:, None].astype(np.uint64)
        else:
            each = wave.everywhere(named)
            alike = (each[:, :, None] == each[:, None, :]) & visit.active[:, None, :]
            here = by_wave(alike.reshape(-1, wave.shape[1])).reshape(wave.shape).astype(np.uint64)
        is_sure = True if mask.doubt is None else ~wave.in_any_lane(mask.doubt & visit.active)
        return visit.active & (named & ~here != 0) & is_sure

    def _of_members(self, requirement: Requirement, block: int, visit: Visit) -> Violation | None:
        wave, mask = self._wave, self._mask(requirement, visit)
        size, first_row = wave.shape[1], wave.rows(block).start
        outsiders = wave.threads(self._outsiders(requirement, visit), block)
        if not outsiders and self._run.program.launch.independent_threads:
            return None
        caller = lowest(outsiders or wave.threads(self._waiting(requirement, visit), block))
        row, start = first_row + caller // size, caller - caller % size
        passed = mask.cell(row, caller % size)
        calls = (caller, f"passes the mask {passed:#x}")
        if outsiders:
            return violation(
                self._run, block, visit, "error", "A lane is not in the mask that it passes.", calls
            )
        other = start + next(
            lane
            for lane in range(size)
            if passed >> lane & 1
            and wave.existing.data[row, lane]
            and not (visit.active[row, lane] and mask.cell(row, lane) == passed)
        )
        summary = "The mask names a lane that does not come with it, and on this GPU all must come together."
        if visit.active[row, other % size]:
            return violation(self._run, block, visit, "error", summary, calls, (other, "passes another mask"))
        waits = self._later_waits(block, visit, other)
        level: Level = "error" if waits else "warning"
        return violation(self._run, block, visit, level, summary, calls, (other, "goes another way"))

    def _of_whole_wave(self, block: int, visit: Visit) -> Violation:
        wave, size = self._wave, self._wave.shape[1]
        caller = lowest(wave.threads(visit.active & wave.in_any_lane(~visit.active), block))
        row, threads = wave.rows(block).start + caller // size, [(caller, "runs it")]
        here = visit.active[row]
        for lane in np.flatnonzero(wave.existing.data[row] & ~here)[:1].tolist():
            threads.append((caller - caller % size + lane, "goes another way"))
        summary = f"A matrix operation needs all {size} lanes of a warp, and only {here.sum()} run it."
        return violation(self._run, block, visit, "error", summary, *threads)

    def _deadlocks(self, block: int) -> dict[Requirement, Violation]:
        if block not in self._stuck:
            self._stuck[block] = {}
            visits = [(it, visit) for it, visit in self._visits if it.rule in ("barrier", "sync-mask")]
            for it in stuck_arrivals(self._run, block, visits):
                found = violation(self._run, block, it.visit, "error", it.summary, *it.threads)
                self._stuck[block].setdefault(it.requirement, found)
        return self._stuck[block]

    # Barriers.

    def _later_waits(self, block: int, visit: Visit, thread: int, *, barriers_only: bool = False) -> bool:
        """Whether a thread waits anywhere, once it has parted from those of a visit."""
        wave = self._wave
        place = wave.rows(block).start + thread // wave.shape[1], thread % wave.shape[1]
        here = wave.threads(visit.active, block)
        kinds = BLOCK_BARRIERS | COUNTED if barriers_only else BLOCK_BARRIERS | COUNTED | {Kind.MEMBERS}
        has_passed = False
        for requirement, other in self._visits:
            has_passed |= other is visit
            if requirement.kind in kinds and other.active[place]:
                is_apart = requirement.kind in BLOCK_BARRIERS and not wave.threads(other.active, block) & here
                if has_passed or is_apart:
                    return True
        return False

    def _of_barrier(self, barrier: Requirement, block: int, visit: Visit) -> Violation | None:
        run, wave = self._run, self._wave
        rows = wave.rows(block)
        here, existing = wave.threads(visit.active, block), wave.threads(wave.existing.data, block)
        barriers = [(it, other) for it, other in self._visits if it.kind in BLOCK_BARRIERS]
        counts = sum((other.active[rows].astype(int) for _, other in barriers), np.zeros(1, int))
        is_even = len(set(counts[wave.existing.data[rows]].tolist())) == 1
        may_meet = barrier.kind is Kind.LOOSE_BARRIER and run.program.launch.independent_threads
        if may_meet and (is_even or not run.finished[block]):
            return None
        few = f"Only {here.bit_count()} of {existing.bit_count()} threads reach the barrier"
        absent = np.flatnonzero(wave.existing.data[rows] & ~visit.active[rows])
        other = int(absent[counts.ravel()[absent].argmax()])
        if not self._later_waits(block, visit, other, barriers_only=True):
            does = "exits without it" if run.finished[block] else "goes another way"
            summary = f"{few}."
            return violation(
                run, block, visit, "warning", summary, (lowest(here), "waits here"), (other, does)
            )
        # Hardware counts the waves that arrive, at whichever instruction.
        by_waves = all(
            ((it.active[rows] == wave.existing.data[rows]).all(axis=1) | ~it.active[rows].any(axis=1)).all()
            for _, it in barriers
        )
        level: Level = "warning" if is_even and by_waves else "error"
        summary = f"{few}, and others go on to another."
        threads = (lowest(here), "waits here"), (other, "waits at another barrier")
        return violation(run, block, visit, level, summary, *threads)

    # Operands and ballots.

    def _differences(self, requirement: Requirement, visit: Visit) -> Iterator[tuple[Array, Data, Data]]:
        """Each word of its operands, with a lane of each wave and the lanes that differ from that one."""
        for position in requirement.positions:
            for bits, poison in visit.operands[position]:
                counted = self._sure(bits, visit) & (True if poison is None else ~poison.data)
                data, first = self._wave.everywhere(bits.data), counted.argmax(axis=1)
                yield bits, first, counted & (data != data[np.arange(len(data)), first, None])

    def _of_scalars(self, requirement: Requirement, block: int, visit: Visit) -> Violation:
        wave, size = self._wave, self._wave.shape[1]
        bits, first, flags = next(
            it for it in self._differences(requirement, visit) if wave.threads(it[2], block)
        )
        other = lowest(wave.threads(flags, block))
        row = wave.rows(block).start + other // size
        numbers = (other - other % size + int(first[row]), other)
        threads = ((number, f"passes {bits.cell(row, number % size)}") for number in numbers)
        summary = "Two lanes differ in an operand that the hardware reads once for the whole wave."
        return violation(self._run, block, visit, "error", summary, *threads)

    def _high_voters(self, visit: Visit) -> Data:
        lane, ballot = self._wave.geometry.lane, visit.result[0].bits
        vote = visit.operands[0][0].bits if vote_of(visit.instruction) else ballot.bit(lane)
        return self._sure(vote, visit) & vote.data & (lane.data >= 32)
