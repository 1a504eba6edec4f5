"""A function's values, and the lanes that run its blocks, as terms about any lane on any trip."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import takewhile

from uniprove.interpreter.shapes import Case
from uniprove.ir.flow import Loop
from uniprove.ir.model import Argument, Block, Instruction, Value, is_local
from uniprove.prover.cut_wave import CutWave
from uniprove.prover.dataflow import Dataflow
from uniprove.prover.induction import linear_steps
from uniprove.prover.poison import frozen_inputs, has_firm_range, may_not_return, poison_is_fatal
from uniprove.prover.recursion import Recursion, Resolver
from uniprove.semantics.attributes import restricted
from uniprove.semantics.effects import Scope
from uniprove.semantics.execution import edges, merged
from uniprove.semantics.floats import under_fast_math
from uniprove.semantics.markers import ASSUME
from uniprove.semantics.operation import Operation
from uniprove.semantics.program import constant_value
from uniprove.semantics.table import execute
from uniprove.semantics.wave import Elements, Scalar
from uniprove.terms.term import Term, TooManyTermsError


class Encoding(CutWave):
    """Terms are built on demand."""

    def __init__(self, settled: Dataflow, case: Case) -> None:
        super().__init__(settled, case)
        self.invariants: dict[Loop, list[Term]] = {loop: [] for loop in self.flow.loops}
        self.cut_phis: list[Instruction] = []  # header phis that data flow knows nothing of, as they are met
        self.fatal_poison: dict[Value, Term] = {}  # left out of a value's terms, since it would be undefined
        self._resolve = Resolver()
        self._running: dict[Block, Term] = {}
        self._faults: dict[Instruction, list[Term]] = {}
        self._fatal = cache(partial(poison_is_fatal, self.program))
        self._frozen_inputs = cache(partial(frozen_inputs, self.program))
        self.assumed = self.assumptions()
        self.active, self._raised = self.terms.true, []
        self.arguments = [
            restricted(self, self.inputs[a.index], a.type, a.attributes) for a in self.signature.arguments
        ]
        self._bad_arguments = self.terms.any(self._raised)

    def value(self, value: Value, seen_from: Block) -> Elements[Term]:
        found: Elements[Term] = self._resolve(self._seen, value, seen_from)
        return found

    def observed(self, value: Value, seen_from: Block) -> Elements[Term]:
        """A value or, for the block's branch, whether it takes each edge."""
        is_branch = value is seen_from.terminator
        if seen_from.terminator.name if is_branch else value.type.leaves is None:
            raise TooManyTermsError  # it has no terms, and nothing would be seen to differ in them
        if is_branch:
            return [Scalar(condition) for condition in self.edges(seen_from).values()]
        return self.value(value, seen_from)

    def on_some_trip(self, value: Value, seen_from: Block) -> Elements[Term]:
        """What is observed, with no formal left but the lane."""
        trips = self.some_trips(seen_from)

        def closed(term: Term) -> Term:
            return self.unfolded(self.terms.substitute(term, trips))

        return [
            Scalar(closed(bits), poison and closed(poison))
            for bits, poison in self.observed(value, seen_from)
        ]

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

    def entry(self, block: Block) -> Term:
        """Whether a lane that runs the block's immediate dominator goes on to the block."""
        found: Term = self._resolve(self._entry, block)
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

    def compute(
        self,
        instruction: Instruction,
        like: Instruction,
        operands: Callable[[], list[Elements[Term]]],
        operation: Operation,
        among: Term | None = None,
    ) -> tuple[Elements[Term], list[Term]]:
        """Run an operation in the place of `like`. Also gives the conditions under which it is undefined."""
        assert like.block
        self._current = like
        inputs = operands()
        self._current, self._raised, self.active = like, [], self.running(like.block)
        self.active &= among or self.terms.true
        return execute(self, operation, instruction, inputs), self._raised

    # Which lanes run a block.

    def _place(self, instruction: Instruction) -> int:
        assert instruction.block
        return self.flow.position[instruction] - self.flow.position[instruction.block.instructions[0]]

    def _states_fact(self, instruction: Instruction) -> bool:
        return self.program.operations.get(instruction) is ASSUME or has_firm_range(instruction)

    def _facts(self, instructions: Iterable[Instruction]) -> Iterator[Term]:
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
        loop, above = flow.headed_by(block), flow.idom.get(block)
        surely_run = takewhile(lambda i: not may_not_return(self.program, i), block.instructions)
        yield here.implies(self.terms.all(self._facts(surely_run)))
        if loop:
            yield here.implies(self.terms.all(self.invariants[loop]))
        if above is None:
            yield runs
            yield here.implies(~self._bad_arguments)
            return
        landmark = self._resolve(self._landmark_at, above)
        passed = self.running(landmark) & self.terms.all(self._facts(landmark.instructions))
        yield here.implies(self.leave(passed, landmark, block))
        if not thorough:
            return
        comes = self.leave(self.running(above), above, block) & self.entry(block)
        if loop in self.settled.split:
            yield here.implies(comes)
        elif loop:
            goes_on = self.symbol(("on", loop), f"makes.trip.{block.name}", 1)
            yield here.eq(comes & self.terms.apply(goes_on, *self.trips(block)))
        else:
            yield here.eq(comes)

    # The recursive part.

    def _landmark_at(self, block: Block) -> Recursion:
        """The nearest dominator that has something to say: the entry, a header, or one with assumptions."""
        states_facts = any(map(self._states_fact, block.instructions))
        if states_facts or block not in self.flow.idom or self.flow.headed_by(block):
            return block
        return (yield self._landmark_at, self.flow.idom[block])

    def _seen(self, value: Value, block: Block) -> Recursion:
        if isinstance(value, Argument):
            return self.arguments[value.index]
        if not (isinstance(value, Instruction) and value.block):
            self._current = block.terminator
            return constant_value(self, value)
        return self.seen((yield self._defined, value), value.block, block)

    def _defined(self, instruction: Instruction) -> Recursion:
        block = instruction.block
        assert block
        if instruction.opcode == "phi":
            elements = under_fast_math(self, instruction, (yield self._phi, instruction))
        elif instruction.opcode == "freeze" and self._may_freeze_an_input(instruction):
            elements = self._opaque(instruction, per_lane=True)
        elif self._is_of_one_wave(instruction):
            elements = self._opaque(instruction, per_lane=instruction in self.settled.divergent)
        elif instruction.opcode == "alloca" and block in self.flow.loop_of:  # a new object on each trip
            per_lane = instruction in self.settled.divergent
            elements = self._opaque(instruction, per_lane=per_lane)
        else:
            local = {}
            for operand in filter(is_local, instruction.operands):
                local[operand] = yield self._seen, operand, block

            def operands() -> list[Elements[Term]]:
                return [local[v] if v in local else constant_value(self, v) for v in instruction.operands]

            operation = self.program.operations[instruction]
            elements, self._faults[instruction] = self.compute(instruction, instruction, operands, operation)
        if self.exact and instruction in self._fatal(block):
            self.fatal_poison[instruction] = self.terms.any(it.poison for it in elements if it.poison)
            return [Scalar(element.bits) for element in elements]
        return elements

    def _is_of_one_wave(self, instruction: Instruction) -> bool:
        """Whether its meaning speaks of one wave, where the question is about several."""
        if self.space.scope is not Scope.BLOCK:
            return False
        effects = self.program.operations[instruction].effects
        return effects.convergent or self.program.scope(instruction) is Scope.WAVE

    def _may_freeze_an_input(self, freeze: Instruction) -> bool:
        return not self.exact and freeze.operands[0] in self._frozen_inputs()

    def _phi(self, phi: Instruction) -> Recursion:
        assert phi.block
        loop, uniform = self.flow.headed_by(phi.block), phi not in self.settled.divergent
        if not loop:
            elements = yield self._incoming, phi, tuple(self.flow.entering(phi.block))
            varies = any(word and word.varies for element in elements for word in element)
            return self._opaque(phi, per_lane=False) if uniform and varies else elements
        bits = yield self._closed_form, phi, loop
        elements = self._cut(phi, loop, per_lane=not uniform)
        return elements if not bits or (uniform and bits.varies) else [Scalar(bits, elements[0].poison)]

    def _cut(self, phi: Instruction, loop: Loop, *, per_lane: bool) -> Elements[Term]:
        if per_lane:
            self.cut_phis.append(phi)
        return self._opaque(phi, per_lane=per_lane)

    def _closed_form(self, phi: Instruction, loop: Loop) -> Recursion:
        """The bits of a header's phi on any trip, if it is an induction variable."""
        steps = linear_steps(self.flow, phi, loop)
        if steps is None:
            return None
        [start] = yield self._incoming, phi, tuple(self.flow.entering(loop.header))
        stride = [Scalar(start.bits.like(0))]
        for carried, step in steps:
            inputs = []
            for operand in step.operands:
                inputs.append(stride if operand is carried else (yield self._seen, operand, loop.header))
            stride, _ = self.compute(step, step, inputs.copy, self.program.operations[step])
        return start.bits + self.trips(loop.header)[-1].resize(phi.type.bits) * stride[0].bits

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
