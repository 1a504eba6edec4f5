"""All that a function does, as terms, with its loops unrolled."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from functools import reduce

from uniprove.interpreter.shapes import Case
from uniprove.ir.flow import Loop
from uniprove.ir.model import Instruction, Value
from uniprove.ir.types import CONSTANT, FLAT, GLOBAL, PRIVATE, SHARED, Type
from uniprove.prover.refinement.attributes import OF_AN_ACCESS
from uniprove.prover.refinement.undef import unwritten_loads
from uniprove.prover.symbolic import Read, SymbolicWave
from uniprove.prover.symbolic_launch import SymbolicLaunch
from uniprove.semantics.execution import MaskedExecution
from uniprove.semantics.pointers import constants_lie_apart, is_in_an_alloca, never_in_a_run
from uniprove.semantics.program import Program
from uniprove.semantics.table import describe
from uniprove.semantics.wave import Elements, Scalar, choose
from uniprove.terms.arrays import Array
from uniprove.terms.term import Term
from uniprove.terms.word import joined

_MAX_INSTRUCTIONS = 6000
_SAME_MEMORY = {FLAT: GLOBAL, GLOBAL: GLOBAL, CONSTANT: GLOBAL, SHARED: SHARED, PRIVATE: PRIVATE}

# Gives the value for a choice, from its number and width; or None to leave it free.
Picker = Callable[[int, int], Term | None]


class Undecided(Exception):
    """One way of checking a rewrite does not apply or did not succeed, for the reason given."""


def fails_to_refine(source: Elements[Term], target: Elements[Term]) -> Term | None:
    broken = []
    for old, new in zip(source, target, strict=True):
        wrong = old.bits.differs(new.bits) if new.poison is None else old.bits.differs(new.bits) | new.poison
        broken.append(wrong if old.poison is None else wrong & ~old.poison)
    return reduce(Term.__or__, broken) if broken else None


@dataclass(frozen=True)
class Store:
    memory: int
    lanes: Term
    address: Term
    element: Scalar[Term]  # of whole bytes
    local: bool  # to an alloca, which no caller sees
    value: Value = field(compare=False)  # the operand that is stored


@dataclass
class Behaviour:
    undefined: Term
    reads_inactive: Term
    returned: Elements[Term] = field(default_factory=list)
    stores: list[Store] = field(default_factory=list)
    # For each loop that is cut short: the lanes that outlast the bound, and what is undefined before that.
    cuts: list[tuple[Term, Term]] = field(default_factory=list)
    choices: list[Term] = field(default_factory=list)
    values: list[Term] = field(default_factory=list)
    allocation_faults: list[Term] = field(default_factory=list)  # to which the interpreter is immune

    def byte_at(
        self, memory: int, address: Term, before: Scalar[Term], *, locals_too: bool
    ) -> tuple[Term, Scalar[Term]]:
        """Whether the lane has written a byte, and what it holds."""
        written = address.terms.false
        for store in self.stores:
            if store.memory == memory and (locals_too or not store.local):
                for offset in range(store.element.bits.width // 8):
                    hit = store.lanes & (store.address + offset).eq(address)
                    byte = Scalar(store.element.bits.extract(8 * offset, 8), store.element.poison)
                    written, before = written | hit, choose(hit, byte, before)
        return written, before

    def last_stores_one_of(self, values: Container[Value], memory: int, address: Term) -> Term:
        """Whether the lane's last store to a byte is of one of these values."""
        found = address.terms.false
        for store in self.stores:
            if store.memory == memory and not store.local:
                hit = store.lanes & (address - store.address).ult(store.element.bits.width // 8)
                found = hit.choose(found.like(store.value in values), found)
        return found


class Unrolling(SymbolicWave):
    """Both sides of a rewrite run in one of these, and so share inputs, memory and unknown functions."""

    def __init__(self, source: Program, case: Case, *, follows_rule: bool = True) -> None:
        super().__init__(
            SymbolicLaunch(source.launch, case), source.function, exact=True, follows_rule=follows_rule
        )
        self._spaces: set[int] = set()
        self._unwritten: set[Instruction] = set()  # loads that find poison where the lane has not stored
        self._begin(lambda number, width: None, undef_is_poison=False)
        self.assumed = self.assumptions()

    def behaviour(
        self, program: Program, bound: int, pick: Picker | None = None, *, undef_is_poison: bool = False
    ) -> Behaviour:
        if program.function.return_type.leaves is None:
            raise Undecided(f"unmodelled: a result of type {program.function.return_type}")
        self._begin(pick or (lambda number, width: None), undef_is_poison=undef_is_poison)
        self._unwritten = unwritten_loads(program) if undef_is_poison else set()
        execution = _Bounded(self, program, bound)
        execution.run(self.space.entered)
        poison = [
            Scalar(self.constant(0, leaf.bits), self.terms.true)
            for leaf in program.function.return_type.leaves or ()
        ]
        self.current.returned = poison if execution.returned is None else execution.returned
        return self.current

    def _begin(self, pick: Picker, *, undef_is_poison: bool) -> None:
        self.current = Behaviour(self.terms.false, self.terms.false)
        self._pick, self._undef_is_poison = pick, undef_is_poison

    def initial_byte(self, space: int, address: Term, version: object = None) -> Scalar[Term]:
        own = [self.terms.lane] if space in (FLAT, PRIVATE) else []  # a flat pointer may be private

        def contents(name: str, width: int) -> Term:
            symbol = self.symbol((name, space, version), f"{name}.{space}", width)
            self.reads[symbol] = Read(space, 0, poison=width == 1)
            return self.terms.apply(symbol, address, *own)

        return Scalar(contents("memory", 8), contents("memory.poison", 1))

    def undefined_if(self, condition: Term, cause: str) -> None:
        self.current.undefined |= self.active & condition

    def choice(self, width: int) -> Term:
        choices = self.current.choices
        choices.append(self._pick(len(choices), width) or self.terms.fresh("choice", width, self.terms.lane))
        return choices[-1]

    def function(
        self, name: str, width: int, operands: Sequence[Term], compute: Callable[..., Array] | None
    ) -> Term:
        result = super().function(name, width, operands, compute)
        if compute is never_in_a_run:
            self.current.allocation_faults.append(result)
        return result

    def undef(self, width: int) -> Scalar[Term]:
        if self._undef_is_poison:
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
        token = "the convergence token of " if instruction.token else ""
        raise Undecided(f"unmodelled: {token}{what}")

    def outside(
        self, instruction: Instruction, operands: Sequence[Elements[Term]], *, effect: bool
    ) -> Elements[Term]:
        raise Undecided(f"unmodelled: {describe(instruction)}")

    def load(self, instruction: Instruction, address: Term, leaf: Type) -> Scalar[Term]:
        space, size = instruction.operands[0].type.space, -(-leaf.bits // 8)
        memory = self._access(instruction, space, address, size)
        # Other lanes' stores may show, so what lies under the lane's own is known only for the same history.
        history = tuple(store for store in self.current.stores if store.memory == memory != PRIVATE)
        pieces = []
        for place in (address + n for n in range(size)):
            if space == CONSTANT:
                self._undefined_where("is not constant", place)
            before = self.initial_byte(space, place, history or None)
            if instruction in self._unwritten:
                before = Scalar(before.bits, self.terms.true)
            pieces.append(self.current.byte_at(memory, place, before, locals_too=True)[1])
        bits = joined([piece.bits for piece in pieces])
        value, poison = bits.low(leaf.bits), self.terms.any(piece.poison for piece in pieces if piece.poison)
        # Part of a byte is defined only if a store of that type wrote it.
        return Scalar(value, poison | bits.ne(self._in_whole_bytes(value)))

    def store(self, instruction: Instruction, address: Term, element: Scalar[Term]) -> None:
        pointer, size = instruction.operands[1], -(-element.bits.width // 8)
        memory = self._access(instruction, pointer.type.space, address, size)
        if pointer.type.space == CONSTANT:
            raise Undecided("unmodelled: a store to constant memory")
        self._undefined_where(f"read-only.{memory}.{size}", address)
        local = is_in_an_alloca(pointer)
        stored = Scalar(self._in_whole_bytes(element.bits), element.poison)
        self.current.stores.append(
            Store(memory, self.active, address, stored, local, instruction.operands[0])
        )

    def _in_whole_bytes(self, bits: Term) -> Term:
        spare = -bits.width % 8  # LLVM does not say what these hold
        return self.function("spare bits", spare, [bits], None).concat(bits) if spare else bits

    def _undefined_where(self, unknown_property: str, address: Term) -> None:
        """Only an access of the source can show that an address does not have it."""
        self.undefined_if(self.function(unknown_property, 1, [address], never_in_a_run), unknown_property)

    def _access(self, instruction: Instruction, space: int, address: Term, size: int) -> int:
        self._spaces.add(space)
        if instruction.flags:
            raise Undecided(f"unmodelled: {' '.join(sorted(instruction.flags))} {instruction.opcode}")
        if space not in _SAME_MEMORY or (FLAT in self._spaces and self._spaces & {SHARED, PRIVATE}):
            raise Undecided(f"unmodelled: memory in address spaces {sorted(self._spaces)} together")
        memory = space if space == CONSTANT and constants_lie_apart(self.launch) else _SAME_MEMORY[space]
        for n in range(size):
            self._undefined_where(f"unmapped.{memory}", address + n)
        for key in OF_AN_ACCESS:
            if key in instruction.attributes:
                self._undefined_where(f"breaks {key} {instruction.attributes[key]} {size}", address)
        return memory


class _Bounded(MaskedExecution[Term]):
    wave: Unrolling

    def __init__(self, wave: Unrolling, program: Program, bound: int) -> None:
        super().__init__(wave, program, wave.inputs)
        self._bound = bound

    def repeats(self, loop: Loop, trips: int, mask: Term) -> bool:
        if trips >= self._bound:
            self.wave.current.cuts.append((mask, self.wave.current.undefined))
        return trips < self._bound

    def computed(self, instruction: Instruction, elements: Elements[Term]) -> None:
        values = self.wave.current.values
        values += (element.bits for element in elements)
        if len(values) > _MAX_INSTRUCTIONS:
            raise Undecided("unbounded loop" if self.program.flow.loops else "too large to encode whole")
