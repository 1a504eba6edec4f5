"""Refinement between any two functions that are small enough to encode whole."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Literal

from uniprove.interpreter.samples import Sample
from uniprove.interpreter.shapes import Case
from uniprove.ir.types import GLOBAL
from uniprove.prover.models import pinned, replayable, sample_of
from uniprove.prover.queries import Queries
from uniprove.prover.refinement import undef
from uniprove.prover.refinement.behaviour import (
    Behaviour,
    Picker,
    Undecided,
    Unrolling,
    fails_to_refine,
)
from uniprove.semantics.program import Program
from uniprove.semantics.wave import Scalar
from uniprove.smt.solver import Status
from uniprove.terms.term import Term, subterms
from uniprove.terms.word import joined

_BOUNDS = (2, 4, 8, 16, 33, 65)
_MAX_PICKS = 16

# Takes inputs from a model, and says whether they turned out to be a counterexample.
Replay = Callable[[Sample], bool]


class Whole:
    """One case of the launch. Lanes are named as they are needed; only if that fails are all of them."""

    def __init__(
        self, source: Program, target: Program, case: Case, queries: Queries, *, follows_rule: bool = True
    ) -> None:
        self._source, self._target, self._queries = source, target, queries
        self.wave = Unrolling(source, case, follows_rule=follows_rule)
        self._lane = self.wave.named_lane("lane.a")
        self._all_lanes = [self._lane.like(n) for n in range(case.size)]
        self._undef = undef.made_from_undef(source)
        self.bounded = False
        for self._bound in _BOUNDS:
            try:
                old, new = (self.wave.behaviour(program, self._bound) for program in (source, target))
            except Undecided:
                if self._bound == _BOUNDS[0]:
                    raise
                self._bound = _BOUNDS[_BOUNDS.index(self._bound) - 1]
                break
            self.old, self.new = old, new
            outlasts = self._outlasts([*old.cuts, *((lanes, old.undefined) for lanes, _ in new.cuts)])
            self.bounded = outlasts == "unsat"
            if outlasts != "sat":  # if this is too hard, so is a longer unrolling
                break

    def can_be_defined(self) -> bool:
        """False if the source is proved to be undefined for all inputs, whatever it chooses."""
        undefined = self.old.cuts[0][1] if self.old.cuts and not self.bounded else self.old.undefined
        goals = [~undefined, self._at(self.wave.space.entered)]
        return self._ask("the source is defined", goals, None) != "unsat"

    def check(self, replay: Replay, *, sparing_inactive: bool = False) -> bool:
        """True if proved, and False if `replay` accepts a counterexample."""
        wave, status = self.wave, "sat"
        premises = [~lanes for side in (self.old, self.new) for lanes, _ in side.cuts if not self.bounded]
        if sparing_inactive:
            premises.append(~(self.old.reads_inactive | self.new.reads_inactive))
        for new in self._targets():
            for pick in self._picks(new):
                old = wave.behaviour(self._source, self._bound, pick) if self.old.choices else self.old
                goals = [*premises, ~old.undefined, self._at(wave.space.entered & self._broken(old, new))]
                status = self._ask("the target does not refine the source", goals, replay)
                if status == "unsat" and self.bounded:
                    return True
                if status == "replayed":
                    return False
        if not self.bounded:
            raise Undecided("unbounded loop")
        if status != "sat":
            raise Undecided(status)
        if self.old.choices:
            raise Undecided("no choice for the source's undef or freeze was found to work")
        raise Undecided("witness not reproduced")

    def no_choice_gives(
        self, sample: Sample, outputs: dict[int, list[int | None]] | None, stored: dict[int, int]
    ) -> bool:
        """Whether, on a sample, every choice of the source is defined and unlike what the target gave.

        `outputs` has each lane's returned elements, None for poison, or is None if the target was undefined.
        """
        wave = self.wave
        if not self.bounded or not undef.is_one_choice(self._source):
            return False
        active = [lane for lane in self._all_lanes if sample.lanes >> lane.upper & 1]
        excuses = [wave.at(self.old.undefined, lane) for lane in active]
        if outputs is not None:
            returns = [self._may_return(lane, numbers) for lane, numbers in outputs.items()]
            leaves = [self._may_leave(active, address, byte) for address, byte in stored.items()]
            excuses.append(wave.terms.all([*returns, *leaves]))
        goals = [*pinned(wave, sample), *self._allocated(), wave.terms.any(excuses)]
        return self._queries.decide(wave, "some choice matches", goals, self._all_lanes).status == "unsat"

    def _targets(self) -> list[Behaviour]:
        """Readings of the target that each cover all that it may do with `undef`."""
        source, target = self._source, self._target
        unwritten = undef.unwritten_loads(target)
        if not (unwritten or undef.made_from_undef(target)):
            return [self.new]
        as_poison = self.wave.behaviour(target, self._bound, undef_is_poison=True)
        if unwritten or not undef.is_one_choice(target) or undef.may_be_thawed(source, target):
            return [as_poison]
        return [self.new, as_poison]

    def _allocated(self) -> Iterator[Term]:
        """That memory is there, as in a run, unless the source could choose an address where it is not."""
        chosen = {choice.detail for choice in self.old.choices}
        for fault in self.old.allocation_faults:
            if not any(term.op == "apply" and term.symbol in chosen for term in subterms([fault])):
                yield ~fault

    def _may_return(self, lane: int, numbers: list[int | None]) -> Term:
        returned, wave = self.old.returned, self.wave
        given = [
            Scalar(element.bits.like(number or 0), wave.constant(number is None, 1))
            for element, number in zip(returned, numbers, strict=True)
        ]
        return ~wave.at(fails_to_refine(returned, given) or wave.terms.false, self._all_lanes[lane])

    def _may_leave(self, active: Sequence[Term], address: int, number: int) -> Term:
        wave, given = self.wave, Scalar(self.wave.constant(number, 8))
        written, byte = self.old.byte_at(GLOBAL, wave.constant(address, 64), given, locals_too=False)
        fits = ~(fails_to_refine([byte], [given]) or wave.terms.false)
        untouched = ~wave.terms.any(wave.at(written, lane) for lane in active)
        return untouched | wave.terms.any(wave.at(written & fits, lane) for lane in active)

    def _at(self, term: Term) -> Term:
        return self.wave.at(term, self._lane)

    def _outlasts(self, cuts: Sequence[tuple[Term, Term]]) -> Status | Literal["replayed"]:
        # What follows a cut is meaningless, so only the undefined behaviour before it may be assumed away.
        ask = partial(self._ask, "a loop outlasts its bound", replay=None, share=0.2, escalate=False)
        answers = (ask([~before, self._at(lanes)]) for lanes, before in cuts)
        return next((answer for answer in answers if answer != "unsat"), "unsat")

    def _broken(self, old: Behaviour, new: Behaviour) -> Term:
        wave = self.wave
        broken = new.undefined | (fails_to_refine(old.returned, new.returned) or wave.terms.false)
        for memory, width in dict.fromkeys((s.memory, s.address.width) for s in [*old.stores, *new.stores]):
            address = wave.function(f"observed.address.{memory}", width, [], None)
            before = wave.initial_byte(memory, address)
            if self._undef and before.poison:  # LLVM deletes a store of undef, whatever the memory holds
                excused = old.last_stores_one_of(self._undef, memory, address)
                before = Scalar(before.bits, before.poison & ~excused)
            (was_written, was), (is_written, now) = (
                side.byte_at(memory, address, before, locals_too=False) for side in (old, new)
            )
            # A store that the source lacks may race with another wave, even if it changes nothing.
            broken |= (is_written & ~was_written) | (fails_to_refine([was], [now]) or wave.terms.false)
        return broken

    def _picks(self, new: Behaviour) -> Iterator[Picker | None]:
        """The source's choices are ours to make. These are the ways that tend to match a target."""
        if not self.old.choices:
            yield None
            return
        wave = self.wave

        def from_among(options: Sequence[Term], number: int, width: int) -> Term:
            fitting = [option for option in options if option.width == width]
            return fitting[number % len(fitting)] if fitting else wave.constant(0, width)

        outputs = [element.bits for element in [*new.returned, *(store.element for store in new.stores)]]
        untouched = [
            joined(wave.initial_byte(s.memory, s.address + n).bits for n in range(s.element.bits.width // 8))
            for s in self.old.stores
        ]
        widths = {choice.width for choice in self.old.choices}
        computed = dict.fromkeys([*outputs, *new.choices, *new.values])
        singles = [(term,) for term in computed if term.width in widths]
        groups = dict.fromkeys([tuple(new.choices), tuple(outputs), (), tuple(untouched), *singles])
        yield from (partial(from_among, group) for group in list(groups)[:_MAX_PICKS])

    def _ask(
        self,
        title: str,
        goals: list[Term],
        replay: Replay | None,
        *,
        share: float = 1.0,
        escalate: bool = True,
    ) -> Status | Literal["replayed"]:
        wave = self.wave
        for lanes in ([self._lane], self._all_lanes)[: 1 + (escalate and wave.counts_lanes)]:
            answer = self._queries.decide(
                wave,
                title,
                [wave.assumed, *goals],
                [self._lane, *lanes],
                thorough=lanes is self._all_lanes or not wave.counts_lanes,
                objectives=partial(replayable, wave) if replay else None,
                share=share,
            )
            sample = sample_of(wave, answer.model) if answer.status == "sat" and replay else None
            if sample and replay and replay(sample):
                return "replayed"
            if answer.status == "unsat":
                break
        return answer.status
