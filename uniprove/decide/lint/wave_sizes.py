"""Whether a kernel stores the same in waves of either size."""

from __future__ import annotations

from dataclasses import replace
from math import prod

from uniprove.decide.lint.decisions import Decision
from uniprove.interpreter.blocks.final_memory import differing_store
from uniprove.interpreter.blocks.runs import BlockRun
from uniprove.ir.model import Instruction
from uniprove.options import Effort
from uniprove.prover.lint.kernel import Kernel
from uniprove.prover.lint.wave_sizes import same_for_wave_sizes
from uniprove.prover.proof import Proof
from uniprove.prover.queries import Queries
from uniprove.search.blocks import Blocks, usual_shapes

_BLOCKS, _FUEL = 8, 10_000


def compare_wave_sizes(kernel: Kernel, other: Kernel, effort: Effort) -> tuple[Decision, Instruction | None]:
    """With the store that differs, if that is one of `kernel`'s."""
    outcome = same_for_wave_sizes(kernel, other, Queries(effort, total=20_000_000, each=3_000_000))
    if isinstance(outcome, Proof):
        return Decision(outcome), None
    (size, *_), (other_size, *_) = kernel.launch.waves, other.launch.waves
    shapes = [it for it in usual_shapes(kernel, 64) if prod(it) <= 256] or usual_shapes(kernel, 64)
    signatures = [[it.type for it in each.function.arguments] for each in (kernel, other)]
    if kernel.refusal or other.refusal or not shapes or signatures[0] != signatures[1]:
        return Decision(reason=outcome.reason), None
    blocks = Blocks(kernel).draw(size, [shapes[n % len(shapes)] for n in range(_BLOCKS)])
    halves = other_size == 64 and bool(other.launch.permutes_in_halves)
    twins = [
        replace(
            it,
            size=other_size,
            arguments=it.arguments[:, :1].repeat(other_size, 1),
            permutes_in_halves=halves,
        )
        for it in blocks
    ]
    fuel = int(_FUEL * effort.budget)
    # What an atomic returns depends on the order of threads, which neither size fixes.
    ours = BlockRun(kernel, kernel.requirements, blocks, fuel=fuel, doubts_outside=True)
    theirs = BlockRun(other, other.requirements, twins, fuel=fuel, after=ours, doubts_outside=True)
    warning = None
    for number in range(len(blocks)):
        if found := differing_store(ours, theirs, number):
            write, violation = found
            store = write.instruction if write.instruction in kernel.operations else None
            if violation.level == "error":
                return Decision(violation=violation), store
            warning = warning or (Decision(violation=violation), store)
    return warning or (Decision(reason=outcome.reason), None)
