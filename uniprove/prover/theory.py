"""All that is known of one function, as terms for each case of its launch, and refuting goals with that."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

from uniprove.interpreter.shapes import cases
from uniprove.ir.model import Block
from uniprove.prover.dataflow import Dataflow
from uniprove.prover.encoding import Encoding
from uniprove.prover.invariants import Candidates, Invariants
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.models import REPLAYABLE, Preference, sample_of
from uniprove.prover.proof import BUDGET, HAS_A_MODEL, TIMEOUT, Failure
from uniprove.prover.queries import Queries
from uniprove.prover.unrolling import UnrolledEncoding
from uniprove.results import Obligation
from uniprove.smt.solver import Answer
from uniprove.terms.term import Term, TooManyTermsError

Goals = Callable[[Encoding, LanePair], list[Term]]

REASONS = {"sat": HAS_A_MODEL, "budget": BUDGET, "timeout": TIMEOUT}

_LINEAR_SHARE, _BOUNDS_SHARE = 0.02, 0.25


@dataclass(frozen=True, kw_only=True)
class Tactic:
    """How to go about one question. No choice here can make a wrong proof."""

    # A proof that ignores guards, one that uses them, or on to a model with real arithmetic.
    # "known model" goes straight there.
    depth: Literal["unguarded", "guarded", "model", "known model"] = "model"
    needs_guards: bool = False  # so a query without them would be wasted
    share: float = 1.0  # of the limit for one query
    prefer: Preference | None = REPLAYABLE  # with none, a model is not made into a sample
    # Where the shape is open, start with a brief query that has no multiplier for it.
    linear_first: bool = False
    bounds_first: bool = False  # the same, with the guards: the grid's bounds are among them
    every_case: bool = False  # go on after a case that fails, for its model


@dataclass(frozen=True, kw_only=True)
class Limits:
    guards: int = 1500  # the terms of guards and invariants in a query
    terms: int = 500_000  # those of an encoding
    unrolls: bool = False  # the loops that make few trips


USUAL_TACTIC, USUAL_LIMITS, ALL_GUARDS = Tactic(), Limits(), Limits(guards=1_000_000)


@dataclass(frozen=True)
class Theory:
    settled: Dataflow
    queries: Queries
    candidates: Candidates
    limits: Limits
    permutes: bool  # some code in question uses `ds.bpermute`, on which targets disagree
    kind: type[Encoding] = Encoding

    @cached_property
    def encodings(self) -> dict[Encoding, Invariants]:
        launch = self.settled.groundwork.program.launch
        kind = UnrolledEncoding if self.limits.unrolls else self.kind
        encodings = [kind(self.settled, case) for case in cases(launch, permutes=self.permutes)]
        for encoding in encodings:
            encoding.terms.limit = self.limits.terms
        return {encoding: Invariants(encoding, self.queries, self.candidates) for encoding in encodings}

    def refute(
        self, title: str, block: Block, goals: Goals, tactic: Tactic = USUAL_TACTIC
    ) -> list[Obligation] | Failure:
        """The obligations that show that the goals cannot hold together, in any case."""
        obligations: list[Obligation] = []
        statuses, samples = [], []
        for encoding, invariants in self.encodings.items():
            answer = self._ask(encoding, title, block, goals, tactic)
            obligations += (*invariants.proof, *self.queries.proof)
            if answer.status != "unsat":
                statuses.append(answer.status)
                if answer.model and tactic.prefer and "model" in tactic.depth:
                    samples.append(sample_of(encoding, answer.model))
                if not tactic.every_case:
                    break
        return Failure(REASONS[statuses[0]], tuple(filter(None, samples))) if statuses else obligations

    def _ask(self, encoding: Encoding, title: str, block: Block, goals: Goals, tactic: Tactic) -> Answer:
        if self.queries.solver.left <= 0:
            return Answer("budget")
        invariants, depth = self.encodings[encoding], tactic.depth
        try:
            pair = LanePair(encoding, block)
            ask = partial(self.queries.decide, encoding, title, goals(encoding, pair), pair.lanes)
            ask = partial(ask, limit=self.limits.guards, share=tactic.share, prefer=tactic.prefer)
            invariants.extend()
            self.queries.proof.clear()
            answer, case = Answer("sat"), encoding.space.case
            if tactic.linear_first and case.lowest != case.highest:
                answer = ask(thorough=False, concrete=False, linear=True, share=_LINEAR_SHARE)
            if tactic.bounds_first and case.lowest != case.highest:
                answer = ask(concrete=False, linear=True, share=_BOUNDS_SHARE)
            # Most proofs need no guard, and are far quicker without one.
            if answer.status != "unsat" and depth != "known model" and not tactic.needs_guards:
                answer = ask(thorough=False, concrete=False)
            if answer.status != "unsat" and depth != "unguarded":
                answer = ask(concrete="model" in depth)
                if answer.status != "unsat" and invariants.extend():
                    answer = ask(concrete="model" in depth)
        except TooManyTermsError:
            return Answer("budget")
        return answer
