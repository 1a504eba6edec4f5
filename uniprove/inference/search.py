"""The search for a condition: over block shapes, and then over grids and arguments if need be."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from uniprove.errors import InputError
from uniprove.inference.atoms import as_flags, as_rows
from uniprove.inference.cover import Conjunction, rows_of, rows_of_any
from uniprove.inference.fitting import LaunchFit, ShapeFit
from uniprove.inference.proofs import sufficiency
from uniprove.inference.spelling import minimised, spell
from uniprove.inference.subject import Subject
from uniprove.inference.table import LaunchTable, ShapeTable, rows_of_whole_waves
from uniprove.options import Effort
from uniprove.prover.enumeration import Waves, blank_waves
from uniprove.prover.proof import Proof
from uniprove.prover.queries import Queries
from uniprove.prover.read_back import NOT_PROVED, ReadBack
from uniprove.results import Condition
from uniprove.search.evidence import Evidence
from uniprove.search.fuzzing import fuzz
from uniprove.terms.arrays import Data

_MAX_LENGTH = 200  # characters
_WORTHWHILE = 0.03  # the share of its shapes that a conjunction must add to a condition that is not exact


@dataclass(frozen=True)
class SearchBudget:
    """The first three are in the solver's units, of which it spends a few million a second."""

    for_shapes: float
    for_launches: float  # with their grids and arguments
    each_query: float
    steps: int  # of fitting
    minimise: bool

    def queries(self, effort: Effort, total: float) -> Queries:
        return Queries(replace(effort, certificates=False), total=total, each=self.each_query)


THOROUGH = SearchBudget(32_000_000, 15_000_000, each_query=3_500_000, steps=32, minimise=True)
QUICK = SearchBudget(5_000_000, 6_000_000, each_query=2_000_000, steps=12, minimise=False)


@dataclass(frozen=True)
class Guess:
    """A condition, with hints for its proofs."""

    text: str
    cases: tuple[str, ...] = ()  # conjunctions that cover it
    lemmas: tuple[Proof, ...] = ()
    witnesses: Waves | None = None  # of the shapes that it shuts out; None if it cannot be exact


def find_guess(subject: Subject, effort: Effort, budget: SearchBudget) -> Guess:
    return _Search(subject, effort, budget).guess()


def settle(reader: ReadBack, guess: Guess, effort: Effort, budget: SearchBudget) -> Condition:
    """The guess if that is proved of the reader's value, or else those of its cases that are."""
    subject, proved = Subject(reader.prover, reader.read), list[str]()
    subject.lemmas += guess.lemmas
    queries = budget.queries(effort, budget.for_shapes + budget.for_launches)
    for case in guess.cases:
        with suppress(InputError):
            proved += [] if sufficiency(subject, case, queries) else [case]
    queries.solver.left = 2 * budget.each_query * effort.budget
    condition = reader.condition(guess.text, subject.lemmas, guess.witnesses, queries)
    while condition is NOT_PROVED and proved:
        text = " || ".join(f"({case})" if "&&" in case and len(proved) > 1 else case for case in proved)
        if len(text) <= _MAX_LENGTH:
            condition = reader.condition(text, subject.lemmas, None, queries)
        proved.pop()
    return condition


class _Search:
    def __init__(self, subject: Subject, effort: Effort, budget: SearchBudget) -> None:
        self._subject, self._effort, self._budget = subject, effort, budget
        self._steps = round(budget.steps * max(effort.budget, 1))

    def guess(self) -> Guess:
        subject = self._subject
        no_waves = blank_waves(subject.program.function, 0)
        if self._is_always_uniform():
            return Guess("true", ("true",), tuple(subject.lemmas), no_waves)
        table = ShapeTable(subject)
        table.fill()
        cover, text, holds = self._over_shapes(table)
        witnesses = table.rows[table.witnessed] if (holds | table.witnessed).all() else None
        if (subject.used or subject.grid_axes) and (wider := self._over_launches(table, cover, holds)):
            cover, text, witnesses = wider, spell(wider), no_waves
        return Guess(text, tuple(spell([it]) for it in cover), tuple(subject.lemmas), witnesses)

    def _queries(self, total: float) -> Queries:
        return self._budget.queries(self._effort, total)

    def _is_always_uniform(self) -> bool:
        """Saves filling a table in which nothing diverges."""
        evidence = Evidence(self._subject.program, [self._subject.prover.instruction])
        fuzz(evidence)
        if evidence.witnesses:
            return False
        return sufficiency(self._subject, "true", self._queries(self._budget.for_shapes)) is None

    def _over_shapes(self, table: ShapeTable) -> tuple[list[Conjunction], str, Data]:
        """A cover, its text, and the rows in which that holds."""
        budget = self._budget
        if table.refuted.all():
            return [], "false", ~table.refuted
        fit = ShapeFit(table, self._queries(budget.for_shapes))
        fit.run(self._steps)
        cover = fit.cover()
        text = minimised(cover) if budget.minimise else spell(cover)
        if len(text) > _MAX_LENGTH or not (fit.safe | table.witnessed).all():
            cover = _essentials(table, cover)
            text = spell(cover)
        return cover, text, table.satisfying(text)

    def _over_launches(
        self, shapes: ShapeTable, by_shape: list[Conjunction], settled: Data
    ) -> list[Conjunction]:
        """A wider cover, if a grid or arguments can rescue a usual shape that is not `settled`."""
        lacking = rows_of_whole_waves(shapes.rows) & ~settled
        if not lacking.any():
            return []
        table = LaunchTable(shapes)
        table.fill()
        wanted = table.counted & ~table.refuted & ~settled[table.origins]
        # A corner such as `n == 0` is worth stating only where nothing else is.
        if by_shape or (wanted & table.ordinary()).any():
            wanted &= table.ordinary()
        if not (needed := as_rows(wanted & lacking[table.origins])):
            return []
        fit = LaunchFit(table, as_rows(wanted), self._queries(self._budget.for_launches))
        fit.run(self._steps)
        cover = fit.cover()
        if not rows_of_any(cover) & needed:
            return []
        for conjunction in by_shape:
            holds = as_flags(rows_of(conjunction) & as_rows(settled), len(settled))
            if as_rows(holds[table.origins]) & ~rows_of_any(cover):
                cover.append(conjunction)
        while len(spell(cover)) > _MAX_LENGTH:
            cover.pop()
        return cover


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
