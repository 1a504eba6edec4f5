"""Uniformity by data flow: everything is uniform until divergence reaches it."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from heapq import heappop, heappush
from itertools import filterfalse

from uniprove.ir.flow import Loop
from uniprove.ir.model import Block, Constant, Instruction, Literal, Value
from uniprove.prover.poison import possibly_poison
from uniprove.prover.sync_dependence import Point, SyncDependence
from uniprove.semantics.effects import Scope
from uniprove.semantics.program import Program, has_undef


class Groundwork:
    """What does not change from one pass of data flow over a function to the next."""

    def __init__(self, program: Program, *, exact: bool, scope: Scope = Scope.WAVE) -> None:
        self.program, self.exact, self.scope = program, exact, scope

    @cached_property
    def sync_dependence(self) -> SyncDependence:
        return SyncDependence(self.program.flow)

    @cached_property
    def poison(self) -> set[Value]:
        return possibly_poison(self.program, exact=self.exact)

    @cached_property
    def follows(self) -> dict[Instruction, Sequence[Value] | None]:
        found: dict[Instruction, Sequence[Value] | None] = {}
        program, freezes = self.program, ("freeze", "asm.input") if self.exact else ("freeze",)
        for instruction in program.flow.position:
            if instruction.opcode in freezes and instruction.operands[0] in self.poison:
                found[instruction] = None  # each lane makes its own choice
            elif not (instruction.name or instruction.blocks):
                found[instruction] = ()
            elif (row := program.operations.get(instruction)) and row.is_lanewise:
                found[instruction] = instruction.operands  # most are, so they skip the general rule
            else:
                found[instruction] = program.follows(instruction, self.scope)
        return found


class Propagation:
    """Divergence as it spreads. A terminator is divergent if threads may part there."""

    def __init__(self, groundwork: Groundwork) -> None:
        self.groundwork = groundwork
        # Each divergent value's cause: an operand, a branch, a loop that lanes leave apart, or nothing.
        self.divergent: dict[Value, Value | Loop | None] = {}
        self.split: dict[Loop, Instruction] = {}  # lanes may leave these on different trips, for this branch
        self.roots: list[Instruction] = []  # where it was stopped
        self._flow = groundwork.program.flow
        self._causes: dict[Instruction, Value | Loop | None] = {}
        self._joined: set[Point] = set()
        self._queue: list[int] = []  # positions
        program = groundwork.program
        for instruction, operands in groundwork.follows.items():
            if operands is None:
                self._enqueue(instruction, None)
        for value in [
            *(a for a in program.function.arguments if program.scope_of_argument(a) < groundwork.scope),
            *filter(_may_differ_by_lane, filterfalse(self._flow.position.__contains__, self._flow.users)),
        ]:
            self.divergent[value] = None
            for user in self._flow.users.get(value, ()):
                if value in (groundwork.follows[user] or ()):
                    self._enqueue(user, value)

    def steps(self, exempt: Container[Instruction]) -> Iterator[Instruction]:
        """Gives each instruction that divergence reaches. It stops there if that is `exempt` by then."""
        flow, follows, causes, queue = self._flow, self.groundwork.follows, self._causes, self._queue
        position, users, in_order = flow.position, flow.users, list(flow.position)
        while queue:
            instruction = in_order[heappop(queue)]
            yield instruction
            if instruction in exempt:
                self.roots.append(instruction)
                continue
            self.divergent[instruction] = causes[instruction]
            for user in users.get(instruction, ()):  # `_enqueue`, without the cost of a call for each edge
                if user not in causes and instruction in (follows[user] or ()):
                    causes[user] = instruction
                    heappush(queue, position[user])
            if instruction.block and instruction is instruction.block.instructions[-1]:
                self._part(instruction.block)

    def _enqueue(self, instruction: Instruction, cause: Value | Loop | None) -> None:
        if instruction not in self._causes:
            self._causes[instruction] = cause
            heappush(self._queue, self._flow.position[instruction])

    def _part(self, block: Block) -> None:
        """Lanes may go different ways from here."""
        for point, splits in self.groundwork.sync_dependence.after(block, self.split):
            if isinstance(point, Loop) and splits:
                self._split(point, block.terminator)
            elif point not in self._joined:
                self._joined.add(point)
                self._join(point, block.terminator)

    def _split(self, loop: Loop, branch: Instruction) -> None:
        self.split[loop] = branch
        for definition, use in self.groundwork.program.escapes[loop]:
            if definition in (self.groundwork.follows[use] or ()):
                self._enqueue(use, loop)

    def _join(self, point: Point, branch: Instruction) -> None:
        block = point.header if isinstance(point, Loop) else point
        edges = set(point.latches if isinstance(point, Loop) else self._flow.entering(block))
        for phi in block.phis():
            if phi not in self._causes:
                incoming = (
                    value for value, edge in zip(phi.operands, phi.blocks, strict=True) if edge in edges
                )
                if len({value.elements if isinstance(value, Constant) else value for value in incoming}) > 1:
                    self._enqueue(phi, branch)


class Dataflow(Propagation):
    """A finished pass, in which the `exempt` instructions are taken to be uniform."""

    def __init__(self, groundwork: Groundwork, exempt: Container[Instruction] = ()) -> None:
        super().__init__(groundwork)
        for _ in self.steps(exempt):
            pass

    def leaves_apart(self, definition: Block, use: Block) -> Loop | None:
        """A loop between a definition and its use that threads may leave on different trips."""
        return next((loop for loop in self._flow.left(definition, use) if loop in self.split), None)

    def is_uniform_at(self, value: Value, at: Block) -> bool:
        """Whether the threads that run a block together agree on a value."""
        defined_in = value.block if isinstance(value, Instruction) else None
        return value not in self.divergent and not (defined_in and self.leaves_apart(defined_in, at))


def _may_differ_by_lane(constant: Value) -> bool:
    """One that the reader does not follow may hold the address of a thread-local variable."""
    return has_undef(constant) or (isinstance(constant, Literal) and bool(constant.type.leaves))
