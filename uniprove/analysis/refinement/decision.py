"""Deciding a rewrite: run it, compare it block by block, or encode it whole."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from uniprove.analysis.dataflow import Dataflow, Groundwork
from uniprove.analysis.prover import Prover
from uniprove.analysis.queries import Queries
from uniprove.analysis.refinement.behaviour import Undecided
from uniprove.analysis.refinement.blockwise import Blockwise, Spelling, same_control_flow
from uniprove.analysis.refinement.comparison import POISON, Comparison, Difference
from uniprove.analysis.refinement.whole import Whole, unmodelled_promises
from uniprove.analysis.sampling import Sampler
from uniprove.analysis.shrinking import shrink
from uniprove.options import Effort
from uniprove.results import Counterexample, Obligation, Validity
from uniprove.semantics.program import Program
from uniprove.semantics.runs import Run
from uniprove.semantics.samples import Sample
from uniprove.semantics.shapes import Case, cases
from uniprove.terms.term import TooManyTermsError

_SMALL = 200  # instructions
_FLOOR, _PER_INSTRUCTION, _EACH_QUERY = 60_000_000, 20_000, 15_000_000


@dataclass(frozen=True)
class Decision:
    verdict: Validity
    reason: str = ""
    reads_inactive_lane: bool = False
    counterexample: Counterexample | None = None
    proof: tuple[Obligation, ...] = ()


class Source:
    """What every check against one source shares."""

    def __init__(self, program: Program, effort: Effort) -> None:
        self.program = program
        self.queries = Queries(
            effort, total=_FLOOR + _PER_INSTRUCTION * len(program.operations), each=_EACH_QUERY
        )
        self.is_small = len(program.operations) <= _SMALL

    @cached_property
    def prover(self) -> Prover:
        return Prover(Dataflow(Groundwork(self.program, exact=True)), self.queries)

    @cached_property
    def batches(self) -> list[list[Sample]]:
        sampler = Sampler(self.program, corners=True)
        drawn = (sampler.draw(size, 96 if self.is_small else 24) for size in self.program.launch.waves)
        return [batch for batch in drawn if batch]

    def is_always_undefined(self) -> bool:
        if not self.is_small:
            return False
        for batch in self.batches:
            run = Run(self.program, batch, exact=True, fuel=500)
            if (run.defined & run.finished).any():
                return False
        try:
            wholes = (
                Whole(self.program, self.program, case, self.queries) for case in cases(self.program.launch)
            )
            return not any(whole.can_be_defined() for whole in wholes)
        except (Undecided, TooManyTermsError):
            entry = self.program.flow.order[0]
            return (
                self.prover.decide("some lane runs", entry, Prover.reached(entry, lanes=1)).status == "unsat"
            )


class Refinement:
    def __init__(self, source: Source, target: Program, spell: Spelling) -> None:
        self._source, self._old, self._new, self._spell = source, source.program, target, spell
        self._queries = source.queries
        self._witness: tuple[Sample, bool] | None = None  # and whether it reads an inactive lane
        self._choosing = False

    def decide(self) -> Decision:
        if refusal := self._old.refusal or self._new.refusal:
            return Decision("unknown", f"unmodelled: {refusal}")
        # A large function is most likely a patched one, and running it costs more than the proof.
        small = self._source.is_small
        steps = (
            [self._by_running, self._whole, self._blockwise] if small else [self._blockwise, self._by_running]
        )
        if small and self._old.flow.loops:
            steps = [self._by_running, self._blockwise, self._whole]
        reasons = []
        for step in steps:
            try:
                if decision := step():
                    return decision
            except Undecided as undecided:
                reasons.append(str(undecided))
            except TooManyTermsError:
                reasons.append("budget")
            if self._witness and not self._witness[1]:
                break
        if self._witness:
            return self._refuted(*self._witness)
        return Decision("unknown", "; ".join(dict.fromkeys(reversed(sorted(reasons, key=len)))))

    def _by_running(self) -> None:
        for batch in self._source.batches:
            if self._replay(*batch):
                return

    def _blockwise(self) -> Decision | None:
        if self._witness:
            return None
        if not same_control_flow(self._old, self._new):
            if self._source.is_small:
                return None
            raise Undecided("the control flow differs, and the function is too large to encode whole")
        check = Blockwise(self._old, self._new, self._source.prover, self._spell)
        try:
            check.check()
        except Undecided:
            any(map(self._replay, check.samples[-6:]))
            raise
        ruled = check.asked and any(encoding.rule_applied for encoding in self._source.prover.encodings)
        return Decision("valid", reads_inactive_lane=ruled, proof=tuple(check.proof))

    def _cases(self) -> Iterator[Case]:
        return cases(self._old.launch, permutes=self._old.permutes or self._new.permutes)

    def _whole(self) -> Decision | None:
        self._queries.proof.clear()
        failures, ruled = [], []
        for case in self._cases():
            whole = Whole(self._old, self._new, case, self._queries)
            try:
                if not self._witness and whole.check(
                    lambda sample, whole=whole: self._refutes(whole, sample)
                ):  # type: ignore[misc]
                    ruled += [case] if whole.wave.rule_applied else []
                    continue
            except Undecided as undecided:
                failures.append(undecided)
                self._refutes(
                    whole, *(s for batch in self._source.batches for s in batch if s.size == case.size)
                )
            if self._witness and self._witness[1]:
                with suppress(Undecided):
                    whole.check(self._replay, sparing_inactive=True)
            if self._witness and not self._witness[1]:
                break
        if self._witness:
            return None
        if failures:
            raise failures[0]
        if promise := next(unmodelled_promises(self._old, self._new), None):
            raise Undecided(f"only the target states {promise}")
        proof = tuple(self._queries.proof)
        return Decision("valid", reads_inactive_lane=any(map(self._needs_rule, ruled)), proof=proof)

    def _needs_rule(self, case: Case) -> bool:
        try:
            return not Whole(self._old, self._new, case, self._queries, follows_rule=False).check(
                lambda _: True
            )
        except Undecided:
            return True

    def _replay(self, *samples: Sample) -> bool:
        """Run samples, and keep the best counterexample. Says whether there is one among them."""
        comparison = Comparison(self._old, self._new, samples, patient=self._source.is_small)
        found = False
        for difference in comparison.differences():
            ruled, found = comparison.reads_inactive(difference.row), True
            if not self._witness or (self._witness[1] and not ruled):
                self._witness, self._choosing = (samples[difference.row], ruled), False
            if not ruled:
                break
        return found

    def _refutes(self, whole: Whole, *samples: Sample) -> bool:
        """Like `_replay`, but where the source has choices, the solver shows that none of them helps."""
        if not samples or self._replay(*samples) or not whole.old.choices:
            return self._witness is not None
        comparison = Comparison(self._old, self._new, samples, choosing=True)
        lanes = comparison.old.entering.data.sum(axis=1)
        for difference in sorted(comparison.differences(), key=lambda found: -min(lanes[found.row], 3))[:3]:
            if self._beats_every_choice(whole, comparison, difference):
                self._witness = samples[difference.row], comparison.reads_inactive(difference.row)
                self._choosing = True
                return True
        return False

    @staticmethod
    def _beats_every_choice(whole: Whole, comparison: Comparison, difference: Difference) -> bool:
        new, row = comparison.new, difference.row
        active = [lane for lane in range(new.wave.shape[1]) if new.entering.cell(row, lane)]
        sample = replace(new.wave.samples[row], lanes=sum(1 << lane for lane in active))
        if row in new.wave.faults:
            return whole.no_choice_gives(sample, None, {})
        returned = new.returned or []
        outputs = {
            lane: [
                None if poison and poison.cell(row, lane) else bits.cell(row, lane)
                for bits, poison in returned
            ]
            for lane in active
            if not any(word and word.doubtful(row, lane) for element in returned for word in element)
        }
        left = comparison.final_bytes(new, row, last_writers=True)
        stored = {
            place: byte for place in sorted(left)[:32] for byte, _ in left[place].values() if byte > POISON
        }
        return whole.no_choice_gives(sample, outputs, stored)

    def _refuted(self, sample: Sample, ruled: bool) -> Decision:
        def failing(candidates: Sequence[Sample]) -> int | None:
            comparison = Comparison(self._old, self._new, candidates, patient=self._source.is_small)
            rows = (difference.row for difference in comparison.differences())
            return next((row for row in rows if ruled or not comparison.reads_inactive(row)), None)

        smaller = (
            sample
            if self._choosing
            else shrink(sample, self._old, failing, rounds=40 if self._source.is_small else 2)
        )
        for candidate in (smaller, sample):
            comparison = Comparison(self._old, self._new, [candidate], choosing=self._choosing)
            for difference in comparison.differences():
                return Decision(
                    "invalid", "", comparison.reads_inactive(0), comparison.counterexample(difference)
                )
        return Decision("unknown", "witness not reproduced")
