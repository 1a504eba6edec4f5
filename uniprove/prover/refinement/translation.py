"""The values of a target, written in the terms of a source that has the same control flow."""

from __future__ import annotations

from functools import cached_property

from uniprove.ir.model import Block, Instruction, Value, is_local
from uniprove.prover.encoding import Encoding
from uniprove.prover.refinement.behaviour import Undecided
from uniprove.prover.refinement.undef import possibly_undef
from uniprove.semantics.execution import merged
from uniprove.semantics.floats import under_fast_math
from uniprove.semantics.program import Program, constant_value, has_undef
from uniprove.semantics.table import PHI
from uniprove.semantics.wave import Elements
from uniprove.terms.term import Term


class Translation:
    """A value takes the terms of the one that it refines, unless it is among those with their own."""

    def __init__(self, source: Program, target: Program) -> None:
        self._source, self._target = source, target
        self.home = dict(zip(target.flow.order, source.flow.order, strict=True))
        arguments = zip(target.function.arguments, source.function.arguments, strict=True)
        self.refines: dict[Value, Value] = dict(arguments)
        self.own_terms: set[Value] = set()  # open, or less often poison than its counterpart
        self._computed: dict[tuple[Encoding, Value], tuple[Elements[Term], list[Term]]] = {}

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
        old = self.refines[value] if is_local(value) else value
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
        operation = self._target.operations[new]
        if operation is PHI:
            result = None
            for elements, origin in zip(operands, new.blocks, strict=True):
                result = merged(encoding.way(self.home[origin], home), elements, result)
            return under_fast_math(encoding, new, result or []), []
        return encoding.compute(new, home.terminator, operands.copy, operation)
