"""Runs tasks as the caller chose, and gathers what they give in the order of the inputs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic

from uniprove.errors import InputError
from uniprove.options import Effort
from uniprove.run import cache
from uniprove.run.execution import Execution
from uniprove.run.pool import Job, run_here, run_in_workers
from uniprove.run.task import R, Remarks, Sheet, Task


@dataclass
class Outcome(Generic[R]):
    """Everything that came of one input."""

    results: list[R] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    remarks: Remarks = field(default_factory=dict)
    timings: list[tuple[str, float]] = field(default_factory=list)  # of the results that were computed


def run_tasks(
    tasks: Sequence[Task[R] | InputError],
    execution: Execution,
    effort: Effort,
    advance: Callable[[float], object] = lambda files: None,
) -> list[Outcome[R]]:
    """One outcome for each task. An error stands for an input that could not be made into a task."""
    cache_limit = cache.size_limit() if execution.cache else 0
    jobs = {
        position: Job(task, cache.load(task) if execution.cache else Sheet())
        for position, task in enumerate(tasks)
        if isinstance(task, Task)
    }
    shares = {job: 0.0 for job in jobs.values() if not job.sheet.complete}
    advance(len(tasks) - len(shares))

    def on_progress(job: Job) -> None:
        assert job.sheet.outline is not None
        share = 1.0 if job.sheet.complete else len(job.sheet.answers) / len(job.sheet.outline.labels)
        advance(share - shares[job])
        shares[job] = share
        if execution.cache and job.sheet.complete:
            cache.store(job.task, job.sheet)

    if shares and execution.scheduler:
        from uniprove.run.cluster import run_on_cluster

        run_on_cluster(list(shares), on_progress, execution.scheduler, _patience(effort))
    elif shares and execution.jobs:
        run_in_workers(list(shares), on_progress, execution.jobs, _patience(effort))
    else:
        run_here(list(shares), on_progress)
    if execution.cache and shares:
        cache.trim(cache_limit)
    return [
        _outcome(task, jobs[position].sheet) if isinstance(task, Task) else Outcome(errors=[task])
        for position, task in enumerate(tasks)
    ]


def _patience(effort: Effort) -> float:
    """Seconds after which a part counts as hung. It may ask many queries, each with the full time-out."""
    return min(10 * effort.timeout + 30, 7 * 24 * 3600)


def _outcome(task: Task[R], sheet: Sheet[R]) -> Outcome[R]:
    outline = sheet.outline
    assert outline is not None
    outcome = Outcome[R]([], [outline.error] if outline.error else [], list(outline.notes), outline.remarks)
    for index, label in enumerate(outline.labels):
        answer = sheet.answers[index]
        if answer.result is not None:
            outcome.results.append(answer.result)
        if answer.error:
            outcome.errors.append(answer.error)
        if answer.failure:
            outcome.notes.append(f"{task.name}: no answer for {label}: {answer.failure}")
        if answer.seconds is not None:
            outcome.timings.append((f"{task.name}: {label}", answer.seconds))
    return outcome
