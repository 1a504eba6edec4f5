"""Going through the target, and holding each effect and each loop against the source's next."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from uniprove.ir.flow import Loop
from uniprove.ir.model import Block, Instruction, is_local
from uniprove.prover.refinement.alignment import Pairing
from uniprove.prover.refinement.attributes import Obligations, require_none, unmet
from uniprove.prover.refinement.forms import same_operation
from uniprove.prover.refinement.lockstep.lemmas import Lemmas, Point
from uniprove.prover.refinement.lockstep.likeness import Likeness, overlaps
from uniprove.prover.refinement.lockstep.trace import Entry, Step, ending_with, is_effect, is_read
from uniprove.prover.refinement.lockstep.values import Values
from uniprove.prover.refinement.relation import Case, Relation
from uniprove.prover.refinement.rewrite import Rewrite, Undecided
from uniprove.semantics.attributes import Kind, passes_a_scalar
from uniprove.semantics.effects import NONE
from uniprove.semantics.operation import describe
from uniprove.semantics.pointers import STORE
from uniprove.semantics.table import flags_refine, operation_of
from uniprove.terms.bdd import Bdd


class Lockstep:
    def __init__(
        self, rewrite: Rewrite, pairing: Pairing, relation: Relation, attributes: Obligations
    ) -> None:
        self._rewrite, self._source, self._target = rewrite, rewrite.source, rewrite.target
        self._pairing, self._relation, self._attributes = pairing, relation, attributes
        self.likeness = likeness = Likeness(rewrite, relation, attributes)
        self.lemmas = Lemmas(rewrite, likeness)
        self._values = Values(likeness, self.lemmas, pairing.values)
        self._old, self._new, self._trace = likeness.old, likeness.new, likeness.trace
        self._carried: dict[Instruction, Instruction] = {}  # the induction hypothesis, by header phi

    def check(self) -> set[str]:
        """Gives the premises that it has used. Raises `Undecided` unless the target refines the source."""
        flow = self._target.flow
        self._take_arguments()
        for block in flow.order:
            lanes = self._enter(block)
            for new in block.instructions:
                if is_effect(self._target, new):
                    self._match_effect(new, lanes)
                elif new is not block.terminator and not (new.opcode == "phi" and flow.headed_by(block)):
                    self._values.add(new, lanes)
            self._leave(block, lanes)
            for loop in ending_with(flow, block):
                self._repeat(loop)
        for step, lanes in list(self._trace.pending(self.likeness.bdds.true)):
            self._require_none(
                lanes, self._start_of(self._loop_around(step)), f"the source's {step} is left out"
            )
        return self._values.premises

    def _take_arguments(self) -> None:
        pairs = list(zip(self._target.function.arguments, self._source.function.arguments, strict=True))
        self._relation.refines.update(pairs)
        for new, old in pairs:
            if any(unmet(new.attributes, old.attributes, None, _ALL_BUT_VALUES)):
                self._values.require_attributes(new, new.attributes, self._start_of(None), new.name)

    # Blocks.

    def _start_of(self, loop: Loop | None) -> Point:
        """For a loop of the source, or for the whole function."""
        block = loop.header if loop else self._source.flow.order[0]
        return Point(self._old.of[block], block, block.instructions[0])

    def _loop_around(self, step: Step) -> Loop | None:
        if isinstance(step.what, Instruction):
            return self._source.flow.loop_of.get(step.what.block or self._source.flow.order[0])
        return step.what.loop.parent if isinstance(step.what, Entry) else step.what

    def _enter(self, block: Block) -> Bdd:
        flow, lanes = self._target.flow, self._new.enter(block)
        if loop := flow.headed_by(block):
            return self._enter_loop(loop, lanes)
        around = self.likeness.loops[flow.loop_of.get(block)]
        if any(map(self._needs_its_guard, block.instructions)):
            for guard in self._values.counterparts.guards_near(around, lanes):
                if self._are_same(lanes, guard, around, decisive=False):
                    lanes = self._new.of[block] = guard
                    break
        twins = self._values.counterparts.twins(around, lanes)
        twin = next((it for it in twins if self._trace.is_due(it.instructions[0], lanes)), None)
        self._relation.home[block] = twin or self._start_of(around).view
        if twin is None:
            self._relation.among[block] = lanes.given(self._start_of(around).lanes)
        return lanes

    def _needs_its_guard(self, new: Instruction) -> bool:
        operation = self._target.operations.get(new)
        is_seen = is_effect(self._target, new) or is_read(self._target, new)
        return is_seen or bool(operation and operation.effects.convergent)

    def _are_same(self, lanes: Bdd, guard: Bdd, around: Loop | None, *, decisive: bool) -> bool:
        """From now on, if they are."""
        apart, start = lanes ^ guard, self._start_of(around)
        if apart - start.lanes or not self.lemmas.rules_out(
            apart, start, "other lanes run it", decisive=decisive
        ):
            return False
        self._trace.impossible |= apart
        return True

    def _require_none(self, lanes: Bdd, point: Point, what: str) -> None:
        if lanes - point.lanes or not self.lemmas.rules_out(lanes, point, what, decisive=True):
            raise Undecided(what)
        self._trace.impossible |= lanes

    def _leave(self, block: Block, lanes: Bdd) -> None:
        branch, lemmas = block.terminator, self.lemmas
        if branch.opcode == "unreachable":
            self._require_none(lanes, lemmas.point(block), f"%{block.name} may be reached")
        elif branch.opcode in ("br", "switch"):
            require_none(self._attributes.of_branch(branch, self._branch_like(branch, lanes)))
        if (
            branch.opcode == "switch"
            and isinstance(tested := branch.operands[0], Instruction)
            and tested.block
        ):
            for old in self._values.counterparts.beside(branch, lanes)[:1]:
                lemmas.taken.add(old)
                lemmas.defines(tested, old.operands[0])
        self._new.leave(block)
        if poison := self._new.poisoned_branch(block):
            what = f"%{block.name} may branch on poison"
            if not lemmas.rules_out(lanes & poison, lemmas.point(block), what, decisive=True, about=poison):
                raise Undecided(what)

    def _branch_like(self, new: Instruction, lanes: Bdd) -> Instruction | None:
        """A `br` of the source that the same lanes surely run, on the same condition."""
        for old in self._values.counterparts.beside(new, lanes) if new.attributes and new.operands else ():
            is_due = self.likeness.is_in_same_loop(new, old) and self._trace.is_due(old, lanes)
            if is_due and new.opcode == "br" and self._relation.is_like(new.operands[0], old.operands[0]):
                self.lemmas.taken.add(old)
                return old
        return None

    # Effects.

    def _take(
        self, lanes: Bdd, point: Point, fits: Callable[[Step], bool], what: str
    ) -> list[tuple[Step, Bdd]]:
        """The source's next steps, which must be fit to stand for one of the target in all its lanes."""
        steps = list(self._trace.pending(lanes))
        fitting = [(step, own) for step, own in steps if fits(step)]
        if left := lanes - self.likeness.bdds.any(own for _, own in fitting) - self._trace.impossible:
            other = next(
                (f"the source's {step}" for step, _ in steps if not fits(step)), "anything of the source"
            )
            if not fitting:
                raise Undecided(f"{what} differs from {other}")
            self._require_none(left, point, f"in some lanes, {what} differs from {other}")
        return fitting

    def _take_whole(self, lanes: Bdd, around: Loop | None, fits: Callable[[Step], bool], what: str) -> Step:
        """The one step that just these lanes make next, together."""
        for step, _ in list(self._trace.pending(lanes)):
            is_whole = (
                not step.guard - step.left - self._trace.impossible and self._loop_around(step) is around
            )
            if fits(step) and is_whole and self._are_same(lanes, step.guard, around, decisive=True):
                if [it for it, _ in self._trace.pending(step.guard)] == [step]:
                    return step
                break
        raise Undecided(f"the source has nothing like {what} that the same lanes run next")

    def _match_effect(self, new: Instruction, lanes: Bdd) -> None:
        assert new.block
        operation, relation = self._target.operations.get(new), self._relation
        what = new.name or f"the {describe(new)} in %{new.block.name}"
        if not lanes - self._trace.impossible:
            return

        def fits(step: Step) -> bool:
            return isinstance(step.what, Instruction) and self._may_stand_for(new, step.what)

        if new.opcode != "ret" and (
            operation is None
            or operation.effects.convergent
            or new.opcode == "alloca"
            or passes_a_scalar(new)
        ):
            around = self.likeness.loops[self._target.flow.loop_of.get(new.block)]
            steps = [(self._take_whole(lanes, around, fits, what), lanes)]
        else:
            steps = self._take(lanes, self.lemmas.point(new.block), fits, what)
        cases = []
        for step, own in steps:
            old = step.what
            assert isinstance(old, Instruction)
            point = Point(own, relation.home[new.block], old)
            self._match_operands(new, old, point, what)
            self._trace.advance(step, own)
            cases.append(Case(own, old))
        self._values.take_result(new, cases, lanes)

    def _may_stand_for(self, new: Instruction, old: Instruction) -> bool:
        texts = self._rewrite.texts
        is_same_text = new.opcode != "unmodelled" or texts[new] == texts.get(old) != ""
        is_same_row = self._target.operations.get(new) is self._source.operations.get(old) or bool(new.callee)
        return (
            same_operation(new, old)
            and is_same_row
            and self.likeness.has_same_token(new, old)
            and is_same_text
        )

    def _match_operands(self, new: Instruction, old: Instruction, point: Point, what: str) -> None:
        for value, counterpart in zip(new.operands, old.operands, strict=True):
            self.lemmas.require(value, counterpart, point, f"an operand of {what}")
        if new.opcode == "ret" and self._attributes.adds_to_result():
            stated = self._target.function.return_attributes
            self._values.require_attributes(new.operands[0], stated, point, "the result")
        if not any(self._attributes.of_instruction(new, old)):
            return None
        is_store = self._target.operations.get(new) is STORE
        require_none(
            self._attributes.of_instruction(new, old, (Kind.VALUE,) if is_store or new.callee else ())
        )
        if is_store:
            return self._values.require_alignment(new, old.alignment, new.operands[1], point)
        for operand, stated in zip(new.operands, new.operand_attributes, strict=False):
            self._values.require_attributes(operand, stated, point, f"an operand of {what}")
        if new.name:
            self._values.require_attributes(old, new.attributes, point, what)
        return None

    # Loops.

    def _enter_loop(self, loop: Loop, lanes: Bdd) -> Bdd:
        header, around = loop.header, self.likeness.loops[loop.parent]
        step = self._take_whole(
            lanes, around, lambda it: isinstance(it.what, Entry), f"the loop at %{header.name}"
        )
        assert isinstance(step.what, Entry)
        old = self.likeness.loops[loop] = step.what.loop
        require_none(self._attributes.of_loop(loop, old))
        self._new.of[header], self._relation.home[header] = step.guard, old.header
        self._values.counterparts.twins(old, step.guard)
        found = {phi: self._carried_by(phi, loop, old) for phi in header.phis()}
        self._trace.advance(step, step.guard)
        for phi, carried in found.items():
            self._assume(phi, carried, old)
        return step.guard

    def _carried_by(self, phi: Instruction, loop: Loop, old: Loop) -> Instruction | None:
        """A phi of the source's header, or a function of one, that the target's refines on entry."""
        require_none(self._attributes.of_instruction(phi, None))
        origins = self._target.flow.entering(loop.header), self._source.flow.entering(old.header)
        view = self._start_of(old.parent).view
        for carried in self._pairing.phis.get(phi, ()):
            if self._can_carry(phi, carried, old) and self._receives(phi, carried, *origins, view):
                self.lemmas.taken.add(carried)
                return carried
        return None

    def _can_carry(self, phi: Instruction, carried: Instruction, old: Loop) -> bool:
        phis = list(old.header.phis())
        if carried in phis:
            return (
                carried.type == phi.type and flags_refine(phi, carried) and carried not in self.lemmas.taken
            )
        is_function = (
            carried.opcode != "phi" and operation_of(carried).effects == NONE and not carried.attributes
        )
        has_one_input = [it for it in carried.operands if is_local(it)] == carried.operands[:1] != []
        is_plain = carried.type == phi.type and not phi.flags and carried.block is old.header
        return is_function and has_one_input and is_plain and carried.operands[0] in phis

    def _assume(self, phi: Instruction, carried: Instruction | None, old: Loop) -> None:
        relation = self._relation
        if carried:
            self._carried[phi] = carried
        if carried and carried.opcode == "phi":
            relation.refines[phi] = carried
        else:
            relation.own_terms.update(filter(None, (phi, carried)))
            relation.cases[phi] = [Case(self.likeness.bdds.true, carried)] if carried else []

    def _repeat(self, loop: Loop) -> None:
        old, lanes = self.likeness.loops[loop], self._new.arriving(loop.header, loop.latches)
        assert old
        what = f"the next trip of the loop at %{loop.header.name}"
        step = self._take_whole(lanes, old, lambda it: it.what is old, what)
        for phi in filter(self._carried.__contains__, loop.header.phis()):
            if not self._receives(
                phi, self._carried[phi], loop.latches, old.latches, old.header, decisive=True
            ):
                raise self.lemmas.undecided(f"what {phi.name} receives")
        self._trace.advance(step, step.guard)

    def _receives(
        self,
        phi: Instruction,
        carried: Instruction,
        news: list[Block],
        olds: list[Block],
        view: Block,
        *,
        decisive: bool = False,
    ) -> bool:
        """Whether the hypothesis holds of what the phis take from some edges."""
        old_phi = carried if carried.opcode == "phi" else carried.operands[0]
        assert isinstance(old_phi, Instruction)
        for origin, case in zip(olds, self._old.incoming(old_phi, olds), strict=True):
            for new, old, lanes in overlaps(self._new.incoming(phi, news), [case]):
                point = Point(lanes, view, origin.terminator)
                if carried is old_phi:
                    holds = self.lemmas.refines(new, old, point, decisive=decisive)
                else:
                    image = replace(carried, operands=[old, *carried.operands[1:]], block=view)
                    self._relation.own_terms.add(image)
                    holds = self.lemmas.by_solver(new, image, point, decisive=decisive)
                if not holds:
                    return False
        return True


_ALL_BUT_VALUES = frozenset(Kind) - {Kind.VALUE}
