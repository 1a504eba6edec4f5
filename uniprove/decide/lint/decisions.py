"""What is said of a requirement, and in particular of one that has no proof."""

from __future__ import annotations

from dataclasses import dataclass, replace

from uniprove.decide.lint.runs import Findings
from uniprove.interpreter.blocks.violations import Violation
from uniprove.interpreter.samples import Sample
from uniprove.ir.launch import show_shape
from uniprove.ir.model import number_of
from uniprove.prover.lint.ballots import demanded_bits
from uniprove.prover.lint.kernel import Kernel
from uniprove.prover.proof import HAS_A_MODEL, Failure, Proof
from uniprove.semantics.requirements import Kind, Requirement

_NO_WITNESS = "no proof, and no run has shown a violation"
_OVERFLOWS = "it may fail where a global index overflows; bound gridDim with --assume"


@dataclass(frozen=True)
class Decision:
    proof: Proof | None = None
    condition: str = ""  # under which the proof holds
    violation: Violation | None = None
    reason: str = ""


def plausible(failure: Failure) -> list[Sample]:
    """Almost any kernel goes wrong in a grid whose indices do not fit an `int`, and nobody launches that."""
    return [
        sample
        for sample in failure.samples
        if all((block + 1) * size < 2**31 for block, size in zip(sample.block, sample.enqueued, strict=True))
    ]


def without_proof(
    kernel: Kernel, requirement: Requirement, findings: Findings, failure: Failure | None
) -> Decision:
    """`failure` is the prover's last word, if it was asked."""
    found = list(findings.violations[requirement].values())
    if not found:
        if failure and failure.samples and not plausible(failure):
            return Decision(reason=_OVERFLOWS)
        return Decision(reason=failure.reason if failure and failure.reason != HAS_A_MODEL else _NO_WITNESS)
    if requirement.kind is Kind.BALLOT and not demanded_bits(kernel.flow, requirement.instruction) >> 31:
        return Decision(reason="only some bits of its low half are used, perhaps on purpose")
    worst = min(found, key=lambda it: it.level != "error")
    if kernel.launch.blocks is not None:
        return Decision(violation=worst)
    if good := findings.good_shapes(requirement):
        shapes = show_shape(worst.sample.enqueued), show_shape(good[0])
        reason = "it is violated in a block of {}, and neither violated nor proved in one of {}"
        return Decision(reason=reason.format(*shapes))
    return Decision(violation=_with_advice(requirement, worst))


def _with_advice(requirement: Requirement, found: Violation) -> Violation:
    """No condition can cover a block of less than a wave, which a mask of the low lanes may be for."""
    mask = number_of(requirement.operands[0]) if requirement.kind is Kind.MEMBERS else None
    if not mask or mask & (mask + 1) or mask.bit_length() >= found.sample.size:
        return found
    advice = f"No shape is known. If blocks have at most {mask.bit_length()} threads, give --block."
    example = replace(found.counterexample, summary=f"{found.counterexample.summary} {advice}")
    return replace(found, counterexample=example)
