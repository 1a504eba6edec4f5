"""What an operation may ask of the wave that runs it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Generic, NamedTuple

from uniprove.ir.launch import Launch
from uniprove.ir.model import Instruction
from uniprove.ir.types import Type
from uniprove.semantics.geometry import Geometry, W
from uniprove.terms.arrays import Array

if TYPE_CHECKING:
    from uniprove.semantics.floats import FloatFunction


class Scalar(NamedTuple, Generic[W]):
    bits: W
    poison: W | None = None  # None: never


Elements = list[Scalar[W]]  # one for each of a type's leaves

# The causes of undefined behaviour by which a program says that it is never launched so.
FALSE_ASSUMPTION, POISON_ASSUMPTION = "an assumption is false", "an assumption is poison"
REACHES_UNREACHABLE = "`unreachable` is reached"
BROKEN_PROMISES = frozenset({FALSE_ASSUMPTION, POISON_ASSUMPTION, REACHES_UNREACHABLE})


def either(a: W | None, b: W | None) -> W | None:
    if a is None or a.value == 0:
        return None if b is None or b.value == 0 else b
    return a if b is None else a | b


def choose(condition: W, if_true: Scalar[W], if_false: Scalar[W]) -> Scalar[W]:
    if if_true is if_false:
        return if_true
    bits = condition.choose(if_true.bits, if_false.bits)
    if if_true.poison is None and if_false.poison is None:
        return Scalar(bits)
    never = condition.like(0)
    return Scalar(bits, condition.choose(if_true.poison or never, if_false.poison or never))


class Meeting(NamedTuple, Generic[W]):
    happens: W  # lanes on other branches see this one's operands
    decides: W  # this one's result depends on theirs
    key: W


class UnmodelledError(Exception):
    """Raised by an operation that has no meaning for these operands, and says what it is."""


class Wave(ABC, Generic[W]):
    """With `exact`, poison flags and all undefined behaviour count. Without it, integers wrap."""

    geometry: Geometry[W]
    launch: Launch
    exact: bool
    strict_floats = False  # doubt each float result for which a GPU may give other bits
    may_flush = False  # the function's mode lets a denormal be taken for zero
    checks_bounds = False  # of variables, so that no counterexample reaches outside one
    flat_scratch_holds_lane = False  # a private pointer, cast to flat, differs by lane
    entered: W  # the lanes that run the function
    active: W  # the lanes that run the current block

    @property
    def checks_every_fault(self) -> bool:
        """A proof may pass over undefined behaviour that seldom helps it. A counterexample may not."""
        return self.exact

    def constant(self, value: int, width: int) -> W:
        return self.geometry.lane.constant(value, width)

    @abstractmethod
    def undefined_if(self, condition: W, cause: str) -> None:
        """Behaviour is undefined if the condition holds in an active lane."""

    @abstractmethod
    def choice(self, width: int) -> W:
        """Any value, chosen anew in each lane."""

    @abstractmethod
    def shared(self, name: str, width: int) -> W:
        """An unknown value that is fixed for the whole wave."""

    @abstractmethod
    def address(self, name: str, pointer: Type, contents: bytes | None = None) -> W:
        """Where a named object lies."""

    @abstractmethod
    def function(
        self, name: str, width: int, operands: Sequence[W], compute: Callable[..., Array] | None
    ) -> W:
        """A lane-wise function that solvers treat as unknown, and that `compute` gives for arrays."""

    @abstractmethod
    def unmodelled(
        self, instruction: Instruction, operands: Sequence[Elements[W]], what: str
    ) -> Elements[W]: ...

    @abstractmethod
    def outside(
        self, instruction: Instruction, operands: Sequence[Elements[W]], *, effect: bool
    ) -> Elements[W]:
        """A result that the world outside the wave supplies: a texel or, with an effect, an atomic's."""

    @abstractmethod
    def load(self, instruction: Instruction, address: W, leaf: Type) -> Scalar[W]: ...

    @abstractmethod
    def store(self, instruction: Instruction, address: W, element: Scalar[W]) -> None: ...

    @abstractmethod
    def by_cases(self, word: W, case: Callable[[int], W]) -> W | None:
        """`case` of each lane's value, if it takes few values."""

    @abstractmethod
    def at(self, word: W, lane: W) -> W:
        """The word as another lane holds it."""

    @abstractmethod
    def first(self, condition: W) -> W:
        """The lowest lane in which the condition holds; any lane if there is none."""

    @abstractmethod
    def ballot(self, condition: W) -> W: ...

    @abstractmethod
    def summary(
        self, name: str, word: W, definition: Callable[[], W], facts: Callable[[W], Sequence[W]]
    ) -> W:
        """A fold of `word` over the active lanes. Solvers try its facts before its costly definition."""

    @abstractmethod
    def unspecified(
        self, element: Scalar[W], condition: W, key: Sequence[W], *, poison: bool = True
    ) -> Scalar[W]:
        """Apply this project's rule where LLVM has none: under `condition`, as for a read of an inactive
        lane, the element is poison (or else stands as given). Without the rule it is some function of `key`.
        """

    def float_function(
        self, function: FloatFunction, operands: Sequence[W], compute: Callable[..., Array] | None
    ) -> W:
        return self.function(function.name, function.gives.bits, operands, compute)

    def may_hold(self, condition: W) -> bool:
        """False only if the condition surely holds in no active lane."""
        return condition.value != 0

    def load_all(
        self, instruction: Instruction, address: W, leaves: Sequence[tuple[int, Type]]
    ) -> Elements[W]:
        """A load's leaves, each at its offset."""
        return [
            self.load(instruction, address + offset if offset else address, leaf) for offset, leaf in leaves
        ]

    def schedule(self) -> W:
        """For each lane, a mask of those that it happens to run with. In a run they stay together."""
        return self.constant(-1, self.geometry.size)

    def met(
        self,
        instruction: Instruction,
        operands: Sequence[Elements[W]],
        meeting: Meeting[W],
        result: Elements[W],
    ) -> Elements[W]:
        """The result of an operation that may meet lanes on other branches, given that among those here."""
        if not self.may_hold(meeting.decides):
            return result
        return [choose(meeting.decides, self.unknown(e.bits.width, meeting.key), e) for e in result]

    @abstractmethod
    def unknown(self, width: int, key: W) -> Scalar[W]:
        """A result that depends on code elsewhere. The active lanes that have one `key` share it."""

    def operands_of(self, word: W, op: str) -> Sequence[W]:
        """The two words that `op` made this one from, if that is known."""
        return ()

    def undef(self, width: int) -> Scalar[W]:
        return Scalar(self.choice(width))

    def any(self, condition: W) -> W:
        """Whether the condition holds in some active lane."""
        wanted = self.active & condition
        return self.at(wanted, self.first(wanted))

    def agrees(self, word: W) -> W:
        """Whether all active lanes hold the same bits."""
        return ~self.any(word.ne(self.at(word, self.first(self.active))))

    def must_be_defined(self, element: Scalar[W], cause: str) -> None:
        if self.exact and element.poison is not None:
            self.undefined_if(element.poison, cause)
