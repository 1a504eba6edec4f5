"""The only place where a verdict is given: a positive one for a `Proof`, a negative one for a replay."""

from __future__ import annotations

from typing import TYPE_CHECKING

from uniprove.interpreter.differences import Replay
from uniprove.ir.model import Instruction
from uniprove.prover.proof import (
    EachUniform,
    Holds,
    Proof,
    Refines,
    Removable,
    SameForWaveSizes,
    Uniform,
    Unreached,
)
from uniprove.results import Compliance, Safety, Uniformity, Validity
from uniprove.semantics.program import Program

if TYPE_CHECKING:
    from uniprove.interpreter.blocks.divergence import BlockDivergence
    from uniprove.interpreter.blocks.violations import Violation
    from uniprove.interpreter.comparison import Difference
    from uniprove.interpreter.counterexamples import Divergence
    from uniprove.semantics.requirements import Requirement


def uniformity_of(
    instruction: Instruction, evidence: Proof | Replay | Divergence | BlockDivergence | None
) -> Uniformity:
    if isinstance(evidence, Proof):
        claim = evidence.claim
        is_about_it = isinstance(claim, Uniform) and claim.instruction is instruction
        is_among = isinstance(claim, EachUniform) and instruction in claim.instructions
        _require(is_about_it or is_among or _is_dead(instruction, evidence))
        return "uniform"
    has_differed = evidence is not None and (isinstance(evidence, Replay) or evidence.reproduced)
    return "divergent" if has_differed else "unknown"


def validity_of(evidence: Proof | Difference | None) -> Validity:
    if isinstance(evidence, Proof):
        _require(isinstance(evidence.claim, Refines))
        return "valid"
    return "invalid" if evidence else "unknown"


def safety_of(call: Instruction, evidence: Proof | Difference | None) -> Safety:
    if isinstance(evidence, Proof):
        _require(isinstance(evidence.claim, Refines | Removable) or _is_dead(call, evidence))
        return "safe"
    return "unsafe" if evidence else "unknown"


def compliance_of(
    subject: Requirement | Program,
    proof: Proof | None,
    *,
    conditional: bool = False,
    replayed: Violation | None = None,
) -> Compliance:
    """`subject` is a requirement or, for the wave size, the kernel."""
    if proof:
        claim = proof.claim
        is_about_it = isinstance(claim, Holds) and claim.requirement is subject
        _require(is_about_it or (isinstance(claim, SameForWaveSizes) and proof.program is subject))
        return "conditional" if conditional else "proved"
    return "violated" if replayed else "unknown"


def _is_dead(instruction: Instruction, proof: Proof) -> bool:
    return isinstance(proof.claim, Unreached) and proof.claim.block is instruction.block


def _require(fits: bool) -> None:
    if not fits:
        raise ValueError("a proof is about something else")
