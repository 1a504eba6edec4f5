"""Z3, under deterministic resource limits."""

from __future__ import annotations

import gc
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal
from weakref import WeakSet

from uniprove.smt.smtlib import Script
from uniprove.terms.term import Term

Status = Literal["unsat", "sat", "budget", "timeout"]

_SPARE_CONTEXTS = 24
_COST_OF_A_CHARACTER = 4  # building and parsing a query takes time that Z3 does not count
_SHRINKING_STEP = 400_000


@dataclass(frozen=True)
class Answer:
    status: Status
    model: dict[Term, int] = field(default_factory=dict)


class _Contexts:
    """Each holds some 20 MB, which Python's collector does not count, and many end up in cycles."""

    def __init__(self) -> None:
        self._alive, self._limit = WeakSet[object](), _SPARE_CONTEXTS

    def add(self, context: object) -> None:
        self._alive.add(context)
        if len(self._alive) > self._limit:
            gc.collect()
            self._limit = len(self._alive) + _SPARE_CONTEXTS


_CONTEXTS = _Contexts()


class Solver:
    """Spends one budget, in Z3's resource units, over many queries. Each has its own limit too."""

    def __init__(self, budget: float, query_limit: float, timeout: float) -> None:
        self.left = budget
        self._query_limit = query_limit
        self._timeout = timeout
        self._counted = 0
        self._unsat: set[str] = set()

    @cached_property
    def _z3(self) -> Any:
        import z3

        return z3

    @cached_property
    def _context(self) -> Any:
        # Its own context: Z3's search depends on the terms that a context has seen.
        context = self._z3.Context()
        _CONTEXTS.add(context)
        return context

    def release(self) -> None:
        """Free Z3's context now. The next is made four times as fast in memory that has been used before."""
        vars(self).pop("_context", None)
        self._counted = 0

    def solve(self, script: Script, *, minimise: Sequence[Term] = (), share: float = 1.0) -> Answer:
        """Decide a script. A model makes each of `minimise` in turn as small as a quick search can."""
        for position, objective in enumerate(minimise):
            script.name_bits(f"objective!{position}", objective)
        text = script.commands()
        if text in self._unsat:
            return Answer("unsat")
        if self.left <= 0:
            return Answer("budget")
        self.left -= len(text) * _COST_OF_A_CHARACTER
        solver = self._new_solver()
        solver.set(timeout=max(1, min(int(self._timeout * 1000), 2**31)), ctrl_c=False)
        solver.from_string(text)
        status = self._check(solver, self._query_limit * share)
        if status == "unsat":
            self._unsat.add(text)
        if status != "sat":
            return Answer(status)
        model = solver.model()
        for position, objective in enumerate(minimise):
            variable = self._z3.BitVec(f"objective!{position}", objective.width, self._context)
            model = self._shrink(solver, model, variable)
        values = {declaration.name(): model[declaration] for declaration in model.decls()}
        return Answer(
            "sat", {term: self._number(values.get(name)) for term, name in script.variables.items()}
        )

    def _new_solver(self) -> Any:
        """`z3.SolverFor` would make the global context too, only to name the logic."""
        z3, context = self._z3, self._context
        return z3.Solver(z3.Z3_mk_solver_for_logic(context.ref(), z3.to_symbol("QF_FD", context)), context)

    def _check(self, solver: Any, limit: float, *assumptions: Any) -> Status:
        limit = max(1, min(int(limit), int(self.left), 2**31))
        solver.set(rlimit=limit)
        answer = str(solver.check(*assumptions))
        count = solver.statistics().get_key_value("rlimit count")
        spent, self._counted = (count - self._counted) % 2**32, count
        self.left -= spent
        if answer == "unknown":
            return "budget" if spent >= limit else "timeout"
        return "sat" if answer == "sat" else "unsat"

    def _shrink(self, solver: Any, model: Any, variable: Any) -> Any:
        low, high = 0, self._number(model[variable])
        while low < high and self.left > 0:
            # Small values are likely, so halve the exponent before the range.
            far_apart = high.bit_length() > low.bit_length() + 1
            guess = (
                (low + high) // 2 if not far_apart else 1 << (low.bit_length() + high.bit_length()) // 2 - 1
            )
            guess = min(low if low < 2 else max(guess, low), high - 1)
            trial = self._z3.FreshBool(ctx=self._context)
            solver.add(self._z3.Implies(trial, self._z3.ULE(variable, guess)))
            status = self._check(solver, _SHRINKING_STEP, trial)
            if status == "sat":
                model = solver.model()
                high = self._number(model[variable])
            elif status == "unsat":
                low = guess + 1
            else:
                break
        solver.add(variable == high)
        return model

    def _number(self, value: Any) -> int:
        if value is None:
            return 0
        return int(self._z3.is_true(value)) if self._z3.is_bool(value) else int(value.as_long())
