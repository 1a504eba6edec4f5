"""The search for a condition: over block shapes first, and over grids and arguments if shapes are not enough."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from uniprove.analysis.conditions.atoms import Atom, Rows, as_flags, as_rows, launch_atoms, shape_atoms
from uniprove.analysis.conditions.cover import Conjunction, irredundant, rows_of, rows_of_any, tidied, widest
from uniprove.analysis.conditions.proofs import is_necessary, reproduces, sufficiency
from uniprove.analysis.conditions.spelling import minimised, spell
from uniprove.analysis.conditions.subject import Subject
from uniprove.analysis.conditions.table import LaunchTable, ShapeTable, Table, rows_of_whole_waves
from uniprove.analysis.conditions.waves import wave_of
from uniprove.analysis.evidence import Evidence
from uniprove.analysis.queries import Queries
from uniprove.options import Effort
from uniprove.results import Condition, Triple
from uniprove.semantics.arrays import Data
from uniprove.semantics.shapes import allowed_shapes

MAX_LENGTH = 200  # characters

_MAX_CONJUNCTIONS = 8
_LARGE_GRID = 100  # a condition that holds only for smaller grids, or for arguments of 0 and 1, is of no use
_WORTHWHILE = 0.04  # of the wanted launches, for a conjunction to be worth its room


@dataclass(frozen=True)
class Budget:
    """The first three are in the solver's units, of which it spends a few million a second."""

    total: float  # for shapes, and as much again for grids and arguments
    each_query: float
    if_exhausted: float  # the total where running every wave is a proof already
    attempts: int  # conjunctions to try
    minimise: bool


THOROUGH = Budget(total=20_000_000, each_query=5_000_000, if_exhausted=1_000_000, attempts=24, minimise=True)
QUICK = Budget(total=4_000_000, each_query=2_000_000, if_exhausted=200_000, attempts=10, minimise=False)


def find_condition(subject: Subject, effort: Effort, budget: Budget) -> Condition:
    return _Search(subject, replace(effort, certificates=False), budget).condition()


