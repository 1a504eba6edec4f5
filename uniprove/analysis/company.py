"""Which instructions need the whole wave. Without data races, a few lanes will do for the others."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from uniprove.analysis.relevance import Relevance
from uniprove.ir.model import Block, Instruction
from uniprove.semantics.program import Program


class Company:
    def __init__(self, program: Program, relevance: Relevance) -> None:
        self._program, self._flow, self._relevance = program, program.flow, relevance

    @cached_property
    def sociable(self) -> set[Instruction]:
        """What looks at other lanes: cross-lane operations, and loads of stores from before a barrier."""
        operations, relevance = self._program.operations, self._relevance
        found = {instruction for instruction, operation in operations.items() if operation.crosses_lanes}
        if barrier := next(
            (i for i in operations if i in found or "barrier" in i.callee or i.opcode == "fence"), None
        ):
            loads = (i for i in operations if i.opcode == "load" and not relevance.precedes(i, barrier))
            found.update(filter(relevance.may_write_before, loads))
        return found

    @cached_property
    def accompanied(self) -> set[Instruction]:
        """What needs something sociable, as an operand or to be reached."""
        found, pending = set(self.sociable), list(self.sociable)
        while pending:
            for dependent in self._dependents(pending.pop()):
                if dependent not in found:
                    found.add(dependent)
                    pending.append(dependent)
        return found

    def is_sure_alone(self, instruction: Instruction) -> bool:
        """Whether nothing accompanied could make a run undefined before it, or break a promise."""
        return self._first_unsure is None or self._relevance.precedes(instruction, self._first_unsure)

    def _dependents(self, instruction: Instruction) -> Iterator[Instruction]:
        flow, block = self._flow, instruction.block
        yield from flow.users.get(instruction, ())
        if block and instruction is block.terminator:
            yield from (phi for successor in block.successors for phi in successor.phis())
            repeated = (
                flow.order[loop.start : loop.stop] for loop in flow.enclosing(block) if block in loop.latches
            )
            for blocks in (self._decided.get(block, ()), *repeated):
                yield from (i for decided in blocks for i in decided.instructions)

    @cached_property
    def _decided(self) -> dict[Block, list[Block]]:
        found: dict[Block, list[Block]] = {}
        for block, deciders in self._flow.deciders.items():
            for decider in deciders:
                found.setdefault(decider, []).append(block)
        return found

    @cached_property
    def _first_unsure(self) -> Instruction | None:
        if not self.accompanied.isdisjoint(self._relevance.promises):
            return self._flow.order[0].instructions[0]
        return next((hazard for hazard in self._relevance.hazards if hazard in self.accompanied), None)
