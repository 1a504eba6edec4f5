"""Instantiating axioms: from facts about every lane and trip to facts about those that a query names.

Any subset of the instances is sound, so limits here cost proofs and never make a wrong one.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from uniprove.terms.term import Term, subterms

_MAX_NAMED_LANES = 12


class Ground(NamedTuple):
    assertions: list[Term]
    lanes: list[Term]
    size: int  # in terms


def ground(
    goals: Sequence[Term],
    lanes: Sequence[Term],
    *,
    thorough: bool,
    limit: int,
    unfolded: Callable[[Term], Term] = lambda fact: fact,
) -> Ground:
    """Close `goals` under the axioms of their symbols, nearest first, until `limit` more terms are in.

    A goal that mentions the lane formal is asserted of `lanes`, and of each lane that turns up.
    """
    terms = goals[0].terms
    named = dict.fromkeys(lanes)
    room = len(named) + _MAX_NAMED_LANES
    assertions: dict[Term, None] = {}
    universal: dict[Term, None] = {}
    seen: set[Term] = set()
    applications: deque[Term] = deque()
    pending = deque(goals)
    ceiling = None
    while pending or applications:
        if not pending:
            ceiling = ceiling or len(seen) + limit
            if len(seen) > ceiling:
                break
            application = applications.popleft()
            symbol = application.symbol
            assert symbol.axioms
            arguments = dict(zip(symbol.parameters, application.args, strict=True))
            pending += (terms.substitute(axiom, arguments) for axiom in symbol.axioms(thorough))
            continue
        fact = pending.popleft()
        if fact.varies:
            if fact not in universal:
                universal[fact] = None
                pending += (terms.at(fact, lane) for lane in named)
            continue
        fact = unfolded(fact)
        if fact.value != 1:
            assertions[fact] = None
        for term in subterms([fact], skip=seen):
            seen.add(term)
            if term.op != "apply":
                continue
            if term.symbol.axioms:
                applications.append(term)
            if (lane := _lane_named_by(term)) and lane not in named and len(named) < room:
                named[lane] = None
                pending += (terms.at(axiom, lane) for axiom in universal)
    return Ground(list(assertions), list(named), len(seen))


def _lane_named_by(application: Term) -> Term | None:
    symbol = application.symbol
    if symbol.is_lane:
        return application
    return application.args[-1] if symbol.parameters and symbol.parameters[-1].varies else None
