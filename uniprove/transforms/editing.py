"""Copying and rewiring blocks, for the transforms behind `prepare`.

The names that transforms make up hold a `#` outside quotes, which no name in LLVM text can.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from uniprove.ir.model import Block, Function, Instruction, Value
from uniprove.ir.types import VOID


def copy_blocks(blocks: Sequence[Block], given: Mapping[Value, Value]) -> list[Block]:
    """Copies that use `given` in place of outside values. Phis forget the blocks that are left out."""
    copies = {block: Block(block.name) for block in blocks}
    values = dict(given)
    for block, copy in copies.items():
        copy.instructions = [instruction.copy(copy) for instruction in block.instructions]
        values.update(zip(block.instructions, copy.instructions, strict=True))
    for copy in copies.values():
        for instruction in copy.instructions:
            operands = instruction.operands
            if instruction.opcode == "phi":
                operands = [
                    v for v, origin in zip(operands, instruction.blocks, strict=True) if origin in copies
                ]
            instruction.operands = [values.get(operand, operand) for operand in operands]
            instruction.blocks = tuple(copies[block] for block in instruction.blocks if block in copies)
            if instruction.token and isinstance(token := values.get(instruction.token), Instruction):
                instruction.token = token
    return list(copies.values())


def copy_function(function: Function, blocks: Sequence[Block]) -> Function:
    """A function that has copies of some of these blocks, and the very same arguments."""
    return replace(function, blocks=copy_blocks(blocks, {}))


def append(block: Block, instruction: Instruction, at: Instruction) -> Instruction:
    """Put an instruction at the end of a block, with the source position of `at`."""
    instruction.block, instruction.span, instruction.debug = block, at.span, at.debug
    block.instructions.append(instruction)
    return instruction


def jump(destination: Block) -> Instruction:
    return Instruction(VOID, "", "br", [], blocks=(destination,))


def rename_predecessors(block: Block, renamed: Mapping[Block, Block]) -> None:
    for phi in block.phis():
        phi.blocks = tuple(renamed.get(origin, origin) for origin in phi.blocks)
