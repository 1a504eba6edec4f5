"""The course of a hunt: rounds of screening on the workers, each followed by reductions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar, get_args

from uniprove.api.finding_folder import FindingFolder
from uniprove.errors import InputError
from uniprove.hunting.causes import Causes, Kind
from uniprove.hunting.examination import examine
from uniprove.hunting.gpus import Dialect, Gpu
from uniprove.hunting.model import Question, Tally
from uniprove.hunting.rounds import Sources, batches, rounds
from uniprove.hunting.seeds import Seed
from uniprove.hunting.vocabulary import Vocabulary, vocabulary_for
from uniprove.results import HuntResult
from uniprove.run.execution import Execution
from uniprove.run.progress import progress_bar
from uniprove.run.runner import run_tasks
from uniprove.run.task import Call

_R = TypeVar("_R")


class HuntDriver:
    """It has a result at any moment, so that it can be interrupted."""

    def __init__(self, question: Question, execution: Execution, folder: FindingFolder | None) -> None:
        self._question, self._execution, self._folder = question, replace(execution, cache=False), folder
        self._causes, self._suspects = Causes(), 0
        self.tally = Tally()

    def run(self, count: int, gpus: Sequence[Gpu], seeds: Sequence[Seed]) -> None:
        with progress_bar(count, self._execution.progress, "function") as advance:
            dialects = list(dict.fromkeys([it.dialect for it in gpus] + [it.dialect for it in seeds]))
            sources = Sources(gpus, seeds, dict(self._vocabularies(dialects)))
            for numbers in rounds(count):
                self._screen(numbers, sources, advance)
                self._examine()

    def result(self) -> HuntResult:
        question, tally, causes = self._question, self.tally, self._causes.found
        lists = (tuple(it.finding() for it in causes if it.kind == kind) for kind in get_args(Kind))
        totals = tally.functions, tally.changed, self._suspects
        return HuntResult(question.pipeline.passes, question.seed, *totals, *lists)

    def notes(self) -> list[str]:
        counts = {
            "functions that were not checked": self.tally.left_out,
            "suspects that are not listed": self._causes.dropped,
        }
        return [f"{what}: {n:,}, since {why}" for what, whys in counts.items() for why, n in whys.items()]

    def _vocabularies(self, dialects: Sequence[Dialect]) -> Iterator[tuple[Dialect, Vocabulary]]:
        learnt = self._call([partial(vocabulary_for, it, self._question.seed) for it in dialects])
        for dialect, vocabulary in zip(dialects, learnt, strict=True):
            if isinstance(vocabulary, str):
                raise InputError(vocabulary)
            yield dialect, vocabulary

    def _screen(self, numbers: range, sources: Sources, advance: Callable[[float], object]) -> None:
        planned = list(batches(self._question, numbers, sources, self.tally))
        each = len(numbers) / len(planned)
        outcomes = self._call([it.screen for it in planned], lambda done: advance(done * each))
        for batch, screened in zip(planned, outcomes, strict=True):
            if isinstance(screened, str):
                self.tally.left_out[screened] += len(batch.numbers)
            else:
                self.tally.add(screened.tally)
                self._suspects += len(screened.suspects)
                self._causes.suspect(screened.suspects)

    def _examine(self) -> None:
        while suspects := self._causes.to_examine(self.tally.functions):
            for examined in self._call([partial(examine, self._question, it) for it in suspects]):
                if (cause := self._causes.add(examined)) and self._folder:
                    cause.file = self._folder.write(cause, self._question.pipeline.passes)

    def _call(
        self, calls: Sequence[Callable[[], _R]], advance: Callable[[float], object] = lambda done: None
    ) -> list[_R | str]:
        """Each one's result, or why it has none. The hunt goes on without it."""
        tasks = [Call("hunt", b"", "hunt", call) for call in calls]
        outcomes = run_tasks(tasks, self._execution, self._question.effort, advance)
        return [it.results[0] if it.results else it.errors[0].cause for it in outcomes]
