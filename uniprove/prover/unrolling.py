"""An encoding in which a loop that makes only a few trips is exact, and needs no invariant.

Terms are built with loops cut, as ever. `unfolded` then puts a definition in the place of each unknown that
the cut has left. Both agree on every trip that a lane makes, and nothing is known of the others.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from uniprove.interpreter.shapes import Case
from uniprove.ir.flow import Loop
from uniprove.ir.model import Block, Instruction
from uniprove.prover.dataflow import Dataflow
from uniprove.prover.encoding import Encoding
from uniprove.prover.recursion import Recursion
from uniprove.semantics.wave import Elements
from uniprove.terms.term import Symbol, Term

TRUSTED = "a loop whose test folds to false on an early trip is unrolled that far"

_MAX_TRIPS = 8


class _Carried(NamedTuple):
    """The bits or the poison of one leaf of a header's phi."""

    loop: Loop
    phi: Instruction
    leaf: int
    is_poison: bool


class UnrolledEncoding(Encoding):
    def __init__(self, settled: Dataflow, case: Case) -> None:
        self._carried: dict[Symbol, _Carried] = {}
        self._left: dict[Symbol, Loop] = {}
        super().__init__(settled, case)

    def unfolded(self, term: Term) -> Term:
        found: Term = self._resolve(self._unfolded, term, None)
        return found

    def trip_bound(self, loop: Loop) -> int | None:
        found: int | None = self._resolve(self._bound, loop)
        return found

    def last_trip(self, loop: Loop) -> Term:
        last = super().last_trip(loop)
        self._left[last.symbol] = loop
        return last

    def _cut(self, phi: Instruction, loop: Loop, *, per_lane: bool) -> Elements[Term]:
        elements = super()._cut(phi, loop, per_lane=per_lane)
        for leaf, (bits, poison) in enumerate(elements):
            self._carried[bits.symbol] = _Carried(loop, phi, leaf, is_poison=False)
            if poison:
                self._carried[poison.symbol] = _Carried(loop, phi, leaf, is_poison=True)
        return elements

    def _running_facts(self, block: Block, runs: Term, thorough: bool) -> Iterator[Term]:
        yield from super()._running_facts(block, runs, thorough)
        loop = self.flow.headed_by(block)
        if thorough and loop and (bound := self.trip_bound(loop)) is not None:
            trip = self.trips(block)[-1]
            earlier = (trip.ule(n) | self._resolve(self._goes_on, loop, n) for n in range(bound + 1))
            yield (self.space.entered & runs).implies(self.terms.all(earlier))

    # The recursive part.

    def _goes_on(self, loop: Loop, number: int) -> Recursion:
        """Whether a lane that makes this trip makes another."""
        found, trip = self.terms.false, self.trips(loop.header)[-1]
        for latch in loop.latches:
            found |= yield self._way, latch, loop.header, loop.header
        return self.terms.substitute(found, {trip: trip.like(number)})

    def _bound(self, loop: Loop) -> Recursion:
        for number in range(_MAX_TRIPS):
            # Other loops stay cut here, since their bounds may rest on this one.
            goes_on = yield self._unfolded, (yield self._goes_on, loop, number), loop
            if goes_on.value == 0:
                return number
        return None

    def _unfolded(self, term: Term, only: Loop | None) -> Recursion:
        args = []
        for arg in term.args:
            args.append((yield self._unfolded, arg, only) if arg.value is None else arg)
        if term.op != "apply":
            return term.rebuilt(args)
        term = term.rebuilt(args)
        if (carried := self._carried.get(term.symbol)) and only in (None, carried.loop):
            return (yield self._on_any_trip, term, carried, only)
        if (loop := self._left.get(term.symbol)) and not only:
            return (yield self._last, term, loop)
        return term

    def _on_any_trip(self, unknown: Term, carried: _Carried, only: Loop | None) -> Recursion:
        trip = unknown.args[len(self.trips(carried.loop.header)) - 1]
        bound = _MAX_TRIPS if only else (yield self._bound, carried.loop)
        if bound is None or (only and trip.value is None):
            return unknown
        result = None
        for number in reversed(range(bound + 1)) if trip.value is None else [min(trip.value, bound)]:
            found = yield self._on_trip, unknown, carried, number, only
            if found is None:
                return unknown
            result = trip.eq(number).choose(found, result) if result else found
        return result

    def _on_trip(self, unknown: Term, carried: _Carried, number: int, only: Loop | None) -> Recursion:
        header = carried.loop.header
        origins: Sequence[Block] = carried.loop.latches if number else self.flow.entering(header)
        bits, poison = (yield self._incoming, carried.phi, tuple(origins))[carried.leaf]
        body, trip = (poison or self.terms.false) if carried.is_poison else bits, self.trips(header)[-1]
        body = self._for(unknown, self.terms.substitute(body, {trip: trip.like(number - 1)}))
        return body and (yield self._unfolded, body, only)

    def _last(self, unknown: Term, loop: Loop) -> Recursion:
        bound = yield self._bound, loop
        if bound is None:
            return unknown
        result = self.terms.constant(bound, max(bound.bit_length(), 1))
        for number in reversed(range(bound)):
            goes_on = self._for(unknown, (yield self._goes_on, loop, number))
            if goes_on is None:
                return self.within(unknown, loop)
            result = (yield self._unfolded, goes_on, None).choose(result, result.like(number))
        return result.zext(unknown.width)

    def _for(self, unknown: Term, body: Term) -> Term | None:
        """A definition, for an unknown's arguments. What lanes share has none in terms of one lane."""
        arguments = dict(zip(unknown.symbol.parameters, unknown.args, strict=True))
        if body.varies and self.terms.lane not in arguments:
            return None
        return self.terms.substitute(body, arguments)
