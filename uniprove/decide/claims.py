"""Deciding the claims of a spec."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from uniprove.decide.vacuity import require_a_launch
from uniprove.decide.verdicts import uniformity_of
from uniprove.errors import InputError
from uniprove.frontend.spec import Spec
from uniprove.frontend.spec.lower import LoweredClaim, LoweredSpec, Named, lower_spec
from uniprove.frontend.spec.model import Claim
from uniprove.interpreter.counterexamples import Divergence, Label
from uniprove.interpreter.samples import Sample
from uniprove.ir.model import Block, Instruction
from uniprove.options import Effort
from uniprove.premises import USUAL_LIBRARY
from uniprove.prover.dataflow import Groundwork
from uniprove.prover.models import Preference
from uniprove.prover.proof import HAS_A_MODEL, Failure, Proof
from uniprove.prover.queries import Queries
from uniprove.prover.theory import ALL_GUARDS, Tactic
from uniprove.prover.uniformity import Prover
from uniprove.results import ClaimResult, Counterexample
from uniprove.search.evidence import Evidence
from uniprove.search.fuzzing import fuzz
from uniprove.search.invariants import candidate_invariants
from uniprove.search.lineage import after_exchanges
from uniprove.search.shrinking import smallest_divergence
from uniprove.semantics.effects import Scope
from uniprove.semantics.program import Program, SpecProgram
from uniprove.transforms.claim_slices import ClaimSlices

if TYPE_CHECKING:
    from uniprove.interpreter.blocks.divergence import BlockDivergence

# In the solver's units, of which it spends a few million a second.
_EACH_CLAIM, _EACH_CASE, _EACH_QUERY = 60_000_000, 500_000, 20_000_000


def prove_spec(spec: Spec, effort: Effort) -> list[ClaimResult]:
    claims = Claims(spec, lower_spec(spec), effort)
    return [claims.decide(claim) for claim in claims.lowered.claims]


class SharedCode:
    """Lowers a spec once for all its claims. Each claim is still decided by itself."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec

    def decide(self, number: int, effort: Effort) -> ClaimResult | None:
        """None if it takes the whole code: to show a counterexample, or to find whose fault an error is."""
        if self._slices is None:
            return None
        lowered = self._slices.of(number)
        result = Claims(self._spec, lowered, effort).decide(lowered.claims[0])
        return None if result.counterexample else result

    @cached_property
    def _slices(self) -> ClaimSlices | None:
        try:
            return ClaimSlices(lower_spec(self._spec))
        except InputError:
            return None


def undecided(spec: Spec, claim: Claim, reason: str = "") -> ClaimResult:
    return ClaimResult(
        file=spec.file,
        spec=spec.name,
        claim=claim.text,
        when=claim.when,
        expected=claim.expected,
        verdict="unknown",
        place=claim.place,
        waves=spec.launch.waves,
        blocks=spec.launch.blocks,
        assumptions=spec.launch.stated,
        reason=reason,
        across=claim.across,
    )


def _label(named: Named) -> Label:
    return Label(named.text, named.value, named.signed)


