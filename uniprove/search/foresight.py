"""The assumptions that a wave can be held to before it starts.

A run often stops early, in a long loop or at a branch in doubt, and would then miss a later one.
"""

from __future__ import annotations

from uniprove.ir.graph import closure
from uniprove.ir.model import Instruction
from uniprove.ir.types import CONSTANT
from uniprove.semantics.effects import NONE
from uniprove.semantics.markers import ASSUME
from uniprove.semantics.program import Program


def foreseeable(program: Program, assumptions: list[Instruction]) -> list[Instruction]:
    """In order: those before every return that speak only of launch and arguments, with their operands."""
    flow, operations = program.flow, program.operations

    def inputs(instruction: Instruction) -> list[Instruction]:
        return [it for it in instruction.operands if isinstance(it, Instruction) and it.block]

    def is_fixed(instruction: Instruction) -> bool:
        if instruction.opcode == "load":
            return instruction.operands[0].type.space == CONSTANT and not instruction.flags
        operation = operations.get(instruction)
        return operation is not None and operation.effects is NONE and instruction.opcode != "phi"

    def onward(instruction: Instruction) -> list[Instruction]:
        return inputs(instruction) if instruction not in found and is_fixed(instruction) else []

    found: set[Instruction] = set()
    calls = [it for it in assumptions if operations.get(it) is ASSUME]
    returns = [block for block in flow.order if block.terminator.opcode == "ret"] if calls else []
    for call in calls if returns else ():
        if call.block and all(flow.dominates(call.block, block) for block in returns):
            operands = [*closure(inputs(call), onward)]
            if all(map(is_fixed, operands)):
                found.update([call, *operands])
    return sorted(found, key=flow.position.__getitem__)
