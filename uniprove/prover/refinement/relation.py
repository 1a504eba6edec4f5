"""How the target's values stand to the source's, and so how they are written in the source's terms."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from uniprove.ir.model import Block, Instruction, Value, is_local, name_of
from uniprove.prover.encoding import Encoding
from uniprove.prover.refinement.forms import spelled
from uniprove.prover.refinement.rewrite import Rewrite, Undecided
from uniprove.prover.refinement.undef import possibly_undef
from uniprove.semantics.program import constant_value, has_undef
from uniprove.semantics.wave import Elements
from uniprove.terms.term import Term


class Relation:
    """A value takes the terms of the one that it refines, unless it is among those with their own."""

    def __init__(self, rewrite: Rewrite) -> None:
        self._source, self._target = rewrite.source, rewrite.target
        self.home: dict[Block, Block] = {}  # for each block of the target, the source's cut before it
        self.refines: dict[Value, Value] = {}
        self.own_terms: set[Value] = set()  # pure, and with no counterpart or less often poison than it
        self._computed: dict[tuple[Encoding, Value], tuple[Elements[Term], list[Term]]] = {}

    def is_like(self, new: Value, old: Value) -> bool:
        if is_local(new):
            return self.refines.get(new) is old
        return not is_local(old) and spelled(new) == spelled(old)

    def forget(self, values: Iterable[Instruction]) -> None:
        lost = set(values)
        self.own_terms -= lost
        self.refines = {new: old for new, old in self.refines.items() if new not in lost}
        self._computed = {key: terms for key, terms in self._computed.items() if key[1] not in lost}

    def faults(self, encoding: Encoding, new: Instruction) -> list[Term]:
        """The conditions under which an instruction with terms of its own is undefined."""
        self._compute_all(encoding, new)
        return [fault for fault in self._computed[encoding, new][1] if fault.value != 0]

    def terms(self, encoding: Encoding, value: Value, seen_from: Block) -> Elements[Term]:
        self._compute_all(encoding, value)
        return self._known_terms(encoding, value, seen_from)

    def _compute_all(self, encoding: Encoding, value: Value) -> None:
        needed: dict[Instruction, int] = {}
        pending = [value]
        while pending:
            new = pending.pop()
            is_new = new not in needed and (encoding, new) not in self._computed
            if is_new and new in self.own_terms and isinstance(new, Instruction):
                needed[new] = self._target.flow.position[new]
                pending += new.operands
        for new in sorted(needed, key=needed.__getitem__):
            self._computed[encoding, new] = self._compute(encoding, new)

    def _known_terms(self, encoding: Encoding, value: Value, seen_from: Block) -> Elements[Term]:
        if isinstance(value, Instruction) and value.block and value in self.own_terms:
            return encoding.seen(self._computed[encoding, value][0], self.home[value.block], seen_from)
        old = self.refines.get(value) if is_local(value) else value
        if old is None:
            raise Undecided(f"{name_of(value)} has no counterpart in the source")
        # The source may take one value for an undef, but the target could take another at each use.
        if has_undef(old) or old in self._undef:
            raise Undecided("a changed value depends on undef")
        return encoding.value(old, seen_from) if is_local(old) else constant_value(encoding, old)

    @cached_property
    def _undef(self) -> set[Value]:
        return possibly_undef(self._source)

    def _compute(self, encoding: Encoding, new: Instruction) -> tuple[Elements[Term], list[Term]]:
        assert new.block
        home = self.home[new.block]
        operands = [self._known_terms(encoding, operand, home) for operand in new.operands]
        return encoding.compute(new, home.terminator, operands.copy, self._target.operations[new])
