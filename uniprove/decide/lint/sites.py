"""Deciding each requirement of a kernel: data flow, runs of whole blocks, the solver, then conditions."""

from __future__ import annotations

from functools import cache

from uniprove.decide.lint.allowance import Allowance, allowance_for
from uniprove.decide.lint.decisions import Decision, plausible, without_proof
from uniprove.decide.lint.runs import Findings
from uniprove.decide.vacuity import require_a_launch
from uniprove.errors import InputError
from uniprove.frontend.facts import user
from uniprove.interpreter.samples import Sample
from uniprove.options import Effort
from uniprove.prover.lint.kernel import Kernel
from uniprove.prover.lint.sites import SiteProver
from uniprove.prover.models import Preference
from uniprove.prover.proof import BUDGET, Failure, Proof
from uniprove.prover.queries import Queries
from uniprove.prover.theory import Limits, Tactic
from uniprove.search.blocks import WHOLE_WAVES, conditions
from uniprove.search.invariants import candidate_invariants
from uniprove.semantics.operation import describe
from uniprove.semantics.requirements import Kind, Requirement

_MAX_MODELS = 8
_BRIEF = 0.15  # of the limit for one query
_ROUNDS_OF_CONDITIONS = 2  # a failed proof may show a bad shape, and so suggest other conditions
_condition = cache(user.Condition)


