"""Recognising a count of lanes, or a fold of their operands, however it is grouped.

A solver cannot regroup 64 terms. So a word is read in each lane as a bag of lanes, which is a normal form for
an associative and commutative operation, and is then replaced by a term that the solver can take as it is.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from uniprove.prover.atomics.wave import MaskedWave
from uniprove.semantics.cross_lane import FOLDS
from uniprove.semantics.integers import COMPARISONS
from uniprove.semantics.wave import Scalar, choose, either
from uniprove.terms.term import Term
from uniprove.terms.word import ones

Bag = Counter[int]  # how often each lane is counted, if it is active

# For an extreme, the comparisons of a with b under which it is a.
_PREFERS = {"umin": "ult ule", "umax": "ugt uge", "min": "slt sle", "max": "sgt sge"}


class _UnrecognisedError(Exception):
    pass


def _lanes_of(extent: str, lane: int, size: int) -> range:
    start, stop = {"below": (0, lane), "through": (0, lane + 1), "above": (lane + 1, size)}.get(
        extent, (0, size)
    )
    return range(start, stop)


def _extent(wave: MaskedWave, extents: Iterable[str], lanes_in: Callable[[int], Bag]) -> str | None:
    """Which lanes each lane has gathered, once each."""
    size, left = wave.geometry.size, list(extents)
    try:
        for lane in reversed(range(size)):
            bag = lanes_in(lane)
            if not (left := [extent for extent in left if bag == Counter(_lanes_of(extent, lane, size))]):
                return None
    except (_UnrecognisedError, RecursionError):
        return None
    return left[0]


def as_count(wave: MaskedWave, word: Term) -> Term:
    """The same word, in terms of the wave's `rank` and `count` if it counts active lanes."""
    if word.value is not None or not wave.geometry.size - 1 <= word.upper <= 2 * wave.geometry.size:
        return word
    through = wave.rank + wave.active.zext(wave.rank.width)
    found = {"below": wave.rank, "through": through, "above": wave.count - through, "all": wave.count}
    extent = _extent(wave, found, lambda lane: Counter(_counted(wave.mask, wave.at(word, wave.lanes[lane]))))
    return found[extent].resize(word.width) if extent else word


def _counted(mask: Term, term: Term) -> Iterator[int]:
    pending = [term]
    while pending:
        term = pending.pop()
        if term.op == "zext" or (term.op == "add" and sum(a.upper for a in term.args) <= ones(term.width)):
            pending += term.args
        elif term.width == 1:
            yield from _in_bit(mask, term, 0)
        elif term.op == "extract" and term.detail == 0 and term.args[0].upper <= ones(term.width):
            pending += term.args
        elif term.value != 0:
            raise _UnrecognisedError


def _in_bit(mask: Term, term: Term, position: int) -> Iterator[int]:
    """The lane whose bit of the mask this is, or none if it is 0."""
    number = term.args[-1].value if term.args else None
    if not term.upper >> position or (term.op == "and" and number is not None and not number >> position & 1):
        return
    if term is mask:
        yield position
    elif term.op == "zext" or (term.op == "and" and number is not None):
        yield from _in_bit(mask, term.args[0], position)
    elif term.op == "extract" and isinstance(term.detail, int):
        yield from _in_bit(mask, term.args[0], position + term.detail)
    elif term.op == "lshr" and number is not None:
        yield from _in_bit(mask, term.args[0], position + number)
    else:
        raise _UnrecognisedError


