"""How much work one function may take."""

from __future__ import annotations

from dataclasses import dataclass

from uniprove.options import Effort

_SMALL_MODULE = 200  # instructions


@dataclass(frozen=True)
class Budget:
    """The solver's units go by at a few million a second."""

    solving: float  # in the solver's units, for all the queries that prove nothing
    each_query: float
    running: int  # instructions that the interpreter may repeat
    terms: int
    searches: bool  # whether to ask the solver for counterexamples, which costs far more than proofs do


def budget_for(size: int, module_size: int, effort: Effort) -> Budget:
    """It grows with the function, which keeps a run linear. In a small module, which is over in a moment
    anyway, it is far larger.
    """
    plenty = min(1.0, (_SMALL_MODULE / max(module_size, size)) ** 3)
    return Budget(
        solving=150_000 + 100 * size + plenty * 12_000_000,
        each_query=200_000 + plenty * 3_000_000,
        running=int((150 + size // 2 + plenty * 30_000) * effort.budget),
        terms=int((4000 + 10 * size + plenty * 200_000) * max(effort.budget, 1)),
        searches=plenty * effort.budget > 0.5 or effort.budget >= 10,
    )
