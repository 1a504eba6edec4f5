"""Running batches of samples on the machine."""

from __future__ import annotations

import threading
from collections.abc import Collection, Container, Sequence
from typing import NamedTuple

import numpy as np

from uniprove.interpreter.batch import Batch
from uniprove.interpreter.contents import pools
from uniprove.interpreter.native import prologue
from uniprove.interpreter.native.compiler import (
    VISIT_RECORDS,
    WATCH_RECORDS,
    WORDS_OF_A_VISIT,
    WORDS_OF_A_WATCH,
    Compiled,
)
from uniprove.interpreter.native.machine import (
    FAULTED,
    LANES_IN_A_PLANE,
    MAX_ROWS,
    OF_A_FUNCTION,
    REJECTED,
    Machine,
    UntraceableError,
)
from uniprove.interpreter.native.memory import FAVOURITES, POOLS
from uniprove.interpreter.native.routines import Routines
from uniprove.interpreter.native.wave import LANE, Setting
from uniprove.interpreter.samples import argument_leaves
from uniprove.interpreter.unwritten import favourite_words
from uniprove.ir.launch import Launch
from uniprove.ir.model import Instruction, Value, number_of
from uniprove.semantics.program import Program
from uniprove.terms.arrays import Data

_MAX_SPELLINGS = 200_000


class _Bench(threading.local):
    """A thread's machine, with the routines that it holds. It serves one function at a time."""

    machine: Machine | None = None

    def routines(self, setting: Setting) -> Routines:
        if (
            not self.machine
            or self.machine.is_half_full
            or sum(map(len, self._known.values())) > _MAX_SPELLINGS
        ):
            self.machine = Machine()
            self._known: dict[Setting, Routines] = {}
            self.machine.words[POOLS : POOLS + len(pools())] = pools()
        if setting not in self._known:
            self._known[setting] = Routines(self.machine, setting)
        return self._known[setting]


_BENCH = _Bench()


class Outcome(NamedTuple):
    """Of some waves. By watched value, and by block in order."""

    differing: Data  # a row in which lanes differed, or -1
    spreads: Data  # the bits in which they did
    crowds: Data  # the most lanes that came together
    visitors: Data  # the row in which they did
    visits: Data  # how often two or more did
    faulted: bool  # some wave met undefined behaviour


class NativeRuns:
    """Of one function. Raises `UntraceableError` if the machine cannot run it."""

    def __init__(
        self,
        program: Program,
        size: int,
        needed: Collection[Instruction],
        watched: Container[Instruction],
        followed: Container[Instruction] = (),
        foreseen: Sequence[Instruction] = (),
    ) -> None:
        leaves = argument_leaves(program.function)
        if len(leaves) > prologue.MAX_LEAVES:
            raise UntraceableError
        routines = _BENCH.routines(_setting(program.launch, size))
        self._machine = machine = routines.machine
        self._code = code = Compiled(routines, program, needed, watched, followed, foreseen)
        self.size, self.watched, self.is_complete = size, code.watched, code.is_complete
        self._watches = _records(machine, WATCH_RECORDS.start, len(code.watched), WORDS_OF_A_WATCH)
        self._visits = _records(machine, VISIT_RECORDS.start, len(program.flow.order), WORDS_OF_A_VISIT)
        # Lanes that are not active compute on, and nothing of an earlier function may show in that.
        machine.planes[:, OF_A_FUNCTION.start : code.next_register] = 0
        machine.doubt_planes[:, OF_A_FUNCTION.start : code.next_register] = 0
        tables = [*code.sources.contents.values()]
        if program.sought_words:
            tables.append((FAVOURITES, favourite_words(program.sought_words)))
        for start, words in tables:
            machine.words[start : start + len(words)] = words

    def load(self, batch: Batch) -> None:
        """It holds only what a sampler draws or breeds: no poison, no given memory, and few rows."""
        assert batch.size == self.size and len(batch) <= MAX_ROWS and batch.poison is None
        prologue.lay_out(self._machine, batch)

    def run(self, rows: Data, fuels: Data, sought: Data, lanes: Data | None = None) -> Outcome:
        """`rows` are in order, as serial numbers must be. `sought` marks the watched values of interest.

        `fuels` bounds the calls that each wave makes. Given eight `lanes`, only they run.
        """
        machine, words = self._machine, self._machine.words
        words[REJECTED - 1], words[REJECTED : REJECTED + MAX_ROWS + 1], words[FAULTED] = 1, 0, 0
        words[prologue.FIRST_SERIAL] += MAX_ROWS
        self._watches[:, 0], self._watches[:, 1], self._visits[:] = np.where(sought, 0, MAX_ROWS + 1), 0, 0
        running = (np.arange(self.size) if lanes is None else lanes).reshape(-1, LANES_IN_A_PLANE)
        machine.planes[: len(running), LANE : LANE + LANES_IN_A_PLANE] = running
        machine.run(self._code.calls, rows, fuels, lanes=running.size, cleared=self._code.cleared)
        found = self._watches[:, 0].astype(np.intp) - 1
        differing = np.where(sought & (words[REJECTED + found] == 0), found, -1)
        crowds, visitors, visits = self._visits.T.astype(np.intp)
        return Outcome(differing, self._watches[:, 1].copy(), crowds, visitors, visits, bool(words[FAULTED]))

    def last_value(self, value: Value, position: int) -> int | None:
        """What the last thin wave left in one of its lanes, for a scalar."""
        registers = self._code.registers_of(value)
        return self._machine.words.item(registers[0] + position) if registers else number_of(value)


def _records(machine: Machine, start: int, count: int, words: int) -> Data:
    return machine.words[start : start + count * words].reshape(count, words)


def _setting(launch: Launch, size: int) -> Setting:
    """With only what meanings ask of a launch, so that most functions share their routines."""
    asked: Sequence[str] = ("counts_work_items", "independent_threads", "code_object")
    halves = size == 64 and bool(launch.permutes_in_halves)
    return Setting(size, Launch(**{name: getattr(launch, name) for name in asked}), halves)
