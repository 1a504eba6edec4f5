"""Finding and running external programs. Nothing here goes through a shell."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from uniprove.errors import InputError, Place

TIME_LIMIT = 600.0  # seconds
# For a child that frees and allocates in rounds: glibc would give the memory back, and fault it in again.
KEEPING_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(1 << 28), "MALLOC_MMAP_THRESHOLD_": str(1 << 25)}

_MAX_MESSAGE_LINES = 40
_RUNNING_PASS = re.compile(r'^\d+\.\s+Running pass "([\w-]+)', re.MULTILINE)  # in LLVM's stack dump


class Output(NamedTuple):
    status: int
    stdout: bytes
    stderr: str


def find_tool(name: str, explicit: str | None = None) -> str | None:
    """The path of an LLVM program: the one named, or else the newest on PATH, or else ROCm's."""
    if explicit is not None:
        if found := shutil.which(explicit):
            return os.path.abspath(found)
        raise InputError(f"cannot run '{explicit}': there is no such program")
    rocm = os.environ.get("ROCM_PATH") or "/opt/rocm"
    rocm_folders = f"{rocm}/llvm/bin", f"{rocm}/lib/llvm/bin"
    return _newest(name, tuple(os.get_exec_path())) or _newest(name, rocm_folders)


def require_tool(name: str, explicit: str | None, advice: str) -> str:
    """Like `find_tool`, but a missing program is an error that ends with `advice`."""
    if found := find_tool(name, explicit):
        return found
    raise InputError(f"{name} was not found on PATH or under ROCm: {advice}")


def run_tool(
    command: Sequence[str],
    stdin: bytes = b"",
    *,
    place: Place | None = None,
    directory: str | None = None,
    time_limit: float = TIME_LIMIT,
    check: bool = True,
) -> Output:
    """Run a program to its end. A crash or a hang is an error at `place`; with `check`, so is a failure."""
    name = Path(command[0]).name
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=directory,
            process_group=0,  # so that a driver's own children can be stopped with it
        )
    except (OSError, ValueError) as error:
        raise InputError(f"cannot run {name}: {error}", place) from None
    with process:
        try:
            stdout, stderr = process.communicate(stdin, time_limit)
        except BaseException as error:
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            if isinstance(error, subprocess.TimeoutExpired):
                raise InputError(f"{name} did not finish in {time_limit:g} s", place) from None
            raise
    output = Output(process.returncode, stdout, stderr.decode(errors="replace"))
    if output.status < 0:
        cause = signal.strsignal(-output.status)
        running = "".join(f" in {it}" for it in _RUNNING_PASS.findall(output.stderr)[-1:])
        raise InputError(f"{name} crashed ({cause}){running}{_excerpt(output.stderr)}", place)
    if check and output.status:
        raise InputError(f"{name} failed{_excerpt(output.stderr)}", place)
    return output


@cache
def major_version(program: str) -> int:
    """An LLVM program's major version, or 0 if it does not say."""
    if match := re.search(r"-([0-9]+)$", program):
        return int(match[1])
    try:
        banner = run_tool([program, "--version"], time_limit=20).stdout
    except InputError:
        return 0
    stated = re.search(rb"version ([0-9]+)\.", banner)
    return int(stated[1]) if stated else 0


@cache
def _newest(name: str, folders: tuple[str, ...]) -> str | None:
    pattern = re.compile(rf"{re.escape(name)}(-[0-9]+)?(\.exe)?")
    found: dict[str, str] = {}  # the first of each name, as a shell would choose
    for folder in filter(None, folders):
        with contextlib.suppress(OSError):
            for entry in sorted(filter(pattern.fullmatch, os.listdir(folder))):
                if path := shutil.which(os.path.join(folder, entry)):
                    found.setdefault(entry, os.path.abspath(path))
    if len(found) == 1:
        return next(iter(found.values()))
    return max(found.values(), key=major_version, default=None)


def _excerpt(stderr: str) -> str:
    """A program's complaint, without the stack dump that LLVM adds to a crash."""
    lines = re.split(r"PLEASE submit a bug report|Stack dump", stderr)[0].strip().splitlines()
    return ":\n" + "\n".join(lines[:_MAX_MESSAGE_LINES]) if lines else ""