class Sites:
    """Decides on construction."""

    def __init__(self, kernel: Kernel, effort: Effort) -> None:
        self.kernel, self._effort = kernel, effort
        self._candidates = candidate_invariants(kernel.flow)
        self._start(allowance_for(kernel, (), effort))
        self._narrowed: dict[str, SiteProver] = {}
        self._failures: dict[Requirement, Failure] = {}
        self._failed: set[object] = set()
        self.decisions: dict[Requirement, Decision] = {}
        allowed: tuple[Sample, ...] = ()
        if kernel.launch.assumptions and kernel.requirements:
            prover = self.prover.threads(kernel.requirements[0]).prover
            allowed = require_a_launch(prover, kernel.launch.place, of=kernel.function.name)
        for requirement in kernel.requirements:
            if reason := self._obstacle(requirement):
                self.decisions[requirement] = Decision(reason=reason)
            elif proof := self.prover.by_data_flow(requirement):
                self.decisions[requirement] = Decision(proof)
        if (allowance := allowance_for(kernel, self._open, effort)) != self._allowance:
            self._start(allowance)
        self._findings = Findings(kernel, allowance, allowed)
        if allowance.skips_reads:
            self.decisions |= {it: Decision(reason=BUDGET) for it in self._open if it.kind is Kind.LANE_READ}
        if self._open:
            self._decide_the_rest()

    @property
    def _open(self) -> list[Requirement]:
        """Barriers first, which matter most if the budget runs out."""
        undecided = (it for it in self.kernel.requirements if it not in self.decisions)
        return sorted(undecided, key=lambda it: it.rule != "barrier")

    def _start(self, allowance: Allowance) -> None:
        self._allowance = allowance
        self.prover = SiteProver(
            self.kernel, self._queries(), self._candidates, Limits(terms=allowance.terms)
        )
        self._for_conditions = self._queries()

    def _queries(self) -> Queries:
        return Queries(self._effort, total=self._allowance.solving, each=self._allowance.each_query)

    def _obstacle(self, requirement: Requirement) -> str:
        if requirement.kind is Kind.NOT_UNDERSTOOD:
            return f"unmodelled: {describe(requirement.instruction)} may synchronise"
        return self.kernel.refusal and f"unmodelled: {self.kernel.refusal}"

    def _decide_the_rest(self) -> None:
        findings, knows_shape = self._findings, self.kernel.launch.blocks is not None
        whole = None if knows_shape else self._under(WHOLE_WAVES)
        # These need only a run that reaches them.
        in_whole_waves = {it for it in self._open if whole and whole.by_data_flow(it)}
        doubtful = [it for it in self._open if it not in in_whole_waves]
        findings.sample([it for it in doubtful if self._allowance.reruns or it.kind is not Kind.LANE_READ])
        models: list[Sample] = []
        cut_short: list[Requirement] = []

        for requirement in self._open:
            # A run that finds one wait too many cannot tell which of a thread's loose barriers that is.
            if findings.violations[requirement] and requirement.kind is not Kind.LOOSE_BARRIER:
                continue
            # Few reads of another lane are right in a partial wave too.
            is_long_shot = requirement.kind in (Kind.LANE_READ, Kind.WHOLE_WAVE) and not knows_shape
            outcome = (self._try if is_long_shot else self._solve)(self.prover, requirement)
            if is_long_shot and self._allowance.persists and not isinstance(outcome, Proof):
                cut_short += [requirement] if outcome is None or outcome.reason == BUDGET else []
            if outcome is None:
                continue
            if isinstance(outcome, Proof):
                self.decisions[requirement] = Decision(outcome)
            else:
                self._failures[requirement] = outcome
                models += plausible(outcome) if requirement not in in_whole_waves else ()
        doubtful = [it for it in self._open if it not in in_whole_waves]
        is_wanting = any(
            not (findings.violations if it in doubtful else findings.reached)[it] for it in self._open
        )
        if is_wanting and (models or self._allowance.persists):
            findings.sample(doubtful, models[:_MAX_MODELS])
        if not knows_shape:
            findings.vary_shapes(doubtful)
        for requirement in self._open:
            conditional = None if knows_shape else self._conditional(requirement)
            self.decisions[requirement] = conditional or without_proof(
                self.kernel, requirement, findings, self._failures.get(requirement)
            )
        for requirement in cut_short:
            if self.decisions[requirement].reason and not findings.violations[requirement]:
                outcome = self._solve(self.prover, requirement)
                self.decisions |= {requirement: Decision(outcome)} if isinstance(outcome, Proof) else {}

    def _try(self, prover: SiteProver, requirement: Requirement) -> Proof | Failure | None:
        """Briefly, where a narrower condition comes next, and not after the same has failed in the block."""
        attempt = prover, requirement.instruction.block, requirement.rule
        if not self._allowance.persists or attempt in self._failed:
            return prover.by_data_flow(requirement)
        outcome = self._solve(prover, requirement, share=_BRIEF)
        if isinstance(outcome, Failure):
            self._failed.add(attempt)
        return outcome

    def _solve(self, prover: SiteProver, requirement: Requirement, share: float = 1.0) -> Proof | Failure:
        prefer = Preference(small=self._allowance.shrinks)
        tactic = Tactic(depth="model" if self._allowance.searches else "guarded", share=share, prefer=prefer)
        solver, before = prover.queries.solver, prover.queries.solver.left
        outcome = prover.by_solver(requirement, tactic)
        if isinstance(outcome, Proof):
            solver.left = min(before, solver.left + self._allowance.refund)
        return outcome

    def _under(self, condition: str) -> SiteProver:
        if condition not in self._narrowed:
            compiled = user.assumptions_for(_condition(condition), self.kernel.function)
            if isinstance(compiled, InputError):
                raise compiled
            self._narrowed[condition] = self.prover.narrowed(compiled, self._for_conditions)
        return self._narrowed[condition]

    def _conditional(self, requirement: Requirement) -> Decision | None:
        findings, size = self._findings, max(self.kernel.launch.waves)
        for _ in range(_ROUNDS_OF_CONDITIONS):
            good, bad = findings.good_shapes(requirement), list(findings.violations[requirement])
            for condition in conditions(good, bad, size) if good else ():
                prover = self._under(condition)
                outcome = (self._try if condition == WHOLE_WAVES else self._solve)(prover, requirement)
                if isinstance(outcome, Proof):
                    return Decision(outcome, condition)
                if outcome and not findings.violations[requirement]:
                    self._failures[requirement] = outcome
                if outcome and outcome.samples and "%" not in condition:
                    findings.run(plausible(outcome), [requirement])
            if len(findings.violations[requirement]) == len(bad):
                break
            findings.vary_shapes([requirement])
        return None
