"""The result of `verify` for one pair of functions."""

from __future__ import annotations

from dataclasses import replace

from uniprove.assembly.names import as_written
from uniprove.decide.atomics import decide_with_atomics
from uniprove.decide.refinement import Refinement
from uniprove.decide.verdicts import validity_of
from uniprove.errors import InputError
from uniprove.frontend.facts import UserFacts, launch_for
from uniprove.frontend.pairs import Pair
from uniprove.interpreter.own_rules import rules_behind
from uniprove.interpreter.samples import Sample
from uniprove.options import Effort
from uniprove.prover.refinement.choices import by_undefined_source
from uniprove.prover.refinement.rewrite import Rewrite
from uniprove.results import RewriteResult, Rule
from uniprove.search.baseline import Baseline
from uniprove.semantics.program import Program
from uniprove.transforms.prepare import prepare

_ALWAYS_UNDEFINED = "the source is undefined for all inputs, or its precondition never holds"


def verify_pair(pair: Pair, user: UserFacts, effort: Effort, *, passes: str | None = None) -> RewriteResult:
    """`passes` is the pipeline that made the target, if one did."""
    return verify_with_witness(pair, user, effort, passes=passes)[0]


def verify_with_witness(
    pair: Pair, user: UserFacts, effort: Effort, *, passes: str | None = None
) -> tuple[RewriteResult, Sample | None]:
    """With the inputs of its counterexample, which can be run on other forms of the function."""
    launch = launch_for(pair.source_module, pair.source, user)
    baseline = Baseline(Program(prepare(pair.source, pair.source_module), launch), effort)
    try:
        return _verify(pair, user, baseline, passes)
    finally:
        baseline.queries.solver.release()


def _verify(
    pair: Pair, user: UserFacts, baseline: Baseline, passes: str | None
) -> tuple[RewriteResult, Sample | None]:
    rewrite, launch = Rewrite.of_pair(baseline.prover, pair, user), baseline.program.launch
    place = pair.source_module.place(pair.source)
    result = RewriteResult(pair.source_module.source.name, pair.name, "unknown", place, launch.stated)
    if baseline.is_small and not pair.is_untouched and not baseline.has_defined_run():
        with baseline.queries.spending(0.3):
            void = by_undefined_source(rewrite)
        if void and passes is None:
            raise InputError(f"@{pair.name}: {_ALWAYS_UNDEFINED}, so any target would refine it", place)
        if void:
            notes = (f"{_ALWAYS_UNDEFINED}, so anything refines it",)
            return replace(result, verdict=validity_of(void), notes=notes, premises=void.premises), None
    refinement = Refinement(baseline, rewrite)
    decision = decide_with_atomics(baseline, rewrite, refinement)
    proof, replay = decision.proof, decision.replay
    statement = f"@{pair.target.name}{f' after {passes}' if passes else ''} refines @{pair.name}"
    if certificate := refinement.certificate(proof, statement) if proof else None:
        sides = ("source", pair.source_module.source.digest), ("target", pair.target_module.source.digest)
        certificate = replace(certificate, modules=sides)
    by_rule: tuple[Rule, ...] = ("inactive-lane",) if decision.reads_inactive_lane else ()
    result = replace(
        result,
        verdict=validity_of(decision.evidence),
        reason=as_written(decision.reason),
        reads_inactive_lane=decision.reads_inactive_lane,
        counterexample=replay[0].counterexample(replay[1]) if replay else None,
        certificate=certificate,
        premises=proof.premises if proof else (),
        rests_on=rules_behind(*replay) if replay else by_rule,
    )
    return result, replay[0].old.wave.samples[replay[1].row] if replay else None
