"""Binary decision diagrams. Equal Boolean functions are one object, so comparing two takes no solver."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import reduce

from uniprove.terms.term import TooManyTermsError

_MAX_STEPS = 600_000


class Bdd:
    """`high` if its atom holds, and else `low`. It is false to Python only if nothing satisfies it."""

    __slots__ = ("bdds", "high", "low", "rank")
    bdds: Bdds
    rank: int  # of its atom; 0 for a constant
    high: Bdd
    low: Bdd

    @property
    def atom(self) -> Hashable:
        return self.bdds.atoms[self.rank - 1]

    def __bool__(self) -> bool:
        return self is not self.bdds.false

    def __and__(self, other: Bdd) -> Bdd:
        return self.choose(other, self.bdds.false)

    def __or__(self, other: Bdd) -> Bdd:
        return self.choose(self.bdds.true, other)

    def __sub__(self, other: Bdd) -> Bdd:
        return other.choose(self.bdds.false, self)

    def __xor__(self, other: Bdd) -> Bdd:
        return self.choose(~other, other)

    def __invert__(self) -> Bdd:
        return self.bdds.true - self

    def choose(self, if_true: Bdd, if_false: Bdd) -> Bdd:
        bdds = self.bdds
        if not self.rank:
            return if_true if self is bdds.true else if_false
        if_true = bdds.true if if_true is self else if_true
        if_false = bdds.false if if_false is self else if_false
        if if_true is if_false:
            return if_true
        if if_true is bdds.true and if_false is bdds.false:
            return self
        found = bdds.choices.get(key := (self, if_true, if_false))
        if found is None:
            if len(bdds.choices) > _MAX_STEPS:
                raise TooManyTermsError
            rank = max(self.rank, if_true.rank, if_false.rank)
            (a, b), (c, d), (e, f) = self._halves(rank), if_true._halves(rank), if_false._halves(rank)
            found = bdds.choices[key] = bdds.node(rank, a.choose(c, e), b.choose(d, f))
        return found

    def given(self, care: Bdd) -> Bdd:
        """A simpler function that agrees with this one wherever `care` holds."""
        bdds = self.bdds
        if not (self.rank and care.rank):
            return self
        if self is care:
            return bdds.true
        found = bdds.restrictions.get((self, care))
        if found is None:
            high, low = care._halves(self.rank)
            if care.rank > self.rank:
                found = self.given(care.high | care.low)
            elif high and low:
                found = bdds.node(self.rank, self.high.given(high), self.low.given(low))
            else:
                found = self.high.given(high) if high else self.low.given(low)
            bdds.restrictions[self, care] = found
        return found

    def support(self) -> list[Hashable]:
        """The atoms on which it depends."""
        seen, pending = set[Bdd](), [self]
        while pending:
            if (node := pending.pop()).rank and node not in seen:
                seen.add(node)
                pending += node.high, node.low
        return [self.bdds.atoms[rank - 1] for rank in sorted({node.rank for node in seen})]

    def _halves(self, rank: int) -> tuple[Bdd, Bdd]:
        return (self.high, self.low) if self.rank == rank else (self, self)


class Bdds:
    """Makes and owns diagrams. A newer atom is nearer the root, so a longer path shares a shorter one's."""

    def __init__(self) -> None:
        self.atoms: list[Hashable] = []
        self.choices: dict[tuple[Bdd, Bdd, Bdd], Bdd] = {}
        self.restrictions: dict[tuple[Bdd, Bdd], Bdd] = {}
        self._nodes: dict[tuple[int, Bdd, Bdd], Bdd] = {}
        self._variables: dict[Hashable, Bdd] = {}
        self.true, self.false = Bdd(), Bdd()
        for constant in (self.true, self.false):
            constant.bdds, constant.rank = self, 0

    def variable(self, atom: Hashable) -> Bdd:
        if atom not in self._variables:
            self.atoms.append(atom)
            self._variables[atom] = self.node(len(self.atoms), self.true, self.false)
        return self._variables[atom]

    def node(self, rank: int, high: Bdd, low: Bdd) -> Bdd:
        found = high if high is low else self._nodes.get((rank, high, low))
        if found is None:
            found = self._nodes[rank, high, low] = Bdd()
            found.bdds, found.rank, found.high, found.low = self, rank, high, low
        return found

    def any(self, functions: Iterable[Bdd]) -> Bdd:
        return reduce(Bdd.__or__, functions, self.false)