class _Search:
    def __init__(self, subject: Subject, effort: Effort, budget: Budget) -> None:
        self._subject, self._effort, self._budget = subject, effort, budget

    def condition(self) -> Condition:
        subject, reads = self._subject, self._subject.reads
        evidence = Evidence(subject.program, [subject.instruction])
        evidence.explore()
        if not evidence.witnesses and sufficiency(subject, "true", self._queries()).status == "unsat":
            return Condition("true", exact=True)
        shapes = ShapeTable(subject)
        shapes.fill()
        text, holds = self._about_shapes(shapes)
        if not (reads.parameters or reads.grid_axes):
            return _over_shapes(shapes, text, holds)
        if wider := self._about_launches(shapes, holds):
            return Condition(wider, is_necessary(subject, wider, self._queries(self._budget.each_query)))
        if text == "false":  # each shape diverges in some launch, which is less than "never"
            return Condition(text, is_necessary(subject, text, self._queries(self._budget.each_query)))
        return _over_shapes(shapes, text, holds)

    def _queries(self, total: float | None = None) -> Queries:
        return Queries(self._effort, total=total or self._budget.total, each=self._budget.each_query)

    def _about_shapes(self, table: ShapeTable) -> tuple[str, Data]:
        """The condition, and the rows in which it holds."""
        count, everything = len(table.rows), (1 << len(table.rows)) - 1
        self._by_shape: list[Conjunction] = []
        if table.refuted.all():
            return "false", ~table.refuted
        atoms, exhausted = shape_atoms(table), table.exhausted.any()
        queries = self._queries(self._budget.if_exhausted if exhausted else None)
        proved = np.zeros(count, bool)

        def prove(conjunction: Conjunction) -> bool:
            holds = _rows_satisfying(table, spell([conjunction]))
            status = self._ask(table, conjunction, queries)
            by_running = table.exhausted[holds].all()
            assert status != "unsat" or not table.witnessed[holds].any(), "a proof contradicts a run"
            if status == "unsat" or (by_running and status != "sat"):
                proved[holds] = True
            return bool(proved[holds].all())

        found = tidied(self._cover(table, lambda: atoms, everything, prove), atoms, everything)
        usual = as_rows(rows_of_whole_waves(table.rows))
        while len(text := minimised(found) if self._budget.minimise else spell(found)) > MAX_LENGTH:
            found.remove(min(found, key=lambda it: _worth(it, found, usual, everything)))
        # What counts is the text as C reads it, and not what its atoms were taken to mean.
        holds = _rows_satisfying(table, text)
        assert proved[holds].all(), "a condition admits a shape that was not proved"
        self._by_shape = found
        return text, holds

    def _about_launches(self, shapes: ShapeTable, settled: Data) -> str | None:
        """A wider condition, if grids or arguments can rescue a usual shape that is not `settled`."""
        lacking = rows_of_whole_waves(shapes.rows) & ~settled
        if not lacking.any():
            return None
        table = LaunchTable(shapes)
        table.fill()
        ordinary = _ordinary(table) & ~settled[table.origins]
        needed, wanted = as_rows(ordinary & lacking[table.origins]), as_rows(ordinary)
        if not needed & ~as_rows(table.refuted):
            return None
        queries, given_up = self._queries(), set[str]()

        def atoms() -> list[Atom]:
            return [atom for atom in launch_atoms(table) if not (atom.is_hard and given_up)]

        def prove(conjunction: Conjunction) -> bool:
            return self._ask(table, conjunction, queries) == "unsat"

        least = _WORTHWHILE * (wanted & ~as_rows(table.refuted)).bit_count()
        found = irredundant(self._cover(table, atoms, wanted, prove, least), wanted)
        if not rows_of_any(found) & needed:
            return None
        for conjunction in self._by_shape:
            gained = as_rows(as_flags(rows_of(conjunction) & as_rows(settled), len(settled))[table.origins])
            if gained & ~rows_of_any(found):
                found.append(conjunction)
        while len(spell(found)) > MAX_LENGTH:
            found.pop()
        return spell(found) if found else None

    def _cover(
        self,
        table: Table,
        atoms_of_table: Callable[[], Sequence[Atom]],
        wanted: Rows,
        prove: Callable[[Conjunction], bool],
        least: float = 0,
    ) -> list[Conjunction]:
        """Take the widest conjunction that the table allows, and keep it if it can be proved; and so on."""
        found: list[Conjunction] = []
        atoms, size = atoms_of_table(), len(table.rows)
        for _ in range(round(self._budget.attempts * max(self._effort.budget, 1))):
            if len(table.rows) > size:
                atoms, size = atoms_of_table(), len(table.rows)
            refuted = as_rows(table.refuted)
            wanted &= ~refuted
            if not wanted or len(found) == _MAX_CONJUNCTIONS:
                break
            conjunction = widest(atoms, wanted, refuted) if refuted else ()
            gained = wanted if conjunction is None else wanted & rows_of(conjunction)
            if table.probe(np.flatnonzero(as_flags(gained, size))):
                continue
            if conjunction is None or gained.bit_count() < least:
                break
            if prove(conjunction):
                found.append(conjunction)
            elif as_rows(table.refuted) != refuted:
                continue
            elif any(atom.is_hard for atom in conjunction):
                atoms = [atom for atom in atoms if not atom.is_hard]
                continue
            wanted &= ~gained
        return found

    def _ask(self, table: Table, conjunction: Conjunction, queries: Queries) -> str:
        outcome = sufficiency(self._subject, spell([conjunction]), queries)
        if sample := outcome.sample:
            table.learn(wave_of(self._subject, sample), replayed=reproduces(self._subject, sample))
        return outcome.status


def _worth(
    conjunction: Conjunction, cover: list[Conjunction], usual: Rows, everything: Rows
) -> tuple[int, int]:
    own = rows_of(conjunction) & everything & ~rows_of_any(it for it in cover if it is not conjunction)
    return (own & usual).bit_count(), own.bit_count()


def _ordinary(table: LaunchTable) -> Data:
    subject, rows = table.subject, table.rows
    found = np.ones(len(rows), bool)
    for axis in subject.reads.grid_axes:
        blocks = rows["full_blocks"][:, axis]
        found &= blocks >= min(_LARGE_GRID, blocks.max(initial=0))
    for parameter in subject.reads.parameters:
        if (width := parameter.argument.type.bits) > 1:
            bits = rows["arguments"][:, subject.column(parameter)]
            found &= (bits > 1) & (bits < 1 << min(width - 1, 20))
    return found


def _rows_satisfying(table: ShapeTable, condition: str) -> Data:
    launch, digits = table.subject.launch_assuming(condition), np.array([1, 1 << 16, 1 << 32])
    found, codes = np.zeros(len(table.rows), bool), table.rows["enqueued"].astype(np.int64) @ digits
    for size in launch.waves:
        found |= (table.rows["size"] == size) & np.isin(codes, allowed_shapes(launch, size) @ digits)
    return found


def _over_shapes(table: ShapeTable, text: str, holds: Data) -> Condition:
    """It is necessary if each shape that it shuts out has a witness."""
    shapes: dict[int, tuple[Triple, ...]] = {}
    for size in table.subject.program.launch.waves if text not in ("true", "false") else ():
        shapes[size] = tuple(
            map(tuple, table.rows["enqueued"][holds & (table.rows["size"] == size)].tolist())
        )
    return Condition(text, bool((holds | table.witnessed).all()), shapes)
