"""Deciding a claim in code that clang has compiled: in every instance, call and unrolled trip."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from uniprove.decide.claims import Claims, undecided
from uniprove.decide.cycles import with_uniform_cycles
from uniprove.errors import InputError
from uniprove.frontend.demangle import short_name
from uniprove.frontend.facts import check_facts_apply, fact_uses, launch_for
from uniprove.frontend.spec.compiled import CLAIM, compiled_modules
from uniprove.frontend.spec.lower import LoweredClaim, LoweredSpec, Named, assumptions_by_name
from uniprove.frontend.spec.model import Spec
from uniprove.ir.launch import Launch
from uniprove.ir.model import NO_ATTRIBUTES, Function, Module, plain_name
from uniprove.options import Effort
from uniprove.results import ClaimResult


def prove_compiled(spec: Spec, effort: Effort) -> ClaimResult:
    """For a spec of one claim. It is divergent if one copy is, and uniform if all are."""
    [claim], results, facts = spec.claims, list[ClaimResult](), dict[str, None]()
    for module, user in compiled_modules(spec):
        check_facts_apply(user, [fact_uses(module, user)])
        for function in module.definitions:
            if not any(instruction.callee.startswith(CLAIM) for instruction in function.instructions()):
                continue
            launch = launch_for(module, function, user)
            facts |= dict.fromkeys(
                fact.partition(" (")[0] for fact in launch.stated if fact.startswith("target")
            )
            for result in _copies(spec, module, function, launch, effort):
                if result.verdict == "divergent":
                    return _about(result, spec, facts)
                results.append(result)
    if not results:
        where = f"line {claim.line} of {spec.source.path}" if spec.source else "this claim"
        guard = f" with `when: {claim.when}`" if claim.when else ""
        raise InputError(f"no lane of any kernel reaches {where}{guard}", claim.place)
    if unknown := next((result for result in results if result.verdict == "unknown"), None):
        return _about(unknown, spec, facts)
    premises = tuple(dict.fromkeys(premise for result in results for premise in result.premises))
    certificates = [result.certificate for result in results if result.certificate]
    obligations = tuple(obligation for certificate in certificates for obligation in certificate.obligations)
    whole = replace(certificates[0], obligations=obligations, premises=premises) if certificates else None
    if whole:
        stated = (fact for certificate in certificates for fact in certificate.assumptions)
        whole = replace(whole, assumptions=tuple(dict.fromkeys(stated)))
    return _about(replace(results[0], premises=premises, certificate=whole), spec, facts)


def _about(result: ClaimResult, spec: Spec, targets: dict[str, None]) -> ClaimResult:
    gpus = " and ".join(target.removeprefix("target ") for target in targets)
    subject = spec.source.path if spec.source else "the code, with each `assert` true,"
    line = f" at line {spec.claims[0].line}" if spec.source else ""
    compiled = f"{subject} as clang compiles it for {gpus}"
    return replace(result, claim=result.claim + line, assumptions=(*result.assumptions, compiled))


def _copies(
    spec: Spec, module: Module, written: Function, launch: Launch, effort: Effort
) -> Iterator[ClaimResult]:
    [claim], function = spec.claims, with_uniform_cycles(written, module, launch).function
    claims = []
    for call in function.instructions():
        if call.callee.startswith(CLAIM) and call.block:
            value = Named(claim.text, call, signed=call.callee == f"{CLAIM}signed")
            claims.append(LoweredClaim(claim, value, call.block, (), ()))
            call.opcode, call.callee, call.predicate, call.flags = "copy", "", "", frozenset()
            call.attributes, call.operand_attributes = NO_ATTRIBUTES, ()
    unsigned = {f"%{entry.name}" for entry in spec.inputs if not entry.type.signed}
    inputs = tuple(Named(plain_name(a.name), a, a.name not in unsigned) for a in function.arguments)
    if not spec.source:
        launch = replace(launch, assumptions=assumptions_by_name(spec))
    deciding = Claims(spec, LoweredSpec(function, launch, inputs, (), tuple(claims)), effort)
    for lowered in claims:
        if refusal := deciding.program.refusal:
            yield undecided(spec, claim, f"unmodelled: {refusal}")
        elif deciding.reaches(lowered.guarded) is not False:
            result = deciding.decide(lowered)
            name = short_name(written.name)
            if result.verdict == "divergent" and not written.is_kernel:
                yield undecided(spec, claim, f"{name} is not inlined, so its arguments may differ by lane")
            elif result.counterexample and spec.source:
                yield replace(result, counterexample=replace(result.counterexample, summary=f"In {name}."))
            else:
                yield result
