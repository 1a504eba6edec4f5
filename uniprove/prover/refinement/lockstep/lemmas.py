"""Proofs that a value of the target refines one of the source, about the smallest parts that differ."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from uniprove.ir.graph import closure
from uniprove.ir.model import Block, Instruction, Literal, Value, is_local, name_of
from uniprove.prover.encoding import Encoding
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.proof import HAS_A_MODEL, Failure
from uniprove.prover.refinement.behaviour import fails_to_refine
from uniprove.prover.refinement.forms import operand_orders
from uniprove.prover.refinement.lockstep.likeness import Likeness, Part
from uniprove.prover.refinement.relation import Atom
from uniprove.prover.refinement.rewrite import Rewrite, Undecided
from uniprove.prover.theory import Tactic
from uniprove.results import Obligation
from uniprove.semantics.attributes import Kind
from uniprove.semantics.effects import State
from uniprove.semantics.wave import Elements
from uniprove.terms.bdd import Bdd
from uniprove.terms.term import Term

_MAX_DEPTH, _MAX_FAILURES, _NEAREST = 120, 8, 24
_TENTATIVE, _DECISIVE = Tactic(depth="guarded", share=0.1), Tactic()


@dataclass(frozen=True)
class Point:
    """Some lanes of the target, on the trips of `view`. The source surely runs `old` in each of them."""

    lanes: Bdd
    view: Block
    old: Instruction

    def within(self, lanes: Bdd) -> Point:
        return Point(self.lanes & lanes, self.view, self.old)


class Lemmas:
    """A question is `decisive` if there is no other way to go on. Only then is a model sought."""

    def __init__(self, rewrite: Rewrite, likeness: Likeness) -> None:
        self._theory, self._likeness, self._source = rewrite.theory, likeness, rewrite.source
        self._relation, self._trace = likeness.relation, likeness.trace
        self.obligations: list[Obligation] = []
        self.failures: list[Failure] = []
        self.has_asked = False
        self.taken: set[Value] = set()  # the source's values that have a counterpart
        self._tried: set[tuple[Value, Value, Bdd | None]] = set()
        self._depth = self._failed_in_a_row = 0

    def point(self, block: Block) -> Point:
        """For the lanes of a block of the target, as far as the source is sure to have come in its home."""
        lanes, home = self._likeness.new.of[block], self._relation.home[block]
        due = (old for old in reversed(home.instructions) if self._trace.is_due(old, lanes))
        return Point(lanes, home, next(due, home.instructions[0]))

    def require(self, new: Value, old: Value, point: Point, what: str) -> None:
        if not self.refines(new, old, point, decisive=True):
            raise self.undecided(what)

    def undecided(self, what: str) -> Undecided:
        reason = self.failures[-1].reason if self.failures else HAS_A_MODEL
        return Undecided(f"no proof about {what}" if reason == HAS_A_MODEL else reason)

    def refines(self, new: Value, old: Value, point: Point, *, decisive: bool = False) -> bool:
        likeness = self._likeness
        if not (doubted := (point.lanes & likeness.doubt(new, old)) - self._trace.impossible):
            return True
        if new.type != old.type or self._depth > _MAX_DEPTH:
            return False
        self._depth += 1
        try:
            if isinstance(new, Instruction) and new.block in self._relation.home and self.defines(new, old):
                return True
            if not decisive and (new, old, doubted) in self._tried:
                return False
            self._tried.add((new, old, doubted))
            if self._by_parts(new, old, point) or self.by_solver(new, old, point, decisive=decisive):
                likeness.learn(new, old, point.lanes)
                return True
            return False
        finally:
            self._depth -= 1

    def defines(self, new: Instruction, old: Value) -> bool:
        """Show that it refines in all the lanes that compute it, so that it can take the source's terms."""
        assert new.block
        lanes = self._likeness.new.of[new.block]
        if new in self._relation.refines or not is_local(old) or (new, old, None) in self._tried:
            return False
        self._tried.add((new, old, None))
        if isinstance(old, Instruction):
            assert old.block
            if any(self._source.flow.left(old.block, self._relation.home[new.block])):
                return False  # it is another value on each trip
            if not self._trace.is_due(old, lanes):
                return False
            if self.repeats(new, old):
                return True
        point = self.point(new.block)
        if not (self._by_cases(new, old, point) or self.by_solver(new, old, point, decisive=False)):
            return False
        self.relate(new, old)
        self._take_the_sources_terms(new)
        return True

    def repeats(
        self, new: Instruction, old: Instruction, excused: Sequence[Kind] = (), *, by_form: bool = False
    ) -> bool:
        """Show that it does what the source surely does, and so is no less defined."""
        assert new.block
        likeness, lanes = self._likeness, self._likeness.new.of[new.block]
        if not (likeness.is_same_function(new, old, excused) and self.is_in_place(new, old, lanes)):
            return False
        if lanes & likeness.overwritten(new, old):
            return False
        # A loop that is yet to be entered has no trip to speak of.
        by_form = by_form or any(
            self._source.flow.left(old.block or new.block, self._relation.home[new.block])
        )
        ways = [likeness.by_operand(operands, old) for operands in operand_orders(new)]
        plain = (parts for parts in ways if all(self._relation.is_like(*part[:2]) for part in parts))
        parts = next(plain, None) or min(ways, key=lambda parts: self._doubts(parts, lanes))
        if self._doubts(parts, lanes) and (by_form or not self._all(parts, self.point(new.block))):
            return False
        self.relate(new, old)
        own = self._relation.own_terms
        is_finer = new.flags != old.flags or any(
            it in own and it in self._relation.refines for it in new.operands
        )
        is_function = likeness.target.operations[new].effects.pure and not likeness.is_placed(new)
        (own.add if is_finer and is_function else self._take_the_sources_terms)(new)
        return True

    def _take_the_sources_terms(self, new: Instruction) -> None:
        """Unless an atom already stands for its own: the source's are more often poison."""
        own, likeness = self._relation.own_terms, self._likeness
        if new in own:
            dependents = likeness.target.downstream([new], own.__contains__)
            if not any(isinstance(it, Atom) and it.value in dependents for it in likeness.bdds.atoms):
                own.discard(new)

    def relate(self, new: Value, old: Value) -> None:
        self._relation.refines[new] = old
        self.taken.add(old)

    def rules_out(
        self, lanes: Bdd, point: Point, title: str, *, decisive: bool, about: Bdd | None = None
    ) -> bool:
        """Show that no lane comes to a condition, unless the source is undefined."""
        trace = self._trace
        if left := lanes - trace.impossible:
            left -= trace.undefined(lanes if about is None else about)

        def goals(encoding: Encoding, pair: LanePair) -> list[Term]:
            return [pair.first(self._relation.condition(encoding, left, point.view))]

        return not left or (trace.has_come_to(left) and self._refute(title, point, goals, decisive=decisive))

    def is_defined(self, new: Instruction, point: Point) -> bool:
        """For an instruction with terms of its own."""

        def goals(encoding: Encoding, pair: LanePair) -> list[Term]:
            return [pair.first(encoding.terms.any(self._relation.faults(encoding, new)))]

        if not any(self._relation.faults(encoding, new) for encoding in self._theory.encodings):
            return True
        return self._refute(f"{new.name or new.opcode} is undefined", point, goals, decisive=True)

    def keeps(self, new: Instruction, value: Value, point: Point) -> bool:
        """Whether an instruction with terms of its own refines a value of either side."""

        def goals(encoding: Encoding, pair: LanePair) -> list[Term]:
            before, after = (self._relation.terms(encoding, it, point.view) for it in (value, new))
            return [pair.first(fails_to_refine(before, after) or encoding.terms.false)]

        return self._refute(f"{new.name} is poison", point, goals, decisive=True)

    def is_in_place(self, new: Instruction, old: Instruction, lanes: Bdd) -> bool:
        assert old.block
        likeness, effects = self._likeness, self._likeness.target.operations[new].effects
        if likeness.is_placed(new) and not likeness.is_in_same_loop(new, old):
            return False
        if effects.convergent and likeness.old.of[old.block] is not lanes:
            return False
        if State.CHOICE in effects.reads and old in self.taken:
            return False  # two of the target's may choose differently
        return self._trace.is_due(old, lanes)

    def _doubts(self, parts: list[Part], lanes: Bdd) -> int:
        lanes -= self._trace.impossible
        return sum(bool(lanes & own & self._likeness.doubt(new, old)) for new, old, own in parts)

    def _all(self, parts: list[Part], point: Point) -> bool:
        return all(self.refines(new, old, point.within(lanes)) for new, old, lanes in parts)

    def _by_cases(self, new: Instruction, old: Value, point: Point) -> bool:
        """Where `repeats` has failed, only a phi, a select or a copy is left to take apart."""
        cases = self._likeness.new.cases(new), self._likeness.old.cases(old)
        return cases != (None, None) and self._by_parts(new, old, point)

    def _by_parts(self, new: Value, old: Value, point: Point) -> bool:
        ways = [parts for rest, parts in self._likeness.breakdowns(new, old) if not rest & point.lanes]
        return bool(ways) and self._all(min(ways, key=lambda parts: self._doubts(parts, point.lanes)), point)

    def by_solver(self, new: Value, old: Value, point: Point, *, decisive: bool) -> bool:
        def goals(encoding: Encoding, pair: LanePair) -> list[Term]:
            before = self._old_terms(encoding, old, point.view)
            broken = fails_to_refine(before, self._relation.terms(encoding, new, point.view))
            facts = encoding.terms.all(self._not_poison(encoding, old, point.view))
            return [pair.first(facts), pair.first(broken or encoding.terms.false)]

        if new.type.leaves is None or isinstance(new, Literal) or isinstance(old, Literal):
            return False
        title = " does not refine ".join(name_of(value) or "a constant" for value in (new, old))
        return self._refute(title, point, goals, decisive=decisive)

    def _old_terms(self, encoding: Encoding, old: Value, view: Block) -> Elements[Term]:
        """The source's `undef` is any value, so a proof holds of each."""
        if old in self._relation.own_terms:
            return self._relation.terms(encoding, old, view)
        return encoding.value(old, view)

    def _not_poison(self, encoding: Encoding, old: Value, view: Block) -> Iterator[Term]:
        """Of what a value is computed from, where poison would have been undefined."""

        def inputs(value: Value) -> list[Value]:
            return value.operands if isinstance(value, Instruction) and value.opcode != "phi" else []

        for value in islice(closure([old], inputs), _NEAREST):
            if isinstance(value, Instruction) and value.block and value in encoding.fatal_poison:
                yield ~encoding.leave(encoding.fatal_poison[value], value.block, view)

    def _refute(
        self, title: str, point: Point, goals: Callable[[Encoding, LanePair], list[Term]], *, decisive: bool
    ) -> bool:
        block = point.old.block
        assert block
        before = block.instructions[: block.instructions.index(point.old)]
        trapping = [old for old in before if self._source.operations[old].effects.pure]
        trapping = [old for old in trapping if self._source.operations[old].effects.may_be_undefined]

        def at_the_point(encoding: Encoding, pair: LanePair) -> list[Term]:
            wanted, reached = (
                goals(encoding, pair),
                encoding.leave(encoding.reaching(point.old), block, point.view),
            )
            lanes = self._relation.condition(
                encoding, point.lanes.given(self._likeness.old.of[block]), point.view
            )
            faults = encoding.terms.any(fault for old in trapping for fault in encoding.faults(old))
            defined = reached.implies(~encoding.leave(faults, block, point.view))
            return [encoding.assumed, pair.every(defined), pair.first(reached & lanes), *wanted]

        if self._failed_in_a_row >= _MAX_FAILURES and not decisive:
            return False
        if self._trace.is_held_up(point.old) or not self._trace.has_come_to(point.lanes):
            return False
        self.has_asked = True
        try:
            refuted = self._theory.refute(
                title, point.view, at_the_point, _DECISIVE if decisive else _TENTATIVE
            )
        except Undecided as undecided:
            refuted = Failure(str(undecided))
        if isinstance(refuted, Failure):
            self.failures.append(refuted)
            self._failed_in_a_row += 1
            return False
        self.obligations += refuted
        self._failed_in_a_row = 0
        return True
