"""The audit of `readfirstlane`: whether putting its operand in its place is a refinement."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from uniprove.decide.explanations import about, site_of
from uniprove.decide.refinement import Decision, Refinement
from uniprove.decide.verdicts import safety_of
from uniprove.frontend.debug_info import source_places
from uniprove.interpreter.comparison import Comparison, Difference
from uniprove.interpreter.counterexamples import show
from uniprove.interpreter.runs import Run
from uniprove.ir.graph import closure
from uniprove.ir.model import Function, Instruction, Module, name_of
from uniprove.options import Effort
from uniprove.prover.dataflow import Propagation
from uniprove.prover.proof import Proof
from uniprove.prover.refinement.rewrite import Rewrite
from uniprove.prover.uniformity import Prover
from uniprove.results import Certificate, Counterexample, LaneRead, Shown
from uniprove.search.baseline import Baseline
from uniprove.semantics.amdgpu.lanes import READ_FIRST_LANE
from uniprove.semantics.program import Program
from uniprove.semantics.wave import Elements
from uniprove.terms.arrays import Array

_BY_RULE = "rests on the rule for an inactive lane, or a divergent operand that must be uniform"
_MAX_EXECUTIONS = 64
# The check of one removal goes through the whole function, so a large function gets only so many.
_FEW, _REMOVALS, _INSTRUCTIONS_TO_REPEAT = 8, 16, 150_000


def audit(
    module: Module, function: Function, program: Program, reads: Sequence[Instruction], effort: Effort
) -> Iterator[tuple[LaneRead, Proof | None]]:
    """`function` and its `reads` are as the input has them."""
    for written, (read, proof) in zip(
        reads, _verdicts(module, function, program, reads, effort), strict=True
    ):
        yield replace(read, inlined=tuple(source_places(module, written))[1:]), proof


def _verdicts(
    module: Module, function: Function, program: Program, reads: Sequence[Instruction], effort: Effort
) -> Iterator[tuple[LaneRead, Proof | None]]:
    if not reads:
        return
    baseline = Baseline(program, effort)
    prepared = {instruction.name: instruction for instruction in program.operations}
    prover = _prover(baseline, [prepared[read.name] for read in reads if read.name in prepared])
    removals = _REMOVALS + _INSTRUCTIONS_TO_REPEAT // (len(program.operations) + 1)
    for written in reads:
        site, read = site_of(module, written), prepared.get(written.name)
        if read is None:
            proof = baseline.prover.by_absence(function).get(written.block) if written.block else None
            yield LaneRead(site, safety_of(written, proof), "no lane reaches it"), proof
        elif program.operations[read] is not READ_FIRST_LANE:
            what = "its convergence token" if read.token else read.predicate or "its operand"
            yield LaneRead(site, "unknown", f"unmodelled: {what}"), None
        elif not (proof := prover.by_uniform_operand(read)) and (removals := removals - 1) < 0:
            yield LaneRead(site, "unknown", "budget: too many calls in a function of this size"), None
        else:
            decision = Decision(proof) if proof else _removal(baseline, read).decide()
            reason = _BY_RULE if decision.reads_inactive_lane else decision.reason
            shown = _shown(module, read, *decision.replay) if decision.replay else None
            proof = decision.proof
            certificate = about(module, _certificate(baseline, read, proof)) if proof else None
            yield LaneRead(site, safety_of(read, decision.evidence), reason, shown, certificate), proof


def _prover(baseline: Baseline, reads: Sequence[Instruction]) -> Prover:
    """Where many calls are left, one that knows the wave ids before them may settle them all in one pass."""
    plain = baseline.prover
    left = [read for read in reads if not plain.by_uniform_operand(read)]
    if len(left) <= _FEW:
        return plain
    needed = set(closure(left, lambda i: (it for it in i.operands if isinstance(it, Instruction))))
    groundwork, lemmas = plain.settled.groundwork, dict[Instruction, Proof]()
    for instruction in Propagation(groundwork).steps(lemmas):
        if instruction in needed and (proof := plain.by_bits(instruction)):
            lemmas[instruction] = proof
    return Prover(groundwork, baseline.queries, lemmas=lemmas.values())


def _removal(baseline: Baseline, read: Instruction) -> Refinement:
    return Refinement(baseline, Rewrite.without(baseline.prover, read))


def _certificate(baseline: Baseline, read: Instruction, proof: Proof) -> Certificate | None:
    """Data flow leaves a second solver nothing to check, so look for a proof that does."""
    if not baseline.effort.certificates:
        return None
    refinement = _removal(Baseline(baseline.program, baseline.effort), read)
    if not proof.obligations:
        proof = refinement.decide().proof or proof
    return refinement.certificate(proof, f"{read.name} in @{baseline.program.function.name} is safe")


def _shown(
    module: Module, read: Instruction, comparison: Comparison, difference: Difference
) -> Counterexample:
    """With what the call takes and gives in each lane, and the use that tells the two apart."""
    executions = _executions(comparison.old, difference.row, read)
    changing = [lanes for lanes in executions if any(taken != given for taken, given in lanes.values())]
    telling = [lanes for lanes in changing if len(set(lanes.get(difference.lane, ()))) > 1]
    values = next(iter(telling or changing or executions), {})
    changed = [lane for lane, (taken, given) in values.items() if taken != given]
    found = comparison.counterexample(difference, *list(values)[:1], *([] if telling else changed[:1]))
    labels = name_of(read.operands[0]) or "operand", read.name
    lanes = (replace(x, named=dict(zip(labels, values.get(x.lane, ()), strict=False))) for x in found.lanes)
    use = f"`{site_of(module, difference.use).text}` tells them apart: " if difference.use else ""
    return replace(found, lanes=tuple(lanes), summary=use + found.summary)


def _executions(run: Run, row: int, read: Instruction) -> list[dict[int, tuple[Shown, Shown]]]:
    """For each time that a wave runs the call: its operand and result, by active lane."""
    found: list[dict[int, tuple[Shown, Shown]]] = []

    def observe(again: Run, instruction: Instruction, result: Elements[Array]) -> None:
        if instruction is read and len(found) < _MAX_EXECUTIONS:
            operand, kind = again.value(read.operands[0]), read.type
            lanes = (lane for lane in range(again.wave.shape[1]) if again.wave.active.cell(0, lane))
            found.append({n: (show(operand, kind, 0, n), show(result, kind, 0, n)) for n in lanes})

    Run(run.program, [run.wave.samples[row]], exact=True, observer=observe)
    return found
