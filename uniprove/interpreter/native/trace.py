"""Words that write down what is done to them, as steps of the machine."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, NoReturn

from uniprove.interpreter.native.machine import DOUBTFUL, TEMPORARIES, ZERO, Machine, Step, UntraceableError
from uniprove.interpreter.native.operations import CODES
from uniprove.terms.word import ON_NUMBERS, Word, ones, result_width

_NEUTRAL = {"add": 0, "sub": 0, "mul": 1, "or": 0, "xor": 0, "shl": 0, "lshr": 0, "ashr": 0}  # on the right


class Routine(NamedTuple):
    """A call's frame is what it is passed, then `fresh` registers for results."""

    header: tuple[int, ...]  # of a call; empty if there is nothing to run
    fresh: int
    constants: tuple[int, ...]  # results that need no register, after the frame
    results: tuple[int, ...] | None  # as places in all of those; None if they are just the fresh ones
    is_complete: bool  # it doubts nothing that the interpreter proper could compute


class Register(Word):
    """`place` is below zero for one that is passed in the frame."""

    __slots__ = ("_place", "trace")

    def __init__(self, trace: Trace, place: int | None, width: int, value: int | None = None) -> None:
        self.trace, self._place, self.width, self.value = trace, place, width, value
        self.upper = ones(width) if value is None else value

    @property
    def place(self) -> int:
        if self.width > 64:
            raise UntraceableError
        return self.trace.machine.constant(self.value or 0) if self._place is None else self._place

    @property
    def data(self) -> NoReturn:
        raise UntraceableError

    def constant(self, value: int, width: int) -> Register:
        return self.trace.constant(value, width)

    def binary(self, op: str, other: Register) -> Register:
        width = result_width(op, self.width, other.width)
        if self.value is not None and other.value is not None:
            return self.constant(ON_NUMBERS[op](self.value, other.value, other.width), width)
        if other.value is not None and other.value == _NEUTRAL.get(op):
            return self
        if self.value == 0 and op in ("add", "or"):
            return other
        if self.width == 1 and op in ("and", "or") and self.trace.masks_doubt:
            return self.choose(other, self.like(0)) if op == "and" else self.choose(self.like(1), other)
        if op == "ashr":
            sign = -self.negative.zext(width)
            return (self ^ sign) >> other ^ sign
        if op == "concat":
            return self.zext(width) << other.width | other.zext(width)
        return self.trace.step(op, width, self, other)

    def extract(self, low: int, width: int) -> Register:
        if self.value is not None:
            return self.constant(self.value >> low, width)
        return self if width == self.width else self.trace.step("lshr", width, self, self.constant(low, 64))

    def zext(self, width: int) -> Register:
        return Register(self.trace, self._place and self.place, width, self.value)

    def choose(self, if_true: Register, if_false: Register) -> Register:
        if self.value is not None:
            return if_true if self.value else if_false
        return self.trace.step("select", if_true.width, if_true, if_false, self)

    def ne(self, other: Register | int) -> Register:
        return (
            super().ne(other) if self.value is not None else self.trace.step("ne", 1, self, self.like(other))
        )

    def count_ones(self) -> Register:
        return self.trace.step("ctpop", self.width, self)

    def doubted_if(self, condition: Register | None) -> Register:
        return self if condition is None else condition.choose(self.trace.doubtful(self.width), self)


class Trace:
    """One routine, while it is written."""

    def __init__(self, machine: Machine) -> None:
        self.machine, self.is_complete = machine, True
        # Whether `false & x` is sure, as for a lane that is masked off. It is not if `x` may be poison.
        self.masks_doubt = True
        self._steps: list[Step] = []
        self._temporaries, self._passed = TEMPORARIES.fresh(), 0

    def passed(self, width: int = 64) -> Register:
        """The next entry of the frame."""
        self._passed += 1
        return Register(self, -self._passed, width)

    def fixed(self, place: int, width: int) -> Register:
        return Register(self, place, width)

    def constant(self, value: int, width: int) -> Register:
        return Register(self, None, width, value & ones(width))

    def doubtful(self, width: int) -> Register:
        return Register(self, DOUBTFUL, width)

    def step(self, operation: str, width: int, *operands: Register) -> Register:
        result = Register(self, self._temporaries.take(), width)
        self._write(operation, result.place, width, operands)
        return result

    def effect(self, operation: str, *operands: Register) -> None:
        self._write(operation, ZERO, 64, operands)

    def gather(self, table: int, entry: Register, width: int = 64) -> Register:
        return self.step("gather", width, entry, self.fixed(ZERO, 64), self.fixed(table, 64))

    def scatter(self, table: int, entry: Register, word: Register, lanes: Register) -> None:
        self._write("scatter", table, 64, [entry, word, lanes])

    def assign(self, target: Register, word: Register) -> None:
        self._write("or", target.place, 64, [word])

    def merge_into(self, target: Register, word: Register, otherwise: Register, lanes: Register) -> None:
        self._write("select", target.place, 64, [word, otherwise, lanes])

    def finish(self, results: Iterable[Register] = ()) -> Routine:
        renamed: dict[int, int] = {}
        places = [self._kept(word, renamed) for word in results]
        steps = [tuple(renamed.get(n, n) for n in step[1:5]) for step in self._steps]
        kept = _used(
            [(old[0], r, a, b, c, old[5]) for old, (r, a, b, c) in zip(self._steps, steps, strict=True)]
        )
        size, constants = self._passed + len(renamed), [place for place in places if place >= 0]
        found = [~place if place < 0 else size + constants.index(place) for place in places]
        return Routine(
            (*self.machine.routine(kept), 3 + size) if kept else (),
            len(renamed),
            tuple(constants),
            None if found == list(range(self._passed, size)) else tuple(found),
            self.is_complete,
        )

    def _kept(self, word: Register, renamed: dict[int, int]) -> int:
        """A result that is computed goes into the frame."""
        if word.width > 64:
            self.is_complete = False
            return DOUBTFUL
        if word.value is not None or word.place < 0 or word.place == DOUBTFUL:
            return word.place
        place = word.place if _is_temporary(word.place) else self.step("or", 64, word).place
        return renamed.setdefault(place, ~(self._passed + len(renamed)))

    def _write(self, operation: str, result: int, width: int, operands: Sequence[Register]) -> None:
        a, b, c = [*(word.place for word in operands), ZERO, ZERO, ZERO][:3]
        self._steps.append((CODES[operation], result, a, b, c, width))


def _is_temporary(place: int) -> bool:
    return TEMPORARIES.start <= place < TEMPORARIES.stop


def _used(steps: Sequence[Step]) -> list[Step]:
    kept, read = [], set[int]()
    for step in reversed(steps):
        if step[1] in read or not _is_temporary(step[1]):
            kept.append(step)
            read.update(step[2:5])
    return kept[::-1]
