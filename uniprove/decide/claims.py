"""Deciding the claims of a spec."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from uniprove.decide.values import REASONS
from uniprove.errors import InputError
from uniprove.frontend.spec import Spec
from uniprove.frontend.spec.lower import LoweredClaim, LoweredSpec, Named, lower_spec
from uniprove.frontend.spec.model import Claim
from uniprove.interpreter.counterexamples import Divergence, Label
from uniprove.interpreter.samples import Sample
from uniprove.ir.model import Block, Instruction
from uniprove.options import Effort
from uniprove.prover.dataflow import Dataflow, Groundwork
from uniprove.prover.encoding import Encoding
from uniprove.prover.models import small
from uniprove.prover.queries import Queries
from uniprove.prover.uniformity import WHOLE_FUNCTION, Prover
from uniprove.results import ClaimResult, Counterexample
from uniprove.search.evidence import Evidence
from uniprove.search.fuzzing import fuzz
from uniprove.search.shrinking import smallest_divergence
from uniprove.semantics.program import Program
from uniprove.terms.term import Term

# In the solver's units, of which it spends a few million a second.
_EACH_CLAIM, _EACH_CASE, _EACH_QUERY = 60_000_000, 500_000, 20_000_000


def prove_spec(spec: Spec, effort: Effort) -> list[ClaimResult]:
    claims = Claims(spec, lower_spec(spec), effort)
    return [claims.decide(claim) for claim in claims.lowered.claims]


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
    )


def _label(named: Named) -> Label:
    return Label(named.text, named.value, named.signed)


class Claims:
    """Each claim has a budget of its own."""

    def __init__(self, spec: Spec, lowered: LoweredSpec, effort: Effort) -> None:
        self.spec, self.lowered, self._effort = spec, lowered, effort
        self.program = Program(lowered.function, lowered.launch)
        self._settled = Dataflow(Groundwork(self.program, exact=False))
        self.evidence = Evidence(
            self.program, map(self._instruction, lowered.claims), self._settled.groundwork
        )
        fuzz(self.evidence, work=0)
        if self.program.flow.order[0] not in self.evidence.reached:
            self.prover().require_a_launch(spec.place)

    def prover(self) -> Prover:
        cases = len(self.lowered.launch.blocks or ()) * len(self.lowered.launch.waves)
        queries = Queries(self._effort, total=_EACH_CLAIM + _EACH_CASE * cases, each=_EACH_QUERY)
        return Prover(self._settled, queries, limit=WHOLE_FUNCTION)

    def reaches(self, block: Block) -> bool | None:
        """Whether some lane of some allowed launch runs a block; None if that is not known."""
        if block in self.evidence.reached:
            return True
        if block not in self.program.flow.index:
            return False
        return self.prover().reaches(block)

    def decide(self, lowered: LoweredClaim) -> ClaimResult:
        claim, launch, instruction = lowered.claim, self.lowered.launch, self._instruction(lowered)
        assert instruction.block
        leaves_lanes_out = any(self.reaches(block) is not False for block in lowered.left_out)
        result = replace(undecided(self.spec, claim), leaves_lanes_out=leaves_lanes_out)
        is_counted = self.require_a_lane(lowered)
        seen, prover = self.evidence.witnesses.get(instruction), self.prover()
        goals, title = prover.differing(instruction), f"two lanes differ in {claim.text}"
        ask = partial(prover.by_case, title, instruction.block, goals, objectives=self._small)
        # With a witness in hand, the solver is there only to find a smaller one.
        outcomes = list(ask(depth="small model", share=0.1) if seen else ask())
        samples = sorted((outcome.sample for outcome in outcomes if outcome.sample), key=_size)
        for sample in samples:
            if found := self._replay(lowered, sample):
                return replace(result, verdict="divergent", counterexample=found)
        if seen and (found := self._replay(lowered, smallest_divergence(self.program, seen, instruction))):
            return replace(result, verdict="divergent", counterexample=found)
        if open_cases := [outcome.status for outcome in outcomes if outcome.status != "unsat"]:
            return replace(result, reason=REASONS[open_cases[0]])
        if seen:
            return replace(result, reason="internal error: a proof contradicts a run of the interpreter")
        if not is_counted:
            return replace(result, reason="budget: it is not known whether any lane satisfies the guard")
        statement = f"{claim.text} is uniform" + (f" when {claim.when}" if claim.when else "")
        proof = (obligation for outcome in outcomes for obligation in outcome.proof)
        return replace(
            result, verdict="uniform", certificate=prover.queries.certificate(statement, launch, proof)
        )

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

    def _small(self, encoding: Encoding, lanes: Sequence[Term], variables: Collection[Term]) -> list[Term]:
        arguments = self.program.function.arguments
        unsigned = {
            a.index
            for a in arguments
            for named in self.lowered.inputs
            if named.value is a and not named.signed
        }
        return small(encoding, variables, lanes, unsigned)

    def _replay(self, claim: LoweredClaim, sample: Sample) -> Counterexample | None:
        replay = Divergence(self.program, sample, _label(claim.result))
        if not replay.reproduced:
            return None
        inputs = [_label(named) for named in self.lowered.inputs if named.value.type.kind != "pointer"]
        variables = [_label(named) for named in self.lowered.variables if named.value.type.kind != "pointer"]
        found = replay.counterexample(inputs, variables)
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
