"""The wave in which operations run once a function's loops are cut at their headers.

A value in a loop is a function of the lane and of the trip numbers of the loops around it. Seen from after
the loop, the trip is the one on which the lane left, which all lanes share only if they leave together.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from uniprove.interpreter.shapes import Case
from uniprove.ir.flow import Loop
from uniprove.ir.model import Block, Instruction
from uniprove.ir.types import CONSTANT, Type
from uniprove.prover.dataflow import Dataflow
from uniprove.prover.symbolic import Read, SymbolicWave
from uniprove.prover.symbolic_launch import SymbolicLaunch
from uniprove.semantics.wave import Elements, Scalar
from uniprove.terms.arrays import Array
from uniprove.terms.term import Term


class CutWave(SymbolicWave):
    """`settled` must be a finished pass of data flow, and sets the mode."""

    def __init__(self, settled: Dataflow, case: Case) -> None:
        program, exact = settled.groundwork.program, settled.groundwork.exact
        space = SymbolicLaunch(program.launch, case, settled.groundwork.scope)
        super().__init__(space, program, exact=exact, follows_rule=exact)
        self.settled, self.flow = settled, program.flow
        self._current = self.flow.order[0].terminator  # where the running operation stands
        self._raised: list[Term] = []  # the conditions under which it is undefined

    def variable(self, name: str, width: int, block: Block, *, per_lane: bool) -> Term:
        return self.terms.fresh(name, width, *self.trips(block), *[self.terms.lane] * per_lane)

    def trips(self, block: Block) -> list[Term]:
        return [self.terms.trip(depth) for depth, _ in enumerate(self.flow.enclosing(block), 1)]

    def leave(self, term: Term, origin: Block, destination: Block) -> Term:
        for loop in self.flow.left(origin, destination):
            term = self.terms.substitute(term, {self.trips(loop.header)[-1]: self.last_trip(loop)})
        return term

    def last_trip(self, loop: Loop) -> Term:
        parameters = [*self.trips(loop.header)[:-1], *[self.terms.lane] * (loop in self.settled.split)]
        last = self.symbol(loop, f"trip.last.{loop.header.name}", 64, *parameters)
        return self.terms.apply(last, *parameters)

    def trip_bound(self, loop: Loop) -> int | None:
        """The highest number that a trip can have, if the loop is unrolled that far."""
        return None

    def within(self, trip: Term, loop: Loop) -> Term:
        """A trip's number, without the bits that a bound shows to be zero."""
        bound = self.trip_bound(loop)
        return trip if bound is None else trip.low(max(bound.bit_length(), 1)).zext(trip.width)

    def some_trips(self, block: Block) -> dict[Term, Term]:
        """For each loop around a block, one trip that all lanes make together."""
        loops = enumerate(reversed([*self.flow.enclosing(block)]), 1)
        return {
            self.terms.trip(depth): self.within(self.function(f"trip.{depth}", 64, [], None), loop)
            for depth, loop in loops
        }

    def seen(self, elements: Elements[Term], origin: Block, destination: Block) -> Elements[Term]:
        """What `origin` has computed, as `destination` sees it."""
        return [
            Scalar(self.leave(bits, origin, destination), poison and self.leave(poison, origin, destination))
            for bits, poison in elements
        ]

    # What operations ask of a wave.

    def undefined_if(self, condition: Term, cause: str) -> None:
        self._raised.append(condition)

    def choice(self, width: int) -> Term:
        return self._chosen("choice", width)

    def schedule(self) -> Term:
        return self._chosen("schedule", self.geometry.size)

    def undef(self, width: int) -> Scalar[Term]:
        # Each use of a value made from undef may see another. Arbitrary poison keeps two from cancelling out.
        return Scalar(self._chosen("undef", width), self._chosen("undef", 1))

    def function(
        self, name: str, width: int, operands: Sequence[Term], compute: Callable[..., Array] | None
    ) -> Term:
        if self.exact or not operands or self._current.block is None:
            return super().function(name, width, operands, compute)
        # The premise is only that one execution of one operation gives equal bits for equal operands.
        name = f"{self._current.name} {name}"
        return super().function(name, width, [*self.trips(self._current.block), *operands], compute)

    def execution(self, source: Term) -> tuple[object, Sequence[Term]]:
        return self._current, self.trips(self._current.block or self.flow.order[0])

    def unmodelled(
        self, instruction: Instruction, operands: Sequence[Elements[Term]], what: str
    ) -> Elements[Term]:
        # Data flow has not seen a constant expression, or an instruction of a rewrite's target.
        is_foreign = instruction not in self.flow.position
        if is_foreign and instruction.block:
            self.undefined_if(self.terms.true, f"{what} is not modelled")
        return self._opaque(instruction, per_lane=is_foreign or instruction in self.settled.divergent)

    def outside(
        self, instruction: Instruction, operands: Sequence[Elements[Term]], *, effect: bool
    ) -> Elements[Term]:
        if effect or self.program.follows(instruction) is None:
            return self._opaque(instruction, per_lane=True)
        words = [word for operand in operands for element in operand for word in element if word is not None]
        return [self._read(instruction, leaf, words, None) for leaf in instruction.type.leaves or ()]

    def load(self, instruction: Instruction, address: Term, leaf: Type) -> Scalar[Term]:
        own = [self.terms.lane] * (self.program.follows(instruction) is None)
        return self._read(instruction, leaf, [address, *own], instruction.operands[0].type.space)

    def store(self, instruction: Instruction, address: Term, element: Scalar[Term]) -> None:
        """Nothing links a load to a store: each execution of a load may see any memory."""

    def _read(
        self, instruction: Instruction, leaf: Type, words: list[Term], space: int | None
    ) -> Scalar[Term]:
        assert instruction.block
        unchanging = space is not None and (space == CONSTANT or "!invariant.load" in instruction.attributes)
        name, trips = ("memory", []) if unchanging else (instruction.name, self.trips(instruction.block))

        def contents(width: int, *, poison: bool) -> Term:
            key = (name, space, width, poison, len(words), leaf.bits) if space is not None else object()
            symbol = self.symbol(key, name + ".poison" * poison, width)
            if space is not None:
                self.reads[symbol] = Read(space, len(trips), poison)
            return self.terms.apply(symbol, *trips, *words)

        spoilt = instruction in self.settled.groundwork.poison
        return Scalar(contents(leaf.bits, poison=False), contents(1, poison=True) if spoilt else None)

    def _chosen(self, name: str, width: int) -> Term:
        return self.variable(name, width, self._current.block or self.flow.order[0], per_lane=True)

    def _opaque(self, instruction: Instruction, *, per_lane: bool) -> Elements[Term]:
        is_foreign = instruction not in self.flow.position
        spoilt = is_foreign or instruction in self.settled.groundwork.poison
        home = self._current.block if is_foreign else instruction.block
        assert home

        def unknown(name: str, width: int) -> Term:
            return self.variable(name, width, home, per_lane=per_lane)

        name = instruction.name
        return [
            Scalar(unknown(name, leaf.bits), unknown(f"{name}.poison", 1) if spoilt else None)
            for leaf in instruction.type.leaves or ()
        ]
