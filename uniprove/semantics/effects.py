"""What an operation touches beside its operands and its result, and how far its result is uniform."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Flag, IntEnum, auto
from functools import cached_property


class Scope(IntEnum):
    """The threads that share a value."""

    LANE = 0
    WAVE = 1
    BLOCK = 2


class State(Flag):
    NOTHING = 0
    CHOICE = auto()  # two executions with the same operands may differ, as two freezes may
    LANES = auto()  # which lanes are active, and what they hold; to write it is to change which run
    PARTNERS = auto()  # the lanes on other branches that meet it
    MEMORY = auto()  # through its pointer operands
    REGISTERS = auto()  # of the hardware, which no pointer reaches
    WORLD = auto()  # any memory, images, and other waves
    ORDER = auto()  # to write it is to synchronise, as a barrier or a fence does
    CODE = auto()  # to write it is to run code that is not seen, which may recurse or free memory


_OUTSIDE_THE_WAVE = State.MEMORY | State.REGISTERS | State.WORLD | State.ORDER | State.CODE


@dataclass(frozen=True, kw_only=True)
class Effects:
    """Each is an upper bound, so none has a default."""

    reads: State
    writes: State
    convergent: bool  # it matters which lanes run it together
    may_be_undefined: bool
    may_not_return: bool
    may_unwind: bool

    @cached_property
    def pure(self) -> bool:
        """It touches nothing outside the wave, though it may be undefined."""
        return not (self.reads | self.writes) & _OUTSIDE_THE_WAVE

    @cached_property
    def crosses_lanes(self) -> bool:
        return self.pure and State.LANES in self.reads

    @cached_property
    def is_ordered(self) -> bool:
        """It keeps its place among the others that are: it is more than a function of what lanes hold."""
        return not self.pure or bool(self.writes) or self.may_not_return

    @staticmethod
    def of_all(parts: Iterable[Effects]) -> Effects:
        reads = writes = State.NOTHING
        parts = set(parts)
        for part in parts:
            reads, writes = reads | part.reads, writes | part.writes
        return Effects(
            reads=reads,
            writes=writes,
            convergent=any(part.convergent for part in parts),
            may_be_undefined=any(part.may_be_undefined for part in parts),
            may_not_return=any(part.may_not_return for part in parts),
            may_unwind=any(part.may_unwind for part in parts),
        )


def returning(*, reads: State, writes: State, convergent: bool, may_be_undefined: bool) -> Effects:
    """The effects of an operation that always goes on to the next."""
    return Effects(
        reads=reads,
        writes=writes,
        convergent=convergent,
        may_be_undefined=may_be_undefined,
        may_not_return=False,
        may_unwind=False,
    )


NONE = returning(reads=State.NOTHING, writes=State.NOTHING, convergent=False, may_be_undefined=False)
TRAPS = returning(reads=State.NOTHING, writes=State.NOTHING, convergent=False, may_be_undefined=True)
ACROSS_LANES = returning(reads=State.LANES, writes=State.NOTHING, convergent=True, may_be_undefined=False)
ANY = Effects(
    reads=~State.NOTHING,
    writes=~(State.LANES | State.CHOICE),
    convergent=True,
    may_be_undefined=True,
    may_not_return=True,
    may_unwind=True,
)
