"""Loop invariants by induction: candidates are dropped until the rest hold together."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from functools import partial
from typing import NamedTuple

from uniprove.ir.flow import Loop
from uniprove.ir.model import Block, Instruction
from uniprove.prover.encoding import Encoding
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.queries import Queries
from uniprove.results import Obligation
from uniprove.semantics.wave import Elements
from uniprove.terms.term import Term

_SLICE = 600


class Template(Enum):
    UNIFORM = "is uniform"
    UNIFORM_ABOVE = "has uniform bits from {} up"
    KEEPS_LOW_BITS = "keeps its low {} bits"
    NOT_NEGATIVE = "is not negative"


# For a header phi, what may be true of it on every trip: templates, each with a number of low bits.
Candidates = Mapping[Instruction, Sequence[tuple[Template, int]]]


class _Guess(NamedTuple):
    """On every trip, `aspect` of a header phi is the same in all lanes or, if not `shared`, true in each."""

    phi: Instruction
    loop: Loop
    title: str
    aspect: Callable[[Elements[Term]], Term]
    shared: bool = True


def _bits(leaf: int, elements: Elements[Term]) -> Term:
    return elements[leaf].bits


def _high_bits(low: int, elements: Elements[Term]) -> Term:
    return elements[0].bits >> low


def _ends_with(start: Term, elements: Elements[Term]) -> Term:
    return elements[0].bits.low(start.width).eq(start)


def _is_poison(leaf: int, elements: Elements[Term]) -> Term:
    return elements[leaf].poison or elements[leaf].bits.terms.false


def _is_plain(leaf: int, elements: Elements[Term]) -> Term:
    return ~_is_poison(leaf, elements)


class Invariants:
    def __init__(self, encoding: Encoding, queries: Queries, candidates: Candidates) -> None:
        self._encoding, self._queries, self._candidates = encoding, queries, candidates
        self._examined = 0
        self.proof: list[Obligation] = []

    def extend(self) -> bool:
        """Prove what can be proved of the phis that have been encoded since. Says whether anything was."""
        guesses: dict[_Guess, Term] = {}
        try:
            self._settle(guesses)
        except BaseException:
            for guess, statement in guesses.items():
                self._encoding.invariants[guess.loop].remove(statement)
            raise
        return bool(guesses)

    def _settle(self, guesses: dict[_Guess, Term]) -> None:
        encoding, proof = self._encoding, self._queries.proof
        start, settled = len(proof), False
        while not settled or self._examined < len(encoding.cut_phis):
            while self._examined < len(encoding.cut_phis):
                self._examined += 1
                for guess in self._guesses(encoding.cut_phis[self._examined - 1]):
                    guesses[guess] = self._statement(guess)
                    encoding.invariants[guess.loop].append(guesses[guess])
            del proof[start:]
            settled = True
            for guess in list(guesses):
                if not self._is_inductive(guess):
                    encoding.invariants[guess.loop].remove(guesses.pop(guess))
                    settled = False
        self.proof += proof[start:]
        del proof[start:]

    def _guesses(self, phi: Instruction) -> Iterator[_Guess]:
        encoding, block = self._encoding, phi.block
        assert block
        loop, elements = encoding.flow.loop_of[block], encoding.value(phi, block)
        if encoding.trip_bound(loop) is not None:
            return  # its definition says all
        for n, (_, poison) in enumerate(elements):
            if poison:
                yield _Guess(phi, loop, "is not poison", partial(_is_plain, n), shared=False)
                yield _Guess(phi, loop, "is poison in all lanes or none", partial(_is_poison, n))
        for template, low in self._candidates.get(phi, ()):
            low = max(low, encoding.geometry.lane.width)
            guess = partial(_Guess, phi, loop, template.value.format(low))
            if template is Template.NOT_NEGATIVE:
                yield guess(lambda e: ~e[0].bits.negative, shared=False)
            elif any(bits.op != "apply" for bits, _ in elements):
                continue  # its closed form says more
            elif template is Template.UNIFORM:
                yield from (guess(partial(_bits, n)) for n in range(len(elements)))
            elif template is Template.UNIFORM_ABOVE and low < phi.type.bits:
                yield guess(partial(_high_bits, low))
            elif low < phi.type.bits:
                start = encoding.incoming(phi, encoding.flow.entering(block))[0].bits.low(low)
                yield guess(partial(_ends_with, start), shared=False)

    def _statement(self, guess: _Guess) -> Term:
        header = guess.loop.header
        aspect = guess.aspect(self._encoding.value(guess.phi, header))
        if not guess.shared:
            return aspect
        name = f"{guess.phi.name}.shared"
        return aspect.eq(self._encoding.variable(name, aspect.width, header, per_lane=False))

    def _is_inductive(self, guess: _Guess) -> bool:
        entering, latches = self._encoding.flow.entering(guess.loop.header), guess.loop.latches
        return self._holds(guess, "on entry", entering) and self._holds(guess, "a trip later", latches)

    def _holds(self, guess: _Guess, moment: str, origins: Sequence[Block]) -> bool:
        encoding, header = self._encoding, guess.loop.header
        pair, arrives = LanePair(encoding, header), encoding.arriving(header, origins)
        aspect = guess.aspect(encoding.incoming(guess.phi, origins))
        if guess.shared:
            goals = [*pair.both(arrives), pair.first(aspect).differs(pair.second(aspect))]
        else:
            goals = [encoding.assumed, pair.first(arrives & ~aspect)]
        title = f"{guess.phi.name} {guess.title} {moment}"
        answer = self._queries.decide(encoding, title, goals, pair.lanes, limit=_SLICE, share=0.2)
        return answer.status == "unsat"
