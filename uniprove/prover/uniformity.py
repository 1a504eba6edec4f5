"""Questions about one function's lanes, put to the solver for every case of its launch."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

from uniprove.errors import InputError, Place
from uniprove.interpreter.samples import Sample
from uniprove.interpreter.shapes import cases
from uniprove.ir.model import Block, Instruction, Value
from uniprove.prover.dataflow import Dataflow
from uniprove.prover.encoding import Encoding
from uniprove.prover.invariants import Invariants
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.models import replayable, sample_of
from uniprove.prover.queries import Queries
from uniprove.results import Obligation
from uniprove.semantics.wave import Elements, Scalar
from uniprove.smt.solver import Answer, Status
from uniprove.terms.lane_bits import LaneBits
from uniprove.terms.term import Term, TooManyTermsError

Goals = Callable[[Encoding, LanePair], list[Term]]
Objectives = Callable[[Encoding, Sequence[Term], Collection[Term]], Sequence[Term]]

# How far to go: a proof that ignores guards, one that uses them, or on to a model with real arithmetic.
# "small model" goes straight there, for when a model is known to exist.
Depth = Literal["unguarded", "guarded", "model", "small model"]

_SLICE, _ROOM = 1500, 500_000
WHOLE_FUNCTION = 1_000_000  # a `limit` that leaves no guard out


@dataclass(frozen=True)
class Outcome:
    """`unsat` is a proof. With `sat` come inputs that may show otherwise, if the model gives any."""

    status: Status
    sample: Sample | None = None
    proof: tuple[Obligation, ...] = ()


def _replayable(encoding: Encoding, lanes: Sequence[Term], variables: Collection[Term]) -> Sequence[Term]:
    return replayable(encoding, variables)


class Prover:
    """`limit` bounds the terms of guards and invariants in a query, and `room` those of an encoding."""

    def __init__(
        self,
        settled: Dataflow,
        queries: Queries,
        spreads: Mapping[Instruction, int] | None = None,
        *,
        limit: int = _SLICE,
        room: int = _ROOM,
    ) -> None:
        self.settled, self.queries = settled, queries
        self._lane_bits = LaneBits()
        self._spreads, self._limit, self._room = {} if spreads is None else spreads, limit, room

    @cached_property
    def encodings(self) -> dict[Encoding, Invariants]:
        program = self.settled.groundwork.program
        encodings = [
            Encoding(self.settled, case) for case in cases(program.launch, permutes=program.permutes)
        ]
        for encoding in encodings:
            encoding.terms.limit = self._room
        return {encoding: Invariants(encoding, self.queries, self._spreads) for encoding in encodings}

    def is_plainly_uniform(self, value: Value, seen_from: Block) -> bool:
        """Whether no bit of its terms can depend on the lane, which takes no solver."""
        try:
            elements = (e for encoding in self.encodings for e in _observed(encoding, value, seen_from))
            return not any(word and self._lane_bits.varying(word) for element in elements for word in element)
        except TooManyTermsError:
            return False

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

    def reaches(self, block: Block) -> bool | None:
        """Whether some lane of some allowed launch runs a block; None if that is not known."""
        status = self.decide("some lane runs it", block, self.reached(block, lanes=1)).status
        return {"sat": True, "unsat": False}.get(status)

    def require_a_launch(self, place: Place | None, of: str = "") -> None:
        """Raise if the facts contradict each other, since everything would then be provable.

        The error points to the first assumption that has a place, or else to `place`.
        """
        program = self.settled.groundwork.program
        if self.reaches(program.flow.order[0]) is False:
            assumptions = program.launch.assumptions
            texts = " && ".join(assumption.text for assumption in assumptions)
            launch = f"launch of {of}" if of else "launch"
            place = next((assumption.place for assumption in assumptions if assumption.place), place)
            raise InputError(f"no {launch} satisfies the assumptions: {texts}", place)

    def decide(
        self, title: str, block: Block, goals: Goals, *, share: float = 1.0, depth: Depth = "model"
    ) -> Outcome:
        """The first case in which the goals are not refuted, or else the proof for all."""
        proof: list[Obligation] = []
        for outcome in self.by_case(title, block, goals, share=share, depth=depth):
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
        depth: Depth = "model",
    ) -> Iterator[Outcome]:
        for encoding, invariants in self.encodings.items():
            if self.queries.solver.left <= 0:
                yield Outcome("budget")
                return
            try:
                pair = LanePair(encoding, block)
                wanted = partial(objectives, encoding, pair.lanes)
                ask = partial(self.queries.decide, encoding, title, goals(encoding, pair), pair.lanes)
                ask = partial(ask, limit=self._limit, share=share, objectives=wanted)
                invariants.extend()
                self.queries.proof.clear()
                # Most proofs need no guard, and are far quicker without one.
                answer = Answer("sat") if depth == "small model" else ask(thorough=False, concrete=False)
                if answer.status != "unsat" and depth != "unguarded":
                    answer = ask(concrete="model" in depth)
                    if answer.status != "unsat" and invariants.extend():
                        answer = ask(concrete="model" in depth)
            except TooManyTermsError:
                answer = Answer("budget")
            sample = sample_of(encoding, answer.model) if answer.model and "model" in depth else None
            yield Outcome(answer.status, sample, (*invariants.proof, *self.queries.proof))


def _observed(encoding: Encoding, value: Value, block: Block) -> Elements[Term]:
    if value is block.terminator:
        return [Scalar(condition) for condition in encoding.edges(block).values()]
    return encoding.value(value, block)
