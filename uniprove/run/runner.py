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
from uniprove.run.task import R, Remarks, Task, TaskResults


@dataclass
class TaskOutcome(Generic[R]):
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
) -> list[TaskOutcome[R]]:
    """One outcome for each task. An error stands for an input that could not be made into a task."""
    cache_limit = cache.size_limit() if execution.cache else 0
    jobs = {
        position: Job(task, cache.load(task) if execution.cache else TaskResults())
        for position, task in enumerate(tasks)
        if isinstance(task, Task)
    }
    shares = {job: 0.0 for job in jobs.values() if not job.task_results.complete}
    advance(len(tasks) - len(shares))

    def on_progress(job: Job) -> None:
        assert job.task_results.outline is not None
        share = (
            1.0
            if job.task_results.complete
            else len(job.task_results.answers) / len(job.task_results.outline.labels)
        )
        advance(share - shares[job])
        shares[job] = share
        if execution.cache and job.task_results.complete:
            cache.store(job.task, job.task_results)

    if shares and execution.scheduler:
        from uniprove.run.cluster import run_on_cluster

        run_on_cluster(list(shares), on_progress, execution.scheduler, _time_limit(effort))
    elif shares and execution.jobs:
        run_in_workers(list(shares), on_progress, execution.jobs, _time_limit(effort))
    else:
        run_here(list(shares), on_progress)
    if execution.cache and shares:
        cache.trim(cache_limit)
    return [
        _outcome(task, jobs[position].task_results) if isinstance(task, Task) else TaskOutcome(errors=[task])
        for position, task in enumerate(tasks)
    ]


def _time_limit(effort: Effort) -> float:
    """Seconds after which a part counts as hung. It may ask many queries, each with the full time-out."""
    return min(10 * effort.timeout + 30, 7 * 24 * 3600)


def _outcome(task: Task[R], task_results: TaskResults[R]) -> TaskOutcome[R]:
    outline = task_results.outline
    assert outline is not None
    outcome = TaskOutcome[R](
        [], [outline.error] if outline.error else [], list(outline.notes), outline.remarks
    )
    for index, label in enumerate(outline.labels):
        answer = task_results.answers[index]
        if answer.result is not None:
            outcome.results.append(answer.result)
        if answer.error:
            outcome.errors.append(answer.error)
        if answer.failure:
            outcome.notes.append(f"{task.name}: no answer for {label}: {answer.failure}")
        if answer.seconds is not None:
            outcome.timings.append((f"{task.name}: {label}", answer.seconds))
    return outcome
