"""Questions about one function's lanes, put to the solver for every case of its launch."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from uniprove.analysis.dataflow import Dataflow
from uniprove.analysis.encoding import Encoding
from uniprove.analysis.invariants import Invariants
from uniprove.analysis.lane_pair import LanePair
from uniprove.analysis.models import replayable, sample_of
from uniprove.analysis.queries import Queries
from uniprove.ir.model import Block, Instruction, Value
from uniprove.results import Obligation
from uniprove.semantics.samples import Sample
from uniprove.semantics.shapes import cases
from uniprove.semantics.wave import Elements, Scalar
from uniprove.smt.solver import Status
from uniprove.terms.term import Term

Goals = Callable[[Encoding, LanePair], list[Term]]
Objectives = Callable[[Encoding, Sequence[Term], Collection[Term]], Sequence[Term]]

_SLICE = 1500  # terms of guards and invariants for one query


@dataclass(frozen=True)
class Outcome:
    """`unsat` is a proof. With `sat` come inputs that may show otherwise, if the model gives any."""

    status: Status
    sample: Sample | None = None
    proof: tuple[Obligation, ...] = ()


def _replayable(encoding: Encoding, lanes: Sequence[Term], variables: Collection[Term]) -> Sequence[Term]:
    return replayable(encoding, variables)


class Prover:
    def __init__(
        self,
        settled: Dataflow,
        queries: Queries,
        spreads: Mapping[Instruction, int] | None = None,
        *,
        limit: int = _SLICE,
    ) -> None:
        self.settled, self.queries = settled, queries
        self._spreads, self._limit = spreads or {}, limit

    @cached_property
    def encodings(self) -> dict[Encoding, Invariants]:
        program = self.settled.groundwork.program
        encodings = [
            Encoding(self.settled, case) for case in cases(program.launch, permutes=program.permutes)
        ]
        return {encoding: Invariants(encoding, self.queries, self._spreads) for encoding in encodings}

    def is_plainly_uniform(self, value: Value, seen_from: Block) -> bool:
        """Whether its terms do not mention the lane, which takes no solver."""
        return not any(
            word and word.varies
            for encoding in self.encodings
            for element in _observed(encoding, value, seen_from)
            for word in element
        )

    def differing(self, instruction: Instruction) -> Goals:
        """Two lanes compute different results or, at a terminator, go different ways."""

        def goals(encoding: Encoding, pair: LanePair) -> list[Term]:
            assert instruction.block
            elements = _observed(encoding, instruction, instruction.block)
            return [*pair.both(encoding.reaching(instruction)), pair.differ(elements)]

        return goals

    @staticmethod
    def reached(block: Block, *, lanes: int) -> Goals:
        def goals(encoding: Encoding, pair: LanePair) -> list[Term]:
            running = encoding.running(block)
            return pair.both(running) if lanes == 2 else [encoding.assumed, pair.first(running)]

        return goals

    def decide(self, title: str, block: Block, goals: Goals, *, share: float = 1.0) -> Outcome:
        """The first case in which the goals are not refuted, or else the proof for all."""
        proof: list[Obligation] = []
        for outcome in self.by_case(title, block, goals, share=share):
            if outcome.status != "unsat":
                return outcome
            proof += outcome.proof
        return Outcome("unsat", proof=tuple(proof))

    def by_case(
        self,
        title: str,
        block: Block,
        goals: Goals,
        *,
        objectives: Objectives = _replayable,
        share: float = 1.0,
    ) -> Iterator[Outcome]:
        for encoding, invariants in self.encodings.items():
            if self.queries.solver.left <= 0:
                yield Outcome("budget")
                return
            pair = LanePair(encoding, block)
            ask = partial(
                self.queries.decide,
                encoding,
                title,
                goals(encoding, pair),
                pair.lanes,
                limit=self._limit,
                share=share,
            )
            invariants.extend()
            self.queries.proof.clear()
            # Most proofs need no guard, and are far quicker without one.
            answer = ask(thorough=False)
            if answer.status != "unsat":
                answer = ask(objectives=partial(objectives, encoding, pair.lanes))
            if answer.status != "unsat" and invariants.extend():
                answer = ask(objectives=partial(objectives, encoding, pair.lanes))
            sample = sample_of(encoding, answer.model) if answer.status == "sat" else None
            yield Outcome(answer.status, sample, (*invariants.proof, *self.queries.proof))


def _observed(encoding: Encoding, value: Value, block: Block) -> Elements[Term]:
    if value is block.terminator:
        return [Scalar(condition) for condition in encoding.edges(block).values()]
    return encoding.value(value, block)