class Fold:
    """What the active lanes' operands come to, under the operation that `FOLDS` has by this name."""

    def __init__(self, wave: MaskedWave, name: str, operand: Scalar[Term]) -> None:
        self._wave, self._name, self.operand = wave, name, operand
        self._combine, neutral = FOLDS[name]
        self.identity = operand.bits.like(neutral(operand.bits.width))
        self.is_uniform = not any(word and word.varies for word in operand)
        if self.is_uniform:
            self.below, self.total = self.repeated(wave.rank), self.repeated(wave.count)
        else:
            self.below, self.total = self._unknown("below", wave.terms.lane), self._unknown("total")
        self.through = self.combined(self.below, operand)
        bits, poison = choose(wave.active, operand, Scalar(self.identity))
        self._owners = {wave.at(bits, lane): n for n, lane in enumerate(wave.lanes)}
        self._spoilers = {wave.at(poison, lane): n for n, lane in enumerate(wave.lanes)} if poison else {}

    def combined(self, a: Scalar[Term], b: Scalar[Term]) -> Scalar[Term]:
        return Scalar(self._combine(a.bits, b.bits), either(a.poison, b.poison))

    def repeated(self, times: Term) -> Scalar[Term]:
        """The fold of so many copies of the operand."""
        (bits, poison), some = self.operand, times.ne(0)
        if self._name == "add":
            folded = bits * times.resize(bits.width)
        else:
            folded = (times.low(1) if self._name == "xor" else some).choose(bits, self.identity)
        return Scalar(folded, poison and poison & some)

    def recognised(self, element: Scalar[Term]) -> Scalar[Term]:
        """In the active lanes, the same bits, and poison at least as often."""
        wave, (bits, poison) = self._wave, element
        if bits.width != self.identity.width:
            return element
        found = {"below": self.below, "through": self.through, "all": self.total}
        extent = _extent(wave, found, lambda lane: self._reduced(self._gathered(lane, bits)))
        if extent is None:
            return element
        for n, lane in enumerate(wave.lanes):
            stop = _lanes_of(extent, n, wave.geometry.size).stop
            if poison and self._highest_spoiler(n, wave.at(poison, lane), {}) >= stop:
                return element
        return found[extent]

    def _unknown(self, name: str, *lane: Term) -> Scalar[Term]:
        unknown = partial(self._wave.function, operands=lane, compute=None)
        poison = self.operand.poison and unknown(f"{name}.poison", 1)
        return Scalar(unknown(name, self.identity.width), poison)

    def _reduced(self, bag: Bag) -> Bag:
        if self._name == "add":
            return bag
        return Counter(lane for lane, times in bag.items() if times % 2 or self._name != "xor")

    def _unmoved(self, term: Term) -> Term:
        wave = self._wave
        while term.op == "apply" and term.symbol in wave.moved and term.args[0].value is not None:
            term = wave.at(wave.moved[term.symbol], term.args[0])
        return term

    def _gathered(self, lane: int, word: Term) -> Bag:
        """The lanes whose operands an active lane has combined."""
        wave, bags = self._wave, dict[Term, Bag]()
        own = wave.at(self.operand.bits, wave.lanes[lane])

        def bag(term: Term) -> Bag:
            term = self._unmoved(term)
            if term is self.identity:
                return Counter()
            if term is own or term in self._owners:
                return Counter([self._owners.get(term, lane)])
            if term not in bags:
                left, right = self._parts(term)
                bags[term] = bag(left) + bag(right)
            return bags[term]

        return bag(wave.at(word, wave.lanes[lane]))

    def _parts(self, term: Term) -> tuple[Term, Term]:
        if term.op == self._name:
            return term.args[0], term.args[1]
        if term.op == "ite":
            for a, b in (term.args[1:], term.args[:0:-1]):
                preferring = (COMPARISONS[name](a, b) for name in _PREFERS.get(self._name, "").split())
                if any(condition.choose(a, b) is term for condition in preferring):
                    return a, b
        raise _UnrecognisedError

    def _highest_spoiler(self, lane: int, term: Term, known: dict[Term, int]) -> int:
        """The term holds only if an active lane up to this one has a poison operand; past all, if unknown."""
        wave, term = self._wave, self._unmoved(term)
        if term.value == 0:
            return -1
        if term in self._spoilers:
            return self._spoilers[term]
        if self.operand.poison and term is wave.at(self.operand.poison, wave.lanes[lane]):
            return lane
        if term.op not in ("or", "and", "ite"):
            return wave.geometry.size
        if term not in known:
            parts = [self._highest_spoiler(lane, part, known) for part in term.args[-2:]]
            known[term] = min(parts) if term.op == "and" else max(parts)
        return known[term]
