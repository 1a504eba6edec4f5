"""Candidates for loop invariants."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from uniprove.ir.flow import Flow
from uniprove.ir.model import Instruction
from uniprove.prover.invariants import Candidates, Template

_MAX_LOW_BITS = 10


def candidate_invariants(flow: Flow, spreads: Mapping[Instruction, int] | None = None) -> Candidates:
    """`spreads` gives the bits in which lanes were seen to differ, which rules most candidates out."""
    phis = (phi for loop in flow.loops for phi in loop.header.phis())
    return {phi: list(_about(flow, phi, spreads.get(phi, 0) if spreads else 0)) for phi in phis}


def _about(flow: Flow, phi: Instruction, spread: int) -> Iterator[tuple[Template, int]]:
    if not spread:
        yield Template.UNIFORM, 0
    if phi.type.kind != "int":
        return
    if (low := spread.bit_length()) <= _MAX_LOW_BITS:
        yield from ((Template.UNIFORM_ABOVE, low), (Template.KEEPS_LOW_BITS, low))
    if _is_signed_dividend(flow, phi):
        yield Template.NOT_NEGATIVE, 0


def _is_signed_dividend(flow: Flow, phi: Instruction) -> bool:
    near = [phi]
    for _ in range(3):
        near = [user for value in near for user in flow.users.get(value, ())]
        if any(user.opcode in ("sdiv", "srem") for user in near):
            return True
        near = [user for user in near if user.opcode in ("copy", "add", "sext", "freeze")][:8]
    return False
