"""The result of `analyze` for one function."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from uniprove.decide.audit import audit
from uniprove.decide.explanations import explain_value, site_of
from uniprove.decide.values import NO_WITNESS, Uniformity
from uniprove.frontend.demangle import demangle
from uniprove.ir.launch import Launch
from uniprove.ir.model import Function, Instruction, Module, Value
from uniprove.options import Effort
from uniprove.prover.queries import DATA_FLOW
from uniprove.results import FunctionResult, LaneRead, LlvmComparison, Root, ValueResult
from uniprove.semantics.program import Program
from uniprove.transforms.prepare import prepare

_MAX_DEPENDENTS = 2000  # followed from one root


def analyze_function(
    module: Module,
    function: Function,
    launch: Launch,
    effort: Effort,
    *,
    explain: tuple[str, ...] = (),
    llvm_divergent: frozenset[str] | None = None,
) -> FunctionResult:
    program = Program(prepare(function, module), launch)
    written = {instruction.name: instruction for instruction in function.instructions() if instruction.name}
    reads = [i for i in written.values() if i.callee.startswith("llvm.amdgcn.readfirstlane")]
    heading = module.source.name, function.name, demangle(function.name), function.is_kernel, launch.stated
    if program.refusal:
        reason = f"unmodelled: {program.refusal}"
        return FunctionResult(
            *heading,
            tuple(ValueResult(name, "unknown", reason) for name in written),
            lane_reads=tuple(LaneRead(site_of(module, read), "unknown", reason) for read in reads),
        )
    uniformity = Uniformity(program, effort, module.size)
    prepared = {
        instruction.name: instruction for instruction in program.operations if instruction.name in written
    }
    values = tuple(_values(uniformity, written, prepared))
    comparison = None
    if llvm_divergent is not None:
        missed = (
            v.name
            for v in values
            if v.verdict == "uniform" and v.name in llvm_divergent and v.name in prepared
        )
        wrong = (v.name for v in values if v.verdict == "divergent" and v.name not in llvm_divergent)
        comparison = LlvmComparison(
            tuple(site_of(module, written[name]) for name in missed),
            tuple(explain_value(module, uniformity, prepared[name]) for name in wrong),
        )
    return FunctionResult(
        *heading,
        values,
        roots=tuple(_roots(module, uniformity)),
        lane_reads=tuple(audit(module, program, reads, effort)),
        explanations=tuple(
            explain_value(module, uniformity, prepared[name]) for name in explain if name in prepared
        ),
        llvm=comparison,
    )


def _values(
    uniformity: Uniformity, written: dict[str, Instruction], prepared: dict[str, Instruction]
) -> Iterator[ValueResult]:
    roles: dict[Value, Literal["", "branch", "address"]] = {}
    for user in uniformity.program.flow.position:
        if user.opcode in ("br", "switch", "load") and user.operands:
            roles[user.operands[0]] = "address" if user.opcode == "load" else "branch"
    late_uses = _divergent_uses(uniformity)
    for name in written:
        instruction = prepared.get(name)
        if instruction is None:
            # No lane computes an unreachable value; an invoke's result is not modelled.
            invoked = bool(written[name].blocks) and written[name].opcode != "phi"
            yield (
                ValueResult(name, "unknown", "unmodelled: invoke")
                if invoked
                else ValueResult(name, "uniform")
            )
            continue
        role: Literal["", "branch", "address"] = roles.get(instruction, "")
        if instruction not in uniformity.final.divergent:
            yield ValueResult(name, "uniform", "", tuple(late_uses.get(instruction, ())), role)
        elif instruction in uniformity.evidence.witnesses:
            yield ValueResult(name, "divergent", role=role)
        else:
            yield ValueResult(name, "unknown", uniformity.reasons.get(instruction, NO_WITNESS), role=role)


def _divergent_uses(uniformity: Uniformity) -> dict[Instruction, dict[str, None]]:
    found: dict[Instruction, dict[str, None]] = {}
    for loop in uniformity.final.split:
        for definition, use in uniformity.program.escapes[loop]:
            assert use.block
            if definition in uniformity.final.divergent:
                continue
            if not uniformity.prover.is_plainly_uniform(definition, use.block):
                found.setdefault(definition, {})[use.name or f"{use.opcode} in %{use.block.name}"] = None
    return found


def dependents(uniformity: Uniformity, root: Instruction) -> list[Instruction]:
    """The root, and what is uniform downstream of it although plain data flow says otherwise."""
    flow, found = uniformity.program.flow, {root: None}
    pending = [root]
    while pending and len(found) < _MAX_DEPENDENTS:
        for user in flow.users.get(pending.pop(), ()):
            if (
                user not in found
                and user in uniformity.baseline.divergent
                and user not in uniformity.final.divergent
            ):
                found[user] = None
                pending.append(user)
    return sorted(found, key=flow.position.__getitem__)


def _roots(module: Module, uniformity: Uniformity) -> Iterator[Root]:
    program = uniformity.program
    for root in sorted(uniformity.final.rescued, key=program.flow.position.__getitem__):
        if root.name:
            found = dependents(uniformity, root)
            claim = f"{root.name} in @{program.function.name} is uniform"
            proof = uniformity.proofs[root]
            yield Root(
                site_of(module, root),
                tuple(site_of(module, user) for user in found if user.opcode == "load"),
                tuple(site_of(module, user) for user in found if user.opcode in ("br", "switch")),
                uniformity.queries.certificate(claim, program.launch, proof, DATA_FLOW) if proof else None,
            )
