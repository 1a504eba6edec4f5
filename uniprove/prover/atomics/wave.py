"""A wave whose active set is one variable, so that a term can be read lane by lane."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NoReturn

from uniprove.ir.model import Instruction
from uniprove.ir.types import Type
from uniprove.prover.refinement.rewrite import Undecided
from uniprove.prover.symbolic import SymbolicWave
from uniprove.prover.symbolic_launch import SymbolicLaunch
from uniprove.semantics.program import Program
from uniprove.semantics.wave import Elements, Scalar
from uniprove.terms.term import Symbol, Term
from uniprove.terms.word import joined


class MaskedWave(SymbolicWave):
    """It runs only what stays within the wave. Poison stands for all that is not determined."""

    def __init__(self, space: SymbolicLaunch, program: Program) -> None:
        super().__init__(space, program, exact=True, follows_rule=True)
        lane, size = self.terms.lane, self.geometry.size
        self.lanes = [lane.like(n) for n in range(size)]
        self.mask = self.function("active lanes", size, [], None)
        self.active = self._in_mask = self.mask.bit(lane)
        self.undefined = self.terms.false
        self.moved: dict[Symbol, Term] = {}  # a function of the lane, and the word that it stands for
        self.count = self.mask.count_ones()
        self.rank = self.terms.fresh("rank", size.bit_length(), lane, upper=size - 1).zext(size)
        self.rank.args[0].symbol.axioms = lambda thorough: self.facts_of_rank(self.rank)

    def facts_of_rank(self, rank: Term) -> list[Term]:
        """All that a solver is told of the number of active lanes below this one."""
        lane = self.terms.lane.zext(self.mask.width)
        below, above = self.mask & (lane.like(1) << lane) - 1, self.mask >> lane >> 1
        through = rank + self._in_mask.zext(rank.width)
        return [rank.eq(0).eq(below.eq(0)), through.ule(self.count), through.eq(self.count).eq(above.eq(0))]

    def at(self, word: Term, lane: Term) -> Term:
        if self.active.value and word.varies and lane.varies:
            # Each step of a scan would double the term. Only `folds` needs to see through this.
            symbol = self.symbol(("moved", word), "moved", word.width)
            self.moved[symbol] = word
            return self.terms.apply(symbol, lane)
        return super().at(word, lane)

    def first(self, condition: Term) -> Term:
        return self._earliest(condition, self.lanes)

    def last(self, condition: Term) -> Term:
        return self._earliest(condition, self.lanes[::-1])

    def any(self, condition: Term) -> Term:
        if not condition.varies:
            return condition
        return self.terms.any(self.at(self.active & condition, lane) for lane in self.lanes)

    def ballot(self, condition: Term) -> Term:
        if condition is self._in_mask:
            return self.mask
        return joined(self.at(condition, lane) for lane in self.lanes)

    def summary(self, name: str, word: Term, definition: Callable[[], Term], facts: object) -> Term:
        return definition()

    def undefined_if(self, condition: Term, cause: str) -> None:
        self.undefined |= condition

    def undef(self, width: int) -> Scalar[Term]:
        return Scalar(self.constant(0, width), self.terms.true)

    def choice(self, width: int) -> Term:
        return self.terms.fresh("choice", width, self.terms.lane)

    def schedule(self) -> NoReturn:
        raise Undecided("lanes may run apart")

    def unmodelled(self, instruction: Instruction, operands: Sequence[Elements[Term]], what: str) -> NoReturn:
        raise Undecided(f"unmodelled: {what}")

    def outside(
        self, instruction: Instruction, operands: Sequence[Elements[Term]], *, effect: bool
    ) -> NoReturn:
        self.unmodelled(instruction, operands, "an effect")

    def load(self, instruction: Instruction, address: Term, leaf: Type) -> NoReturn:
        self.unmodelled(instruction, [], "a load")

    def store(self, instruction: Instruction, address: Term, element: Scalar[Term]) -> NoReturn:
        self.unmodelled(instruction, [], "a store")

    def _earliest(self, condition: Term, order: Sequence[Term]) -> Term:
        found = order[0] if not condition.varies else order[-1]
        for lane in reversed(order[:-1]) if condition.varies else ():
            found = self.at(condition, lane).choose(lane, found)
        return found
