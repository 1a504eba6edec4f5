"""Reads of the target that give a part of what one of the source does."""

from __future__ import annotations

from uniprove.ir.model import Constant, Instruction, Value
from uniprove.ir.types import Type, integer, vector
from uniprove.prover.refinement.lockstep.lemmas import Lemmas
from uniprove.prover.refinement.lockstep.likeness import Likeness
from uniprove.prover.refinement.relation import Case
from uniprove.semantics.attributes import Kind, kind_of
from uniprove.semantics.narrowing import Narrowing, narrowing
from uniprove.terms.bdd import Bdd

_MAX_TRIED = 6


def as_part_of_a_read(likeness: Likeness, lemmas: Lemmas, new: Instruction, lanes: Bdd) -> Narrowing | None:
    """Gives it the terms of that part. Its alignment is left to check."""
    assert new.block
    source, point = likeness.source, lemmas.point(new.block)
    operation = likeness.target.operations[new]
    on_values = {
        key for key in new.attributes if kind_of(key) is Kind.VALUE and (new.callee or key != "align")
    }
    if on_values - {"noundef", "!noundef"}:
        return None
    olds = [
        old
        for old, row in source.operations.items()
        if row is operation
        and old.flags == new.flags
        and likeness.has_same_token(new, old)
        and likeness.is_in_same_loop(new, old)
        and lemmas.is_in_place(new, old, lanes)
        and not lanes & likeness.overwritten(new, old)
        and on_values <= old.attributes.keys()
        and not any(likeness.attributes.of_instruction(new, old, () if new.callee else (Kind.VALUE,)))
    ]

    def by_form(after: Value, before: Value) -> bool:
        return not lanes & likeness.doubt(after, before)

    def by_solver(after: Value, before: Value) -> bool:
        return lemmas.refines(after, before, point)

    unmatched = [old for old in olds if old.type != new.type and old not in lemmas.taken]
    for refines, tried in ((by_form, olds), (by_solver, unmatched[:_MAX_TRIED])):
        for old in tried:
            if found := narrowing(new, old, refines):
                parts = _extracted(old, new.type, found.elements)
                likeness.relation.own_terms.update((new, *parts))
                likeness.relation.cases[new] = [Case(likeness.bdds.true, parts[-1])]
                lemmas.taken.add(old)
                return found
    return None


def _extracted(old: Instruction, kind: Type, elements: list[int]) -> list[Instruction]:
    """Instructions that are in neither function, of which the last gives these elements."""
    index, name = integer(32), f"a part of {old.name}"
    count = old.type.scalar.bits * (old.type.count or 1) // kind.scalar.bits
    whole = Instruction(vector(kind.scalar, count), name, "bitcast", [old], old.block)
    if not kind.count:
        operands: list[Value] = [whole, Constant(index, tuple(elements))]
        return [whole, Instruction(kind, name, "extractelement", operands, old.block)]
    operands = [whole, whole, Constant(vector(index, kind.count), tuple(elements))]
    return [whole, Instruction(kind, name, "shufflevector", operands, old.block)]
