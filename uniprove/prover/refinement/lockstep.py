"""Refinement between functions with the same control flow, by induction over their execution.

Each value of the target either refines a value of the source, by its form or by a proof, or is open. An open
value is pure, and is written in the source's terms. Whatever the outside can see must refine its counterpart.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from uniprove.interpreter.samples import Sample
from uniprove.ir.model import Block, Instruction, Literal, Value, is_local, name_of
from uniprove.prover.encoding import Encoding
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.refinement import attributes as promises
from uniprove.prover.refinement.behaviour import Undecided, fails_to_refine
from uniprove.prover.refinement.forms import same_effect, shape, spelled, stretches_of
from uniprove.prover.refinement.translation import Translation
from uniprove.prover.uniformity import Goals, Outcome, Prover
from uniprove.results import Obligation
from uniprove.semantics.integers import DIVISIONS
from uniprove.semantics.program import Program
from uniprove.semantics.table import TOKEN, describe
from uniprove.terms.term import Term

# Gives the text of an instruction, from either side, which is all that is known of an unmodelled one.
Spelling = Callable[[Instruction], str]

_MAX_ALIKE = 16


class Blockwise:
    """`after_failure` hears of each proof that fails, with its model if there is one, and may give up."""

    def __init__(
        self,
        source: Program,
        target: Program,
        prover: Prover,
        spell: Spelling,
        after_failure: Callable[[Sample | None], None],
    ) -> None:
        self._source, self._target, self._prover = source, target, prover
        self._spell, self._after_failure = spell, after_failure
        self._translation = Translation(source, target)
        self._home, self._refines = self._translation.home, self._translation.refines
        self._by_form: dict[object, list[Instruction]] = {}
        self._asked = False
        self.proof: list[Obligation] = []

    @property
    def applied_rule(self) -> bool:
        """Whether a proof may rest on the inactive-lane rule."""
        return self._asked and any(encoding.rule_applied for encoding in self._prover.encodings)

    def check(self) -> None:
        """Raise `Undecided` unless the target is proved to refine the source."""
        self._require_none(promises.of_function(self._target, self._source))
        for new, old in self._home.items():
            self._check_block(new, old)
        for loop in self._target.flow.loops:
            for phi in loop.header.phis():
                self._check_incoming(phi)

    def _check_block(self, new_block: Block, old_block: Block) -> None:
        new_phis, old_phis = list(new_block.phis()), list(old_block.phis())
        named = {instruction.name: instruction for instruction in old_block.instructions if instruction.name}
        if [phi.type for phi in new_phis] != [phi.type for phi in old_phis]:
            raise Undecided(f"the phis of %{new_block.name} differ")
        for new, old in zip(new_phis, old_phis, strict=True):
            self._match_phi(new, old)
        ours, theirs = stretches_of(self._source, old_block), stretches_of(self._target, new_block)
        if len(ours) != len(theirs):
            raise Undecided(f"the memory operations and calls of %{new_block.name} differ")
        for (*old_pure, old_anchor), (*new_pure, new_anchor) in zip(ours, theirs, strict=True):
            for old in old_pure:
                self._by_form.setdefault(self._form(self._source, old, lambda value: value), []).append(old)
            for new in new_pure:
                if not self._match_by_form(new):
                    self._open(new, old_anchor, old_pure, named.get(new.name))
            self._check_anchor(new_anchor, old_anchor)

    def _match_phi(self, new: Instruction, old: Instruction) -> None:
        assert new.block
        if not new.flags <= old.flags:
            raise Undecided(f"only the target's {new.name} has {', '.join(sorted(new.flags - old.flags))}")
        self._require_none(promises.of_instruction(self._target, new, old))
        alike = all(self._is_like(a, b) for a, b, _ in self._incoming_pairs(new, old))
        # A header's phi is the induction hypothesis; its incoming values are checked at the end.
        if alike or self._target.flow.headed_by(new.block):
            self._refines[new] = old
        else:
            self._open(new, old, (), old)

    def _incoming_pairs(self, new: Instruction, old: Instruction) -> Iterator[tuple[Value, Value, Block]]:
        olds = dict(zip(old.blocks, old.operands, strict=True))
        for value, origin in zip(new.operands, new.blocks, strict=True):
            yield value, olds[self._home[origin]], self._home[origin]

    def _check_incoming(self, new: Instruction) -> None:
        old = self._refines[new]
        assert isinstance(old, Instruction)
        for value, counterpart, origin in self._incoming_pairs(new, old):
            self._require_refines(value, counterpart, origin.terminator, f"what {new.name} receives")

    def _check_anchor(self, new: Instruction, old: Instruction) -> None:
        assert new.block
        what = new.name or f"the {describe(new)} in %{new.block.name}"
        same_token = self._refines.get(new.token, new.token) is old.token if new.token else not old.token
        same_text = new.opcode != "unmodelled" or self._spell(new) == self._spell(old) != ""
        if not (same_effect(new, old) and same_token and same_text):
            raise Undecided(f"{what} differs from the source's {describe(old)}")
        self._require_none(promises.of_instruction(self._target, new, old))
        for value, counterpart in zip(new.operands, old.operands, strict=True):
            self._require_refines(value, counterpart, old, f"an operand of {what}")
        self._refines[new] = old

    def _form(
        self, program: Program, instruction: Instruction, counterpart: Callable[[Value], Value | None]
    ) -> object:
        operation = program.operations[instruction]
        placed = operation.crosses_lanes or operation is TOKEN or instruction.opcode == "freeze"
        block = instruction.block and self._home.get(instruction.block, instruction.block)
        token = instruction.token and counterpart(instruction.token) if operation is TOKEN else None
        operands = tuple(counterpart(v) if is_local(v) else spelled(v) for v in instruction.operands)
        return shape(instruction), operands, block if placed else None, token

    def _match_by_form(self, new: Instruction) -> bool:
        assert new.block
        alike = self._by_form.get(self._form(self._target, new, self._refines.get), [])
        for old in sorted(alike[-_MAX_ALIKE:], key=lambda old: old.name != new.name):
            assert old.block
            if (
                new.flags <= old.flags
                and self._source.flow.dominates(old.block, self._home[new.block])
                and not any(promises.of_instruction(self._target, new, old))
            ):
                self._refines[new] = old
                if new.opcode == "freeze" or self._target.operations[new] is TOKEN:
                    alike.remove(old)  # two freezes may choose differently
                elif new.flags != old.flags or not self._translation.own_terms.isdisjoint(new.operands):
                    self._translation.own_terms.add(new)
                return True
        return False

    def _is_like(self, new: Value, old: Value) -> bool:
        if is_local(new):
            return self._refines.get(new) is old
        return not is_local(old) and spelled(new) == spelled(old)

    def _open(
        self,
        new: Instruction,
        anchor: Instruction,
        beside: Sequence[Instruction],
        namesake: Instruction | None,
    ) -> None:
        """Show that a new instruction is defined, and try to tie it to a value of the source."""
        if new.opcode != "phi":
            self._require_none(promises.of_instruction(self._target, new, None, promises.MODELLED))
        self._translation.own_terms.add(new)
        if any(self._translation.faults(encoding, new) for encoding in self._prover.encodings):
            what, goals = new.name or describe(new), partial(self._undefined, new, anchor, beside)
            self._require(self._decide(f"{what} is undefined", anchor, goals), f"that {what} is defined")
        position = self._source.flow.position
        is_at_hand = namesake and (new.opcode == "phi" or position[namesake] < position[anchor])
        old = namesake if is_at_hand and namesake and namesake.type == new.type else self._wrapped_value(new)
        if old and self._prove_refines(new, old, anchor).status == "unsat":
            self._refines[new] = old
            self._translation.own_terms.remove(new)

    def _wrapped_value(self, new: Instruction) -> Value | None:
        """The value that an inserted broadcast, and the casts around it, stand for."""
        if new.opcode not in ("call", "trunc", "bitcast", "copy"):
            return None
        value: Value = new
        while value not in self._refines:
            if not isinstance(value, Instruction) or value.opcode == "phi" or not value.operands:
                return None
            value = value.operands[0]
        return self._refines[value] if value.type == new.type else None

    # Proofs.

    def _require_refines(self, new: Value, old: Value, point: Instruction, what: str) -> None:
        if not self._is_like(new, old):
            self._require(self._prove_refines(new, old, point), what)

    def _prove_refines(self, new: Value, old: Value, point: Instruction) -> Outcome:
        def goals(encoding: Encoding, pair: LanePair) -> list[Term]:
            assert point.block
            before = encoding.value(old, point.block)
            broken = fails_to_refine(before, self._translation.terms(encoding, new, point.block))
            here = encoding.reaching(point)
            return [encoding.assumed, pair.first(here), pair.first(broken or encoding.terms.false)]

        if new.type.leaves is None or isinstance(new, Literal) or isinstance(old, Literal):
            raise Undecided(f"unmodelled: an operand of {describe(point)}")
        names = (name_of(value) or "a constant" for value in (new, old))
        return self._decide(" does not refine ".join(names), point, goals)

    def _undefined(
        self,
        new: Instruction,
        anchor: Instruction,
        beside: Sequence[Instruction],
        encoding: Encoding,
        pair: LanePair,
    ) -> list[Term]:
        here, terms = encoding.reaching(anchor), encoding.terms
        divisions = (old for old in beside if old.opcode in DIVISIONS)
        excused = terms.any(fault for old in divisions for fault in encoding.faults(old))
        undefined = terms.any(self._translation.faults(encoding, new))
        return [encoding.assumed, pair.every(here.implies(~excused)), pair.first(here & undefined)]

    def _decide(self, title: str, point: Instruction, goals: Goals) -> Outcome:
        assert point.block
        outcome = self._prover.decide(title, point.block, goals)
        self._asked = True
        self.proof += outcome.proof
        if outcome.status != "unsat":
            self._after_failure(outcome.sample)
        return outcome

    @staticmethod
    def _require(outcome: Outcome, what: str) -> None:
        if outcome.status != "unsat":
            raise Undecided(f"no proof about {what}" if outcome.status == "sat" else outcome.status)

    @staticmethod
    def _require_none(stated: Iterator[str]) -> None:
        if promise := next(stated, None):
            raise Undecided(f"only the target states {promise}")
