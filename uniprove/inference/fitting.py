"""Fitting conjunctions to a table and proving them, with each counterexample fed back into the table."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

import numpy as np

from uniprove.inference.atoms import Atom, Rows, as_flags, as_rows, launch_atoms, shape_atoms
from uniprove.inference.cover import Conjunction, irredundant, rows_of, rows_of_any, tidied, widest
from uniprove.inference.proofs import sufficiency
from uniprove.inference.spelling import spell
from uniprove.inference.table import LaunchTable, ShapeTable, Table
from uniprove.prover.queries import Queries

T = TypeVar("T", bound=Table)

_WORTHWHILE = (0, 0.01, 0.02, 0.1, 0.2)  # by its length, the share of a sample that a conjunction must add
_MARGIN = 1.15  # by which a longer conjunction must be wider there, or it fits only the sample


class Fit(ABC, Generic[T]):
    """`proved` grows by conjunctions that are each sufficient."""

    most_conjunctions: int

    def __init__(self, table: T, wanted: Rows, queries: Queries) -> None:
        self.table, self.proved = table, list[Conjunction]()
        self._wanted, self._queries = wanted & ~as_rows(table.refuted), queries
        self._plan: list[Conjunction] = []

    def run(self, steps: int) -> list[Conjunction]:
        """The whole plan comes before any proof, because tidy conjunctions are easier to prove."""
        for _ in range(steps):
            refuted = as_rows(self.table.refuted)
            self._wanted &= ~refuted
            self._plan = [conjunction for conjunction in self._plan if not rows_of(conjunction) & refuted]
            if not self._extend_plan(refuted) and self._prove_plan():
                break
        else:
            self._prove_plan()
        return self._tidied(self.proved)

    @abstractmethod
    def _widest(self, lacking: Rows, refuted: Rows) -> Conjunction | None: ...

    @abstractmethod
    def _tidied(self, plan: list[Conjunction]) -> list[Conjunction]: ...

    def _extend_plan(self, refuted: Rows) -> bool:
        """Add a conjunction, or refute some rows. False if neither is possible."""
        planned = [*self.proved, *self._plan]
        lacking = self._wanted & ~rows_of_any(planned)
        if not lacking:
            return False
        conjunction = self._widest(lacking, refuted) if len(planned) < self.most_conjunctions else None
        doubted = lacking if conjunction is None else lacking & rows_of(conjunction)
        if self.table.probe(np.flatnonzero(as_flags(doubted, len(self.table.rows)))):
            return True
        if conjunction is not None:
            self._plan.append(conjunction)
        return conjunction is not None

    def _prove_plan(self) -> bool:
        """False if a conjunction failed, so that there is more to plan."""
        self._plan = self._tidied([*self.proved, *self._plan])
        while self._plan:
            conjunction = self._plan.pop(0)
            if rows_of(conjunction) & self._wanted & ~rows_of_any(self.proved):
                if not self._prove(conjunction):
                    return False
                self.proved.append(conjunction)
        return True

    def _prove(self, conjunction: Conjunction) -> bool:
        failure = sufficiency(self.table.subject, spell([conjunction]), self._queries)
        if failure:
            for sample in failure.samples:
                self.table.learn(sample)
            self._failed(conjunction, refuted=bool(failure.samples))
        return not failure

    def _failed(self, conjunction: Conjunction, *, refuted: bool) -> None:
        if not refuted:
            self._wanted &= ~rows_of(conjunction)


class ShapeFit(Fit[ShapeTable]):
    """The table has every shape, so proved conjunctions may be regrouped."""

    most_conjunctions = 8

    def __init__(self, table: ShapeTable, queries: Queries) -> None:
        self._everything = (1 << len(table.rows)) - 1
        super().__init__(table, self._everything, queries)
        self._atoms = shape_atoms(table)

    def _widest(self, lacking: Rows, refuted: Rows) -> Conjunction | None:
        return widest(self._atoms, lacking, refuted) if refuted else ()

    def _tidied(self, plan: list[Conjunction]) -> list[Conjunction]:
        return tidied(plan, self._atoms, self._everything)


class LaunchFit(Fit[LaunchTable]):
    """The table is only a sample, so a conjunction may not be changed once it is proved."""

    most_conjunctions = 3

    def __init__(self, table: LaunchTable, wanted: Rows, queries: Queries) -> None:
        super().__init__(table, wanted, queries)
        self._total = self._wanted.bit_count()
        self._avoids_hard_atoms = False
        self._atoms = self._fresh_atoms()

    def _fresh_atoms(self) -> list[Atom]:
        return [atom for atom in launch_atoms(self.table) if not (atom.is_hard and self._avoids_hard_atoms)]

    def _widest(self, lacking: Rows, refuted: Rows) -> Conjunction | None:
        found = widest(self._atoms, lacking, refuted, margin=_MARGIN)
        if found is None or (rows_of(found) & lacking).bit_count() < _WORTHWHILE[len(found)] * self._total:
            return None
        return found

    def _tidied(self, plan: list[Conjunction]) -> list[Conjunction]:
        return irredundant(plan, self._wanted | rows_of_any(self.proved))

    def _failed(self, conjunction: Conjunction, *, refuted: bool) -> None:
        if refuted or any(atom.is_hard for atom in conjunction):
            self._avoids_hard_atoms |= not refuted
            self._atoms, self._plan = self._fresh_atoms(), []
        else:
            super()._failed(conjunction, refuted=False)
