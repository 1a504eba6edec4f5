"""What a run may leave out when only some values are of interest."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from uniprove.ir.graph import closure
from uniprove.ir.model import Block, Instruction
from uniprove.ir.types import CONSTANT
from uniprove.prover.aliasing import may_overlap
from uniprove.prover.dataflow import Groundwork
from uniprove.prover.poison import has_firm_range
from uniprove.semantics.effects import State
from uniprove.semantics.markers import ASSUME
from uniprove.semantics.table import row_of


class Slicing:
    def __init__(self, groundwork: Groundwork) -> None:
        self._groundwork, self._program, self._flow = groundwork, groundwork.program, groundwork.program.flow

    def needed(self, wanted: Iterable[Instruction]) -> set[Instruction]:
        """All that bears on whether the wanted values are computed, in a defined run, and on their bits."""
        flow, needed, entered = self._flow, set[Instruction](), set[Block | None]()
        pending: list[Any] = [*wanted, *self.assumptions]
        if pending:
            last = self._last_before(max(pending, key=flow.position.__getitem__))
            pending += (i for i in self.hazards if flow.position[i] <= last)
        writers = {space: list(reversed(found)) for space, found in self._writers.items()}
        while pending:
            value = pending.pop()
            if not isinstance(value, Instruction) or value in needed or not value.block:
                continue
            needed.add(value)
            pending += value.operands
            if value.block not in entered:
                entered.add(value.block)
                pending += (block.terminator for block in flow.control_dependences.get(value.block, ()))
                if loop := flow.loop_of.get(value.block):
                    pending += (block.terminator for block in [*loop.latches, *flow.entering(loop.header)])
            if value.opcode == "phi":
                pending += (origin.terminator for origin in value.blocks)
            elif value.opcode == "load":
                for space, left in writers.items():
                    while left and self._feeds(left[-1], space, value):
                        pending.append(left.pop())
        return needed

    def operands(self, wanted: Iterable[Instruction]) -> set[Instruction]:
        """All that bears on the bits of the wanted values, if guards and memory are ignored."""

        def inputs(instruction: Instruction) -> list[Instruction]:
            origins = instruction.blocks if instruction.opcode == "phi" else ()
            operands = [operand for operand in instruction.operands if isinstance(operand, Instruction)]
            return operands + [origin.terminator for origin in origins]

        return set(closure(wanted, inputs))

    def may_write_before(self, load: Instruction) -> bool:
        return any(self._feeds(found[0], space, load) for space, found in self._writers.items())

    def _feeds(self, writer: Instruction, space: int, load: Instruction) -> bool:
        return may_overlap(space, load.operands[0].type.space) and not self.precedes(load, writer)

    def precedes(self, first: Instruction, second: Instruction) -> bool:
        """Whether the second never runs before the first."""
        return self._last_before(first) < self._flow.position[second]

    @cached_property
    def branches(self) -> list[Instruction]:
        return [block.terminator for block in self._flow.order if block.successors]

    def _last_before(self, instruction: Instruction) -> int:
        """The last position of anything that can run before it."""
        assert instruction.block
        flow = self._flow
        loop = flow.loop_of.get(instruction.block)
        while loop and loop.parent:
            loop = loop.parent
        return flow.position[flow.order[loop.stop - 1].terminator if loop else instruction]

    @cached_property
    def assumptions(self) -> list[Instruction]:
        """A launch that breaks one does not count, even where that comes after the difference."""
        return [
            i for i in self._flow.position if i.opcode == "unreachable" or (i.callee and row_of(i) is ASSUME)
        ]

    @cached_property
    def hazards(self) -> list[Instruction]:
        """In order: what may be undefined behaviour, though integers wrap."""
        operations, flow = self._program.operations, self._flow
        trapping = {row for row in self._program.rows if row.effects.pure and row.effects.may_be_undefined}
        branches = (i for i in self.branches if i.opcode in ("br", "switch") and i.operands)
        found = {
            *(i for i, row in operations.items() if row in trapping),
            *(i for i in flow.position if i.opcode == "unmodelled" or (i.attributes and has_firm_range(i))),
            *(i for i in branches if i.operands[0] in self._groundwork.poison),
        }
        return sorted(found, key=flow.position.__getitem__)

    @cached_property
    def _writers(self) -> dict[int, list[Instruction]]:
        """By address space, in order: what may write there."""
        found: dict[int, list[Instruction]] = {}
        writing = {row for row in self._program.rows if State.MEMORY in row.effects.writes}
        for instruction, operation in self._program.operations.items():
            if operation in writing and instruction.opcode != "load":
                pointers = instruction.operands[instruction.opcode == "store" :]
                for space in {space for v in pointers for space in v.type.spaces} - {CONSTANT}:
                    found.setdefault(space, []).append(instruction)
        return found
