"""The search for a condition: over block shapes, and then over grids and arguments if need be."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from uniprove.inference.atoms import as_flags, as_rows
from uniprove.inference.cover import Conjunction, rows_of, rows_of_any
from uniprove.inference.fitting import LaunchFit, ShapeFit
from uniprove.inference.proofs import is_necessary, sufficiency
from uniprove.inference.spelling import minimised, spell
from uniprove.inference.subject import Subject
from uniprove.inference.table import LaunchTable, ShapeTable, rows_of_whole_waves
from uniprove.options import Effort
from uniprove.prover.queries import Queries
from uniprove.results import Condition, Triple
from uniprove.search.evidence import Evidence
from uniprove.search.fuzzing import fuzz
from uniprove.terms.arrays import Data

_MAX_LENGTH = 200  # characters
_WORTHWHILE = 0.03  # the share of its shapes that a conjunction must add to a condition that is not exact


@dataclass(frozen=True)
class SearchBudget:
    """The first four are in the solver's units, of which it spends a few million a second."""

    for_shapes: float
    for_launches: float  # with their grids and arguments
    each_query: float
    if_exhausted: float  # the total where running every wave is a proof already
    steps: int  # of fitting
    minimise: bool


THOROUGH = SearchBudget(
    for_shapes=32_000_000,
    for_launches=15_000_000,
    each_query=3_500_000,
    if_exhausted=2_000_000,
    steps=32,
    minimise=True,
)
QUICK = SearchBudget(
    for_shapes=5_000_000,
    for_launches=6_000_000,
    each_query=2_000_000,
    if_exhausted=200_000,
    steps=12,
    minimise=False,
)


def find_condition(subject: Subject, effort: Effort, budget: SearchBudget) -> Condition:
    return _Search(subject, replace(effort, certificates=False), budget).condition()


class _Search:
    def __init__(self, subject: Subject, effort: Effort, budget: SearchBudget) -> None:
        self._subject, self._effort, self._budget = subject, effort, budget
        self._steps = round(budget.steps * max(effort.budget, 1))

    def condition(self) -> Condition:
        subject, reads, budget = self._subject, self._subject.reads, self._budget
        if self._is_always_uniform():
            return Condition("true", exact=True)
        table = ShapeTable(subject)
        table.fill()
        cover, text, holds = self._over_shapes(table)
        if reads.parameters or reads.grid_axes:
            wider = self._over_launches(table, cover, holds)
            # That each shape diverges in some launch is less than "never".
            if wider or text == "false":
                text = wider or text
                return Condition(text, is_necessary(subject, text, self._queries(budget.each_query)))
        # It is necessary if each shape that it shuts out has a witness.
        exact = bool((holds | table.witnessed).all())
        return Condition(text, exact, {} if text in ("true", "false") else _by_wave_size(table, holds))

    def _queries(self, total: float) -> Queries:
        return Queries(self._effort, total=total, each=self._budget.each_query)

    def _is_always_uniform(self) -> bool:
        """Saves filling a table in which nothing diverges."""
        evidence = Evidence(self._subject.program, [self._subject.instruction])
        fuzz(evidence)
        if evidence.witnesses:
            return False
        return sufficiency(self._subject, "true", self._queries(self._budget.for_shapes)) is None

    def _over_shapes(self, table: ShapeTable) -> tuple[list[Conjunction], str, Data]:
        """A cover, its text, and the rows in which that holds."""
        budget = self._budget
        if table.refuted.all():
            return [], "false", ~table.refuted
        fit = ShapeFit(
            table, self._queries(budget.if_exhausted if table.exhausted.any() else budget.for_shapes)
        )
        fit.run(self._steps)
        cover = fit.cover()
        text = minimised(cover) if budget.minimise else spell(cover)
        if len(text) > _MAX_LENGTH or not (fit.safe | table.witnessed).all():
            cover = _essentials(table, cover)
            text = spell(cover)
        # What counts is the text as C reads it, and not what its atoms were taken to mean.
        holds = table.satisfying(text)
        assert fit.safe[holds].all(), "a condition admits a shape that was not proved"
        return cover, text, holds

    def _over_launches(self, shapes: ShapeTable, by_shape: list[Conjunction], settled: Data) -> str | None:
        """A wider condition, if a grid or arguments can rescue a usual shape that is not `settled`."""
        lacking = rows_of_whole_waves(shapes.rows) & ~settled
        if not lacking.any():
            return None
        table = LaunchTable(shapes)
        table.fill()
        wanted = table.counted & ~table.refuted & ~settled[table.origins]
        # A corner such as `n == 0` is worth stating only where nothing else is.
        if by_shape or (wanted & table.ordinary()).any():
            wanted &= table.ordinary()
        if not (needed := as_rows(wanted & lacking[table.origins])):
            return None
        fit = LaunchFit(table, as_rows(wanted), self._queries(self._budget.for_launches))
        fit.run(self._steps)
        cover = fit.cover()
        if not rows_of_any(cover) & needed:
            return None
        for conjunction in by_shape:
            holds = as_flags(rows_of(conjunction) & as_rows(settled), len(settled))
            if as_rows(holds[table.origins]) & ~rows_of_any(cover):
                cover.append(conjunction)
        while len(spell(cover)) > _MAX_LENGTH:
            cover.pop()
        return spell(cover) if cover else None


def _essentials(table: ShapeTable, cover: list[Conjunction]) -> list[Conjunction]:
    """What is worth reading of a cover that cannot be both exact and short."""
    found, everything = list(cover), (1 << len(table.rows)) - 1
    kinds = [as_rows(rows_of_whole_waves(table.rows)), everything]
    totals = [max((rows_of_any(cover) & kind).bit_count(), 1) for kind in kinds]

    def worth(conjunction: Conjunction) -> float:
        own = rows_of(conjunction) & ~rows_of_any(other for other in found if other is not conjunction)
        return max((own & kind).bit_count() / total for kind, total in zip(kinds, totals, strict=True))

    while found and (worth(least := min(found, key=worth)) < _WORTHWHILE or len(spell(found)) > _MAX_LENGTH):
        found.remove(least)
    return found


def _by_wave_size(table: ShapeTable, holds: Data) -> dict[int, tuple[Triple, ...]]:
    shapes, sizes = table.rows["enqueued"][holds], table.rows["size"][holds]
    return {
        size: tuple(map(tuple, shapes[sizes == size].tolist()))
        for size in np.unique(table.rows["size"]).tolist()
    }
