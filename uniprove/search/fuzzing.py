"""Coverage-guided fuzzing: random waves first, then waves bred from those that came nearest to differing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from uniprove.interpreter.batch import Batch
from uniprove.interpreter.runs import Pace, Run
from uniprove.interpreter.samples import Sample
from uniprove.ir.model import Block, Instruction
from uniprove.search.evidence import Evidence
from uniprove.search.frontier import Influence, branch_distances, frontier
from uniprove.search.sampling import Seed

# Costs are in executed instructions, and an open value is one that another round may yet expose.
_COST_OF_A_ROUND = 60  # beside its instructions
_WORTH_OF_AN_OPEN_VALUE, _WORTH_OF_A_FIND = 6.5, 30
_MAX_ROUNDS = 8
_CONVINCING_VISITS = 20  # what has been the same in this many waves is not open

_MAX_THIN_WAVES, _MAX_WHOLE_WAVES = 1400, 48
_MAX_WAVE_STEPS = 3_000_000  # thin waves times instructions, since a run keeps every value

_MIN_BLOCKS_TO_SCOUT, _MIN_VALUES_TO_SCOUT = 13, 8
_SCOUTING_ROUNDS, _MAX_SCOUTS = 3, 600


def fuzz(evidence: Evidence, work: int = 30_000, scale: float = 1) -> None:
    """`work` is about how many instructions may be executed after the first round.

    `scale` scales what a value is worth, and so how little a round may promise.
    """
    _Campaign(evidence, work, scale).run()


def glance(evidence: Evidence, work: int) -> None:
    """One round, of only what bears on the watched values."""
    if evidence.watched:
        _Campaign(evidence, work, 1).first_round(evidence.slicing.needed(evidence.watched))


class _Campaign:
    def __init__(self, evidence: Evidence, work: int, scale: float) -> None:
        self._evidence, self._work, self._scale = evidence, work, scale
        self._slack = work // 20  # what a round may cost though it promises nothing
        self._program, self._sampler, self._slicing = evidence.program, evidence.sampler, evidence.slicing
        self._size = self._program.launch.waves[-1]
        self._influence = Influence(self._program)
        self._latest: tuple[Run, dict[Block, int]] | None = None
        self._misses: dict[Instruction, tuple[Sample, tuple[int, ...]]] = {}

    def run(self) -> None:
        watched = self._evidence.watched
        if self._evidence.cross_lane.sources and len(self._program.flow.order) >= _MIN_BLOCKS_TO_SCOUT:
            self._scout()
        self.first_round(self._slicing.needed([*watched, *self._slicing.branches]))
        left = self._work
        for _ in range(_MAX_ROUNDS):
            before = len(watched)
            cost = self._pursue() if left > 0 else 0
            left -= cost
            if not 0 < cost <= (before - len(watched)) * _WORTH_OF_A_FIND * self._scale + self._slack:
                return

    def first_round(self, needed: set[Instruction]) -> None:
        pace = Pace.HASTY if self._work < 3 * len(needed) + 200 else Pace.BRISK
        for size in self._program.launch.waves:
            self._round(self._first_batch(size, self._count(needed)), needed, pace)

    def _count(self, needed: set[Instruction]) -> int:
        """Waves cost little beside the work for each instruction, and more branches need more of them."""
        branches = sum(len(i.blocks) - 1 for i in needed if i.blocks and i.opcode != "phi")
        room = 32 + _MAX_WAVE_STEPS // (len(needed) + 1)
        if needed.isdisjoint(self._evidence.cross_lane.sources):
            return min(32 + 14 * branches + self._slack // 6, _MAX_THIN_WAVES, room)
        return min(12 + branches // 2 + self._slack // 60, _MAX_WHOLE_WAVES, 4 + room // 8)

    def _scout(self) -> None:
        """Whole waves are dear, so choose them by running a few lanes of many through the guards."""
        evidence, dependents = self._evidence, self._evidence.cross_lane.dependents
        tests = [branch for branch in self._slicing.branches if branch.operands and branch not in dependents]
        batch = self._sampler.draw(self._size, min(64 + 12 * len(tests), _MAX_SCOUTS))
        for _ in range(_SCOUTING_ROUNDS):
            if not tests:
                return
            self._round(batch, self._slicing.needed(tests, without=dependents), Pace.HASTY, scouting=True)
            unexposed = evidence.watched - evidence.unconfirmed.keys()
            sought = (i for i in unexposed if i.block not in evidence.visitors or i.opcode == "icmp")
            found = frontier(self._program, sought, evidence.visitors)
            within_sight = {guard: behind for guard, behind in found.items() if guard not in dependents}
            if sum(within_sight.values()) < _MIN_VALUES_TO_SCOUT:
                return
            tests = [t for t in tests if t in unexposed or any(b not in evidence.visitors for b in t.blocks)]
            batch = self._next_batch(within_sight, len(batch))

    def _first_batch(self, size: int, count: int) -> Batch:
        """The samples that scouting expects to expose the most and some like them, or else random ones."""
        evidence, votes = self._evidence, Counter[Sample]()
        for value in (
            filter(evidence.watched.__contains__, self._program.flow.position) if evidence.visitors else ()
        ):
            sample = evidence.unconfirmed.get(value) or (value.block and evidence.visitors.get(value.block))
            if sample and sample.size == size:
                votes[sample] += 1
        if not votes:
            return self._sampler.draw(size, count)
        leading = {sample: 0 for sample, _ in votes.most_common(count * 3 // 4)}
        for block, sample in evidence.visitors.items():
            if sample in leading:
                leading[sample] |= self._influence.of_block[block]
        seeds = [Seed(sample, 0, inputs, weight=votes[sample] ** 0.5) for sample, inputs in leading.items()]
        return Batch.of([*leading, *self._sampler.breed(seeds, count - len(seeds))])

    def _pursue(self) -> int:
        """Runs another round, unless that would mostly repeat the last. Gives its cost."""
        evidence, convincing = self._evidence, _CONVINCING_VISITS * self._scale + self._slack
        open_values = [
            i for i in evidence.watched if i in evidence.unconfirmed or evidence.visits[i.block] < convincing
        ]
        affordable = len(open_values) * _WORTH_OF_AN_OPEN_VALUE * self._scale + self._slack - _COST_OF_A_ROUND
        if not open_values or affordable < 0 or len(needed := self._slicing.needed(open_values)) > affordable:
            return 0
        batch = self._next_batch(frontier(self._program, open_values, evidence.visitors), self._count(needed))
        pace = Pace.HASTY if len(needed) > 400 + 2 * self._slack else Pace.BRISK
        return self._round(batch, needed, pace) + _COST_OF_A_ROUND

    def _round(self, batch: Batch, needed: set[Instruction], pace: Pace, *, scouting: bool = False) -> int:
        if not batch:
            return 0
        fuel = _COST_OF_A_ROUND + len(needed) // 10 + (0 if scouting else self._work // 4)
        self._latest = run, _ = self._evidence.run(batch, needed, fuel=fuel, pace=pace, scouting=scouting)
        return run.executed

    def _next_batch(self, found: Mapping[Instruction, int], count: int) -> Batch:
        seeds = (self._seed(guard, behind**0.5) for guard, behind in found.items())
        fitting = [seed for seed in seeds if seed.sample.size == self._size]
        return self._sampler.breed(fitting, count) if fitting else self._sampler.draw(self._size, count)

    def _seed(self, guard: Instruction, weight: float) -> Seed:
        if unconfirmed := self._evidence.unconfirmed.pop(guard, None):
            return Seed(unconfirmed, deciding=0, weight=weight)
        assert guard.block and self._latest
        block, (run, rows) = guard.block, self._latest
        if block in rows and guard in (run.needed or ()):
            self._misses[guard] = run.wave.samples[rows[block]], branch_distances(run, guard, rows[block])
        sample, missed = self._misses.get(guard, (self._evidence.visitors[block], ()))
        return Seed(sample, self._influence.of_value[guard], self._influence.of_block[block], missed, weight)
