"""The result of `verify` for one pair of functions."""

from __future__ import annotations

from dataclasses import replace

from uniprove.decide.launches import narrowed_launch
from uniprove.decide.refinement import TRUSTED, Refinement
from uniprove.errors import InputError
from uniprove.frontend.facts import UserFacts, launch_for
from uniprove.frontend.pairs import Pair
from uniprove.ir.model import Function, Instruction, Module
from uniprove.options import Effort
from uniprove.prover.refinement.lockstep import Spelling
from uniprove.results import RewriteResult
from uniprove.search.baseline import Baseline
from uniprove.semantics.program import Program
from uniprove.transforms import irreducible
from uniprove.transforms.prepare import prepare

_ALWAYS_UNDEFINED = "the source is undefined for all inputs, or its precondition never holds"


def verify_pair(pair: Pair, user: UserFacts, effort: Effort, *, from_passes: bool = False) -> RewriteResult:
    launch = launch_for(pair.source_module, pair.source, user)
    source = Baseline(Program(prepare(pair.source, pair.source_module), launch), effort)
    target = Program(prepare(pair.target, pair.target_module), launch)
    place = pair.source_module.place(pair.source)
    result = RewriteResult(pair.source_module.source.name, pair.name, "valid", place, launch.stated)
    if not pair.is_untouched and source.is_always_undefined():
        if not from_passes:
            raise InputError(f"@{pair.name}: {_ALWAYS_UNDEFINED}, so any target would refine it", place)
        return replace(result, notes=(f"{_ALWAYS_UNDEFINED}, so anything refines it",))
    decision = Refinement(source, target, _spelling(pair, source.program)).decide()
    required = launch_for(pair.target_module, pair.target, user)
    if decision.verdict != "invalid":
        decision = narrowed_launch(source, required) or decision
    certificate = None
    if decision.proof:
        claim = f"@{pair.target.name} refines @{pair.name}"
        certificate = source.queries.certificate(claim, launch, decision.proof, *TRUSTED)
    return replace(
        result,
        verdict=decision.verdict,
        reason=decision.reason,
        reads_inactive_lane=decision.reads_inactive_lane,
        counterexample=decision.counterexample,
        certificate=certificate,
    )


def _spelling(pair: Pair, source: Program) -> Spelling:
    def text(module: Module, item: Instruction | Function) -> str:
        return " ".join(module.source.text[slice(*item.span)].split())

    def spell(instruction: Instruction) -> str:
        ours = instruction in source.flow.position
        module, function = (pair.source_module, pair.source) if ours else (pair.target_module, pair.target)
        if instruction.predicate == irreducible.REASON:
            # Only the whole body shows what is in it, and its text hides what `#0` and `!0` stand for.
            return text(module, function).partition("{")[2] if pair.has_same_code else ""
        return text(module, instruction)

    return spell
