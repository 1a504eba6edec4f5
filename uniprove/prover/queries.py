"""From a goal to the solver and back, keeping what a certificate needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from uniprove.options import Effort
from uniprove.prover.models import Preference
from uniprove.prover.symbolic import SymbolicWave
from uniprove.results import Obligation
from uniprove.smt.smtlib import Script, lemma_script
from uniprove.smt.solver import Answer, Solver
from uniprove.terms.grounding import ground
from uniprove.terms.lemmas import is_application, is_costly, quotient_facts, supporting_facts
from uniprove.terms.polynomial import normalise
from uniprove.terms.term import Term

_COST_OF_A_TERM = 150  # in the solver's units, for the time that it takes to prepare a query

# The script of a query that was false before any solver saw it. Replaying that would only look like a check.
NOTHING_TO_CHECK = ""


class Queries:
    """`proof` grows by the obligations of each goal that is refuted, if certificates are wanted."""

    def __init__(self, effort: Effort, *, total: float, each: float) -> None:
        self.solver = Solver(total * effort.budget, each * effort.budget, effort.timeout)
        self.certifies = effort.certificates
        self.proof: list[Obligation] = []

    def decide(
        self,
        wave: SymbolicWave,
        title: str,
        goals: Sequence[Term],
        lanes: Sequence[Term],
        *,
        thorough: bool = True,
        concrete: bool = True,
        linear: bool = False,
        limit: int = 100_000,
        prefer: Preference | None = None,
        share: float = 1.0,
    ) -> Answer:
        """Whether the goals can hold together.

        `thorough` brings in the costly axioms, such as guards. Unless `concrete`, wide products and quotients
        stay abstract. Without both, `sat` means only that no proof was found. With `linear`, the products
        in the launch's constraints are abstract too, and lemmas about whole waves stand in for them.
        """
        if self.solver.left <= 0:
            return Answer("budget")
        grounded = ground(goals, lanes, thorough=thorough, limit=limit, unfolded=wave.unfolded)
        self.solver.left -= grounded.size * _COST_OF_A_TERM
        assertions, rewrites = normalise(grounded.assertions, wave.space.packings(grounded.lanes))
        facts, rules = supporting_facts(assertions, wave.terms.lane.width, between_lanes=linear)
        script = Script(_is_non_linear if linear else is_costly)
        script.require([*assertions, *facts])
        if linear:
            about_waves, wave_rules = wave.space.wave_facts(assertions, lanes)
            script.require(about_waves)
            rules += wave_rules
        abstracted = [term for term in script.variables if not is_application(term)]
        quotients, quotient_rules = quotient_facts(abstracted)
        script.require(quotients)
        answer = Answer("sat")
        if abstracted or not concrete:
            answer = self.solver.solve(script, share=share)
        if concrete and answer.status != "unsat":
            if abstracted:
                script = Script()
                script.require([*assertions, *facts])
            wanted = prefer.objectives(wave, list(script.variables), lanes) if prefer else ()
            answer = self.solver.solve(script, minimise=wanted, share=share)
        if answer.status == "unsat" and self.certifies:
            lemmas = (
                lemma for justification in (*rewrites, *rules, *quotient_rules) for lemma in justification()
            )
            self.proof += (Obligation(f"lemma: {lemma.title}", lemma_script(lemma)) for lemma in lemmas)
            query = NOTHING_TO_CHECK if wave.terms.false in assertions else script.standalone()
            self.proof.append(Obligation(f"{title}, for {wave.space.case}", query))
        return answer

    @contextmanager
    def spending(self, share: float) -> Iterator[None]:
        """Hold back all but a share of the solver's remaining budget."""
        held = max(self.solver.left, 0) * (1 - share)
        self.solver.left -= held
        try:
            yield
        finally:
            self.solver.left += held


def _is_non_linear(term: Term) -> bool:
    return term.op == "product" or is_costly(term)
