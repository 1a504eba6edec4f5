"""Covering the rows that are wanted, and none that is forbidden, with a few short conjunctions."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np

from uniprove.inference.atoms import Atom, Rows, as_flags, as_rows

Conjunction = tuple[Atom, ...]

_MAX_ATOMS = 4
_JUDGED_ROWS = 4096  # a conjunction's width is judged on this many of the wanted rows
_STEPS = 25_000  # atoms tried, for each length of conjunction


def rows_of(conjunction: Conjunction) -> Rows:
    return reduce(operator.and_, (atom.rows for atom in conjunction), -1)


def rows_of_any(conjunctions: Iterable[Conjunction]) -> Rows:
    return reduce(operator.or_, map(rows_of, conjunctions), 0)


def widest(
    atoms: Sequence[Atom], wanted: Rows, forbidden: Rows, *, margin: float = 1.0
) -> Conjunction | None:
    """The conjunction that holds in the most wanted rows and in no forbidden one; of those, a simple one.

    A longer one must be wider by more than the factor `margin`.
    """
    if not (atoms and wanted):
        return None
    judged = np.flatnonzero(as_flags(wanted, len(atoms[0].flags)))
    if len(judged) > _JUDGED_ROWS:
        judged = np.random.default_rng(0).choice(judged, _JUDGED_ROWS, replace=False)
    options = [(atom, as_rows(atom.flags[judged])) for atom in atoms]
    search = _BranchAndBound()
    for length in range(1, _MAX_ATOMS + 1):
        search.steps, search.width = _STEPS, int(search.width * margin)
        search.extend((), (1 << len(judged)) - 1, forbidden, options, length)
    return search.best and _simplest(search.best, atoms, rows_of(search.best) & wanted, forbidden)


def tidied(conjunctions: Sequence[Conjunction], atoms: Sequence[Atom], everything: Rows) -> list[Conjunction]:
    """A cover of just the same rows, with what is redundant dropped and cheaper atoms put in."""
    covered = rows_of_any(conjunctions) & everything
    found = irredundant(conjunctions, covered)
    forbidden = everything & ~covered
    for position, conjunction in enumerate(found):
        others = found[:position] + found[position + 1 :]
        needed = covered & ~rows_of_any(others)
        other_way = widest(atoms, needed, forbidden) if len(conjunction) > 1 else None
        if other_way and not needed & ~rows_of(other_way):
            conjunction = min(conjunction, other_way, key=_cost)
        # Atoms that are in use come first, since they can then be factored out.
        preferred = [*(atom for other in others for atom in other), *atoms]
        found[position] = _simplest(conjunction, preferred, needed, forbidden)
    return irredundant(found, covered)


def irredundant(conjunctions: Sequence[Conjunction], needed: Rows) -> list[Conjunction]:
    found = list(conjunctions)
    for conjunction in sorted(conjunctions, key=_cost, reverse=True):
        position = found.index(conjunction)
        others = found[:position] + found[position + 1 :]
        if not rows_of(conjunction) & needed & ~rows_of_any(others):
            found = others
    return found


def _cost(conjunction: Conjunction) -> int:
    return sum(atom.cost for atom in conjunction)


def _simplest(conjunction: Conjunction, atoms: Sequence[Atom], needed: Rows, forbidden: Rows) -> Conjunction:
    """Drop each atom, or swap it for the first of `atoms` that does as well and costs no more."""
    usable = [atom for atom in atoms if atom.rows & needed == needed]
    for old in conjunction:
        rest = tuple(atom for atom in conjunction if atom is not old)
        conjunction = rest
        if admitted := rows_of(rest) & forbidden:
            fitting = (atom for atom in usable if atom.cost <= old.cost and not atom.rows & admitted)
            conjunction += (next(fitting, old),)
    return conjunction


class _BranchAndBound:
    """Some atom must shut out any one forbidden row that is still in, so only those that do are tried."""

    def __init__(self) -> None:
        self.best: Conjunction | None = None
        self.steps = self.width = 0

    def extend(
        self, chosen: Conjunction, kept: Rows, forbidden: Rows, options: list[tuple[Atom, Rows]], room: int
    ) -> None:
        if not forbidden:
            self.best, self.width = chosen, kept.bit_count()
            return
        self.steps -= len(options)
        culprit = forbidden.bit_length() - 1
        if room == 1:
            options = [it for it in options if not (it[0].flags[culprit] or it[0].rows & forbidden)]
        widths = {atom: (rows & kept).bit_count() for atom, rows in options}
        options = [option for option in options if widths[option[0]] > self.width]
        branches = [option for option in options if not option[0].flags[culprit]]
        for option in sorted(branches, key=lambda option: -widths[option[0]]):
            atom, rows = option
            if widths[atom] <= self.width or (room > 1 and self.steps <= 0):
                break
            options.remove(option)  # later branches need not try it again
            self.extend((*chosen, atom), kept & rows, forbidden & atom.rows, options, room - 1)
