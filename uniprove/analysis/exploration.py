"""Looking for lanes that differ: random waves first, then waves bred from those that came nearest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from uniprove.analysis.evidence import Evidence
from uniprove.analysis.leads import Influence, gaps, obstacles
from uniprove.analysis.sampling import Lead
from uniprove.ir.model import Block, Instruction
from uniprove.semantics.batch import Batch
from uniprove.semantics.runs import Pace, Run
from uniprove.semantics.samples import Sample

# Costs are in executed instructions, and a hope is a value that another round may yet expose.
_COST_OF_A_ROUND = 60  # beside its instructions
_WORTH_OF_A_HOPE, _WORTH_OF_A_FIND = 6.5, 30
_MAX_ROUNDS = 8
_CONVINCING_VISITS = 20  # what has been the same in this many waves is no hope

_MAX_THIN_WAVES, _MAX_WHOLE_WAVES = 1400, 48
_MAX_WAVE_STEPS = 3_000_000  # thin waves times instructions, since a run keeps every value

_MIN_BLOCKS_TO_SCOUT, _MIN_VALUES_TO_SCOUT = 13, 8
_SCOUTING_ROUNDS, _MAX_SCOUTS = 3, 600


def explore(evidence: Evidence, work: int = 30_000, zeal: float = 1) -> None:
    """`work` is about how many instructions may be executed after the first round.

    `zeal` scales what a value is worth, and so how little a round may promise.
    """
    _Exploration(evidence, work, zeal).run()


class _Exploration:
    def __init__(self, evidence: Evidence, work: int, zeal: float) -> None:
        self._evidence, self._work, self._zeal = evidence, work, zeal
        self._slack = work // 20  # what a round may cost though it promises nothing
        self._program, self._sampler, self._relevance = evidence.program, evidence.sampler, evidence.relevance
        self._size = self._program.launch.waves[-1]
        self._influence = Influence(self._program)
        self._latest: tuple[Run, dict[Block, int]] | None = None
        self._misses: dict[Instruction, tuple[Sample, tuple[int, ...]]] = {}

    def run(self) -> None:
        watched = self._evidence.watched
        if self._evidence.company.sociable and len(self._program.flow.order) >= _MIN_BLOCKS_TO_SCOUT:
            self._scout()
        needed = self._relevance.needed([*watched, *self._relevance.branches])
        pace = Pace.HASTY if self._work < 3 * len(needed) + 200 else Pace.BRISK
        for size in self._program.launch.waves:
            self._round(self._first_batch(size, self._count(needed)), needed, pace)
        left = self._work
        for _ in range(_MAX_ROUNDS):
            before = len(watched)
            cost = self._pursue() if left > 0 else 0
            left -= cost
            if not 0 < cost <= (before - len(watched)) * _WORTH_OF_A_FIND * self._zeal + self._slack:
                return

    def _count(self, needed: set[Instruction]) -> int:
        """Waves cost little beside the work for each instruction, and more branches need more of them."""
        branches = sum(len(i.blocks) - 1 for i in needed if i.blocks and i.opcode != "phi")
        room = 32 + _MAX_WAVE_STEPS // (len(needed) + 1)
        if needed.isdisjoint(self._evidence.company.sociable):
            return min(32 + 14 * branches + self._slack // 6, _MAX_THIN_WAVES, room)
        return min(12 + branches // 2 + self._slack // 60, _MAX_WHOLE_WAVES, 4 + room // 8)

    def _scout(self) -> None:
        """Whole waves are dear, so choose them by running a few lanes of many through the guards."""
        evidence, accompanied = self._evidence, self._evidence.company.accompanied
        tests = [
            branch for branch in self._relevance.branches if branch.operands and branch not in accompanied
        ]
        batch = self._sampler.draw(self._size, min(64 + 12 * len(tests), _MAX_SCOUTS))
        for _ in range(_SCOUTING_ROUNDS):
            if not tests:
                return
            self._round(batch, self._relevance.needed(tests, without=accompanied), Pace.HASTY, scouting=True)
            unexposed = evidence.watched - evidence.rumours.keys()
            sought = (i for i in unexposed if i.block not in evidence.visitors or i.opcode == "icmp")
            found = obstacles(self._program, sought, evidence.visitors)
            within_sight = {
                obstacle: behind for obstacle, behind in found.items() if obstacle not in accompanied
            }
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
            sample = evidence.rumours.get(value) or (value.block and evidence.visitors.get(value.block))
            if sample and sample.size == size:
                votes[sample] += 1
        if not votes:
            return self._sampler.draw(size, count)
        leading = {sample: 0 for sample, _ in votes.most_common(count * 3 // 4)}
        for block, sample in evidence.visitors.items():
            if sample in leading:
                leading[sample] |= self._influence.of_block[block]
        leads = [Lead(sample, 0, inputs, weight=votes[sample] ** 0.5) for sample, inputs in leading.items()]
        return Batch.of([*leading, *self._sampler.breed(leads, count - len(leads))])

    def _pursue(self) -> int:
        """Runs another round, unless that would mostly repeat the last. Gives its cost."""
        evidence, convincing = self._evidence, _CONVINCING_VISITS * self._zeal + self._slack
        hopes = [
            i for i in evidence.watched if i in evidence.rumours or evidence.visits[i.block] < convincing
        ]
        affordable = len(hopes) * _WORTH_OF_A_HOPE * self._zeal + self._slack - _COST_OF_A_ROUND
        if not hopes or affordable < 0 or len(needed := self._relevance.needed(hopes)) > affordable:
            return 0
        batch = self._next_batch(obstacles(self._program, hopes, evidence.visitors), self._count(needed))
        pace = Pace.HASTY if len(needed) > 400 + 2 * self._slack else Pace.BRISK
        return self._round(batch, needed, pace) + _COST_OF_A_ROUND

    def _round(self, batch: Batch, needed: set[Instruction], pace: Pace, *, scouting: bool = False) -> int:
        if not batch:
            return 0
        fuel = _COST_OF_A_ROUND + len(needed) // 10 + (0 if scouting else self._work // 4)
        self._latest = run, _ = self._evidence.run(batch, needed, fuel=fuel, pace=pace, scouting=scouting)
        return run.executed

    def _next_batch(self, found: Mapping[Instruction, int], count: int) -> Batch:
        leads = (self._lead(obstacle, behind**0.5) for obstacle, behind in found.items())
        fitting = [lead for lead in leads if lead.sample.size == self._size]
        return self._sampler.breed(fitting, count) if fitting else self._sampler.draw(self._size, count)

    def _lead(self, obstacle: Instruction, weight: float) -> Lead:
        if rumoured := self._evidence.rumours.pop(obstacle, None):
            return Lead(rumoured, deciding=0, weight=weight)
        assert obstacle.block and self._latest
        block, (run, rows) = obstacle.block, self._latest
        if block in rows and obstacle in (run.needed or ()):
            self._misses[obstacle] = run.wave.samples[rows[block]], gaps(run, obstacle, rows[block])
        sample, missed = self._misses.get(obstacle, (self._evidence.visitors[block], ()))
        return Lead(
            sample, self._influence.of_value[obstacle], self._influence.of_block[block], missed, weight
        )
