"""How the target's values stand to the source's, and so how they are written in the source's terms."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from uniprove.ir.model import Block, Instruction, Value, is_local, name_of
from uniprove.prover.encoding import Encoding
from uniprove.prover.recursion import Recursion, Resolver
from uniprove.prover.refinement.forms import spelled
from uniprove.prover.refinement.rewrite import Rewrite, Undecided
from uniprove.prover.refinement.undef import possibly_undef
from uniprove.semantics.execution import merged
from uniprove.semantics.floats import under_fast_math
from uniprove.semantics.program import constant_value, has_undef
from uniprove.semantics.table import operation_of
from uniprove.semantics.wave import Elements, Scalar
from uniprove.terms.bdd import Bdd
from uniprove.terms.term import Term


class Atom(NamedTuple):
    """A bit of a value of either side; with None, whether it is poison. Of a terminator, a way out."""

    value: Value
    bit: int | None


class Case(NamedTuple):
    lanes: Bdd
    value: Value


class Relation:
    """A value takes the terms of the one that it refines, unless it is among those with their own."""

    def __init__(self, rewrite: Rewrite) -> None:
        self._source, self._target = rewrite.source, rewrite.target
        # For each block of the target, one of the source that its lanes run, on the same trips.
        self.home: dict[Block, Block] = {}
        self.among: dict[Block, Bdd] = {}  # which of its home's lanes run it, if not all
        self.refines: dict[Value, Value] = {}
        self.own_terms: set[Value] = set()  # with no counterpart, or less often poison than it
        # Of those, the ones that are one of several values of either side. With no case, any value.
        self.cases: dict[Value, list[Case]] = {}
        self._resolve = Resolver()

    def is_like(self, new: Value, old: Value) -> bool:
        if is_local(new):
            return self.refines.get(new) is old
        return not is_local(old) and spelled(new) == spelled(old)

    def faults(self, encoding: Encoding, new: Instruction) -> list[Term]:
        """The conditions under which an instruction with terms of its own is undefined."""
        return [fault for fault in self._resolve(self._computed, encoding, new)[1] if fault.value != 0]

    def terms(self, encoding: Encoding, value: Value, seen_from: Block) -> Elements[Term]:
        """For a value of either side."""
        found: Elements[Term] = self._resolve(self._seen, encoding, value, seen_from)
        return found

    def condition(self, encoding: Encoding, lanes: Bdd, seen_from: Block) -> Term:
        found: Term = self._resolve(self._condition, encoding, lanes, seen_from)
        return found

    @cached_property
    def _undef(self) -> set[Value]:
        return possibly_undef(self._source)

    def _is_old(self, value: Value) -> bool:
        if isinstance(value, Instruction) and value.block:
            return value in self._source.flow.position
        return not is_local(value) or value in self._source.function.arguments

    def _seen(self, encoding: Encoding, value: Value, seen_from: Block) -> Recursion:
        if isinstance(value, Instruction) and value.block and value in self.own_terms:
            elements, _ = yield self._computed, encoding, value
            return encoding.seen(elements, self.home.get(value.block, value.block), seen_from)
        old = value if self._is_old(value) else self.refines.get(value)
        if old is None:
            raise Undecided(f"{name_of(value)} has no counterpart in the source")
        # The source may take one value for an undef, but the target could take another at each use.
        if has_undef(old) or old in self._undef:
            raise Undecided("a changed value depends on undef")
        return encoding.value(old, seen_from) if is_local(old) else constant_value(encoding, old)

    def _computed(self, encoding: Encoding, new: Instruction) -> Recursion:
        assert new.block
        home, operands = self.home.get(new.block, new.block), []
        if new in self.cases:
            return (yield from self._chosen(encoding, new, home)), []
        for operand in new.operands:
            operands.append((yield from self._seen(encoding, operand, home)))
        operation, among = self._target.operations.get(new) or operation_of(new), None
        if operation.effects.convergent and new.block in self.among:
            among = yield self._condition, encoding, self.among[new.block], home
        return encoding.compute(new, home.terminator, operands.copy, operation, among)

    def _chosen(self, encoding: Encoding, new: Instruction, home: Block) -> Recursion:
        result = None
        for lanes, value in self.cases[new]:
            elements = yield from self._seen(encoding, value, home)
            result = (
                merged((yield self._condition, encoding, lanes, home), elements, result)
                if result
                else elements
            )
        if result is None:
            result = [
                Scalar(*(encoding.variable(new.name, width, home, per_lane=True) for width in (leaf.bits, 1)))
                for leaf in new.type.leaves or ()
            ]
        return under_fast_math(encoding, new, result) if new.opcode == "phi" else result

    def _condition(self, encoding: Encoding, lanes: Bdd, seen_from: Block) -> Recursion:
        if not lanes.rank:
            return encoding.terms.true if lanes else encoding.terms.false
        assert isinstance(lanes.atom, Atom)
        value, bit = lanes.atom
        if isinstance(value, Instruction) and value.blocks and value.opcode != "phi":
            raise Undecided(f"unmodelled: {value.predicate}")
        if is_local(value) and self._is_old(value):  # the target only branches on it, if it may be undef
            [(bits, poison)] = encoding.value(value, seen_from)
        else:
            [(bits, poison)] = yield from self._seen(encoding, value, seen_from)
        holds = poison or encoding.terms.false if bit is None else bits.extract(bit, 1)
        high = yield self._condition, encoding, lanes.high, seen_from
        return holds.choose(high, (yield self._condition, encoding, lanes.low, seen_from))
