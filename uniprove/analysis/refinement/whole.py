"""Refinement between any two functions that are small enough to encode whole."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import Literal

from uniprove.analysis.models import pinned, replayable, sample_of
from uniprove.analysis.poison import must_be_defined, possibly_undef
from uniprove.analysis.queries import Queries
from uniprove.analysis.refinement import promises
from uniprove.analysis.refinement.behaviour import (
    ACCESS_PROMISES,
    Behaviour,
    Picker,
    Undecided,
    Unrolling,
    fails_to_refine,
)
from uniprove.ir.model import Global, Instruction
from uniprove.ir.types import GLOBAL
from uniprove.semantics.program import Program
from uniprove.semantics.samples import Sample
from uniprove.semantics.shapes import Case
from uniprove.semantics.wave import Scalar
from uniprove.smt.solver import Status
from uniprove.terms.term import Term

_BOUNDS = (2, 4, 8, 16, 33, 65)
_MAX_PICKS = 16

# Takes inputs from a model, and says whether they turned out to be a counterexample.
Replay = Callable[[Sample], bool]


def undef_is_one_choice(program: Program) -> bool:
    """Whether taking one value for each `undef` covers all that the function may do with it."""
    flow = program.flow
    for value in possibly_undef(program):
        users = flow.users.get(value, [])
        reused = (
            isinstance(value, Instruction)
            and value.block
            and (len(users) > 1 or any(u.block in flow.loop_of for u in users))
        )
        if reused or "noundef" in getattr(value, "attributes", ()):
            return False
        for user in users:
            returned = user.opcode == "ret" and "noundef" in program.function.return_attributes
            if returned or value in must_be_defined(user):
                return False
    stored = any(
        user.opcode == "store" for value in possibly_undef(program) for user in flow.users.get(value, ())
    )
    return not (stored and any(instruction.opcode == "load" for instruction in program.operations))


def unmodelled_promises(source: Program, target: Program) -> Iterator[str]:
    accepted = promises.MODELLED, promises.OF_PLAIN_CODE
    touches_memory = any(not operation.pure for operation in target.operations.values())
    yield from promises.of_function(
        target, source.function, *accepted, () if touches_memory else ("memory", "readnone")
    )
    for instruction in target.flow.position:
        of_access = (*ACCESS_PROMISES, "align") if instruction.opcode in ("load", "store", "alloca") else ()
        yield from promises.of_instruction(target, instruction, None, *accepted, of_access)
    before = {value.name: value.contents for value in source.flow.users if isinstance(value, Global)}
    for value in target.flow.users:
        if isinstance(value, Global) and before.get(value.name, value.contents) != value.contents:
            yield f"other contents for {value.name}"


class Whole:
    """One case of the launch. Lanes are named as they are needed; only if that fails are all of them."""

    def __init__(
        self, source: Program, target: Program, case: Case, queries: Queries, *, follows_rule: bool = True
    ) -> None:
        self._source, self._target, self._queries = source, target, queries
        self.wave = Unrolling(source, case, follows_rule=follows_rule)
        self._lane = self.wave.named_lane("lane.a")
        self._all_lanes = [self._lane.like(n) for n in range(case.size)]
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
            if self._ends(old.cuts) and self._ends([(lanes, old.undefined) for lanes, _ in new.cuts]):
                self.bounded = True
                break

    def can_be_defined(self) -> bool:
        """False if the source is proved to be undefined for all inputs, whatever it chooses."""
        undefined = self.old.cuts[0][1] if self.old.cuts and not self.bounded else self.old.undefined
        return (
            self._ask("the source is defined", [~undefined, self._at(self.wave.space.entered)], None)
            != "unsat"
        )

    def check(self, replay: Replay | None, *, sparing_inactive: bool = False) -> bool:
        """True if proved, and False if `replay` accepts a counterexample."""
        wave, status = self.wave, "sat"
        premises = [~lanes for side in (self.old, self.new) for lanes, _ in side.cuts if not self.bounded]
        if sparing_inactive:
            premises.append(~(self.old.reads_inactive | self.new.reads_inactive))
        targets = [self.new] if undef_is_one_choice(self._target) else []
        if not targets or possibly_undef(self._target):
            targets.append(wave.behaviour(self._target, self._bound, undef_is_poison=True))
        for new in targets:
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
        raise Undecided(
            "no choice for the source's undef or freeze was found to work"
            if self.old.choices
            else "witness not reproduced"
        )

    def no_choice_gives(
        self, sample: Sample, outputs: dict[int, list[int | None]] | None, stored: dict[int, int]
    ) -> bool:
        """Whether, on a sample, every choice of the source is defined and unlike what the target gave.

        `outputs` has each lane's returned elements, None for poison, or is None if the target was undefined.
        """
        wave, old, at = self.wave, self.old, self.wave.terms.at
        if not self.bounded or not undef_is_one_choice(self._source):
            return False
        active = [lane for lane in self._all_lanes if sample.lanes >> lane.upper & 1]
        excuses = [at(old.undefined, lane) for lane in active]
        if outputs is not None:
            alike = []
            for lane, numbers in outputs.items():
                new = [
                    Scalar(e.bits.like(n or 0), wave.constant(n is None, 1))
                    for e, n in zip(old.returned, numbers, strict=True)
                ]
                alike.append(
                    ~at(fails_to_refine(old.returned, new) or wave.terms.false, self._all_lanes[lane])
                )
            for address, number in stored.items():
                free = Scalar(wave.constant(number, 8))
                written, byte = old.byte_at(GLOBAL, wave.constant(address, 64), free, locals_too=False)
                fits = ~(fails_to_refine([byte], [free]) or wave.terms.false)
                alike.append(
                    wave.terms.any(at(written & fits, lane) for lane in active)
                    | ~wave.terms.any(at(written, lane) for lane in active)
                )
            excuses.append(wave.terms.all(alike))
        goals = [*pinned(wave, sample), wave.terms.any(excuses)]
        return self._queries.decide(wave, "some choice matches", goals, self._all_lanes).status == "unsat"

    def _at(self, term: Term) -> Term:
        return self.wave.at(term, self._lane)

    def _ends(self, cuts: Sequence[tuple[Term, Term]]) -> bool:
        # What follows a cut is meaningless, so only the undefined behaviour before it may be assumed away.
        return all(
            self._ask(
                "a loop outlasts its bound", [~before, self._at(lanes)], None, share=0.2, escalate=False
            )
            == "unsat"
            for lanes, before in cuts
        )

    def _broken(self, old: Behaviour, new: Behaviour) -> Term:
        wave = self.wave
        broken = new.undefined | (fails_to_refine(old.returned, new.returned) or wave.terms.false)
        for memory, width in dict.fromkeys((s.memory, s.address.width) for s in [*old.stores, *new.stores]):
            address = wave.function(f"observed.address.{memory}", width, [], None)
            before = Scalar(wave.initial_byte(memory, address).bits)
            (was_written, was), (is_written, now) = (
                side.byte_at(memory, address, before, locals_too=False) for side in (old, new)
            )
            # A store that the source lacks may race with another wave, even if it changes nothing.
            broken |= is_written & ~was_written | (fails_to_refine([was], [now]) or wave.terms.false)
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
            reduce(
                lambda low, high: high.concat(low),
                [wave.initial_byte(s.memory, s.address + n).bits for n in range(s.element.bits.width // 8)],
            )
            for s in self.old.stores
        ]
        widths = {choice.width for choice in self.old.choices}
        singles = [
            (term,) for term in dict.fromkeys([*outputs, *new.choices, *new.values]) if term.width in widths
        ]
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
