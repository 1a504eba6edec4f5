"""What every command does around its tasks: run them, keep what they give, and report."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from enum import IntEnum
from typing import Generic, TypeVar

from uniprove.errors import InputError
from uniprove.options import Effort, Facts
from uniprove.report.model import Report, Stats
from uniprove.run.execution import Execution
from uniprove.run.progress import progress_bar
from uniprove.run.task import R, Remarks, Task

NO_FACTS, USUAL_EFFORT, IN_PROCESS = Facts(), Effort(), Execution()
_Read = TypeVar("_Read")


class Exit(IntEnum):
    HOLDS = 0
    REFUTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3


class ReportBuilder(Generic[R]):
    def __init__(self, effort: Effort, execution: Execution) -> None:
        self.results: list[R] = []
        self.errors: list[InputError] = []
        self.notes: list[str] = []
        self.remarks: list[Remarks] = []
        self._timings: list[tuple[str, float]] = []
        self._effort = effort
        self._execution = execution
        self._start = time.perf_counter()

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Bad input ends the block, and goes into the report."""
        try:
            yield
        except InputError as error:
            self.errors.append(error)

    def run(
        self,
        inputs: Sequence[_Read | InputError],
        task_for: Callable[[_Read], Task[R] | InputError],
        advance: Callable[[float], object] | None = None,
        *,
        label: Callable[[_Read, R], R] = lambda _, result: result,
    ) -> list[tuple[_Read, list[R]]]:
        """Each input that was read, with its results. `advance` moves a bar that covers several calls."""
        from uniprove.run.runner import run_tasks  # a worker imports this module too, and runs no tasks

        tasks = [item if isinstance(item, InputError) else task_for(item) for item in inputs]
        with nullcontext(advance) if advance else progress_bar(len(tasks), self._execution.progress) as step:
            outcomes = run_tasks(tasks, self._execution, self._effort, step)
        done = []
        for item, outcome in zip(inputs, outcomes, strict=True):
            if not isinstance(item, InputError):
                done.append((item, [label(item, result) for result in outcome.results]))
                self.results += done[-1][1]
            self.errors += outcome.errors
            self.notes += outcome.notes
            self.remarks.append(outcome.remarks)
            self._timings += outcome.timings
        return done

    def report(self, command: str, judge: Callable[[R], Exit]) -> Report[R]:
        codes = {*map(judge, self.results), *(Exit.BAD_INPUT for _ in self.errors)}
        worst = next((code for code in (Exit.BAD_INPUT, Exit.REFUTED, Exit.UNDECIDED) if code in codes), 0)
        cached = len(self.results) - len(self._timings)
        return Report(
            command=command,
            results=tuple(self.results),
            exit_code=int(worst),
            # A fault in a spec's launch is met once for each of its claims.
            errors=tuple({str(error): error for error in self.errors}.values()),
            notes=tuple(dict.fromkeys(self.notes)),
            stats=Stats(time.perf_counter() - self._start, cached, tuple(self._timings)),
        )
