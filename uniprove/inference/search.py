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
    no_waves, steps = blank_waves(subject.program.function, 0), round(budget.steps * max(effort.budget, 1))
    fuzz(evidence := Evidence(subject.program, [subject.prover.instruction]))
    # This saves filling a table in which nothing diverges.
    if not (evidence.witnesses or sufficiency(subject, "true", budget.queries(effort, budget.for_shapes))):
        return Guess("true", ("true",), tuple(subject.lemmas), no_waves)
    table, cover = ShapeTable(subject), list[Conjunction]()
    table.fill()
    if not table.refuted.all():
        cover = ShapeFit(table, budget.queries(effort, budget.for_shapes)).run(steps)
    text = minimised(cover) if budget.minimise else spell(cover)
    if len(text) > _MAX_LENGTH or not (table.satisfying(text) | table.refuted).all():
        text = spell(cover := _essentials(table, cover))
    holds = table.satisfying(text)
    witnesses = table.rows[table.refuted] if (holds | table.refuted).all() else None
    if wider := _over_launches(table, cover, holds, budget.queries(effort, budget.for_launches), steps):
        cover, text, witnesses = wider, spell(wider), no_waves
    return Guess(text, tuple(spell([it]) for it in cover), tuple(subject.lemmas), witnesses)


def settle(reader: ReadBack, guess: Guess, queries: Queries) -> Condition:
    """The guess if that is proved of the reader's value, or else those of its cases that are."""
    subject, proved = Subject(reader.prover, reader.read), list[str]()
    subject.lemmas += guess.lemmas
    total = queries.solver.left
    for case in guess.cases:
        with suppress(InputError):
            proved += [] if sufficiency(subject, case, queries) else [case]
    queries.solver.left = total
    condition = reader.condition(guess.text, subject.lemmas, guess.witnesses, queries)
    while condition is NOT_PROVED and proved:
        text = " || ".join(f"({case})" if "&&" in case and len(proved) > 1 else case for case in proved)
        if len(text) <= _MAX_LENGTH:
            condition = reader.condition(text, subject.lemmas, None, queries)
        proved.pop()
    queries.solver.left = total  # the next value of a kernel has as much, and what the solver remembers
    return condition


def _over_launches(
    shapes: ShapeTable, by_shape: list[Conjunction], settled: Data, queries: Queries, steps: int
) -> list[Conjunction]:
    """A wider cover, if a grid or arguments can rescue a usual shape that is not `settled`."""
    lacking = rows_of_whole_waves(shapes.rows) & ~settled
    if not (lacking.any() and (shapes.subject.used or shapes.subject.prover.reads.grid_axes)):
        return []
    table = LaunchTable(shapes)
    table.fill()
    wanted = table.counted & ~table.refuted & ~settled[table.origins]
    # A corner such as `n == 0` is worth stating only where nothing else is.
    if by_shape or (wanted & table.ordinary()).any():
        wanted &= table.ordinary()
    if not (needed := as_rows(wanted & lacking[table.origins])):
        return []
    cover = LaunchFit(table, as_rows(wanted), queries).run(steps)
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
