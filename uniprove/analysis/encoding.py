"""A function's values as terms, with its loops cut at their headers.

A value in a loop is a function of the trip numbers of the loops around it, and of the lane. Seen from after the
loop, the trip is the one on which the lane left, which all lanes share only if they leave together.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import cache, partial
from typing import Any

from uniprove.analysis.dataflow import Dataflow
from uniprove.analysis.poison import may_not_return, poison_is_fatal
from uniprove.ir.flow import Loop
from uniprove.ir.model import Argument, Block, Instruction, Value
from uniprove.ir.types import CONSTANT, Type
from uniprove.semantics.aggregates import under_fast_math
from uniprove.semantics.arrays import Array
from uniprove.semantics.execution import edges, merged
from uniprove.semantics.program import constant_value, is_local
from uniprove.semantics.shapes import Case
from uniprove.semantics.symbolic import Read, SymbolicWave
from uniprove.semantics.symbolic_launch import SymbolicLaunch
from uniprove.semantics.table import ASSUME, execute
from uniprove.semantics.wave import Elements, Scalar
from uniprove.terms.term import Term

# Dependency chains are as long as the function, so recursion is by generators: each yields the call that it
# needs, as `(method, *arguments)`, and is sent the remembered result.
Recursion = Generator[tuple[Any, ...], Any, Any]


class Encoding(SymbolicWave):
    """Terms are built on demand. `settled` must be a finished pass of data flow in the same mode."""

    def __init__(self, settled: Dataflow, case: Case) -> None:
        self.settled, self.program = settled, settled.groundwork.program
        self.flow, exact = self.program.flow, settled.groundwork.exact
        space = SymbolicLaunch(self.program.launch, case)
        super().__init__(space, self.program.function, exact=exact, follows_rule=exact)
        self.invariants: dict[Loop, list[Term]] = {loop: [] for loop in self.flow.loops}
        self.cut_phis: list[Instruction] = []  # header phis that data flow knows nothing of, as they are met
        self._known: dict[tuple[Any, ...], Any] = {}
        self._running: dict[Block, Term] = {}
        self._faults: dict[Instruction, list[Term]] = {}
        self._fatal = cache(partial(poison_is_fatal, self.program))
        self._current = self.flow.order[0].terminator
        self._raised: list[Term] = []
        self.assumed = self.assumptions()
        self.active = self.terms.true
        self.arguments = [self.promised(self.inputs[a.index], a.attributes) for a in self.signature.arguments]

    def value(self, value: Value, seen_from: Block) -> Elements[Term]:
        found: Elements[Term] = self._resolve(self._seen, value, seen_from)
        return found

    def edges(self, block: Block) -> dict[Block, Term]:
        found: dict[Block, Term] = self._resolve(self._edges, block)
        return found

    def incoming(self, phi: Instruction, origins: Sequence[Block]) -> Elements[Term]:
        """What a phi takes from whichever of `origins` the lane comes from."""
        found: Elements[Term] = self._resolve(self._incoming, phi, tuple(origins))
        return found

    def way(self, origin: Block, join: Block) -> Term:
        """Whether a lane that reaches a join has come from `origin`."""
        found: Term = self._resolve(self._way, origin, join, self.flow.idom[join])
        return found

    def faults(self, instruction: Instruction) -> list[Term]:
        """The conditions under which an instruction is undefined."""
        self._resolve(self._defined, instruction)
        return self._faults.get(instruction, [])

    def arriving(self, block: Block, origins: Sequence[Block]) -> Term:
        ways = (self.leave(self.running(p) & self.edges(p)[block], p, block) for p in origins)
        return self.terms.any(ways)

    def running(self, block: Block) -> Term:
        """Whether the lane runs the block, on the current trips."""
        if block not in self._running:
            chain = [block]
            while self._inherits_lanes(chain[-1]) and self.flow.idom[chain[-1]] not in self._running:
                chain.append(self.flow.idom[chain[-1]])
            top = chain[-1]
            if self._inherits_lanes(top):
                lanes = self._running[self.flow.idom[top]]
            else:
                runs = self.variable(f"runs.{top.name}", 1, top, per_lane=True)
                runs.symbol.axioms = partial(self._running_facts, top, runs)
                lanes = self.space.entered & runs
            self._running |= dict.fromkeys(chain, lanes)
        return self._running[block]

    def reaching(self, instruction: Instruction) -> Term:
        """`running`, with the assumptions that the lane has passed earlier in the block."""
        assert instruction.block
        passed = instruction.block.instructions[: self._place(instruction)]
        return self.running(instruction.block) & self.terms.all(self._facts(passed))

    def variable(self, name: str, width: int, block: Block, *, per_lane: bool) -> Term:
        return self.terms.fresh(name, width, *self.trips(block), *[self.terms.lane] * per_lane)

    def trips(self, block: Block) -> list[Term]:
        return [self.terms.trip(depth) for depth, _ in enumerate(self.flow.enclosing(block), 1)]

    def leave(self, term: Term, origin: Block, destination: Block) -> Term:
        for loop in self.flow.left(origin, destination):
            *outer, trip = self.trips(loop.header)
            parameters = [*outer, *[self.terms.lane] * (loop in self.settled.split)]
            last = self.symbol(loop, f"trip.last.{loop.header.name}", 64, *parameters)
            term = self.terms.substitute(term, {trip: self.terms.apply(last, *parameters)})
        return term

    def compute(
        self,
        instruction: Instruction,
        like: Instruction,
        operands: Callable[[], list[Elements[Term]]],
        operation: Any,
    ) -> tuple[Elements[Term], list[Term]]:
        """Run an operation in the place of `like`. Also gives the conditions under which it is undefined."""
        assert like.block
        self._current = like
        inputs = operands()
        self._current, self._raised, self.active = like, [], self.running(like.block)
        return execute(self, operation, instruction, inputs), self._raised

    # What operations ask of a wave.

    def undefined_if(self, condition: Term, cause: str) -> None:
        self._raised.append(condition)

    def choice(self, width: int) -> Term:
        return self._result("choice", width, per_lane=True)

    def undef(self, width: int) -> Scalar[Term]:
        # Each use of a value made from undef may see another, which arbitrary poison keeps from cancelling out.
        return Scalar(self._result("undef", width, per_lane=True), self._result("undef", 1, per_lane=True))

    def function(
        self, name: str, width: int, operands: Sequence[Term], compute: Callable[..., Array] | None
    ) -> Term:
        if self.exact or not operands or self._current.block is None:
            return super().function(name, width, operands, compute)
        # The premise is only that one execution of one operation gives equal bits for equal operands.
        name = f"{self._current.name} {name}"
        return super().function(name, width, [*self.trips(self._current.block), *operands], compute)

    def unmodelled(
        self, instruction: Instruction, operands: Sequence[Elements[Term]], what: str
    ) -> Elements[Term]:
        return self._opaque(
            instruction, per_lane=instruction in self.settled.divergent or not instruction.block
        )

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
        trips = [] if unchanging else self.trips(instruction.block)

        def contents(width: int, *, poison: bool) -> Term:
            name = "memory" if unchanging else instruction.name
            key = (name, space, width, poison, len(words), leaf.bits) if space is not None else object()
            symbol = self.symbol(key, name + ".poison" * poison, width)
            if space is not None:
                self.reads[symbol] = Read(space, len(trips), poison)
            return self.terms.apply(symbol, *trips, *words)

        spoilt = instruction in self.settled.groundwork.poison
        return Scalar(contents(leaf.bits, poison=False), contents(1, poison=True) if spoilt else None)

    def _result(self, name: str, width: int, *, per_lane: bool) -> Term:
        return self.variable(name, width, self._current.block or self.flow.order[0], per_lane=per_lane)

    def _opaque(self, instruction: Instruction, *, per_lane: bool) -> Elements[Term]:
        spoilt = instruction in self.settled.groundwork.poison or instruction.block is None
        return [
            Scalar(
                self._result(instruction.name, leaf.bits, per_lane=per_lane),
                self._result(f"{instruction.name}.poison", 1, per_lane=per_lane) if spoilt else None,
            )
            for leaf in instruction.type.leaves or ()
        ]

    # Which lanes run a block.

    def _place(self, instruction: Instruction) -> int:
        assert instruction.block
        return self.flow.position[instruction] - self.flow.position[instruction.block.instructions[0]]

    def _states_fact(self, instruction: Instruction) -> bool:
        if self.program.operations.get(instruction) is ASSUME:
            return True
        keys = instruction.attributes.keys()
        return bool(keys and keys & {"range", "!range"} and keys & {"noundef", "!noundef"})

    def _facts(self, instructions: Sequence[Instruction]) -> Iterator[Term]:
        for instruction in filter(self._states_fact, instructions):
            yield from (~fault for fault in self.faults(instruction))

    def _is_landmark(self, block: Block) -> bool:
        found: bool = self._resolve(self._landmark_at, block) is block
        return found

    def _inherits_lanes(self, block: Block) -> bool:
        if block not in self.flow.idom or not self.flow.always_follows(block):
            return False
        return not (self._is_landmark(block) or self._is_landmark(self.flow.idom[block]))

    def _running_facts(self, block: Block, runs: Term, thorough: bool) -> Iterator[Term]:
        flow, here = self.flow, self.space.entered & runs
        stops = (
            n for n, instruction in enumerate(block.instructions) if may_not_return(self.program, instruction)
        )
        loop, above = flow.headed_by(block), flow.idom.get(block)
        yield here.implies(self.terms.all(self._facts(block.instructions[: next(stops, None)])))
        if loop:
            yield here.implies(self.terms.all(self.invariants[loop]))
        if above is None:
            yield runs
            return
        landmark = self._resolve(self._landmark_at, above)
        passed = self.running(landmark) & self.terms.all(self._facts(landmark.instructions))
        yield here.implies(self.leave(passed, landmark, block))
        if thorough:
            comes = self.leave(self.running(above), above, block) & self._resolve(self._entry, block)
            if loop in self.settled.split:
                yield here.implies(comes)
            else:
                goes_on = self.symbol(("on", loop), f"makes.trip.{block.name}", 1) if loop else None
                yield here.eq(comes & self.terms.apply(goes_on, *self.trips(block)) if goes_on else comes)

    # The recursive part.

    def _resolve(self, *call: Any) -> Any:
        known = self._known
        stack = [] if call in known else [(call, call[0](*call[1:]))]
        answer = None
        while stack:
            try:
                needed = stack[-1][1].send(answer)
            except StopIteration as finished:
                answer = known[stack.pop()[0]] = finished.value
                continue
            answer = known.get(needed)
            if needed not in known:
                stack.append((needed, needed[0](*needed[1:])))
        return known[call]

    def _landmark_at(self, block: Block) -> Recursion:
        """The nearest dominator that has something to say: the entry, a header, or one with assumptions."""
        if (
            block not in self.flow.idom
            or self.flow.headed_by(block)
            or any(map(self._states_fact, block.instructions))
        ):
            return block
        return (yield self._landmark_at, self.flow.idom[block])

    def _seen(self, value: Value, block: Block) -> Recursion:
        if isinstance(value, Argument):
            return self.arguments[value.index]
        if not (isinstance(value, Instruction) and value.block):
            self._current = block.terminator
            return constant_value(self, value)
        elements = yield self._defined, value
        home = value.block
        return [Scalar(*(word and self.leave(word, home, block) for word in element)) for element in elements]

    def _defined(self, instruction: Instruction) -> Recursion:
        block = instruction.block
        assert block
        if instruction.opcode == "phi":
            elements = under_fast_math(self, instruction, (yield self._phi, instruction))
        else:
            local = {}
            for operand in filter(is_local, instruction.operands):
                local[operand] = yield self._seen, operand, block

            def operands() -> list[Elements[Term]]:
                return [local[v] if v in local else constant_value(self, v) for v in instruction.operands]

            operation = self.program.operations[instruction]
            elements, self._faults[instruction] = self.compute(instruction, instruction, operands, operation)
        if self.exact and instruction in self._fatal(block):
            return [Scalar(element.bits) for element in elements]
        return elements

    def _phi(self, phi: Instruction) -> Recursion:
        assert phi.block
        loop, uniform = self.flow.headed_by(phi.block), phi not in self.settled.divergent
        start = None
        if not loop:
            elements = yield self._incoming, phi, tuple(self.flow.entering(phi.block))
            if not uniform or not any(word and word.varies for element in elements for word in element):
                return elements
        elif (steps := _linear_steps(self, phi, loop)) is not None:
            start = yield self._incoming, phi, tuple(self.flow.entering(phi.block))
            stride = [Scalar(start[0].bits.like(0))]
            for carried, step in steps:
                inputs = []
                for operand in step.operands:
                    inputs.append(stride if operand is carried else (yield self._seen, operand, phi.block))
                stride, _ = self.compute(step, step, inputs.copy, self.program.operations[step])
        self._current = phi
        elements = self._opaque(phi, per_lane=not uniform)
        if start:
            bits = start[0].bits + self.trips(phi.block)[-1].resize(phi.type.bits) * stride[0].bits
            elements = elements if uniform and bits.varies else [Scalar(bits, elements[0].poison)]
        if loop and not uniform:
            self.cut_phis.append(phi)
        return elements

    def _incoming(self, phi: Instruction, origins: tuple[Block, ...]) -> Recursion:
        block, result = phi.block, None
        assert block
        top = block if self.flow.index[origins[0]] >= self.flow.index[block] else self.flow.idom[block]
        values = dict(zip(phi.blocks, phi.operands, strict=True))
        for origin in origins:
            elements = yield self._seen, values[origin], block
            result = merged((yield self._way, origin, block, top), elements, result) if result else elements
        return result or []

    def _way(self, origin: Block, block: Block, top: Block) -> Recursion:
        """Whether a lane that runs `top` goes on to take the edge from `origin` to `block`."""
        taken = (yield self._path, origin, top) & (yield self._edges, origin)[block]
        return self.leave(taken, origin, block)

    def _path(self, block: Block, top: Block) -> Recursion:
        if block is top:
            return self.terms.true
        above = self.flow.idom[block]
        return self.leave((yield self._path, above, top), above, block) & (yield self._entry, block)

    def _entry(self, block: Block) -> Recursion:
        """Whether a lane that runs the block's immediate dominator goes on to the block."""
        if self.flow.always_follows(block):
            return self.terms.true
        result = self.terms.false
        for origin in self.flow.entering(block):
            result |= yield self._way, origin, block, self.flow.idom[block]
        return result

    def _edges(self, block: Block) -> Recursion:
        terminator = block.terminator
        if terminator.opcode == "unmodelled":
            way = self.variable(f"way.from.{block.name}", 32, block, per_lane=True)
            return {successor: way.eq(n) for n, successor in enumerate(self.flow.successors[block])}
        values = {}
        for operand in terminator.operands:
            values[operand] = yield self._seen, operand, block
        return edges(terminator, values.__getitem__, self.terms.true)


def _linear_steps(encoding: Encoding, phi: Instruction, loop: Loop) -> list[tuple[Value, Instruction]] | None:
    """If each trip adds the same amount to a header phi: each addition, with the operand that carries it."""
    flow = encoding.flow

    def in_loop(value: Value) -> bool:
        return isinstance(value, Instruction) and value.block is not None and flow.contains(loop, value.block)

    value, *others = {v for v, origin in zip(phi.operands, phi.blocks, strict=True) if origin in loop.latches}
    if others or phi.type.kind not in ("int", "pointer") or phi.type.bits > 64:
        return None
    steps: list[tuple[Value, Instruction]] = []
    while value is not phi:
        if not isinstance(value, Instruction) or value.opcode not in ("add", "sub", "getelementptr", "copy"):
            return None
        carried = list(filter(in_loop, value.operands))
        if len(carried) != 1 or (value.opcode != "add" and carried[0] is not value.operands[0]):
            return None
        steps.append((carried[0], value))
        value = carried[0]
    return steps[::-1]
