"""Giving each value of the target a counterpart, or terms of its own, and showing that it is defined."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from uniprove.ir.model import Instruction, Value
from uniprove.prover.refinement.attributes import IN_TERMS, require_none
from uniprove.prover.refinement.forms import latitude, same_operation
from uniprove.prover.refinement.lockstep.counterparts import Counterparts
from uniprove.prover.refinement.lockstep.guards import Truth, is_truth
from uniprove.prover.refinement.lockstep.lemmas import Lemmas, Point
from uniprove.prover.refinement.lockstep.likeness import Likeness
from uniprove.prover.refinement.lockstep.narrowed import as_part_of_a_read
from uniprove.prover.refinement.lockstep.trace import is_read
from uniprove.prover.refinement.relation import Case
from uniprove.prover.refinement.rewrite import Undecided
from uniprove.semantics.attributes import Kind, is_noundef, kind_of
from uniprove.semantics.floats import PREDICATES
from uniprove.semantics.operation import describe
from uniprove.terms.bdd import Bdd

_OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}


class Values:
    def __init__(self, likeness: Likeness, lemmas: Lemmas, hints: Mapping[Instruction, Value]) -> None:
        self._likeness, self._lemmas, self._hints = likeness, lemmas, hints
        self._relation, self._target = likeness.relation, likeness.target
        self.counterparts = Counterparts(likeness, lemmas.taken)
        self.premises: set[str] = set()

    def add(self, new: Instruction, lanes: Bdd) -> None:
        """For an instruction that has no effect."""
        if new.opcode == "phi":
            self._add_phi(new, lanes)
        elif is_read(self._target, new):
            self._add_read(new, lanes)
        elif new.opcode != "alloca":  # which nothing uses
            self._add_function(new, lanes)
        if is_truth(new):
            self._likeness.new.truth(new)

    def take_result(self, new: Instruction, cases: list[Case], lanes: Bdd) -> None:
        """Of an effect, from those of the source that it stands for."""
        if len(cases) == 1:
            self._lemmas.relate(new, cases[0].value)
        elif new.name:
            self._choose(new, cases, lanes)

    def require_attributes(self, new: Value, stated: Mapping[str, str], point: Point, what: str) -> None:
        """That a value is no less defined under attributes that only the target gives it."""
        on_values = {key: text for key, text in stated.items() if kind_of(key) is Kind.VALUE}
        restricted = Instruction(new.type, what, "copy", [new], point.view, attributes=on_values)
        self._relation.own_terms.add(restricted)
        old = self._relation.refines.get(new, new)
        if not (self._lemmas.is_defined(restricted, point) and self._lemmas.keeps(restricted, old, point)):
            raise Undecided(f"only the target states {' '.join(on_values)} of {what}")

    def _add_phi(self, new: Instruction, lanes: Bdd) -> None:
        likeness = self._likeness
        require_none(likeness.attributes.of_instruction(new, None))
        for old in self.counterparts.beside(new, lanes):
            is_due = likeness.is_in_same_loop(new, old) and likeness.trace.is_due(old, lanes)
            if is_due and not lanes & likeness.doubt(new, old):
                return self._lemmas.relate(new, old)
        self._choose(new, likeness.new.cases(new) or [], lanes)
        return None

    def _choose(self, new: Instruction, cases: list[Case], lanes: Bdd) -> None:
        self._relation.own_terms.add(new)
        self._relation.cases[new] = [Case(own.given(lanes), value) for own, value in cases if own]

    def _add_read(self, new: Instruction, lanes: Bdd) -> None:
        assert new.block
        likeness, lemmas = self._likeness, self._lemmas
        likeness.read_at[new] = likeness.trace.progress
        if (
            self._repeats(new, lanes, by_form=True)
            or self._is_covered(new, lanes)
            or self._repeats(new, lanes)
        ):
            return None
        for old in self.counterparts.alike(new, lanes):
            if any(likeness.attributes.of_instruction(new, old)) and lemmas.repeats(new, old, (Kind.VALUE,)):
                return self._require_access(new, old)
        if part := as_part_of_a_read(likeness, lemmas, new, lanes):
            self.premises |= {part.premise} - {""}
            return self.require_alignment(new, part.alignment, new.operands[0], lemmas.point(new.block))
        raise lemmas.undecided(f"{new.name}, which no {describe(new)} of the source matches")

    def _require_access(self, new: Instruction, old: Instruction) -> None:
        assert new.block
        point, stated = self._lemmas.point(new.block), dict(new.attributes)
        if new.opcode == "load":
            self.require_alignment(new, old.alignment, new.operands[0], point)
            stated.pop("align", None)
        for operand, attributes in zip(new.operands, new.operand_attributes, strict=False):
            self.require_attributes(operand, attributes, point, f"an operand of {new.name}")
        self.require_attributes(new, stated, point, new.name)

    def require_alignment(self, new: Instruction, known: int, pointer: Value, point: Point) -> None:
        if new.alignment > known:
            stated = {"align": str(new.alignment)}
            self.require_attributes(pointer, stated, point, f"the address of {new.name or new.opcode}")

    def _is_covered(self, new: Instruction, lanes: Bdd) -> bool:
        """By several reads of the source, as when one is hoisted from both arms of a branch."""
        likeness, cases, left = self._likeness, [], lanes
        for old in self.counterparts.alike(new, lanes):
            assert old.block
            shared = left & likeness.old.of[old.block]
            if (
                shared
                and likeness.is_same_function(new, old)
                and not likeness.is_placed(new)
                and likeness.is_in_same_loop(new, old)
                and likeness.trace.is_due(old, shared)
                and not shared & likeness.overwritten(new, old)
                and not any(
                    shared & likeness.doubt(*pair) for pair in zip(new.operands, old.operands, strict=True)
                )
            ):
                cases.append(Case(shared, old))
                left -= shared
        if not left:
            self._choose(new, cases, lanes)
        return not left

    def _add_function(self, new: Instruction, lanes: Bdd) -> None:
        assert new.block
        likeness, lemmas = self._likeness, self._lemmas
        if self._repeats(new, lanes, by_form=True):
            return
        self._relation.own_terms.add(new)
        is_test = new.opcode in ("icmp", "fcmp") and is_truth(new)
        unmet, may_trap = list(likeness.attributes.of_instruction(new, None, IN_TERMS)), self._may_trap(new)
        if is_test and not unmet and self._decides_alike(new, lanes):
            return
        if (unmet or may_trap or is_test or likeness.is_placed(new)) and self._repeats(new, lanes):
            return
        require_none(iter(unmet))
        if may_trap and not lemmas.is_defined(new, lemmas.point(new.block)):
            raise lemmas.undecided(f"whether {new.name or describe(new)} is defined")
        guesses = [self._hints[new]] if new in self._hints else []
        guesses += self.counterparts.beside(new, lanes)[:1] if is_test else []
        any(lemmas.defines(new, old) for old in guesses if old.type == new.type)

    def _repeats(self, new: Instruction, lanes: Bdd, *, by_form: bool = False) -> bool:
        found = self.counterparts.alike(new, lanes) if by_form else self.counterparts.beside(new, lanes)[:2]
        return any(self._lemmas.repeats(new, old, by_form=by_form) for old in found)

    def _may_trap(self, new: Instruction) -> bool:
        stated = (new.attributes, *new.operand_attributes)
        return self._target.operations[new].effects.may_be_undefined or any(map(is_noundef, stated))

    def _decides_alike(self, new: Instruction, lanes: Bdd) -> bool:
        """Give a comparison the truth of the source's, where that is turned round or run by fewer lanes."""
        likeness = self._likeness
        truth, left, guards = None, lanes, likeness.old.of
        found = [
            (variant, is_opposite, old, guards[old.block])
            for variant, is_opposite in _variants(new)
            for old in self.counterparts.alike(variant, lanes)
            if old.block and same_operation(variant, old) and latitude(new) == latitude(old)
        ]
        for variant, is_opposite, old, guard in sorted(found, key=lambda it: bool(lanes - it[-1])):
            shared = left & guard
            if not (shared and likeness.is_in_same_loop(new, old) and likeness.trace.is_due(old, shared)):
                continue
            for pair in zip(variant.operands, old.operands, strict=True):
                shared -= likeness.doubt(*pair)
            if not shared or likeness.old.may_be_undef(old):
                continue
            holds, poison = likeness.old.truth(old)
            truth = truth or likeness.new.truth(new)
            truth = Truth(
                shared.choose(~holds if is_opposite else holds, truth.holds).given(lanes),
                shared.choose(poison, truth.poison).given(lanes),
            )
            likeness.new.truths[new], left = truth, left - shared
            self._lemmas.taken.add(old)
        return truth is not None


def _variants(test: Instruction) -> Iterator[tuple[Instruction, bool]]:
    """Other ways to write a comparison, and whether each gives the opposite."""
    if test.opcode == "icmp":
        opposite = test.predicate[:-2] + _OPPOSITES[test.predicate[-2:]]
    else:
        opposite = PREDICATES[15 - PREDICATES.index(test.predicate)]
    for predicate in (test.predicate, opposite):
        mirrored = (
            predicate[0] + predicate[1:].translate(str.maketrans("lg", "gl"))
            if predicate != "false"
            else predicate
        )
        yield replace(test, predicate=predicate), predicate == opposite
        yield replace(test, predicate=mirrored, operands=test.operands[::-1]), predicate == opposite
