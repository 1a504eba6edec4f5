"""Loop invariants by induction: guess, then drop guesses until the rest hold together."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from uniprove.ir.flow import Loop
from uniprove.ir.model import Block, Instruction
from uniprove.prover.encoding import Encoding
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.queries import Queries
from uniprove.results import Obligation
from uniprove.semantics.wave import Elements
from uniprove.terms.term import Term

_MAX_LOW_BITS = 10
_SLICE = 600


@dataclass(frozen=True)
class _Guess:
    """On every trip, `aspect` of a header phi is the same in all lanes or, if not `shared`, true in each."""

    phi: Instruction
    loop: Loop
    title: str
    aspect: Callable[[Elements[Term]], Term]
    shared: bool = True


def _bits(leaf: int, elements: Elements[Term]) -> Term:
    return elements[leaf].bits


def _is_poison(leaf: int, elements: Elements[Term]) -> Term:
    return elements[leaf].poison or elements[leaf].bits.terms.false


def _is_plain(leaf: int, elements: Elements[Term]) -> Term:
    return ~_is_poison(leaf, elements)


class Invariants:
    """`spreads` gives the bits in which lanes were seen to differ, which rules most guesses out for free."""

    def __init__(self, encoding: Encoding, queries: Queries, spreads: Mapping[Instruction, int]) -> None:
        self._encoding, self._queries, self._spreads = encoding, queries, spreads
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
        for n, (bits, poison) in enumerate(elements):
            if poison:
                yield _Guess(phi, loop, "is not poison", partial(_is_plain, n), shared=False)
                yield _Guess(phi, loop, "is poison in all lanes or none", partial(_is_poison, n))
            if bits.op == "apply" and not self._spreads.get(phi):
                yield _Guess(phi, loop, "is uniform", partial(_bits, n))
        if phi.type.kind != "int":
            return
        low = max(self._spreads.get(phi, 0).bit_length(), encoding.terms.lane.width)
        if elements[0].bits.op == "apply" and low <= _MAX_LOW_BITS and low < phi.type.bits:
            start = encoding.incoming(phi, encoding.flow.entering(block))[0].bits.low(low)
            yield _Guess(phi, loop, f"has uniform bits from {low} up", lambda e: e[0].bits >> low)
            yield _Guess(
                phi, loop, f"keeps its low {low} bits", lambda e: e[0].bits.low(low).eq(start), shared=False
            )
        if self._is_signed_dividend(phi):
            yield _Guess(phi, loop, "is not negative", lambda e: ~e[0].bits.negative, shared=False)

    def _is_signed_dividend(self, phi: Instruction) -> bool:
        users, near = self._encoding.flow.users, [phi]
        for _ in range(3):
            near = [user for value in near for user in users.get(value, ())]
            if any(user.opcode in ("sdiv", "srem") for user in near):
                return True
            near = [user for user in near if user.opcode in ("copy", "add", "sext", "freeze")][:8]
        return False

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
