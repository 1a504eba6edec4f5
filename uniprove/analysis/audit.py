"""The audit of `readfirstlane`: whether putting its operand in its place is a refinement."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from uniprove.analysis.explanations import site_of
from uniprove.analysis.refinement.decision import Refinement
from uniprove.analysis.refinement.source import Source
from uniprove.analysis.rewrites import TRUSTED
from uniprove.ir.editing import copy_function
from uniprove.ir.model import Instruction, Module
from uniprove.options import Effort
from uniprove.results import LaneRead, Safety
from uniprove.semantics.program import Program
from uniprove.semantics.table import UNMODELLED

_VERDICTS: dict[str, Safety] = {"valid": "safe", "invalid": "unsafe", "unknown": "unknown"}


def audit(
    module: Module, program: Program, reads: Sequence[Instruction], effort: Effort
) -> Iterator[LaneRead]:
    """`reads` are the calls as the input has them."""
    source = Source(program, effort)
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
            # The two sides are one text, so their unmodelled parts are alike.
            decision = Refinement(source, _without(program, read), lambda _: "the same").decide()
            reason = "rests on the rule that reading an inactive lane gives poison"
            claim = f"{read.name} in @{program.function.name} is safe"
            yield LaneRead(
                site,
                _VERDICTS[decision.verdict],
                reason if decision.reads_inactive_lane else decision.reason,
                decision.counterexample,
                source.queries.certificate(claim, program.launch, decision.proof, *TRUSTED)
                if decision.proof
                else None,
            )


def _has_uniform_operand(source: Source, read: Instruction) -> bool:
    settled, (operand, *rest) = source.prover.settled, read.operands
    assert read.block
    apart = (
        isinstance(operand, Instruction) and operand.block and settled.leaves_apart(operand.block, read.block)
    )
    return not (rest or operand.type != read.type or operand in settled.divergent or apart)


def _without(program: Program, read: Instruction) -> Program:
    function = copy_function(program.function, program.function.blocks)
    copy = next(instruction for instruction in function.instructions() if instruction.name == read.name)
    copy.opcode, copy.callee, copy.token, copy.attributes, copy.operand_attributes = "copy", "", None, {}, ()
    return Program(function, program.launch)
