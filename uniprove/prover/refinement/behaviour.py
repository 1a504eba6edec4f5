"""All that a segment does, as terms, and how the target's may fail to refine the source's."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce

from uniprove.ir.model import Block, Instruction, Value
from uniprove.semantics.wave import Elements, Scalar, choose
from uniprove.terms.term import Term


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
    epoch: Term  # how many events the lane has behind it
    address: Term
    element: Scalar[Term]  # of whole bytes
    local: bool  # to an alloca
    value: Value = field(compare=False)  # the operand that is stored


@dataclass(frozen=True)
class Event:
    """A barrier, an atomic, a volatile access or a call: the outside sees it, and answers as it likes."""

    instruction: Instruction
    lanes: Term
    epoch: Term
    operands: list[Elements[Term]]


@dataclass
class Behaviour:
    undefined: Term
    reads_inactive: Term
    epoch: Term
    returned: Elements[Term] = field(default_factory=list)
    exits: dict[Block, Term] = field(default_factory=dict)  # the lanes that go on to each cut
    incoming: dict[Instruction, Elements[Term]] = field(default_factory=dict)  # for the phis there
    stores: list[Store] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    # For each loop that is cut short: the lanes that outlast the bound, and what is undefined before that.
    outlasting: list[tuple[Term, Term]] = field(default_factory=list)
    choices: list[Term] = field(default_factory=list)
    schedules: list[Term] = field(default_factory=list)
    values: dict[Instruction, tuple[Term, Elements[Term]]] = field(default_factory=dict)  # with their lanes
    words: list[Term] = field(default_factory=list)  # all that it has computed
    allocation_faults: list[Term] = field(default_factory=list)  # to which the interpreter is immune
    # The source may wait for ever for lanes that made a call apart, so later faults excuse nothing.
    may_be_waiting: bool = False

    def byte_at(
        self, memory: int, epoch: Term, address: Term, before: Scalar[Term], *, locals_too: bool
    ) -> tuple[Term, Scalar[Term]]:
        """Whether the lane has written a byte since an event, and what it holds."""
        written = address.terms.false
        for store, lanes in self._stores_to(memory, epoch, locals_too=locals_too):
            for offset in range(store.element.bits.width // 8):
                hit = lanes & (store.address + offset).eq(address)
                byte = Scalar(store.element.bits.extract(8 * offset, 8), store.element.poison)
                written, before = written | hit, choose(hit, byte, before)
        return written, before

    def last_stores_one_of(
        self, values: Container[Value], memory: int, epoch: Term, address: Term, *, locals_too: bool
    ) -> Term:
        """Whether the lane's last store to a byte is of one of these values."""
        found = address.terms.false
        for store, lanes in self._stores_to(memory, epoch, locals_too=locals_too):
            hit = lanes & (address - store.address).ult(store.element.bits.width // 8)
            found = hit.choose(found.like(store.value in values), found)
        return found

    def _stores_to(self, memory: int, epoch: Term, *, locals_too: bool) -> Iterator[tuple[Store, Term]]:
        for store in self.stores:
            if store.memory == memory and (locals_too or not store.local):
                yield store, store.lanes & store.epoch.eq(epoch)


def memories(*sides: Behaviour) -> Iterable[tuple[int, int]]:
    """Those that are stored to, each with the width of its addresses."""
    return dict.fromkeys((store.memory, store.address.width) for side in sides for store in side.stores)
