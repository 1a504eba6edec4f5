"""A task that needs no solver. Each word of its data is one part, and says how that part behaves."""

import os
import signal
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from uniprove import Effort, Execution, InputError
from uniprove.run.runner import run_tasks
from uniprove.run.task import Part, Plan, Task
from uniprove.tools import run_tool

HANG_GUARD = 60


@dataclass(frozen=True)
class Toy(Task):
    flavour: str = ""
    folder: str = ""  # where parts leave signs for a test

    def plan(self):
        if self.data == b"unreadable":
            raise InputError("no good")
        if self.data == b"abort":
            os.kill(os.getpid(), signal.SIGKILL)
        words = self.data.decode().split()
        parts = [Part(word, partial(self.act, word), lambda why: f"unknown: {why}") for word in words]
        return Plan(parts, ["a note"])

    def options(self):
        return self.flavour

    def is_final(self, result):
        return result != "undecided"

    def act(self, word):
        match word:
            case "crash":
                os.kill(os.getpid(), signal.SIGKILL)
            case "hang":
                time.sleep(HANG_GUARD)
            case "unsendable":
                return lambda: None
            case "bug":
                return {}["missing"]
            case "bad":
                raise InputError("a bad part")
            case "meet":  # returns only when two processes are here at once
                self.sign()
                wait_for(lambda: len(os.listdir(self.folder)) == 2)
            case "solve":  # in C, where Python cannot handle a signal
                import z3

                x, y = z3.BitVecs("x y", 128)
                self.sign()
                z3.solve(x * y == 2**127 - 1, z3.ULT(x, 2**64), z3.ULT(y, 2**64))
            case "tool":
                self.sign()
                script = (
                    f"import os, time; open(f'{self.folder}/{{os.getpid()}}', 'w'); time.sleep({HANG_GUARD})"
                )
                run_tool([sys.executable, "-c", script])
        return word

    def sign(self):
        Path(self.folder, str(os.getpid())).touch()


def run(*texts, flavour="", folder="", **execution):
    tasks = [Toy(f"toy{n}", text.encode(), flavour, str(folder)) for n, text in enumerate(texts)]
    return run_tasks(tasks, Execution(**execution), Effort())


def wait_for(condition):
    deadline = time.monotonic() + HANG_GUARD
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
