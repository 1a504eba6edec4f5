"""Running a segment from a symbolic state, with its inner loops unrolled.

Each lane has a trace of events. What the outside answers, and what memory holds afterwards, are unknown
functions of the lane and of its epoch, the length of its trace. So equal traces get equal answers.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from uniprove.ir.flow import Loop
from uniprove.ir.model import Block, Instruction, Value, is_local
from uniprove.ir.types import CONSTANT, FLAT, GLOBAL, PRIVATE, SHARED, Type
from uniprove.prover.refinement.alignment import Segment
from uniprove.prover.refinement.behaviour import Behaviour, Event, Store
from uniprove.prover.refinement.rewrite import Undecided
from uniprove.prover.symbolic import Read, SymbolicWave
from uniprove.semantics.attributes import OF_AN_ACCESS
from uniprove.semantics.execution import MaskedExecution, merged
from uniprove.semantics.operation import Operation, describe, effect
from uniprove.semantics.pointers import (
    ALLOCA,
    LOAD,
    STORE,
    constants_lie_apart,
    is_in_an_alloca,
    never_in_a_run,
)
from uniprove.semantics.program import Program
from uniprove.semantics.wave import Elements, Meeting, Scalar, choose
from uniprove.terms.arrays import Array
from uniprove.terms.term import Symbol, Term
from uniprove.terms.word import joined

_MAX_WORDS = 6000
_MAX_EVENTS, EPOCH_BITS = 200, 8  # an epoch must not wrap
_SAME_MEMORY = {FLAT: GLOBAL, GLOBAL: GLOBAL, CONSTANT: GLOBAL, SHARED: SHARED, PRIVATE: PRIVATE}


def is_event(operation: Operation) -> bool:
    """A `.sync` operation is one only when it meets lanes elsewhere, and says so itself."""
    return not operation.effects.pure and operation not in (LOAD, STORE, ALLOCA)


@dataclass(frozen=True)
class Side:
    """One function's segment, and the state in which it starts."""

    program: Program
    segment: Segment
    cuts: Container[Block]
    lanes: Term
    live_in: Callable[[Value], Elements[Term]]


@dataclass(frozen=True)
class Reading:
    """How a run takes what is not determined. By default each choice is free."""

    choices: Sequence[Term] | None = None  # to pick from, in turn; with none of the right width, zero
    schedules: Sequence[Term] | None = None  # likewise; with none, lanes stay together
    undef_is_poison: bool = False
    poison_loads: Container[Value] = ()  # these find poison where the lane has not stored


FREE = Reading()


