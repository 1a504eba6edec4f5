"""What the benchmarks share: the cost of a command, and figures held against their targets."""

from __future__ import annotations

import contextlib
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import psutil
from tabulate import tabulate

UNIPROVE = (sys.executable, "-m", "uniprove")

_SAMPLING_INTERVAL = 0.05  # seconds


@dataclass(frozen=True)
class Run:
    output: str
    cpu_seconds: float  # with its children's
    peak_bytes: int  # resident in it and its children together, by sampling


def cpu_seconds() -> float:
    """Of this process and the children that have ended."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def run(*command: str | Path, exit_codes: Collection[int] = (0,)) -> Run:
    before, peak = resource.getrusage(resource.RUSAGE_CHILDREN), 0
    with tempfile.TemporaryFile() as output, subprocess.Popen(command, stdout=output) as process:
        while process.returncode is None:
            peak = max(peak, _resident_bytes(process.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_SAMPLING_INTERVAL)
        if process.returncode not in exit_codes:
            sys.exit(f"exit code {process.returncode} from: {' '.join(map(str, command))}")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        output.seek(0)
        spent = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Run(output.read().decode(), spent, peak)


@contextlib.contextmanager
def bytecode_kept() -> Iterator[None]:
    """Commands start as they do when installed, even in a checkout where Python may write no bytecode.

    The first to import a module still compiles it.
    """
    with tempfile.TemporaryDirectory() as folder:
        settings = {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        with mock.patch.dict(os.environ, settings if sys.dont_write_bytecode else {}):
            yield


def _resident_bytes(pid: int) -> int:
    try:
        process = psutil.Process(pid)
        return sum(member.memory_info().rss for member in (process, *process.children(recursive=True)))
    except psutil.NoSuchProcess:
        return 0


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(tabulate(rows, headers, tablefmt="github", floatfmt=".2f", intfmt=","), end="\n\n", flush=True)


@dataclass(frozen=True)
class Target:
    name: str
    measured: float
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool:
        too_low = self.at_least is not None and self.measured < self.at_least
        return not too_low and (self.at_most is None or self.measured <= self.at_most)

    def row(self) -> tuple[str, float, str, str]:
        wanted = f"at most {self.at_most:g}" if self.at_least is None else f"at least {self.at_least:g}"
        return self.name, self.measured, wanted, "met" if self.met else "MISSED"


def judge(*targets: Target) -> int:
    """Prints the targets, and gives the exit code."""
    print_table(("", "measured", "target", ""), (target.row() for target in targets))
    return 0 if all(target.met for target in targets) else 1
