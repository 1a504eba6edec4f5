"""The audit of `readfirstlane`: whether putting its operand in its place is a refinement."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from uniprove.decide.explanations import site_of
from uniprove.decide.refinement import TRUSTED, Refinement
from uniprove.interpreter.comparison import Comparison, Difference
from uniprove.interpreter.counterexamples import show
from uniprove.interpreter.runs import Run
from uniprove.ir.model import Instruction, Module, name_of
from uniprove.options import Effort
from uniprove.results import Counterexample, LaneRead, Safety, Shown, Site
from uniprove.search.baseline import Baseline
from uniprove.semantics.program import Program
from uniprove.semantics.table import UNMODELLED
from uniprove.semantics.wave import Elements
from uniprove.terms.arrays import Array
from uniprove.transforms.editing import copy_function

_VERDICTS: dict[str, Safety] = {"valid": "safe", "invalid": "unsafe", "unknown": "unknown"}
_BY_RULE = "rests on the rule for an inactive lane, or a divergent operand that must be uniform"
_MAX_EXECUTIONS = 64


def audit(
    module: Module, program: Program, reads: Sequence[Instruction], effort: Effort
) -> Iterator[LaneRead]:
    """`reads` are the calls as the input has them."""
    source = Baseline(program, effort)
    prepared = {instruction.name: instruction for instruction in program.operations} if reads else {}
    for written in reads:
        site, read = site_of(module, written), prepared.get(written.name)
        if read is None:
            yield LaneRead(site, "safe", "no lane reaches it")
        elif program.operations[read] is UNMODELLED:
            what = "its convergence token" if read.token else read.predicate or "its operand"
            yield LaneRead(site, "unknown", f"unmodelled: {what}")
        elif not source.queries.certifies and _has_uniform_operand(source, read):
            yield LaneRead(site, "safe")
        else:
            yield _by_refinement(module, source, read, site)


def _by_refinement(module: Module, source: Baseline, read: Instruction, site: Site) -> LaneRead:
    program, certificate = source.program, None
    # The two sides are one text, so their unmodelled parts are alike.
    refinement = Refinement(source, _without(program, read), lambda _: "the same")
    decision = refinement.decide(partial(_shown, module, read))
    if decision.proof:
        claim = f"{read.name} in @{program.function.name} is safe"
        certificate = source.queries.certificate(claim, program.launch, decision.proof, *TRUSTED)
    reason = _BY_RULE if decision.reads_inactive_lane else decision.reason
    return LaneRead(site, _VERDICTS[decision.verdict], reason, decision.counterexample, certificate)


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


def _has_uniform_operand(source: Baseline, read: Instruction) -> bool:
    operand, *rest = read.operands
    assert read.block
    if source.may_load_undef:
        return False  # data flow takes what memory holds for plain bits
    return not rest and operand.type == read.type and source.prover.settled.is_uniform_at(operand, read.block)


def _without(program: Program, read: Instruction) -> Program:
    function = copy_function(program.function, program.function.blocks)
    copy = next(instruction for instruction in function.instructions() if instruction.name == read.name)
    copy.opcode, copy.callee, copy.token = "copy", "", None
    copy.flags, copy.attributes, copy.operand_attributes = frozenset(), {}, ()
    return Program(function, program.launch)
