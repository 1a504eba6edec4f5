"""Which open values of a large function are worth the solver's time. A wrong guess only costs a proof."""

from __future__ import annotations

from uniprove.analysis.dataflow import Dataflow
from uniprove.analysis.evidence import Evidence
from uniprove.ir.model import Block, Instruction

DROPS_BITS = frozenset({"lshr", "ashr", "udiv", "sdiv"})
# These can leave a divergent element behind, which the terms show without a solver.
MOVES = frozenset({"freeze", "copy", "extractelement", "extractvalue", "shufflevector", "insertelement"})

_NEAR_BLOCKS = 3


def from_thread_ids(settled: Dataflow) -> set[Instruction]:
    """Integers whose divergence comes from ids alone, and so has a pattern that arithmetic can undo."""
    program, divergent = settled.groundwork.program, settled.divergent
    if not program.launch.packed:
        return set()
    pure = (instruction for instruction, operation in program.operations.items() if operation.pure)
    found = {i for i in pure if i in divergent and i.type.kind in ("int", "pointer")}
    pending = [value for value in divergent if value not in found]
    while pending:
        for user in program.flow.users.get(pending.pop(), ()):
            if user in found:
                found.remove(user)
                pending.append(user)
    return found


class Triage:
    def __init__(self, settled: Dataflow, evidence: Evidence, examined: set[Instruction]) -> None:
        """`examined` holds the values that have been run without their guards already."""
        self._flow, self._evidence = evidence.program.flow, evidence
        self.from_ids = from_thread_ids(settled)
        evidence.ignore_guards((self.from_ids & evidence.watched) - examined)

    def may_run_alone(self, block: Block) -> bool:
        return block in self._evidence.reached and self._is_behind_id_test(block)

    def is_promising(self, instruction: Instruction) -> bool:
        if instruction not in self.from_ids:
            return False
        if instruction not in self._evidence.suspects:
            return True
        # Lanes differ in it if guards are ignored, so only a guard can make it uniform.
        block = instruction.block
        return (
            instruction.opcode in DROPS_BITS
            and block in self._evidence.visitors
            and self._is_behind_id_test(block)
        )

    def _is_behind_id_test(self, block: Block | None) -> bool:
        """Whether a test such as `id == 0` or `row == n` comes shortly before a block."""
        for _ in range(_NEAR_BLOCKS):
            block = block and self._flow.idom.get(block)
            for test in block.terminator.operands[:1] if block else ():
                if test in self.from_ids and isinstance(test, Instruction) and test.predicate in ("eq", "ne"):
                    return True
        return False
