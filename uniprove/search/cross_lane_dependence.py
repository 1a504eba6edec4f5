"""Which instructions need the whole wave. Without data races, a few lanes will do for the others."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from uniprove.ir.graph import closure
from uniprove.ir.model import Block, Instruction
from uniprove.search.slicing import Slicing
from uniprove.semantics.effects import State
from uniprove.semantics.operation import Operation
from uniprove.semantics.program import Program
from uniprove.semantics.table import is_understood


class CrossLaneDependence:
    def __init__(self, program: Program, slicing: Slicing) -> None:
        self._program, self._flow, self._slicing = program, program.flow, slicing

    @cached_property
    def sources(self) -> set[Instruction]:
        """What looks at other lanes: cross-lane operations, and loads of stores from before a barrier."""
        operations, slicing = self._program.operations, self._slicing
        found = {
            instruction for instruction, operation in operations.items() if operation.effects.crosses_lanes
        }
        if barrier := next((i for i in operations if i in found or _synchronises(i, operations[i])), None):
            loads = (i for i in operations if i.opcode == "load" and not slicing.precedes(i, barrier))
            found.update(filter(slicing.may_write_before, loads))
        return found

    @cached_property
    def dependents(self) -> set[Instruction]:
        """What needs one of the sources, as an operand or to be reached."""
        return set(closure(self.sources, self._successors))

    def is_independent(self, instruction: Instruction) -> bool:
        """Whether none of the dependents could make a run undefined before it, or break a promise."""
        return self._first_unsure is None or self._slicing.precedes(instruction, self._first_unsure)

    def _successors(self, instruction: Instruction) -> Iterator[Instruction]:
        flow, block = self._flow, instruction.block
        yield from flow.users.get(instruction, ())
        if block and instruction is block.terminator:
            yield from (phi for successor in block.successors for phi in successor.phis())
            repeated = (
                flow.order[loop.start : loop.stop] for loop in flow.enclosing(block) if block in loop.latches
            )
            for blocks in (self._controlled.get(block, ()), *repeated):
                yield from (i for decided in blocks for i in decided.instructions)

    @cached_property
    def _controlled(self) -> dict[Block, list[Block]]:
        found: dict[Block, list[Block]] = {}
        for block, control_dependences in self._flow.control_dependences.items():
            for controller in control_dependences:
                found.setdefault(controller, []).append(block)
        return found

    @cached_property
    def _first_unsure(self) -> Instruction | None:
        if not self.dependents.isdisjoint(self._slicing.assumptions):
            return self._flow.order[0].instructions[0]
        return next((hazard for hazard in self._slicing.hazards if hazard in self.dependents), None)


def _synchronises(instruction: Instruction, operation: Operation) -> bool:
    """A barrier or a fence, or an intrinsic that may be one. Atomics and calls are taken not to be."""
    if instruction.opcode == "fence":
        return True
    may_order = instruction.is_intrinsic and State.ORDER in operation.effects.writes
    return may_order and (is_understood(operation) or "convergent" in instruction.attributes)
