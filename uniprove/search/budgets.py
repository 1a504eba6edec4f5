"""How much work one function may take. Nothing outside the function bears on that."""

from __future__ import annotations

from dataclasses import dataclass

from uniprove.options import Effort

_TINY, _SMALL = 36, 200  # instructions


@dataclass(frozen=True)
class Budget:
    """The solver's units go by at a few million a second."""

    solving: float  # in the solver's units, for all the queries that prove nothing
    each_query: float
    running: int  # instructions that the interpreter may repeat
    terms: int
    searches: bool  # whether every open value goes to the solver, for a proof or a counterexample
    proves_integers: bool  # whether every open integer does, for a proof


def budget_for(size: int, effort: Effort) -> Budget:
    """It grows with the function, which keeps a run linear. For a tiny one it is far larger."""
    tiny, small = (min(1.0, (limit / size) ** 3) for limit in (_TINY, _SMALL))
    searches = tiny * effort.budget > 0.5 or effort.budget >= 10
    plenty = small if searches else 0
    return Budget(
        solving=150_000 + 100 * size + plenty * 12_000_000,
        each_query=200_000 + plenty * 3_000_000,
        running=int((150 + size // 2 + tiny * 30_000) * effort.budget),
        terms=int((4000 + 10 * size + small * 200_000) * max(effort.budget, 1)),
        searches=searches,
        proves_integers=small * effort.budget > 0.5,
    )
