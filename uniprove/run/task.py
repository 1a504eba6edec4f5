"""A task is one input. It splits into parts, each of which gives one result and can fail alone."""

from __future__ import annotations

import contextlib
import os
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from uniprove.errors import InputError, Place

R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)

_MOMENT = 0.2  # seconds

# What a task found on reading its input, for a check that needs all of the inputs together.
Remarks = Mapping[str, InputError | None]


@dataclass(frozen=True)
class Part(Generic[R]):
    label: str
    solve: Callable[[], R]
    # The result to report if `solve` crashes or hangs, given the reason. With none, that is an error.
    give_up: Callable[[str], R] | None = None
    recall: Callable[[], R | None] | None = None  # what an earlier run found for this part, if anything


@dataclass(frozen=True)
class Plan(Generic[R]):
    parts: Sequence[Part[R]]
    notes: Sequence[str] = ()
    remarks: Remarks = field(default_factory=dict)


@dataclass(frozen=True)
class Task(ABC, Generic[R]):
    """Tasks are pickled, and carry content and not paths: a worker may have no disk in common with us."""

    name: str
    data: bytes

    @abstractmethod
    def plan(self) -> Plan[R]:
        """Read the input. Every call gives the same parts in the same order."""

    def options(self) -> str | None:
        """All that the results depend on, besides `name` and `data`; None if they must not be cached."""
        return None

    def is_final(self, result: R) -> bool:
        """Whether a result may be cached: trying again would give no better one."""
        return True

    def is_current(self, result: R) -> bool:
        """Whether a cached result still holds, given files that `data` only names."""
        return True


@dataclass(frozen=True)
class Call(Task[R]):
    """A task of one part, which is never cached."""

    label: str
    solve: Callable[[], R]

    def plan(self) -> Plan[R]:
        return Plan([Part(self.label, self.solve)])


@dataclass(frozen=True)
class Outline:
    """What the parent learns of a plan."""

    labels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    remarks: Remarks = field(default_factory=dict)
    error: InputError | None = None


@dataclass(frozen=True)
class PartResult(Generic[R_co]):
    """How one part ended: with a result or with an error."""

    result: R_co | None = None
    error: InputError | None = None
    failure: str = ""  # why the result only stands in for a real one
    seconds: float | None = None  # None if it came from the cache


@dataclass
class TaskResults(Generic[R]):
    """A task's answers so far, by the index of their part."""

    outline: Outline | None = None
    answers: dict[int, PartResult[R]] = field(default_factory=dict)

    @property
    def complete(self) -> bool:
        return self.outline is not None and len(self.answers) == len(self.outline.labels)

    @classmethod
    def lost(cls, task: Task[R], reason: str) -> TaskResults[R]:
        return cls(Outline(error=InputError(reason, Place(task.name))))


class Executor:
    """Does the work, one task at a time, and turns each exception into an answer."""

    def __init__(
        self, working: Callable[[], AbstractContextManager[object]] = contextlib.nullcontext
    ) -> None:
        """Each part is solved within `working`."""
        self._working = working
        self._name = ""
        self._parts: Sequence[Part[Any]] = ()

    def open(self, task: Task[Any]) -> Outline:
        self._name, self._parts = task.name, ()
        try:
            plan = task.plan()
        except Exception as error:
            return Outline(error=self._as_input_error(error))
        self._parts = plan.parts
        return Outline(tuple(part.label for part in plan.parts), tuple(plan.notes), plan.remarks)

    def solve(self, indices: Sequence[int]) -> dict[int, PartResult[Any]]:
        """The first part, and those after it that start within a moment."""
        answers, end = {}, time.monotonic() + _MOMENT
        for index in indices:
            with self._working():
                answers[index] = self._solve(index)
            if time.monotonic() > end:
                break
        return answers

    def _solve(self, index: int) -> PartResult[Any]:
        start = time.perf_counter()
        try:
            part = self._parts[index]
            if part.recall and (known := part.recall()) is not None:
                return PartResult(known)
            return PartResult(part.solve(), seconds=time.perf_counter() - start)
        except InputError as error:
            return PartResult(error=self._as_input_error(error))
        except Exception as error:
            return self.give_up(index, describe_fault(error))

    def give_up(self, index: int, reason: str) -> PartResult[Any]:
        with contextlib.suppress(Exception):
            if stand_in := self._parts[index].give_up:
                return PartResult(stand_in(reason), failure=reason, seconds=0.0)
        return PartResult(error=InputError(reason, Place(self._name)))

    def _as_input_error(self, error: Exception) -> InputError:
        if isinstance(error, InputError):
            return InputError(error.cause, error.place or Place(self._name))
        return InputError(describe_fault(error), Place(self._name))


def describe_fault(error: BaseException) -> str:
    """One line about a bug in uniprove, with enough in it to find the place."""
    if os.environ.get("UNIPROVE_TRACEBACK"):
        traceback.print_exception(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    frames = traceback.extract_tb(error.__traceback__, limit=-1)
    where = "".join(f" at {os.path.basename(frame.filename)}:{frame.lineno}" for frame in frames)
    message = str(error).partition("\n")[0][:200]
    return f"internal error: {type(error).__name__}{where}: {message}"
