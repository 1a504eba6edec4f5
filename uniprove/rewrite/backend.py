"""LLVM's verifier and code generator: the bundled ones, or the user's `llc`."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import weakref
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO

from uniprove.errors import InputError
from uniprove.tools import KEEPING_MEMORY, TIME_LIMIT, run_tool

_SERVER = Path(__file__).with_name("llvm_server.py")


class BackendError(Exception):
    """LLVM refused a module or crashed on it. The argument is its complaint."""


@dataclass(frozen=True)
class Machine:
    triple: str
    cpu: str
    features: str = ""

    @property
    def llc_flags(self) -> list[str]:
        features = [f"-mattr={self.features}"] if self.features else []
        return ["-O3", f"-mtriple={self.triple}", f"-mcpu={self.cpu}", *features]


class Backend:
    def __init__(self, llc: str | None) -> None:
        self.llc = llc
        self._server: _Server | None = None

    def verify(self, text: str, machine: Machine) -> None:
        self._run(text, machine, generate=False)

    def assembly(self, text: str, machine: Machine) -> str:
        """The module is verified first."""
        return self._run(text, machine, generate=True)

    def _run(self, text: str, machine: Machine, *, generate: bool) -> str:
        if self.llc:
            stop = [] if generate else ["-stop-after=verify", "-o", os.devnull]
            try:
                output = run_tool([self.llc, *machine.llc_flags, *stop], text.encode())
            except InputError as error:
                raise BackendError(_complaint(error.cause)) from None
            return output.stdout.decode(errors="replace")
        if self._server is None or self._server.is_gone:
            self._server = _Server()
        return self._server.ask({"text": text, **asdict(machine), "generate": generate})


class _Server:
    """One child compiles many modules, because starting it takes longer than most kernels do."""

    def __init__(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the child)
        command = [sys.executable, "-P", str(_SERVER), str(int(TIME_LIMIT))]
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | KEEPING_MEMORY,
            process_group=0,
        )
        self._stop = weakref.finalize(self, _stop, self._process, self._log)

    @property
    def is_gone(self) -> bool:
        return not self._stop.alive

    def ask(self, request: dict[str, object]) -> str:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        logged = self._log.seek(0, os.SEEK_END)
        with contextlib.suppress(BrokenPipeError):
            requests.write(json.dumps(request).encode() + b"\n")
            requests.flush()
        line = replies.readline()
        if not line.endswith(b"\n"):
            self._log.seek(logged)
            complaint = _complaint(self._log.read().decode(errors="replace"))
            self._stop()
            raise BackendError(f"LLVM crashed: {complaint}" if complaint else "LLVM crashed")
        reply: dict[str, str] = json.loads(line)
        if "error" in reply:
            raise BackendError(_complaint(reply["error"]))
        return reply["assembly"]


def _stop(process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
    process.kill()
    with contextlib.suppress(BrokenPipeError), process, log:
        pass  # leaving closes the files and waits for the child


def _complaint(output: str) -> str:
    """The line that says what is wrong."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    errors = [line.rpartition("error: ")[2] for line in lines if "error: " in line or "ERROR" in line]
    return next(iter(errors or lines), "")[:200]