class SymbolicRuns(SymbolicWave):
    """Both sides run in one of these, and so share inputs, memory and unknown functions."""

    may_stop = False  # some event of the source may not return

    def behaviour(self, side: Side, bound: int, reading: Reading = FREE) -> Behaviour:
        function = side.program.function
        if function.return_type.leaves is None:
            raise Undecided(f"unmodelled: a result of type {function.return_type}")
        self.begin(reading)
        execution = _Unrolled(self, side, bound)
        if side.segment.head is side.program.flow.order[0]:
            execution.run(side.lanes)
        else:
            execution.run_from(side.segment.head, side.lanes)
        poison = [
            Scalar(self.constant(0, leaf.bits), self.terms.true) for leaf in function.return_type.leaves
        ]
        self.current.returned = poison if execution.returned is None else execution.returned
        return self.current

    def begin(self, reading: Reading = FREE) -> None:
        self.current = Behaviour(self.terms.false, self.terms.false, self.constant(0, EPOCH_BITS))
        self._reading = reading

    def reaches(self, epoch: Term) -> Term:
        """Whether the lane's events so far have returned. What comes after one that does not is nothing."""
        if not self.may_stop:
            return self.terms.true
        return epoch.ule(self.function("events that return", EPOCH_BITS, [self.terms.lane], None))

    def initial_byte(self, space: int, epoch: Term, address: Term, version: object = None) -> Scalar[Term]:
        own = [self.terms.lane] if space in (FLAT, PRIVATE) else []  # a flat pointer may be private

        def contents(name: str, width: int) -> Term:
            symbol = self.symbol((name, space, version), f"{name}.{space}", width)
            self.reads[symbol] = Read(space, 0, poison=width == 1)
            later = self.symbol((name, space, version, "later"), f"later.{name}.{space}", width)
            return self._at_epoch(epoch, symbol, later, address, *own)

        return Scalar(contents("memory", 8), contents("memory.poison", 1))

    # What operations ask of a wave.

    def undefined_if(self, condition: Term, cause: str) -> None:
        if not self.current.may_be_waiting:
            self.current.undefined |= self.active & condition & self.reaches(self.current.epoch)

    def choice(self, width: int) -> Term:
        choices, options = self.current.choices, self._reading.choices
        if options is None:
            choices.append(self.terms.fresh("choice", width, self.terms.lane))
        else:
            fitting = [option for option in options if option.width == width]
            choices.append(fitting[len(choices) % len(fitting)] if fitting else self.constant(0, width))
        return choices[-1]

    def schedule(self) -> Term:
        schedules, options = self.current.schedules, self._reading.schedules
        if options is None:
            schedules.append(self.terms.fresh("schedule", self.geometry.size, self.terms.lane))
        else:
            schedules.append(
                options[min(len(schedules), len(options) - 1)] if options else super().schedule()
            )
        return schedules[-1]

    def function(
        self, name: str, width: int, operands: Sequence[Term], compute: Callable[..., Array] | None
    ) -> Term:
        result = super().function(name, width, operands, compute)
        if compute is never_in_a_run:
            self.current.allocation_faults.append(result)
        return result

    def undef(self, width: int) -> Scalar[Term]:
        if self._reading.undef_is_poison:
            return Scalar(self.constant(0, width), self.terms.true)
        return super().undef(width)

    def unspecified(
        self, element: Scalar[Term], condition: Term, key: Sequence[Term], *, poison: bool = True
    ) -> Scalar[Term]:
        self.current.reads_inactive |= self.active & condition
        return super().unspecified(element, condition, key, poison=poison)

    def unmodelled(
        self, instruction: Instruction, operands: Sequence[Elements[Term]], what: str
    ) -> Elements[Term]:
        raise Undecided(f"unmodelled: {what}")

    def outside(
        self, instruction: Instruction, operands: Sequence[Elements[Term]], *, effect: bool
    ) -> Elements[Term]:
        return self._event(instruction, operands, self.active)

    def met(
        self,
        instruction: Instruction,
        operands: Sequence[Elements[Term]],
        meeting: Meeting[Term],
        result: Elements[Term],
    ) -> Elements[Term]:
        if meeting.happens.value == 0:
            return result
        answers = self._event(instruction, operands, self.active & meeting.happens)
        return [choose(meeting.decides, *pair) for pair in zip(answers, result, strict=True)]

    def load(self, instruction: Instruction, address: Term, leaf: Type) -> Scalar[Term]:
        space, size, current = instruction.operands[0].type.space, -(-leaf.bits // 8), self.current
        memory = self._access(instruction, space, address, size)
        # Other lanes' stores may show, so what lies under the lane's own is known only for the same history.
        history = tuple(store for store in current.stores if store.memory == memory != PRIVATE)
        pieces = []
        for place in (address + n for n in range(size)):
            if space == CONSTANT:
                self._undefined_where("is not constant", place)
            before = self.initial_byte(space, current.epoch, place, history or None)
            if instruction in self._reading.poison_loads:
                before = Scalar(before.bits, self.terms.true)
            pieces.append(current.byte_at(memory, current.epoch, place, before, locals_too=True)[1])
        bits = joined([piece.bits for piece in pieces])
        value, poison = bits.low(leaf.bits), self.terms.any(piece.poison for piece in pieces if piece.poison)
        # Part of a byte is defined only if a store of that type wrote it.
        return Scalar(value, poison | bits.ne(self._in_whole_bytes(value)))

    def store(self, instruction: Instruction, address: Term, element: Scalar[Term]) -> None:
        value, pointer = instruction.operands
        size, current = -(-element.bits.width // 8), self.current
        memory = self._access(instruction, pointer.type.space, address, size)
        if pointer.type.space == CONSTANT:
            raise Undecided("unmodelled: a store to constant memory")
        self._undefined_where(f"read-only.{memory}.{size}", address)
        stored = Scalar(self._in_whole_bytes(element.bits), element.poison)
        current.stores.append(
            Store(memory, self.active, current.epoch, address, stored, is_in_an_alloca(pointer), value)
        )

    def _event(
        self, instruction: Instruction, operands: Sequence[Elements[Term]], lanes: Term
    ) -> Elements[Term]:
        current, leaves = self.current, instruction.type.leaves
        if instruction.opcode == "unmodelled" or instruction.token or leaves is None:
            token = "the convergence token of " if instruction.token else ""
            raise Undecided(f"unmodelled: {token}{describe(instruction)}")
        if len(current.events) >= _MAX_EVENTS:
            raise Undecided("too many calls and atomics to follow")
        epoch = current.epoch
        current.events.append(Event(instruction, lanes, epoch, list(operands)))
        current.epoch = epoch + lanes.zext(EPOCH_BITS)

        def answer(name: str, width: int) -> Term:
            return self.function(name, width, [epoch, self.terms.lane], None)

        spoilt = self.constant(instruction in self._reading.poison_loads, 1)
        return [
            Scalar(answer(f"answer.{n}", leaf.bits), answer(f"answer.{n}.poison", 1) | spoilt)
            for n, leaf in enumerate(leaves)
        ]

    def _at_epoch(self, epoch: Term, first: Symbol, later: Symbol, address: Term, *own: Term) -> Term:
        before = self.terms.apply(first, address, *own)
        if epoch.value == 0:
            return before
        return epoch.eq(0).choose(before, self.terms.apply(later, address, epoch, self.terms.lane))

    def _in_whole_bytes(self, bits: Term) -> Term:
        spare = -bits.width % 8  # LLVM does not say what these hold
        return self.function("spare bits", spare, [bits], None).concat(bits) if spare else bits

    def _undefined_where(self, unknown_property: str, address: Term, context: object = None) -> None:
        """Only an access of the source, since the same event, can show that an address does not have it."""
        first, later = (
            self.symbol((unknown_property, context, address.width, n), unknown_property, 1) for n in range(2)
        )
        self.current.allocation_faults.append(self._at_epoch(self.current.epoch, first, later, address))
        self.undefined_if(self.current.allocation_faults[-1], unknown_property)

    @cached_property
    def _spaces(self) -> set[int]:
        return set()

    def _access(self, instruction: Instruction, space: int, address: Term, size: int) -> int:
        self._spaces.add(space)
        if space not in _SAME_MEMORY or (FLAT in self._spaces and self._spaces & {SHARED, PRIVATE}):
            raise Undecided(f"unmodelled: memory in address spaces {sorted(self._spaces)} together")
        memory = space if space == CONSTANT and constants_lie_apart(self.launch) else _SAME_MEMORY[space]
        for n in range(size):
            self._undefined_where(f"unmapped.{memory}", address + n)
        for key in filter(instruction.attributes.__contains__, OF_AN_ACCESS):
            # These relate pairs of accesses, so one vouches for another only after the same stores.
            context = instruction.opcode, tuple(it for it in self.current.stores if it.memory == memory)
            self._undefined_where(f"breaks {key} {instruction.attributes[key]} {size}", address, context)
        return memory


class _Unrolled(MaskedExecution[Term]):
    wave: SymbolicRuns

    def __init__(self, wave: SymbolicRuns, side: Side, bound: int) -> None:
        super().__init__(wave, side.program, wave.inputs)
        self._side, self._bound = side, bound
        found = ((i, self.operations[i]) for i in side.segment.instructions if i in self.operations)
        self.operations = {i: replace(row, run=effect) if is_event(row) else row for i, row in found}

    def value(self, value: Value) -> Elements[Term]:
        if value not in self.values and is_local(value):
            self.values[value] = self._side.live_in(value)
        return super().value(value)

    def cross(self, origin: Block, destination: Block, lanes: Term) -> None:
        if destination not in self._side.cuts:
            return super().cross(origin, destination, lanes)
        exits, incoming = self.wave.current.exits, self.wave.current.incoming
        exits[destination] = exits[destination] | lanes if destination in exits else lanes
        for phi in destination.phis():
            incoming[phi] = merged(
                lanes, self.value(phi.operands[phi.blocks.index(origin)]), incoming.get(phi)
            )
        return None

    def repeats(self, loop: Loop, trips: int, mask: Term) -> bool:
        if trips >= self._bound:
            self.wave.current.outlasting.append((mask, self.wave.current.undefined))
        return trips < self._bound

    def computed(self, instruction: Instruction, elements: Elements[Term]) -> None:
        current = self.wave.current
        current.values[instruction] = self.wave.active, elements
        row, is_source = self.operations.get(instruction), self.program is self.wave.program
        if row and row.effects.convergent and is_source and self.wave.may_stop:
            current.may_be_waiting |= any(event.lanes is not self._side.lanes for event in current.events)
        current.words += (element.bits for element in elements)
        if len(current.words) > _MAX_WORDS:
            raise Undecided("unbounded loop" if self.program.flow.loops else "too large to encode whole")
