"""Conditions for the claims of a spec."""

from __future__ import annotations

from uniprove.decide.claims import Claims
from uniprove.errors import InputError
from uniprove.frontend.spec import Spec
from uniprove.frontend.spec.lower import LoweredSpec, lower_spec
from uniprove.inference.search import QUICK, THOROUGH, SearchBudget, find_guess, settle
from uniprove.inference.subject import Parameter, Subject
from uniprove.ir.model import Instruction
from uniprove.options import Effort
from uniprove.prover.conditions import ConditionProver
from uniprove.prover.read_back import ReadBack
from uniprove.results import Condition, InferResult
from uniprove.semantics.program import Program


def infer_claim(spec: Spec, effort: Effort) -> InferResult:
    """For a spec of one claim. Raises `InputError` where `prove` would."""
    [claim], lowered = spec.claims, lower_spec(spec)
    if claim.across == "block":
        raise InputError(
            "`infer` finds conditions for a wave, and this claim is `across: block`", claim.place
        )
    Claims(spec, lowered, effort).require_a_lane(lowered.claims[0])
    condition = _condition(spec, lowered, effort, THOROUGH)
    return InferResult(spec.file, spec.name, claim.text, claim.when, claim.place, condition)


def would_hold_if(spec: Spec, effort: Effort) -> Condition | None:
    """For a spec of one refuted claim, a condition that would mend it, if a quick search finds one."""
    condition = _condition(spec, lower_spec(spec), effort, QUICK)
    return None if condition.text == "false" else condition


def _condition(spec: Spec, lowered: LoweredSpec, effort: Effort, budget: SearchBudget) -> Condition:
    value = lowered.claims[0].result.value
    assert isinstance(value, Instruction)
    reader = ReadBack(spec, ConditionProver(Program(lowered.function, lowered.launch), value))
    parameters = tuple(
        Parameter(entry.name, argument, entry.type.signed)
        for entry, argument in zip(spec.inputs, lowered.function.arguments, strict=True)
        if not (entry.varying or entry.is_pointer or entry.type.is_float)
    )
    guess = find_guess(Subject(reader.prover, reader.read, *parameters), effort, budget)
    return settle(reader, guess, budget.queries(effort, budget.for_shapes))
