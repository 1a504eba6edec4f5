"""Sharing tasks, and the parts of large ones, among desks on this machine."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

from uniprove.errors import InputError, Place
from uniprove.run.collector import rare_collections
from uniprove.run.task import Executor, PartResult, Task, TaskResults
from uniprove.run.worker import GRACE, Worker, WorkerLost

_POLL = 0.02  # seconds between an idle worker's looks for a task to help with


@dataclass(eq=False)
class Job:
    """A task and its results, which are filled in place."""

    task: Task[Any]
    task_results: TaskResults[Any]
    waiting: deque[int] = field(default_factory=deque)  # parts that no executor has taken
    help_after: float | None = None  # None until the task has been read
    most_parts: int = 256  # in one request


# Called whenever a job's results have grown, one call at a time. The last call finds them complete.
Listener = Callable[[Job], None]


@rare_collections()
def run_here(jobs: Sequence[Job], listener: Listener) -> None:
    _Board(jobs, listener, desks=1).work(Executor())


def run_in_workers(jobs: Sequence[Job], listener: Listener, count: int, time_limit: float) -> None:
    """Each worker has a thread that waits on it, which leaves this one free for Ctrl-C."""
    board = _Board(jobs, listener, desks=count)
    workers = [Worker(time_limit) for _ in range(count)]
    with ThreadPoolExecutor(count) as threads:
        try:
            shifts = [threads.submit(board.work, worker) for worker in workers]
            for shift in wait(shifts, return_when=FIRST_EXCEPTION).done:
                shift.result()
        finally:
            board.close()
            for worker in workers:
                worker.dismiss()
            deadline = time.monotonic() + GRACE
            for worker in workers:
                worker.reap(deadline)


class _Board:
    def __init__(self, jobs: Sequence[Job], listener: Listener, *, desks: int) -> None:
        self._unread = deque(sorted(jobs, key=lambda job: -len(job.task.data)))  # so that none ends alone
        self._started: list[Job] = []
        self._listener, self._desks = listener, desks
        self._lock = threading.Lock()
        self._closed = False

    def close(self) -> None:
        with self._lock:
            self._closed = True

    def work(self, executor: Executor | Worker) -> None:
        while choice := self._choose():
            job, first = choice
            if self._read(executor, job) if first else _reopen(executor, job):
                self._solve_parts(executor, job)
            elif not first:
                job.help_after = float("inf")

    def _choose(self) -> tuple[Job, bool] | None:
        """A job that nobody has read, or else one that is worth reading a second time."""
        while True:
            with self._lock:
                if self._closed:
                    return None
                if self._unread:
                    self._started.append(self._unread.popleft())
                    return self._started[-1], True
                self._started = [
                    job for job in self._started if job.help_after is None or not job.task_results.complete
                ]
                if not self._started:
                    return None
                now = time.monotonic()
                if slow := [
                    it for it in self._started if it.waiting and it.help_after and it.help_after < now
                ]:
                    return max(slow, key=lambda job: len(job.waiting)), False
            time.sleep(_POLL)

    def _read(self, executor: Executor | Worker, job: Job) -> bool:
        start = time.monotonic()
        try:
            read = TaskResults[Any](executor.open(job.task))
        except WorkerLost as lost:
            read = TaskResults.lost(job.task, f"{lost} while reading it")
        assert read.outline is not None
        with self._lock:
            if job.task_results.outline is None or job.task_results.outline.labels != read.outline.labels:
                job.task_results.outline, job.task_results.answers = read.outline, {}
            job.waiting.extend(
                n for n in range(len(read.outline.labels)) if n not in job.task_results.answers
            )
            # A helper must read the task again. That pays once solving has taken as long as reading did.
            job.help_after = 2 * time.monotonic() - start
            self._tell(job)
        return read.outline.error is None

    def _solve_parts(self, executor: Executor | Worker, job: Job) -> None:
        while indices := self._take(job):
            try:
                answers = executor.solve(indices)
            except WorkerLost as lost:
                if lost.position is None and len(indices) > 1:  # any of their answers may be to blame
                    answers, job.most_parts = {}, 1
                    _reopen(executor, job)
                else:
                    index = indices[lost.position or 0]
                    answers = {index: _stand_in(executor, job, index, str(lost))}
            with self._lock:
                job.task_results.answers.update(answers)
                job.waiting.extendleft(index for index in reversed(indices) if index not in answers)
                self._tell(job)

    def _take(self, job: Job) -> list[int]:
        """Several parts, since most take little longer than a message does. Enough are left for helpers."""
        with self._lock:
            share = -(-len(job.waiting) // (2 * self._desks - 1))
            return [] if self._closed else [job.waiting.popleft() for _ in range(min(share, job.most_parts))]

    def _tell(self, job: Job) -> None:
        if not self._closed:
            self._listener(job)


def _reopen(executor: Executor | Worker, job: Job) -> bool:
    try:
        return executor.open(job.task).error is None
    except WorkerLost:
        return False


def _stand_in(executor: Executor | Worker, job: Job, index: int, reason: str) -> PartResult[Any]:
    """Have a new worker read the task, which it needs for the other parts too, and report the lost one."""
    try:
        executor.open(job.task)
        return executor.give_up(index, reason)
    except WorkerLost:
        return PartResult(error=InputError(reason, Place(job.task.name)))
