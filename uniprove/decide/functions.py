"""The result of `analyze` for one function."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from uniprove.assembly.names import as_written, is_helper
from uniprove.decide.cycles import with_uniform_cycles
from uniprove.decide.explanations import about, explain_value, site_of
from uniprove.decide.values import NO_PROOF, NO_WITNESS, Uniformity
from uniprove.decide.verdicts import uniformity_of
from uniprove.frontend.demangle import demangle
from uniprove.ir.launch import Launch
from uniprove.ir.model import Function, Instruction, Module, Value
from uniprove.options import Effort
from uniprove.prover.cycles import dispatchers
from uniprove.prover.proof import Proof
from uniprove.results import FunctionResult, LaneRead, LlvmComparison, Root, ValueResult, shared_value
from uniprove.semantics.amdgpu.lanes import READ_FIRST_LANE
from uniprove.semantics.program import Program
from uniprove.semantics.table import row_of
from uniprove.transforms.prepare import prepare

_MAX_DEPENDENTS = 2000  # followed from one root
_IN_WHOLE_WAVE = "inactive lanes compute it too, in whole-wave mode"


def analyze_function(
    module: Module,
    function: Function,
    launch: Launch,
    effort: Effort,
    *,
    witnesses: bool = True,
    explain: tuple[str, ...] = (),
    llvm_divergent: frozenset[str] | None = None,
) -> FunctionResult:
    program = with_uniform_cycles(function, module, launch)
    written = {instruction.name: instruction for instruction in function.instructions() if instruction.name}
    reads = [i for i in written.values() if i.callee and row_of(i) is READ_FIRST_LANE]
    heading = module.source.name, function.name, demangle(function.name), function.is_kernel, launch.stated
    if program.refusal:
        reason = f"unmodelled: {program.refusal}"
        return FunctionResult(
            *heading,
            tuple(ValueResult(name, "unknown", reason) for name in written),
            lane_reads=tuple(LaneRead(site_of(module, read), "unknown", reason) for read in reads),
        )
    uniformity = Uniformity(program, effort, witnesses=witnesses, closely=True)
    is_as_written = program.function is function and not any(it.terminator.name for it in function.blocks)
    prepared = written if is_as_written else {i.name: i for i in program.operations if i.name in written}
    values = tuple(_values(uniformity, function, written, prepared, with_witnesses=witnesses))
    audited = list(_audited(module, function, program, reads, effort)) if reads else []
    premises = [uniformity.prover.premises, *(proof.premises for _, proof in audited if proof)]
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
        lane_reads=tuple(read for read, _ in audited),
        explanations=tuple(
            explain_value(module, uniformity, prepared[name]) for name in explain if name in prepared
        ),
        llvm=comparison,
        premises=tuple(dict.fromkeys(premise for given in premises for premise in given)),
    )


def _audited(
    module: Module, function: Function, program: Program, reads: list[Instruction], effort: Effort
) -> Iterator[tuple[LaneRead, Proof | None]]:
    from uniprove.decide.audit import audit

    # The audit is a refinement, which takes no cycle to be dispatched.
    plain = Program(prepare(function, module), program.launch) if dispatchers(program) else program
    return audit(module, function, plain, reads, effort)


def _values(
    uniformity: Uniformity,
    function: Function,
    written: dict[str, Instruction],
    prepared: dict[str, Instruction],
    *,
    with_witnesses: bool,
) -> Iterator[ValueResult]:
    roles: dict[Value, Literal["", "branch", "address"]] = {}
    for user in uniformity.program.flow.position:
        if user.opcode in ("br", "switch", "load") and user.operands:
            roles[user.operands[0]] = "address" if user.opcode == "load" else "branch"
    late_uses, whole_wave = _divergent_uses(uniformity), uniformity.program.whole_wave
    prover, proofs = uniformity.prover, uniformity.prover.all_by_data_flow()
    witnesses, reasons = (uniformity.evidence.witnesses, uniformity.reasons) if with_witnesses else ({}, {})
    no_reason = NO_WITNESS if with_witnesses else NO_PROOF
    absent = prover.by_absence(function) if len(prepared) < len(written) else {}
    notable = uniformity.program.operations if with_witnesses else {*proofs, *roles, *late_uses}
    for name, original in written.items():
        instruction = prepared.get(name)
        if instruction is None:  # no lane computes it, or it is the result of a terminator
            proof = absent.get(original.block) if original.block else None
            yield ValueResult(name, uniformity_of(original, proof), "" if proof else "unmodelled: invoke")
            continue
        if instruction not in notable:
            yield _not_proved(name)
            continue
        uses = tuple(late_uses[instruction]) if instruction in late_uses else ()
        role = roles.get(instruction, "")
        if (evidence := proofs.get(instruction) or witnesses.get(instruction)) is None:
            yield shared_value(name, "unknown", reasons.get(instruction, no_reason), uses, role)
        elif whole_wave.switches and instruction in proofs and whole_wave.may_differ_unseen(instruction):
            yield shared_value(name, "unknown", _IN_WHOLE_WAVE, uses, role)
        else:
            yield shared_value(name, uniformity_of(instruction, evidence), "", uses, role)


@lru_cache(maxsize=1 << 16)
def _not_proved(name: str) -> ValueResult:
    """Without witnesses, most values are no more than this."""
    return ValueResult(name, "unknown", NO_PROOF)


def _divergent_uses(uniformity: Uniformity) -> dict[Instruction, dict[str, None]]:
    found: dict[Instruction, dict[str, None]] = {}
    for loop in uniformity.final.split:
        for definition, use in uniformity.program.escapes[loop]:
            assert use.block
            if definition in uniformity.final.divergent:
                continue
            if not uniformity.prover.has_no_varying_bit(definition, use.block):
                name = use.name or f"{use.opcode} in %{use.block.name}"
                found.setdefault(definition, {})[as_written(name)] = None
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
    program, listed = uniformity.program, set[Instruction]()
    for root in sorted(uniformity.final.roots, key=program.flow.position.__getitem__):
        found = (
            dependents(uniformity, root)
            if root.name and not program.whole_wave.may_differ_unseen(root)
            else []
        )
        # A step of a statement of assembly stands for the first value of the user's that it makes uniform.
        shown = next((i for i in found if i.name and not is_helper(i)), None) if is_helper(root) else root
        if found and shown and shown not in listed:
            listed.add(shown)
            subject = f"a step of {as_written(root.name)}" if is_helper(root) else root.name
            claim = f"{subject} in @{program.function.name} is uniform"
            yield Root(
                site_of(module, shown),
                tuple(site_of(module, user) for user in found if user.opcode == "load"),
                tuple(site_of(module, user) for user in found if user.opcode in ("br", "switch")),
                about(module, uniformity.certificate(root, claim)),
            )
