"""A segment of each side, run from related states and compared, in one case of the launch."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from functools import cached_property

from uniprove.interpreter.shapes import Case
from uniprove.ir.model import Instruction, Literal, Value
from uniprove.prover.encoding import Encoding
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.models import REPLAYABLE, sample_of
from uniprove.prover.proof import HAS_A_MODEL, Failure
from uniprove.prover.refinement import undef
from uniprove.prover.refinement.alignment import Alignment, Segment
from uniprove.prover.refinement.attributes import Obligations
from uniprove.prover.refinement.behaviour import Behaviour, Event, fails_to_refine, memories
from uniprove.prover.refinement.forms import same_operation, spelled
from uniprove.prover.refinement.relation import Relation
from uniprove.prover.refinement.rewrite import Rewrite, Undecided
from uniprove.prover.refinement.symbolic_run import EPOCH_BITS, Reading, Side, SymbolicRuns
from uniprove.prover.symbolic_launch import SymbolicLaunch
from uniprove.prover.theory import REASONS
from uniprove.prover.undef_in_memory import reads, unwritten_loads
from uniprove.results import Obligation
from uniprove.semantics.attributes import Kind, passes_a_scalar
from uniprove.semantics.operation import describe
from uniprove.semantics.wave import Elements, Scalar
from uniprove.terms.term import Term
from uniprove.terms.word import joined

_BOUNDS = (2, 4, 8, 16, 33, 65)
_MAX_PICKS = 16
_MAX_UNROLLED_EVENTS = 8  # each is held against each of the other side's

Query = Generator[Failure, None, Failure | None]  # gives out each model, and ends with None if it is refuted


class SegmentPair:
    """Lanes are named as they are needed; only if that fails are all of them."""

    def __init__(
        self,
        rewrite: Rewrite,
        alignment: Alignment,
        relation: Relation,
        attributes: Obligations,
        segments: tuple[Segment, Segment],
        case: Case | Encoding,
    ) -> None:
        """At the entry, a case is all that is known. At another cut, the source's encoding has the state."""
        self._rewrite, self._cuts, self._relation, self._attributes = (
            rewrite,
            alignment.cuts,
            relation,
            attributes,
        )
        source, target, (old, new) = rewrite.source, rewrite.target, segments
        self._state = state = case if isinstance(case, Encoding) else None
        space = case.space if isinstance(case, Encoding) else SymbolicLaunch(source.launch, case)
        self.wave = wave = SymbolicRuns(
            space, source, exact=True, follows_rule=alignment.follows_rule, like=state
        )
        wave.may_stop = any(
            source.operations[i].effects.may_not_return for i in old.instructions if i in source.operations
        )
        wave.begin()
        self._assumed = state.assumed if state else wave.assumptions()
        lanes = state.running(old.head) if state else space.entered
        self._source = Side(source, old, set(self._cuts.values()), lanes, self._source_value)
        self._target = Side(target, new, self._cuts, lanes, self._target_value)
        self._lane = wave.named_lane("lane.a")
        self.all_lanes = [self._lane.like(n) for n in range(wave.geometry.size)]
        self.obligations: list[Obligation] = []
        self.bounded = False
        self._unroll()

    def check(self, *, sparing_inactive: bool = False) -> Generator[Failure, None, None]:
        """Raises `Undecided` unless the target's segment is proved to refine the source's."""
        outlasting = () if self.bounded else (*self.old.outlasting, *self.new.outlasting)
        given = [~lanes for lanes, _ in outlasting]
        if sparing_inactive:  # only for the sake of its models
            given.append(~(self.old.reads_inactive | self.new.reads_inactive))
        failure = None
        for new in self._targets():
            for old in self._sources(new):
                goals = [*given, ~old.undefined, self.in_a_lane(self._broken(old, new))]
                failure = yield from self.refute("the target does not refine the source", goals)
                if not (failure or given):
                    return
        if not self.bounded:
            raise Undecided("unbounded loop")
        if failure and failure.reason != HAS_A_MODEL:
            raise Undecided(failure.reason)
        if self.old.choices:
            raise Undecided("no choice for the source's undef or freeze was found to work")
        names = (describe(event.instruction) for event in (*self.old.events, *self.new.events))
        calls = ", ".join(list(dict.fromkeys(names))[:3])
        raise Undecided(f"unmodelled: no proof without the meaning of {calls}" if calls else HAS_A_MODEL)

    def carries_over(self, new: Instruction, old: Instruction) -> bool:
        """Whether a value that outlives the segment refines one of the source, whatever they choose."""
        after = self._covering_target
        if (
            new.type != old.type
            or new not in after.values
            or old not in self.old.values
            or not new.type.leaves
        ):
            return False
        (new_lanes, now), (old_lanes, was) = after.values[new], self.old.values[old]
        if new_lanes is old_lanes and now == was:
            return True
        wrong = new_lanes & self.wave.reaches(self.old.epoch) & (~old_lanes | self._unrefined(was, now))
        goals = [~self.old.undefined, self.in_a_lane(wrong)]
        return self.is_refuted(f"{new.name} does not refine {old.name}", goals, share=0.2)

    def in_a_lane(self, term: Term) -> Term:
        return self.wave.at(self._source.lanes & term, self._lane)

    # The runs.

    def _source_value(self, value: Value) -> Elements[Term]:
        assert self._state
        return self._state.value(value, self._source.segment.head)

    def _target_value(self, value: Value) -> Elements[Term]:
        assert self._state
        return self._relation.terms(self._state, value, self._source.segment.head)

    def _unroll(self) -> None:
        for bound in _BOUNDS:
            try:
                old, new = (self.wave.behaviour(side, bound) for side in (self._source, self._target))
            except Undecided:
                if bound == _BOUNDS[0]:
                    raise
                return
            if bound > _BOUNDS[0] and max(len(old.events), len(new.events)) > _MAX_UNROLLED_EVENTS:
                return
            self.old, self.new, self._bound = old, new, bound
            # What follows a loop that is cut short is meaningless, and so excuses nothing.
            for lanes, excuse in (*old.outlasting, *((lanes, old.undefined) for lanes, _ in new.outlasting)):
                if failure := self._ask(
                    "a loop outlasts its bound", [~excuse, self.in_a_lane(lanes)], [], 0.2
                ):
                    if failure.reason != HAS_A_MODEL:  # if this is too hard, so is a longer unrolling
                        return
                    break
            else:
                self.bounded = True
                return

    @cached_property
    def is_closed(self) -> bool:
        """Whether nothing but the caller sees what the segment does, and only once it has ended."""
        return not (self._state or any(side.exits or side.events for side in (self.old, self.new)))

    @cached_property
    def _covering_target(self) -> Behaviour:
        """Each use of `undef` may see another value, which poison covers and one term would not."""
        target = self._target.program
        loads = unwritten_loads(target) if self.is_closed else undef.possibly_undef(target)
        loads &= set(reads(target))
        if not (loads or undef.made_from_undef(target)):
            return self.new
        return self.wave.behaviour(
            self._target, self._bound, Reading(undef_is_poison=True, poison_loads=loads)
        )

    def _targets(self) -> list[Behaviour]:
        """Readings of the target that each cover all that it may do."""
        source, target, covering = self._source.program, self._target.program, self._covering_target
        if covering is self.new or not self.is_closed or unwritten_loads(target):
            return [covering]
        is_exact = undef.is_one_choice(target) and not undef.may_be_thawed(source, target)
        return [self.new, covering] if is_exact else [covering]

    def _sources(self, new: Behaviour) -> Iterator[Behaviour]:
        """The source's choices are ours to make. These are the ways that tend to match a target."""
        if not (self.old.choices or self.old.schedules):
            yield self.old
            return
        wave = self.wave
        passed = (*new.incoming.values(), *(operand for event in new.events for operand in event.operands))
        outputs = [e.bits for part in (new.returned, [s.element for s in new.stores], *passed) for e in part]
        untouched = [
            joined(
                wave.initial_byte(s.memory, s.epoch, s.address + n).bits
                for n in range(s.element.bits.width // 8)
            )
            for s in self.old.stores
            if s.epoch.value is not None
        ]
        widths = {choice.width for choice in self.old.choices}
        singles = [
            (term,) for term in dict.fromkeys([*outputs, *new.choices, *new.words]) if term.width in widths
        ]
        groups = dict.fromkeys([tuple(new.choices), tuple(outputs), (), tuple(untouched), *singles])
        for group in list(groups)[: _MAX_PICKS if widths and self.bounded else 1]:
            yield wave.behaviour(self._source, self._bound, Reading(group, new.schedules))

    # What refinement means.

    def _broken(self, old: Behaviour, new: Behaviour) -> Term:
        wave, terms = self.wave, self.wave.terms
        stays = ~terms.any(old.exits.values())
        at_the_end = stays & self._unrefined(old.returned, new.returned) | old.epoch.ne(new.epoch)
        for cut, counterpart in self._cuts.items() if old.exits or new.exits else ():
            if cut in new.exits or counterpart in old.exits:
                lanes = new.exits.get(cut, terms.false)
                at_the_end |= lanes ^ old.exits.get(counterpart, terms.false)
        for phi, incoming in new.incoming.items():
            if (
                isinstance(old_phi := self._relation.refines.get(phi), Instruction)
                and old_phi in old.incoming
            ):
                assert phi.block
                at_the_end |= new.exits[phi.block] & self._unrefined(old.incoming[old_phi], incoming)
        ends = wave.reaches(old.epoch) | wave.reaches(new.epoch)
        unmatched = (self._is_unmatched(event, old.events) for event in new.events)
        return new.undefined | ends & at_the_end | self._memory_differs(old, new) | terms.any(unmatched)

    def _is_unmatched(self, new: Event, olds: Sequence[Event]) -> Term:
        """Whether the lane makes an event that is not the one at that place in the source's trace."""
        wave, matched = self.wave, self.wave.terms.false
        for old in (old for old in olds if self._may_stand_for(new.instruction, old.instruction)):
            same = old.lanes & old.epoch.eq(new.epoch)
            if same.value == 0:
                continue
            for before, after in zip(old.operands, new.operands, strict=True):
                same &= ~self._unrefined(before, after)
            effects = self._source.program.operations[old.instruction].effects
            # A pure one meets its partners wherever they are.
            if (effects.convergent and not effects.pure) or passes_a_scalar(old.instruction):
                apart = old.lanes ^ new.lanes
                same &= ~wave.at(apart, wave.first(apart))
            matched |= same
        return new.lanes & wave.reaches(new.epoch) & ~matched

    def _may_stand_for(self, new: Instruction, old: Instruction) -> bool:
        if not same_operation(new, old) or any(self._attributes.of_instruction(new, old, _encoded_on(new))):
            return False
        operands = zip(new.operands, old.operands, strict=True)
        return all((_has_terms(a) and _has_terms(b)) or _is_same_text(a, b) for a, b in operands)

    def _memory_differs(self, old: Behaviour, new: Behaviour) -> Term:
        """At some byte, as some event or the end of the segment finds it."""
        wave, differs = self.wave, self.wave.terms.false
        has_events, stored = old.events or new.events, undef.constants(self._source.program)
        epoch = wave.function("observed.epoch", EPOCH_BITS, [], None) if has_events else old.epoch
        for memory, width in memories(old, new):
            address = wave.function(f"observed.address.{memory}", width, [], None)
            before = wave.initial_byte(memory, epoch, address)
            if before.poison and stored:
                # LLVM deletes a store of undef, whatever the memory holds.
                is_undef = old.last_stores_one_of(
                    stored, memory, epoch, address, locals_too=not self.is_closed
                )
                before = Scalar(before.bits, before.poison & ~is_undef)
            (was_written, was), (is_written, now) = (
                side.byte_at(memory, epoch, address, before, locals_too=not self.is_closed)
                for side in (old, new)
            )
            # A store that the source lacks may race with another wave, even if it changes nothing.
            differs |= (is_written & ~was_written) | self._unrefined([was], [now])
        return differs & wave.reaches(epoch)

    def _unrefined(self, old: Elements[Term], new: Elements[Term]) -> Term:
        return fails_to_refine(old, new) or self.wave.terms.false

    # Queries.

    def refute(self, title: str, goals: list[Term]) -> Query:
        failure = None
        for lanes in ([], self.all_lanes)[: 1 + self.wave.counts_lanes]:
            if not (failure := self._ask(title, goals, lanes, replays=True)):
                break
            yield failure
        return failure

    def is_refuted(self, title: str, goals: list[Term], share: float = 1.0) -> bool:
        """Like `refute`, with no use for models."""
        attempts = ([], self.all_lanes)[: 1 + self.wave.counts_lanes]
        return not all(self._ask(title, goals, lanes, share) for lanes in attempts)

    def _ask(
        self, title: str, goals: list[Term], lanes: list[Term], share: float = 1.0, *, replays: bool = False
    ) -> Failure | None:
        wave, queries, limit = self.wave, self._rewrite.queries, 100_000
        if self._state:
            theory = self._rewrite.theory
            goals = list(map(LanePair(self._state, self._source.segment.head).every, goals))
            theory.encodings[self._state].extend()
            self.obligations += theory.encodings[self._state].proof
            limit = theory.limits.guards
        queries.proof.clear()
        answer = queries.decide(
            wave,
            title,
            [self._assumed, *goals],
            [self._lane, *lanes],
            thorough=bool(lanes or self._state) or not wave.counts_lanes,
            limit=limit,
            prefer=REPLAYABLE if replays else None,
            share=share,
        )
        if answer.status == "unsat":
            self.obligations += queries.proof
            return None
        sample = sample_of(wave, answer.model) if answer.status == "sat" and replays else None
        return Failure(REASONS[answer.status], (sample,) if sample else ())


def _encoded_on(event: Instruction) -> Sequence[Kind]:
    """An atomic's `align` is not that of its result, and an answer from outside has no accuracy."""
    return (Kind.VALUE,) if event.opcode == "call" else ()


def _has_terms(value: Value) -> bool:
    return value.type.leaves is not None and not isinstance(value, Literal)


def _is_same_text(new: Value, old: Value) -> bool:
    return isinstance(new, Literal) and spelled(new) == spelled(old)