class Claims:
    """Each claim has a budget of its own."""

    def __init__(self, spec: Spec, lowered: LoweredSpec, effort: Effort) -> None:
        self.spec, self.lowered, self._effort = spec, lowered, effort
        self.program = Program(lowered.function, lowered.launch)
        self._groundwork = Groundwork(self.program, exact=False)
        self.evidence = Evidence(self.program, map(self._instruction, lowered.claims), self._groundwork)
        self._has_exchanges = bool(after_exchanges(self.program))
        fuzz(self.evidence, work=0)
        if self.program.flow.order[0] not in self.evidence.reached:
            require_a_launch(self.prover(), spec.place)

    def prover(self, scope: Scope = Scope.WAVE) -> Prover:
        cases = len(self.lowered.launch.blocks or ()) * len(self.lowered.launch.waves)
        queries = Queries(self._effort, total=_EACH_CLAIM + _EACH_CASE * cases, each=_EACH_QUERY)
        groundwork = self._groundwork
        if scope is Scope.BLOCK:
            groundwork = Groundwork(
                SpecProgram(self.program.function, self.program.launch), exact=False, scope=scope
            )
        return Prover(groundwork, queries, candidate_invariants(self.program.flow), ALL_GUARDS)

    def reaches(self, block: Block) -> bool | None:
        """Whether some lane of some allowed launch runs a block; None if that is not known."""
        if block in self.evidence.reached:
            return True
        if block not in self.program.flow.index:
            return False
        outcome = self.prover().unreached(block)
        return False if isinstance(outcome, Proof) else True if outcome.reason == HAS_A_MODEL else None

    def decide(self, lowered: LoweredClaim) -> ClaimResult:
        claim, instruction = lowered.claim, self._instruction(lowered)
        leaves_lanes_out = any(self.reaches(block) is not False for block in lowered.left_out)
        result = replace(undecided(self.spec, claim), leaves_lanes_out=leaves_lanes_out)
        is_counted = self.require_a_lane(lowered)
        seen = self.evidence.witnesses.get(instruction)
        tactic = Tactic(prefer=self._small_models(), every_case=True, linear_first=not seen)
        if seen:  # the solver is there only to find a smaller witness
            tactic = replace(tactic, depth="known model", share=0.1)
        scope = Scope.BLOCK if claim.across == "block" else Scope.WAVE
        prover = self.prover(scope)
        exchanged = prover.by_exchange(instruction) if self._has_exchanges else None
        outcome = exchanged or prover.by_solver(instruction, tactic, claim.text)
        for sample in self._candidates(outcome, seen and seen.sample, instruction):
            replay = self._replay(sample, _label(lowered.result), scope)
            if replay.reproduced:
                found = self._shown(lowered, replay)
                return replace(result, verdict=uniformity_of(instruction, replay), counterexample=found)
        if isinstance(outcome, Failure):
            return replace(result, reason=outcome.reason)
        if seen:
            return replace(result, reason="internal error: a proof contradicts a run of the interpreter")
        if not is_counted:
            return replace(result, reason="budget: it is not known whether any lane satisfies the guard")
        statement = f"{claim.text} is uniform" + " across the block" * (scope is Scope.BLOCK)
        statement += f" when {claim.when}" if claim.when else ""
        certificate = outcome.certificate(statement) if self._effort.certificates else None
        verdict = uniformity_of(instruction, outcome)
        # The library calls are those that the spec was lowered to, and so no premise of the user's.
        given = tuple(premise for premise in outcome.premises if premise != USUAL_LIBRARY)
        certificate = certificate and replace(certificate, premises=given)
        return replace(result, verdict=verdict, certificate=certificate, premises=given)

    def _replay(self, sample: Sample, label: Label, scope: Scope) -> Divergence | BlockDivergence:
        if scope is not Scope.BLOCK:
            return Divergence(self.program, sample, label)
        from uniprove.interpreter.blocks.divergence import BlockDivergence

        return BlockDivergence(self.program, sample, label)

    def _candidates(
        self, outcome: Proof | Failure, seen: Sample | None, instruction: Instruction
    ) -> Iterator[Sample]:
        yield from sorted(outcome.samples, key=_size) if isinstance(outcome, Failure) else ()
        if seen:
            yield smallest_divergence(self.program, seen, instruction)

    def require_a_lane(self, lowered: LoweredClaim) -> bool:
        """Raise if no lane computes the claim's value. Says whether some lane is known to."""
        claim, block = lowered.claim, self._instruction(lowered).block
        assert block
        if (reached := self.reaches(block)) is not False:
            return bool(reached)
        if claim.when and self.reaches(lowered.guarded) is False:
            cause = f"no lane of any allowed launch satisfies the guard `when: {claim.when}`"
        else:
            cause = "no lane reaches this claim: each returns, divides by zero or shifts too far"
        raise InputError(cause, claim.place)

    @staticmethod
    def _instruction(claim: LoweredClaim) -> Instruction:
        assert isinstance(claim.result.value, Instruction)
        return claim.result.value

    def _small_models(self) -> Preference:
        unsigned = {named.value for named in self.lowered.inputs if not named.signed}
        return Preference(True, frozenset(a.index for a in self.program.function.arguments if a in unsigned))

    def _shown(self, claim: LoweredClaim, replay: Divergence | BlockDivergence) -> Counterexample:
        inputs = [_label(named) for named in self.lowered.inputs if named.value.type.kind != "pointer"]
        variables = [_label(named) for named in self.lowered.variables if named.value.type.kind != "pointer"]
        found = replay.counterexample(inputs, variables)
        if not isinstance(replay, Divergence):
            return found
        memory = {
            f"{read.array}[{replay.shown(_label(read.index), lane.lane)}]": replay.shown(
                _label(read.load), lane.lane
            )
            for read in claim.reads
            for lane in found.lanes
            if replay.ran(read.load.value, lane.lane)
        }
        return replace(found, memory=memory)


def _size(sample: Sample) -> tuple[object, ...]:
    x, y, z = sample.enqueued
    return x * y * z, sample.block[::-1], -sample.size
