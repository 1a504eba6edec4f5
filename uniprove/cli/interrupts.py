"""Ctrl-C, which Python cannot act on while a solver holds the main thread."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 128 + signal.SIGINT  # the exit code

_PATIENCE = 0.6  # seconds: long enough to stop workers and tools in good order


@contextmanager
def ctrl_c_deadline() -> Iterator[None]:
    """End the process if Ctrl-C has not ended the block in time. The solver must let other threads run."""
    if not _ctrl_c_is_ours():
        yield
        return
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    ended = threading.Event()
    threading.Thread(target=_watch, args=(signals, ended), daemon=True).start()
    previous = signal.set_wakeup_fd(wakeup)
    try:
        yield
    finally:
        ended.set()
        signal.set_wakeup_fd(previous)
        os.close(wakeup)


@contextmanager
def fatal_ctrl_c() -> Iterator[None]:
    """Leave Ctrl-C to the system, for work that lets no thread run and has nothing to clean up."""
    if not _ctrl_c_is_ours():
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _ctrl_c_is_ours() -> bool:
    return threading.current_thread() is threading.main_thread() and _raises_keyboard_interrupt()


def _raises_keyboard_interrupt() -> bool:
    """Not if it is ignored, as in a background job, or if a debugger has taken it."""
    return signal.getsignal(signal.SIGINT) is signal.default_int_handler


def _watch(signals: int, ended: threading.Event) -> None:
    with open(signals, "rb", buffering=0) as numbers:
        while number := numbers.read(1):
            if number[0] == signal.SIGINT and _raises_keyboard_interrupt() and not ended.wait(_PATIENCE):
                os._exit(INTERRUPTED)
