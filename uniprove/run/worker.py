"""An executor in a child process, which can crash or be stopped while a solver holds it.

`multiprocessing` would either fork a caller's threads or run the caller's main script again.
"""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from functools import partial
from multiprocessing.connection import Connection, Pipe
from typing import Any, NamedTuple

from uniprove.run.collector import YOUNG_OBJECTS
from uniprove.run.task import Executor, Outline, PartResult, Task
from uniprove.run.wire import Packer, Unpacker, pack
from uniprove.tools import KEEPING_MEMORY

GRACE = 0.2  # seconds that a worker has to stop the tool that it is running


class WorkerLost(Exception):
    """The worker crashed or hung. The next request starts a new one, with no task open."""

    def __init__(self, cause: str, position: int | None = None) -> None:
        super().__init__(cause)
        self.position = position  # in the request, of the part that it was solving; None if it was at none


class _Child(NamedTuple):
    process: subprocess.Popen[bytes]
    pipe: Connection
    unpacker: Unpacker
    tally: Connection  # a byte as each part begins and ends. Nobody waits on it, so writing wakes nobody

    def open_part(self) -> int | None:
        """How many have ended since the last look, if another has begun."""
        ended, has_begun = divmod(len(os.read(self.tally.fileno(), 1 << 16)) if self.tally.poll() else 0, 2)
        return ended if has_begun else None


class Worker:
    """Has the methods of an `Executor`. One thread makes requests; any thread may dismiss it."""

    def __init__(self, time_limit: float) -> None:
        self._time_limit = time_limit
        self._lock = threading.Lock()
        self._child: _Child | None = None
        self._dismissed = False

    def open(self, task: Task[Any]) -> Outline:
        outline: Outline = self._ask("open", task)
        return outline

    def solve(self, indices: Sequence[int]) -> dict[int, PartResult[Any]]:
        answers: dict[int, PartResult[Any]] = self._ask("solve", indices)
        return answers

    def give_up(self, index: int, reason: str) -> PartResult[Any]:
        answer: PartResult[Any] = self._ask("give_up", index, reason)
        return answer

    def dismiss(self) -> None:
        """Tell the child to stop, without waiting, and never start another."""
        with self._lock:
            self._dismissed = True
            if self._child:
                self._child.process.terminate()

    def reap(self, deadline: float) -> int:
        """Wait for the child until `deadline`, then kill it. Returns its exit status."""
        if (child := self._child) is None:
            return 0
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.process.wait(max(0.0, deadline - time.monotonic()))
        child.process.kill()
        return child.process.wait()

    def _ask(self, *request: object) -> Any:
        child = self._started()
        process, pipe, unpacker, _ = child
        child.open_part()
        hung = False
        with contextlib.suppress(EOFError, OSError):
            pipe.send_bytes(pack(request))
            if pipe.poll(self._time_limit):
                return unpacker.unpack(pipe.recv_bytes())
            hung = True
            process.terminate()
        status = self.reap(time.monotonic() + GRACE)
        position = child.open_part()
        pipe.close()
        child.tally.close()
        with self._lock:
            self._child = None
        if hung:
            raise WorkerLost(f"the worker hung, and was stopped after {self._time_limit:g} s", position)
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        raise WorkerLost(f"the worker crashed ({cause})", position)

    def _started(self) -> _Child:
        with self._lock:
            if self._dismissed:
                raise WorkerLost("the run was stopped")
            try:
                self._child = self._child or _start_child()
            except OSError as error:
                raise WorkerLost(f"cannot start a worker: {error.strerror}") from None
            return self._child


def _start_child() -> _Child:
    (ours, theirs), (tally, their_tally) = Pipe(), Pipe(duplex=False)
    files = [theirs.fileno(), their_tally.fileno()]
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(sys.path),
        "PYTHONHASHSEED": "0",  # every worker walks sets in the same order
        **KEEPING_MEMORY,
        "OPENBLAS_NUM_THREADS": "1",  # NumPy would start a thread for each core, in each worker
    }
    with theirs, their_tally:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *map(str, files)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=files,
            env=environment,
            start_new_session=True,  # Ctrl-C goes to the parent alone: Z3 would swallow it
        )
    return _Child(process, ours, Unpacker(), tally)


def _serve(pipe: Connection, tally: int) -> None:
    # An exception, so that `run_tool` stops its program on the way out.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    gc.set_threshold(YOUNG_OBJECTS)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
    executor = Executor(partial(_tallied, tally))
    packer = Packer()
    while True:
        method, *arguments = pickle.loads(requests.get())
        pipe.send_bytes(packer.pack(getattr(executor, method)(*arguments)))


@contextlib.contextmanager
def _tallied(tally: int) -> Iterator[None]:
    os.write(tally, b"(")
    yield
    os.write(tally, b")")


def _listen(pipe: Connection, requests: queue.SimpleQueue[bytes]) -> None:
    """Pass requests on, and end the process when the parent is gone, however it died."""
    with contextlib.suppress(EOFError, OSError):
        while True:
            requests.put(pipe.recv_bytes())
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE)
    os._exit(1)


if __name__ == "__main__":
    try:
        _serve(Connection(int(sys.argv[1])), int(sys.argv[2]))
    finally:
        os._exit(1)  # with no traceback, and no time spent on freeing objects
