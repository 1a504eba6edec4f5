"""How much work one kernel may take. Nothing outside the kernel and its callees bears on that."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from uniprove.options import Effort
from uniprove.prover.lint.kernel import Kernel
from uniprove.semantics.requirements import Kind, Requirement

# In instructions. Up to `_SMALL` a kernel gets all there is, and up to `_TINY` it does so for long shots.
_TINY, _SMALL = 30, 3000
_LONG, _VAST = 300, 1000
# Shares of all there is.
_LEAST_WITH_A_SHAPE, _LEAST_TO_SOLVE_IF_SHORT = 0.1, 0.2
_TO_SEARCH, _TO_PERSIST, _TO_SHRINK = 0.02, 0.1, 0.5


@dataclass(frozen=True)
class Allowance:
    """The solver's units go by at a few million a second."""

    solving: float  # in the solver's units, for all the queries that prove nothing
    each_query: float
    refund: float  # for a proof, so that one of ordinary cost takes nothing from the next
    terms: int
    running: int  # instructions that a run may repeat
    blocks: int  # in a round of runs that seeks a violation
    searches: bool  # whether the solver is asked for models, and runs seek more than to reach each site
    persists: bool  # whether long shots go to the solver, and a second round of runs follows the first
    shrinks: bool  # whether models are made small
    reruns: bool  # to show that a read matters takes runs of all of a kernel, and not only of its branches
    skips_reads: bool  # a condition takes a pass of data flow and a run, which may be too much for a shuffle


def allowance_for(kernel: Kernel, undecided: Iterable[Requirement], effort: Effort) -> Allowance:
    """As in `analyze`, it grows with the kernel, and is far larger for a small one."""
    size, knows_shape = len(kernel.flow.position), kernel.launch.blocks is not None
    # AMD's reads have no mask, and with no shape a thorough search for their conditions takes seconds.
    is_dear = kernel.launch.counts_work_items and not knows_shape
    are_long_shots = is_dear and all(it.kind is Kind.LANE_READ for it in undecided)
    share = min(1.0, (_TINY if are_long_shots else _SMALL) * effort.budget / size) ** 3
    if knows_shape:  # a proof is likely
        share = max(share, _LEAST_WITH_A_SHAPE * min(effort.budget, 1))
    solving = max(share, _LEAST_TO_SOLVE_IF_SHORT) if size <= _LONG else share
    return Allowance(
        solving=170_000 + 10 * size + solving * 20_000_000,
        each_query=100_000 + solving * 3_000_000,
        refund=share * 3_000_000,
        terms=int((4000 + 2 * size + solving * 200_000) * max(effort.budget, 1)),
        running=int((300 + share * 10_000) * effort.budget),
        blocks=8 + int(16 * share),
        searches=share >= _TO_SEARCH,
        persists=share >= _TO_PERSIST,
        shrinks=share >= _TO_SHRINK,
        reruns=share >= _TO_SEARCH or size <= _LONG,
        skips_reads=share < _TO_PERSIST and size > _VAST and not knows_shape,
    )
