"""Which instructions need the whole wave. Without data races, a few lanes will do for the others."""

from __future__ import annotations

from uniprove.ir.model import Instruction
from uniprove.search.slicing import Slicing
from uniprove.semantics.effects import NONE, State
from uniprove.semantics.operation import Operation
from uniprove.semantics.program import Program
from uniprove.semantics.table import is_understood


def needing_the_wave(program: Program, slicing: Slicing) -> set[Instruction]:
    """What looks at other lanes: cross-lane operations, and loads of stores from before a barrier."""
    operations = program.operations
    impure = [(i, operation) for i, operation in operations.items() if operation.effects is not NONE]
    found = {instruction for instruction, operation in impure if _reads_lanes(operation)}
    if barrier := next((i for i, operation in impure if i in found or _synchronises(i, operation)), None):
        loads = (i for i, _ in impure if i.opcode == "load" and not slicing.precedes(i, barrier))
        found.update(filter(slicing.may_write_before, loads))
    return found


def _reads_lanes(operation: Operation) -> bool:
    """A cross-lane operation, or a barrier that counts votes."""
    effects = operation.effects
    return effects.crosses_lanes or (
        State.LANES in effects.reads and State.ORDER in effects.writes and is_understood(operation)
    )


def _synchronises(instruction: Instruction, operation: Operation) -> bool:
    """A barrier or a fence, or an intrinsic that may be one. Atomics and calls are taken not to be."""
    if instruction.opcode == "fence":
        return True
    may_order = instruction.is_intrinsic and State.ORDER in operation.effects.writes
    return may_order and (is_understood(operation) or "convergent" in instruction.attributes)
