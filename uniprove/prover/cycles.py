"""When an irreducible cycle may be read as the loop that `transforms/irreducible.py` makes of it.

If lanes enter it by one block and take each branch in it together, no choice of a header can part them.
"""

from __future__ import annotations

from uniprove.ir.model import Instruction
from uniprove.prover.dataflow import Dataflow
from uniprove.semantics.program import Program
from uniprove.transforms.irreducible import DISPATCH


def dispatchers(program: Program) -> list[Instruction]:
    return [phi for loop in program.flow.loops for phi in loop.header.phis() if phi.predicate == DISPATCH]


def divergent_cycles(settled: Dataflow) -> set[int]:
    """The keys of the dispatched cycles in which lanes may part. Nothing can be proved beside one."""
    program, found = settled.groundwork.program, set[int]()
    for choice in dispatchers(program):
        assert choice.block
        loop = program.flow.loop_of[choice.block]
        # The header's own branch is on the entry.
        if any(block.terminator in settled.divergent for block in program.flow.order[loop.start : loop.stop]):
            found.update(choice.indices)
    return found
