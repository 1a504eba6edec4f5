"""The waits on different arms of a branch at which threads can meet each other."""

from __future__ import annotations

from uniprove.ir.graph import closure
from uniprove.ir.model import Block, number_of
from uniprove.prover.lint.convergence import Convergence
from uniprove.prover.lint.kernel import Kernel
from uniprove.semantics.requirements import COUNTED, MAY_WAIT, Kind, Requirement, reduction_of

_MAX_TURN = 8


def meeting_of(site: Requirement, kernel: Kernel, convergence: Convergence) -> list[Requirement]:
    """The site and its like that threads reach after as many waits, from a block that they all run together.

    So a thread runs at most one of them on a trip, and no two meetings can wait for each other.
    """

    def parting_point(it: Requirement) -> Block | None:
        return it.instruction.block and convergence.parting_point(it.instruction.block)

    key, top = _key(site, kernel), parting_point(site)
    if key is None or top is None:
        return []
    turns = _turns(kernel, top)
    own = turns.get(site, set())
    if len(own) != 1 or _MAX_TURN in own:
        return []
    return [it for it in turns if turns[it] == own and _key(it, kernel) == key and parting_point(it) is top]


def _key(site: Requirement, kernel: Kernel) -> object:
    """Equal for two that can meet. None for one that meets no other."""
    numbers = [number_of(it) for it in site.operands]
    if site.kind in COUNTED:
        return None if numbers[0] is None or reduction_of(site.instruction) else numbers[0]
    is_free = site.kind in (Kind.LOOSE_BARRIER, Kind.MEMBERS) and kernel.launch.independent_threads
    return (site.instruction.callee, numbers) if is_free and None not in numbers else None


def _turns(kernel: Kernel, top: Block) -> dict[Requirement, set[int]]:
    """For each wait, how many others a thread may have passed since `top`. `_MAX_TURN` stands for many."""
    flow, waits = kernel.flow, dict[Block | None, list[Requirement]]()
    for it in kernel.requirements:
        if it.kind in MAY_WAIT | COUNTED and it.instruction.block is not top:
            waits.setdefault(it.instruction.block, []).append(it)

    def onward(state: tuple[Block, int]) -> list[tuple[Block, int]]:
        block, passed = state
        passed = min(passed + len(waits.get(block, ())), _MAX_TURN)
        return [(it, passed) for it in flow.successors[block] if it is not top and flow.dominates(top, it)]

    turns: dict[Requirement, set[int]] = {}
    for block, passed in closure([(top, 0)], onward):
        for turn, wait in enumerate(waits.get(block, ()), passed):
            turns.setdefault(wait, set()).add(min(turn, _MAX_TURN))
    return turns
