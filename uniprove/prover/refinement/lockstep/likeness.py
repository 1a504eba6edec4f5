"""Where a value of the target refines one of the source by its form alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from uniprove.ir.flow import Loop
from uniprove.ir.model import Constant, Instruction, Undefined, Value, is_local
from uniprove.prover.refinement.attributes import Obligations
from uniprove.prover.refinement.forms import latitude, operand_orders, same_operation, shape
from uniprove.prover.refinement.lockstep.guards import Guards, is_truth
from uniprove.prover.refinement.lockstep.trace import Progress, Trace, is_effect, is_read
from uniprove.prover.refinement.relation import Case, Relation
from uniprove.prover.refinement.rewrite import Rewrite
from uniprove.semantics.attributes import UNIFORM_MARKS, Kind, restricts
from uniprove.semantics.effects import State
from uniprove.semantics.floats import ROUNDING, may_pass_on
from uniprove.semantics.pointers import LOAD, STORE
from uniprove.semantics.table import flags_refine
from uniprove.terms.bdd import Bdd, Bdds

_MAX_DEPTH = 48

Part = tuple[Value, Value, Bdd]  # a value of the target, one of the source, and where the first must refine


class Likeness:
    """What is known of the two sides so far. Each answer is about lanes that have computed both values."""

    def __init__(self, rewrite: Rewrite, relation: Relation, attributes: Obligations) -> None:
        self.source, self.target = rewrite.source, rewrite.target
        self.relation, self.attributes, self.bdds = relation, attributes, Bdds()
        self.old = Guards(self.source, self.bdds, poison=rewrite.prover.settled.groundwork.poison)
        self.new = Guards(self.target, self.bdds, source=self.old, refines=relation.refines)
        self.trace = Trace(self.old)
        self.loops: dict[Loop | None, Loop | None] = {None: None}  # the source's, by the target's
        self.read_at: dict[Instruction, Progress] = {}
        # Float operations of the source that may give an operand as it is, and have been taken to do so; and
        # those that the target has been taken to repeat. One result cannot be both.
        self._passing: set[Instruction] = set()
        self._repeated: set[Instruction] = set()
        self._doubts: dict[tuple[Value, Value], Bdd] = {}

    def doubt(self, new: Value, old: Value, depth: int = 0) -> Bdd:
        """Where `new` is not known to refine `old`."""
        if self.relation.is_like(new, old) or _is_poison(old):
            return self.bdds.false
        if (new, old) not in self._doubts:
            found = self.bdds.true
            if new.type == old.type and is_truth(new):
                ours, theirs = self.old.truth(old), self.new.truth(new)
                found = (ours.holds ^ theirs.holds | theirs.poison) - ours.poison
                found = self.bdds.true if self.old.may_be_undef(old) or self.new.may_be_undef(new) else found
            for rest, parts in self.breakdowns(new, old) if depth < _MAX_DEPTH and found else ():
                for after, before, lanes in parts:
                    if found - rest:
                        rest |= lanes & self.doubt(after, before, depth + 1)
                if not (found := found & rest):
                    break
            self._doubts[new, old] = found
        return self._doubts[new, old]

    def mixed_choices(self, *, in_terms: bool) -> Iterator[str]:
        """Terms take all operations of a kind for one function, so there the target may keep none."""
        kept = [new for new in self.target.operations if "nsz" in new.flags or new.opcode in ROUNDING]
        for old in self._passing:
            is_alike = ("nsz" in new.flags if "nsz" in old.flags else new.opcode in ROUNDING for new in kept)
            if old in self._repeated or (in_terms and any(is_alike)):
                yield f"unmodelled: {old.name} is folded in only some places"

    def learn(self, new: Value, old: Value, lanes: Bdd) -> None:
        self._doubts[new, old] = self.doubt(new, old) - lanes

    def breakdowns(self, new: Value, old: Value) -> Iterator[tuple[Bdd, list[Part]]]:
        """Ways in which `new` refines `old` if some parts do, each with the lanes that it leaves out."""
        if new.type != old.type:
            return
        if (
            isinstance(new, Instruction)
            and isinstance(old, Instruction)
            and self.is_same_function(new, old)
            and not self.is_placed(new)
            and latitude(new) == latitude(old)
        ):
            for operands in operand_orders(new):
                yield self.overwritten(new, old), self.by_operand(operands, old)
        news, olds, always = self._new_cases(new, old), self._old_cases(new, old), self.bdds.true
        if news is not None or olds is not None:
            is_select = isinstance(new, Instruction) and new.opcode == "select" and news is not None
            unchosen = ~self.bdds.any(lanes for lanes, _ in news or ()) if is_select else self.bdds.false
            news, olds = news or [Case(always, new)], olds or [Case(always, old)]
            if unchosen and isinstance(old, Instruction) and old.opcode == "select":
                unchosen &= self.bdds.any(lanes for lanes, _ in olds)
            is_like = self.relation.is_like
            news = [case for case in news if not is_like(case.value, old)]
            yield unchosen, overlaps(news, [case for case in olds if not is_like(new, case.value)])

    def by_operand(self, operands: Sequence[Value], old: Instruction) -> list[Part]:
        return [(*pair, self.bdds.true) for pair in zip(operands, old.operands, strict=True)]

    def is_same_function(self, new: Instruction, old: Instruction, excused: Sequence[Kind] = ()) -> bool:
        """Of their operands and, for a read, of memory."""
        operation = self.target.operations.get(new)
        is_same = (
            operation is not None
            and operation is self.source.operations.get(old)
            and new.opcode != "phi"
            and same_operation(new, old)
            and not is_effect(self.target, new)
            and not is_effect(self.source, old)
            and self.has_same_token(new, old)
            and not any(self.attributes.of_instruction(new, old, excused))
        )
        if is_same and (may_pass_on(old) or "nsz" in new.flags):
            self._repeated.add(old)
        return is_same

    def has_same_token(self, new: Instruction, old: Instruction) -> bool:
        if new.token and old.token:
            return self.relation.is_like(new.token, old.token)
        return new.token is old.token

    def is_placed(self, new: Instruction) -> bool:
        """Whether it is more than a function: which lanes run it matters, or it makes a choice."""
        effects = self.target.operations[new].effects
        is_marked = not new.attributes.keys().isdisjoint(UNIFORM_MARKS)
        return effects.convergent or State.CHOICE in effects.reads or new.opcode == "alloca" or is_marked

    def is_in_same_loop(self, new: Instruction, old: Instruction) -> bool:
        assert new.block and old.block
        return self.loops[self.target.flow.loop_of.get(new.block)] is self.source.flow.loop_of.get(old.block)

    def overwritten(self, new: Instruction, old: Instruction) -> Bdd:
        if not is_read(self.target, new):
            return self.bdds.false
        return self.trace.overwritten(old, self.read_at[new])

    def _new_cases(self, new: Value, old: Value) -> list[Case] | None:
        if not isinstance(new, Instruction) or new.block is None:
            return None
        if new.opcode not in ("phi", "select", "copy"):
            return self.relation.cases.get(new) or None
        cases = self.new.cases(new) or self.relation.cases.get(new) or None
        if not (new.flags or restricts(new)):
            return cases
        # What it does to the value that it passes on, the source must do too.
        is_alike = isinstance(old, Instruction) and self.old.cases(old) is not None
        if not (is_alike and isinstance(old, Instruction) and flags_refine(new, old)):
            return None
        return None if any(self.attributes.of_instruction(new, old)) else cases

    def _old_cases(self, new: Value, old: Value) -> list[Case] | None:
        if not isinstance(old, Instruction):
            return None
        if self.source.operations.get(old) is LOAD:
            return self._forwarded(old)
        if (unchanged := may_pass_on(old)) and not (
            isinstance(new, Instruction) and shape(new) == shape(old)
        ):
            self._passing.add(old)
            return [Case(self.bdds.true, unchanged)]
        cases = self.old.cases(old)
        if cases is not None and "nsz" in old.flags:
            is_kept = isinstance(new, Instruction) and "nsz" in new.flags
            (self._repeated if is_kept else self._passing).add(old)
        return cases

    def _forwarded(self, load: Instruction) -> list[Case] | None:
        """What the lane has just stored there."""
        store = self.trace.last_writer(load)
        if not (store and store.block and load.block and self.source.operations.get(store) is STORE):
            return None
        value, pointer = store.operands
        is_same = self.source.flow.dominates(store.block, load.block) and (
            pointer is load.operands[0]
            if is_local(pointer)
            else self.relation.is_like(pointer, load.operands[0])
        )
        return [Case(self.bdds.true, value)] if is_same and value.type == load.type else None


def overlaps(news: list[Case], olds: list[Case]) -> list[Part]:
    """The cases of each side exclude each other."""
    by_lanes = {case.lanes: case for case in olds}
    parts = []
    for new in news:
        for old in [by_lanes[new.lanes]] if new.lanes in by_lanes else olds:
            if lanes := new.lanes & old.lanes:
                parts.append((new.value, old.value, lanes))
    return parts


def _is_poison(value: Value) -> bool:
    return isinstance(value, Constant) and set(value.elements) == {Undefined.POISON}
