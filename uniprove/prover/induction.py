"""Induction variables, whose value on any trip has a closed form."""

from __future__ import annotations

from uniprove.ir.flow import Flow, Loop
from uniprove.ir.model import Instruction, Value


def linear_steps(flow: Flow, phi: Instruction, loop: Loop) -> list[tuple[Value, Instruction]] | None:
    """If each trip adds the same amount to a header phi: each addition, with the operand that carries it."""

    def in_loop(value: Value) -> bool:
        return isinstance(value, Instruction) and value.block is not None and flow.contains(loop, value.block)

    value, *others = {v for v, origin in zip(phi.operands, phi.blocks, strict=True) if origin in loop.latches}
    if others or phi.type.kind not in ("int", "pointer") or phi.type.bits > 64:
        return None
    steps: list[tuple[Value, Instruction]] = []
    while value is not phi:
        if not isinstance(value, Instruction) or value.opcode not in ("add", "sub", "getelementptr", "copy"):
            return None
        carried = list(filter(in_loop, value.operands))
        if len(carried) != 1 or (value.opcode != "add" and carried[0] is not value.operands[0]):
            return None
        steps.append((carried[0], value))
        value = carried[0]
    return steps[::-1]
