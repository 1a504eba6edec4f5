"""Where the work is done."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Execution:
    """None of this changes a result."""

    jobs: int = 0  # worker processes; with 0, a solver's crash or hang is this process's own
    scheduler: str | None = None  # the address of a Dask scheduler
    cache: bool = False  # read and write the disk cache
    progress: bool = False  # draw a bar if standard error is a terminal
