"""A wave of terms. Each value is written once, for a formal lane, and named lanes are substituted into it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from uniprove.interpreter.samples import argument_leaves, object_address
from uniprove.ir.types import Type
from uniprove.prover.symbolic_launch import SymbolicLaunch
from uniprove.semantics.execution import holds
from uniprove.semantics.pointers import flat_scratch_holds_lane
from uniprove.semantics.program import Program
from uniprove.semantics.wave import Elements, Scalar, Wave, choose, either
from uniprove.terms.arrays import Array
from uniprove.terms.term import Symbol, Term
from uniprove.terms.word import ones


class Read(NamedTuple):
    """An application of this symbol is the contents of memory, or their poison."""

    space: int
    address: int  # which of its arguments
    poison: bool = False


class SymbolicWave(Wave[Term]):
    """With `follows_rule`, a read of an inactive lane is poison; without, it is an unknown value.

    A wave that is `like` another has the same inputs and unknown functions, so their terms can be mixed.
    """

    def __init__(
        self,
        space: SymbolicLaunch,
        program: Program,
        *,
        exact: bool,
        follows_rule: bool,
        like: SymbolicWave | None = None,
    ) -> None:
        self.space, self.terms = space, space.terms
        self.launch, self.geometry, self.exact = space.launch, space.geometry, exact
        self.follows_rule = follows_rule
        self.rule_applied = False
        self.program, self.signature, self.entered = program, program.function, space.entered
        self.flat_scratch_holds_lane = flat_scratch_holds_lane(program.function)
        self.reads: dict[Symbol, Read] = like.reads if like else {}
        self.fixed: dict[str, Term] = like.fixed if like else {}
        # Where the interpreter puts objects, which a model should follow.
        self.usual: dict[Term, int] = like.usual if like else {}
        self._symbols: dict[object, Symbol] = like._symbols if like else {}
        self._summaries: dict[object, Term] = like._summaries if like else {}
        self.inputs: list[Elements[Term]] = like.inputs if like else [[] for _ in self.signature.arguments]
        for index, leaf in () if like else argument_leaves(self.signature):
            self.inputs[index].append(self._argument(index, leaf))

    @property
    def counts_lanes(self) -> bool:
        """Whether anything has looked across lanes, so that facts about a few of them may not be enough."""
        return bool(self._summaries)

    def assumptions(self) -> Term:
        return holds(
            self, {argument.name: self.inputs[argument.index] for argument in self.signature.arguments}
        )

    def unfolded(self, term: Term) -> Term:
        """The term, with a definition in the place of each unknown that has one."""
        return term

    def named_lane(self, name: str) -> Term:
        symbol = self.symbol(name, name, self.terms.lane.width)
        symbol.is_lane = True
        return self.terms.apply(symbol)

    def symbol(self, key: object, name: str, width: int, *parameters: Term) -> Symbol:
        if key not in self._symbols:
            self._symbols[key] = Symbol(name, width, ones(width), parameters)
        return self._symbols[key]

    def shared(self, name: str, width: int) -> Term:
        self.fixed[name] = self.function(name, width, [], None)
        return self.fixed[name]

    def address(self, name: str, pointer: Type, contents: bytes | None = None) -> Term:
        address = self.function(name, pointer.bits, [], None)
        self.usual[address] = object_address(name, pointer)
        return address

    def function(
        self, name: str, width: int, operands: Sequence[Term], compute: Callable[..., Array] | None
    ) -> Term:
        key = (name, width, *(operand.width for operand in operands))
        return self.terms.apply(self.symbol(key, name, width), *operands)

    def by_cases(self, word: Term, case: Callable[[int], Term]) -> Term | None:
        if word.op == "ite" and all(arm.value is not None for arm in word.args[1:]):
            return word.args[0].choose(*(case(arm.upper) for arm in word.args[1:]))
        return None if word.value is None else case(word.value)

    def operands_of(self, word: Term, op: str) -> Sequence[Term]:
        return word.args if word.op == op else ()

    def at(self, word: Term, lane: Term) -> Term:
        return self.terms.at(word, lane)

    def any(self, condition: Term) -> Term:
        return super().any(condition) if condition.varies else condition

    def first(self, condition: Term) -> Term:
        own = self.terms.lane
        if not condition.varies:
            return own.like(0)

        def facts(first: Term, thorough: bool) -> list[Term]:
            return [condition.implies(self.at(condition, first) & first.ule(own))]

        return self._across_lanes("first.lane", own.width, [condition], facts, is_lane=True)

    def ballot(self, condition: Term) -> Term:
        if not condition.varies:
            return condition.sext(self.geometry.size)

        def facts(mask: Term, thorough: bool) -> list[Term]:
            some = self.at(condition, self.first(condition))
            return [mask.bit(self.terms.lane).eq(condition), mask.ne(0).eq(some)]

        return self._across_lanes("ballot", self.geometry.size, [condition], facts)

    def summary(
        self, name: str, word: Term, definition: Callable[[], Term], facts: Callable[[Term], Sequence[Term]]
    ) -> Term:
        def all_facts(result: Term, thorough: bool) -> list[Term]:
            return [*facts(result), result.eq(definition()) if thorough else self.terms.true]

        return self._across_lanes(name, word.width, [word, self.active], all_facts)

    def unspecified(
        self, element: Scalar[Term], condition: Term, key: Sequence[Term], *, poison: bool = True
    ) -> Scalar[Term]:
        self.rule_applied |= condition.value != 0
        if self.follows_rule:
            return Scalar(element.bits, either(element.poison, condition)) if poison else element
        source, index = key
        site, trips = self.execution(source)

        def stale(width: int, part: str) -> Term:
            symbol = self.symbol((part, site, source, self.active, index.width), f"inactive.{part}", width)
            return self.terms.apply(symbol, *trips, index)

        return choose(condition, Scalar(stale(element.bits.width, "bits"), stale(1, "poison")), element)

    def execution(self, source: Term) -> tuple[object, Sequence[Term]]:
        """What tells one read of an inactive lane from another: its place, and its trips."""
        return None, self._trips(source, self.active)

    def unknown(self, width: int, key: Term) -> Scalar[Term]:
        def some(width: int) -> Term:
            return self.terms.apply(Symbol("unknown", width, ones(width)), *self._trips(self.active), key)

        return Scalar(some(width), some(1) if self.exact else None)

    def _argument(self, index: int, leaf: Type) -> Scalar[Term]:
        argument, position = self.signature.arguments[index], len(self.inputs[index])
        name = argument.name + (f"[{position}]" if argument.type.members else "")
        lane = () if self.program.scope_of_argument(argument) >= self.space.scope else (self.terms.lane,)
        bits = self.terms.fresh(name, leaf.bits, *lane)
        may_be_poison = self.exact and "noundef" not in argument.attributes
        return Scalar(bits, self.terms.fresh(f"{name}.poison", 1, *lane) if may_be_poison else None)

    def _trips(self, *words: Term) -> list[Term]:
        free = 0
        for word in words:
            free |= word.free
        return [self.terms.trip(depth) for depth in range(1, free.bit_length()) if free >> depth & 1]

    def _across_lanes(
        self,
        name: str,
        width: int,
        key: Sequence[Term],
        facts: Callable[[Term, bool], Iterable[Term]],
        *,
        is_lane: bool = False,
    ) -> Term:
        """A value that all lanes share, and that is the same wherever `key` is."""
        if (name, *key) not in self._summaries:
            trips = self._trips(*key)
            symbol = Symbol(
                name, width, ones(width), tuple(trips), lambda thorough: facts(result, thorough), is_lane
            )
            result = self._summaries[name, *key] = self.terms.apply(symbol, *trips)
        return self._summaries[name, *key]
