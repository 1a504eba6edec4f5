"""The fast path: two blocks whose memory operations and calls match one for one, which takes few terms.

Each value of the target either refines one of the source, by its form or by a proof, or is written in the
source's terms. Whatever the outside can see must refine its counterpart.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from functools import partial

from uniprove.ir.model import Block, Instruction, Literal, Value, is_local, name_of
from uniprove.prover.encoding import Encoding
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.proof import HAS_A_MODEL, Failure
from uniprove.prover.refinement.alignment import Alignment
from uniprove.prover.refinement.attributes import IN_TERMS, Obligations
from uniprove.prover.refinement.behaviour import fails_to_refine
from uniprove.prover.refinement.forms import same_operation, shape, spelled
from uniprove.prover.refinement.relation import Relation
from uniprove.prover.refinement.rewrite import Rewrite, Undecided
from uniprove.prover.theory import Goals
from uniprove.results import Obligation
from uniprove.semantics.effects import State
from uniprove.semantics.markers import PHI, TOKENS
from uniprove.semantics.operation import describe
from uniprove.semantics.program import Program
from uniprove.terms.term import Term

# A step gives out each query that fails, as it may hold a counterexample, and goes on when it is asked to.
Step = Generator[Failure, None, None]

_MAX_ALIKE = 16


class Lockstep:
    def __init__(
        self, rewrite: Rewrite, alignment: Alignment, relation: Relation, attributes: Obligations
    ) -> None:
        self._rewrite, self._source, self._target = rewrite, rewrite.source, rewrite.target
        self._alignment, self._relation, self._attributes = alignment, relation, attributes
        self._by_form: dict[object, list[Instruction]] = {}
        self.has_asked = False
        self.obligations: list[Obligation] = []

    def check(self, new_block: Block, old_block: Block) -> Step:
        """Raises `Undecided` unless the block is proved to refine its counterpart."""
        if [self._alignment.cuts.get(block) for block in new_block.successors] != list(old_block.successors):
            raise Undecided(f"%{new_block.name} goes elsewhere than its counterpart")
        ours, theirs = _stretches(self._source, old_block), _stretches(self._target, new_block)
        if len(ours) != len(theirs):
            raise Undecided(f"the memory operations and calls of %{new_block.name} differ")
        for (*old_pure, old_anchor), (*new_pure, new_anchor) in zip(ours, theirs, strict=True):
            for old in old_pure:
                self._by_form.setdefault(self._form(old, self._source), []).append(old)
            for new in new_pure:
                if not self._match_by_form(new):
                    yield from self._add(new, old_anchor, old_pure)
            yield from self._check_anchor(new_anchor, old_anchor)
        for successor in self._target.flow.successors[new_block]:
            for phi in successor.phis():
                if isinstance(old_phi := self._relation.refines.get(phi), Instruction):
                    values = (
                        phi.operands[phi.blocks.index(new_block)],
                        old_phi.operands[old_phi.blocks.index(old_block)],
                    )
                    yield from self._require_refines(
                        *values, old_block.terminator, f"what {phi.name} receives", old_phi.block
                    )

    def forget(self, old_block: Block) -> None:
        """Once a block has been run instead, the source has made its choices there for another purpose."""
        for alike in self._by_form.values():
            alike[:] = [old for old in alike if old.block is not old_block]

    def _check_anchor(self, new: Instruction, old: Instruction) -> Step:
        assert new.block
        what, texts = new.name or f"the {describe(new)} in %{new.block.name}", self._rewrite.texts
        same_token = (
            self._relation.is_like(new.token, old.token)
            if new.token and old.token
            else new.token is old.token
        )
        same_text = new.opcode != "unmodelled" or texts[new] == texts.get(old) != ""
        if not (same_operation(new, old) and same_token and same_text):
            raise Undecided(f"{what} differs from the source's {describe(old)}")
        require_none(self._attributes.of_instruction(new, old))
        for value, counterpart in zip(new.operands, old.operands, strict=True):
            yield from self._require_refines(value, counterpart, old, f"an operand of {what}")
        self._relation.refines[new] = old

    def _form(self, instruction: Instruction, program: Program) -> object:
        """In the source's values and blocks."""
        relation, operation, is_new = self._relation, program.operations[instruction], program is self._target

        def counterpart(value: Value) -> object:
            return spelled(value) if not is_local(value) else relation.refines.get(value) if is_new else value

        assert instruction.block
        block = relation.home[instruction.block] if is_new else instruction.block
        is_placed = operation.effects.convergent or State.CHOICE in operation.effects.reads
        token = instruction.token and counterpart(instruction.token) if operation in TOKENS else None
        operands = tuple(map(counterpart, instruction.operands))
        return operation, shape(instruction), operands, block if is_placed else None, token

    def _match_by_form(self, new: Instruction) -> bool:
        assert new.block
        relation, alike = self._relation, self._by_form.get(self._form(new, self._target), [])
        for old in sorted(alike[-_MAX_ALIKE:], key=lambda old: old.name != new.name):
            assert old.block
            if (
                same_operation(new, old)
                and self._source.flow.dominates(old.block, relation.home[new.block])
                and not any(self._attributes.of_instruction(new, old))
            ):
                relation.refines[new] = old
                if State.CHOICE in self._target.operations[new].effects.reads:
                    alike.remove(old)  # two of the target's may choose differently
                elif new.flags != old.flags or not relation.own_terms.isdisjoint(new.operands):
                    relation.own_terms.add(new)
                return True
        return False

    def _add(self, new: Instruction, anchor: Instruction, beside: Sequence[Instruction]) -> Step:
        """Show that a new instruction is defined, and try to tie it to a value of the source."""
        relation = self._relation
        require_none(self._attributes.of_instruction(new, None, IN_TERMS))
        relation.own_terms.add(new)
        if any(relation.faults(encoding, new) for encoding in self._rewrite.theory.encodings):
            what, goals = new.name or describe(new), partial(self._undefined, new, anchor, beside)
            _require(
                (yield from self._refute(f"{what} is undefined", anchor, goals)), f"that {what} is defined"
            )
        old: Value | None = self._alignment.values.get(new)
        if not (old and old.type == new.type and self._is_at_hand(old, anchor)):
            old = self._wrapped_value(new)
        if old and not (yield from self._prove_refines(new, old, anchor)):
            relation.refines[new] = old
            relation.own_terms.remove(new)

    def _is_at_hand(self, old: Value, anchor: Instruction) -> bool:
        position = self._source.flow.position
        return isinstance(old, Instruction) and old.block is anchor.block and position[old] < position[anchor]

    def _wrapped_value(self, new: Instruction) -> Value | None:
        """The value that an inserted broadcast, and the casts around it, stand for."""
        if new.opcode not in ("call", "trunc", "bitcast", "copy"):
            return None
        value: Value = new
        while value not in self._relation.refines:
            if not isinstance(value, Instruction) or value.opcode == "phi" or not value.operands:
                return None
            value = value.operands[0]
        return self._relation.refines[value] if value.type == new.type else None

    # Proofs.

    def _require_refines(
        self, new: Value, old: Value, point: Instruction, what: str, towards: Block | None = None
    ) -> Step:
        if not self._relation.is_like(new, old):
            _require((yield from self._prove_refines(new, old, point, towards)), what)

    def _prove_refines(
        self, new: Value, old: Value, point: Instruction, towards: Block | None = None
    ) -> Generator[Failure, None, Failure | None]:
        def goals(encoding: Encoding, pair: LanePair) -> list[Term]:
            assert point.block
            before = encoding.value(old, point.block)
            broken = fails_to_refine(before, self._relation.terms(encoding, new, point.block))
            here = encoding.reaching(point)
            if towards:
                here &= encoding.edges(point.block)[towards]
            return [encoding.assumed, pair.first(here), pair.first(broken or encoding.terms.false)]

        if new.type.leaves is None or isinstance(new, Literal) or isinstance(old, Literal):
            raise Undecided(f"unmodelled: an operand of {describe(point)}")
        names = (name_of(value) or "a constant" for value in (new, old))
        return (yield from self._refute(" does not refine ".join(names), point, goals))

    def _undefined(
        self,
        new: Instruction,
        anchor: Instruction,
        beside: Sequence[Instruction],
        encoding: Encoding,
        pair: LanePair,
    ) -> list[Term]:
        here, terms = encoding.reaching(anchor), encoding.terms
        trapping = (old for old in beside if self._source.operations[old].effects.may_be_undefined)
        excused = terms.any(fault for old in trapping for fault in encoding.faults(old))
        undefined = terms.any(self._relation.faults(encoding, new))
        return [encoding.assumed, pair.every(here.implies(~excused)), pair.first(here & undefined)]

    def _refute(
        self, title: str, point: Instruction, goals: Goals
    ) -> Generator[Failure, None, Failure | None]:
        assert point.block
        self.has_asked = True
        refuted = self._rewrite.theory.refute(title, point.block, goals)
        if isinstance(refuted, Failure):
            yield refuted
            return refuted
        self.obligations += refuted
        return None


def require_none(unmet: Iterator[str]) -> None:
    if reason := next(unmet, None):
        raise Undecided(reason)


def _require(failure: Failure | None, what: str) -> None:
    if failure:
        raise Undecided(f"no proof about {what}" if failure.reason == HAS_A_MODEL else failure.reason)


def _stretches(program: Program, block: Block) -> list[list[Instruction]]:
    """Runs of pure instructions, each with the anchor that ends it: an access, a call or the terminator."""
    stretches: list[list[Instruction]] = [[]]
    for instruction in block.instructions:
        operation = program.operations.get(instruction)
        if operation is not PHI:
            stretches[-1].append(instruction)
            if operation and operation.effects.is_ordered:
                stretches.append([])
    return stretches
