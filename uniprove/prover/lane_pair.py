"""Two threads of one scope that run a block together."""

from __future__ import annotations

from uniprove.ir.model import Block
from uniprove.prover.encoding import Encoding
from uniprove.semantics.wave import Elements
from uniprove.terms.term import Term


class LanePair:
    """Turns terms about any lane on any trip into terms about lanes `a` and `b`, on one trip."""

    def __init__(self, encoding: Encoding, block: Block) -> None:
        self._encoding = encoding
        self.lanes = [encoding.named_lane("lane.a"), encoding.named_lane("lane.b")]
        self._trips = encoding.some_trips(block)

    def first(self, term: Term) -> Term:
        return self._of(term, self.lanes[0])

    def second(self, term: Term) -> Term:
        return self._of(term, self.lanes[1])

    def every(self, term: Term) -> Term:
        return self._encoding.terms.substitute(term, self._trips)

    def both(self, condition: Term) -> list[Term]:
        """That the launch is allowed, and that the condition holds in two lanes."""
        a, b = self.lanes
        return [self._encoding.assumed, a.ult(b), self.first(condition), self.second(condition)]

    def differ(self, elements: Elements[Term]) -> Term:
        """Poison in both lanes is no difference; poison in one of them is."""
        found = self._encoding.terms.false
        for bits, poison in elements:
            apart = self.first(bits).differs(self.second(bits))
            if poison:
                apart = self.first(poison).ne(self.second(poison)) | apart & ~self.first(poison)
            found |= apart
        return found

    def _of(self, term: Term, lane: Term) -> Term:
        terms = self._encoding.terms
        return terms.substitute(term, {terms.lane: lane, **self._trips})
