"""What an operation may ask of the wave that runs it."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple

from uniprove.ir.launch import Launch
from uniprove.ir.model import Attributes, Instruction
from uniprove.ir.types import Type
from uniprove.semantics.geometry import Geometry, W
from uniprove.terms.arrays import Array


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


class UnmodelledError(Exception):
    """Raised by an operation that has no meaning for these operands, and says what it is."""


class Wave(ABC, Generic[W]):
    """With `exact`, poison flags and all undefined behaviour count. Without it, integers wrap."""

    geometry: Geometry[W]
    launch: Launch
    exact: bool
    strict_floats = False  # doubt each float result for which a GPU may give other bits
    flat_scratch_holds_lane = False  # a private pointer, cast to flat, differs by lane
    entered: W  # the lanes that run the function
    active: W  # the lanes that run the current block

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

    def unknown_if(self, condition: W, element: Scalar[W], key: W) -> Scalar[W]:
        """Under `condition`, a result that depends on code elsewhere. Lanes with one `key` share it.

        Unless `exact`, a run may take the element as it stands, which is one of the possible results.
        """
        if not self.exact:
            return element
        return choose(condition, Scalar(self.function("unknown", element.bits.width, [key], None)), element)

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

    def promised(self, elements: Elements[W], attributes: Attributes) -> Elements[W]:
        """A value under its `range` and `noundef` attributes or metadata."""
        noundef = "noundef" in attributes or "!noundef" in attributes
        if self.exact or noundef:
            for key in ("range", "!range"):
                if key in attributes:
                    elements = [self._ranged(element, _bounds(attributes[key])) for element in elements]
        if noundef:
            for element in elements:
                self.must_be_defined(element, "a noundef value is poison")
            if self.exact:
                return [Scalar(element.bits) for element in elements]
        return elements

    def _ranged(self, element: Scalar[W], bounds: Sequence[tuple[int, int]]) -> Scalar[W]:
        outside = self.constant(1, 1)
        for low, high in bounds:
            outside &= ~(element.bits - low).ult(high - low)
        if self.exact:
            return Scalar(element.bits, either(element.poison, outside))
        self.undefined_if(
            outside if element.poison is None else outside & ~element.poison, "a value is out of range"
        )
        return element


@lru_cache(maxsize=256)
def _bounds(text: str) -> tuple[tuple[int, int], ...]:
    numbers = list(map(_number, re.findall(r"(?<![\w-])(?:-?\d+|[us]0x[0-9A-Fa-f]+|true|false)", text)))
    return tuple(zip(numbers[::2], numbers[1::2], strict=False))


def _number(text: str) -> int:
    if text[1:3] != "0x":
        return int({"true": "1", "false": "0"}.get(text, text))
    value = int(text[3:], 16)  # after `s`, LLVM takes the highest set bit for the sign
    return value - (1 << value.bit_length()) if text[0] == "s" and value else value
