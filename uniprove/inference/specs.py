"""Conditions for the claims of a spec."""

from __future__ import annotations

from uniprove.decide.claims import Claims
from uniprove.frontend.c.assumptions import Parameter as Named
from uniprove.frontend.c.assumptions import compile_conjuncts
from uniprove.frontend.c.snippet import Snippet
from uniprove.frontend.spec import Spec
from uniprove.frontend.spec.lower import LoweredSpec, lower_spec
from uniprove.inference.search import QUICK, THOROUGH, find_condition
from uniprove.inference.subject import Parameter, Subject
from uniprove.ir.launch import Assumption
from uniprove.ir.model import Instruction
from uniprove.options import Effort
from uniprove.results import Condition, InferResult
from uniprove.semantics.program import Program


def infer_claim(spec: Spec, effort: Effort) -> InferResult:
    """For a spec of one claim. Raises `InputError` where `prove` would."""
    [claim], lowered = spec.claims, lower_spec(spec)
    Claims(spec, lowered, effort).require_a_lane(lowered.claims[0])
    condition = find_condition(_subject(spec, lowered), effort, THOROUGH)
    return InferResult(spec.file, spec.name, claim.text, claim.when, claim.place, condition)


def would_hold_if(spec: Spec, effort: Effort) -> Condition | None:
    """For a spec of one refuted claim, a condition that would mend it, if a quick search finds one."""
    condition = find_condition(_subject(spec, lower_spec(spec)), effort, QUICK)
    return None if condition.text == "false" else condition


def _subject(spec: Spec, lowered: LoweredSpec) -> Subject:
    [claim] = lowered.claims
    shared = [
        (entry, argument)
        for entry, argument in zip(spec.inputs, lowered.function.arguments, strict=True)
        if not (entry.varying or entry.is_pointer or entry.type.is_float)
    ]
    names = {entry.name: Named(argument.name, entry.type) for entry, argument in shared}

    def compile_condition(text: str) -> tuple[Assumption, ...]:
        return compile_conjuncts(Snippet.at(text, None), names, {}, block_size="local_size")

    assert isinstance(claim.result.value, Instruction)
    parameters = tuple(Parameter(entry.name, argument, entry.type.signed) for entry, argument in shared)
    return Subject(
        Program(lowered.function, lowered.launch), claim.result.value, parameters, compile_condition
    )
