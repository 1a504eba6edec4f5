"""Deciding each requirement of a kernel: data flow, runs of whole blocks, the solver, then conditions."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import prod

from uniprove.decide.lint.runs import Findings
from uniprove.decide.vacuity import require_a_launch
from uniprove.errors import InputError
from uniprove.frontend.facts import user
from uniprove.interpreter.blocks.violations import Violation
from uniprove.interpreter.samples import Sample
from uniprove.ir.launch import Shape, show_shape
from uniprove.ir.model import number_of
from uniprove.options import Effort
from uniprove.prover.lint.ballots import demanded_bits
from uniprove.prover.lint.kernel import Kernel
from uniprove.prover.lint.sites import SiteProver
from uniprove.prover.models import Preference
from uniprove.prover.proof import BUDGET, HAS_A_MODEL, Failure, Proof
from uniprove.prover.queries import Queries
from uniprove.prover.theory import Limits, Tactic
from uniprove.search.blocks import WHOLE_WAVES, Blocks, axes_read, conditions, reshaped, usual_shapes
from uniprove.search.invariants import candidate_invariants
from uniprove.semantics.operation import describe
from uniprove.semantics.requirements import Kind, Requirement

_NO_WITNESS = "no proof, and no run has shown a violation"
_OVERFLOWS = "it may fail where a global index overflows; bound gridDim with --assume"
_SMALL_MODULE = 3000  # instructions
_LONG_KERNEL, _VAST_KERNEL = 300, 1500
_LEAST_WITH_A_SHAPE = 0.1
_MAX_MODELS = 8
_BRIEF = 0.15  # of the limit for one query
_condition = cache(user.Condition)


@dataclass(frozen=True)
class Decision:
    proof: Proof | None = None
    condition: str = ""  # under which the proof holds
    violation: Violation | None = None
    reason: str = ""


def _plausible(failure: Failure) -> list[Sample]:
    """Almost any kernel goes wrong in a grid whose indices do not fit an `int`, and nobody launches that."""
    return [
        sample
        for sample in failure.samples
        if all((block + 1) * size < 2**31 for block, size in zip(sample.block, sample.enqueued, strict=True))
    ]


class Sites:
    """Decides on construction."""

    def __init__(self, kernel: Kernel, effort: Effort, module_size: int) -> None:
        self.kernel, self._effort, size = kernel, effort, len(kernel.flow.position)
        # As in `analyze`, the allowance grows with the kernel, and is far larger in a small module.
        self._plenty = min(1.0, _SMALL_MODULE * effort.budget / max(size, module_size)) ** 3
        if kernel.launch.blocks is not None:  # no time goes on conditions, and a proof is likely
            self._plenty = max(self._plenty, _LEAST_WITH_A_SHAPE * min(effort.budget, 1))
        self._limits = Limits(terms=int((4000 + 2 * size + self._plenty * 200_000) * max(effort.budget, 1)))
        self._findings = Findings(kernel, int((300 + self._plenty * 10_000) * effort.budget))
        self.prover = SiteProver(kernel, self._queries(), candidate_invariants(kernel.flow), self._limits)
        self._for_conditions = self._queries()
        self._narrowed: dict[str, SiteProver] = {}
        self._failures: dict[Requirement, Failure] = {}
        self._failed: set[object] = set()
        self.decisions: dict[Requirement, Decision] = {}
        self._allowed: tuple[Sample, ...] = ()
        if kernel.launch.assumptions and kernel.requirements:
            prover = self.prover.threads(kernel.requirements[0]).prover
            self._allowed = require_a_launch(prover, kernel.launch.place, of=kernel.function.name)
        for requirement in kernel.requirements:
            if reason := self._obstacle(requirement):
                self.decisions[requirement] = Decision(reason=reason)
            elif proof := self.prover.by_data_flow(requirement):
                self.decisions[requirement] = Decision(proof)
        if size > _VAST_KERNEL and self._plenty < 0.1 and kernel.launch.blocks is None:
            # Each condition would take a pass of data flow and a run, which is too much for a shuffle.
            self.decisions |= {it: Decision(reason=BUDGET) for it in self._open if it.kind is Kind.LANE_READ}
        if self._open:
            self._decide_the_rest()

    @property
    def _open(self) -> list[Requirement]:
        """Barriers first, which matter most if the budget runs out."""
        undecided = (it for it in self.kernel.requirements if it not in self.decisions)
        return sorted(undecided, key=lambda it: it.rule != "barrier")

    @cached_property
    def _shapes(self) -> dict[int, list[Shape]]:
        return {size: usual_shapes(self.kernel, size) for size in self.kernel.launch.waves}

    @cached_property
    def _axes(self) -> list[int]:
        return axes_read(self.kernel)

    @cached_property
    def _blocks(self) -> Blocks:
        return Blocks(self.kernel, self._allowed)

    def _queries(self) -> Queries:
        total = 170_000 + 10 * len(self.kernel.flow.position) + self._plenty * 20_000_000
        return Queries(self._effort, total=total, each=100_000 + self._plenty * 3_000_000)

    def _obstacle(self, requirement: Requirement) -> str:
        if requirement.kind is Kind.NOT_UNDERSTOOD:
            return f"unmodelled: {describe(requirement.instruction)} may synchronise"
        return self.kernel.refusal and f"unmodelled: {self.kernel.refusal}"

    def _decide_the_rest(self) -> None:
        findings, knows_shape = self._findings, self.kernel.launch.blocks is not None
        whole = None if knows_shape else self._under(WHOLE_WAVES)
        # These need only a run that reaches them.
        in_whole_waves = {it for it in self._open if whole and whole.by_data_flow(it)}
        # To show that a read matters takes runs of all of a kernel, and not only of its branches.
        may_rerun = self._plenty >= 0.02 or len(self.kernel.flow.position) <= _LONG_KERNEL
        doubtful = [it for it in self._open if it not in in_whole_waves]
        self._sample([it for it in doubtful if may_rerun or it.kind is not Kind.LANE_READ])
        models: list[Sample] = []
        cut_short: list[Requirement] = []

        for requirement in self._open:
            # A run that finds one wait too many cannot tell which of a thread's loose barriers that is.
            if findings.violations[requirement] and requirement.kind is not Kind.LOOSE_BARRIER:
                continue
            # Few reads of another lane are right in a partial wave too.
            is_long_shot = requirement.kind in (Kind.LANE_READ, Kind.WHOLE_WAVE) and not knows_shape
            outcome = (self._try if is_long_shot else self._solve)(self.prover, requirement)
            if is_long_shot and self._plenty >= 0.1 and not isinstance(outcome, Proof):
                cut_short += [requirement] if outcome is None or outcome.reason == BUDGET else []
            if outcome is None:
                continue
            if isinstance(outcome, Proof):
                self.decisions[requirement] = Decision(outcome)
            else:
                self._failures[requirement] = outcome
                models += _plausible(outcome) if requirement not in in_whole_waves else ()
        doubtful = [it for it in self._open if it not in in_whole_waves]
        is_wanting = any(
            not (findings.violations if it in doubtful else findings.reached)[it] for it in self._open
        )
        if is_wanting and (models or self._plenty >= 0.1):
            self._sample(doubtful, models[:_MAX_MODELS])
        if not knows_shape:
            self._vary_shapes(doubtful)
        for requirement in self._open:
            conditional = None if knows_shape else self._conditional(requirement)
            self.decisions[requirement] = conditional or self._without_proof(requirement)
        for requirement in cut_short:
            if self.decisions[requirement].reason and not findings.violations[requirement]:
                outcome = self._solve(self.prover, requirement)
                self.decisions |= {requirement: Decision(outcome)} if isinstance(outcome, Proof) else {}

    def _try(self, prover: SiteProver, requirement: Requirement) -> Proof | Failure | None:
        """Briefly, where a narrower condition comes next, and not after the same has failed in the block."""
        attempt = prover, requirement.instruction.block, requirement.rule
        if self._plenty < 0.1 or attempt in self._failed:
            return prover.by_data_flow(requirement)
        outcome = self._solve(prover, requirement, share=_BRIEF)
        if isinstance(outcome, Failure):
            self._failed.add(attempt)
        return outcome

    def _solve(self, prover: SiteProver, requirement: Requirement, share: float = 1.0) -> Proof | Failure:
        searches = self._plenty >= 0.02
        tactic = Tactic(
            depth="model" if searches else "guarded",
            share=share,
            prefer=Preference(small=self._plenty >= 0.5),
        )
        solver, before = prover.queries.solver, prover.queries.solver.left
        outcome = prover.by_solver(requirement, tactic)
        if isinstance(
            outcome, Proof
        ):  # as in `analyze`, a proof of ordinary cost takes nothing from the next
            solver.left = min(before, solver.left + self._plenty * 3_000_000)
        return outcome

    def _sample(self, sought: list[Requirement], models: list[Sample] | None = None) -> None:
        for size, shapes in self._shapes.items():
            # The time that a run takes grows with its threads.
            small = [it for it in shapes if prod(it) <= 256] or shapes
            is_thorough = (sought or models is not None) and self._plenty >= 0.02
            count = 8 + int(16 * self._plenty) if is_thorough else 4
            drawn = self._blocks.draw(size, [small[n % len(small)] for n in range(count)]) if small else []
            own = [it for it in models or () if it.size == size]
            if self.kernel.launch.blocks is None:
                own = [reshaped(it, shape) for it in own for shape in small[:3] if max(it.block) < 2**20]
            self._findings.run([*drawn, *own], sought)

    def _vary_shapes(self, sought: list[Requirement]) -> None:
        """Give each shape the inputs that broke a requirement in another."""
        found = (next(iter(self._findings.violations[it].values()), None) for it in sought)
        for sample in list(dict.fromkeys(it.sample for it in found if it))[:4]:
            self._findings.run([reshaped(sample, shape) for shape in self._shapes[sample.size]], sought)

    def _under(self, condition: str) -> SiteProver:
        if condition not in self._narrowed:
            compiled = user.assumptions_for(_condition(condition), self.kernel.function)
            if isinstance(compiled, InputError):
                raise compiled
            self._narrowed[condition] = self.prover.narrowed(compiled, self._for_conditions)
        return self._narrowed[condition]

    def _good_shapes(self, requirement: Requirement) -> list[Shape]:
        """Those that have reached it and never broken it, and that someone might launch."""
        bad, size = self._findings.violations[requirement], max(self.kernel.launch.waves)
        return [
            shape
            for shape in self._findings.reached[requirement]
            if shape not in bad and not prod(shape) % size and all(shape[axis] > 1 for axis in self._axes)
        ]

    def _conditional(self, requirement: Requirement) -> Decision | None:
        findings, size = self._findings, max(self.kernel.launch.waves)
        for _ in range(2):
            good, bad = self._good_shapes(requirement), list(findings.violations[requirement])
            for condition in conditions(good, bad, size) if good else ():
                prover = self._under(condition)
                outcome = (self._try if condition == WHOLE_WAVES else self._solve)(prover, requirement)
                if isinstance(outcome, Proof):
                    return Decision(outcome, condition)
                if outcome and not findings.violations[requirement]:
                    self._failures[requirement] = outcome
                if outcome and outcome.samples and "%" not in condition:
                    findings.run(_plausible(outcome), [requirement])
            if len(findings.violations[requirement]) == len(bad):
                break
            self._vary_shapes([requirement])
        return None

    def _without_proof(self, requirement: Requirement) -> Decision:
        found = list(self._findings.violations[requirement].values())
        if not found:
            failure = self._failures.get(requirement, Failure(HAS_A_MODEL))
            if failure.samples and not _plausible(failure):
                return Decision(reason=_OVERFLOWS)
            return Decision(reason=_NO_WITNESS if failure.reason == HAS_A_MODEL else failure.reason)
        if (
            requirement.kind is Kind.BALLOT
            and not demanded_bits(self.kernel.flow, requirement.instruction) >> 31
        ):
            return Decision(reason="only some bits of its low half are used, perhaps on purpose")
        worst = min(found, key=lambda it: it.level != "error")
        if self.kernel.launch.blocks is None and (good := self._good_shapes(requirement)):
            shapes = show_shape(worst.sample.enqueued), show_shape(good[0])
            reason = "it is violated in a block of {}, and neither violated nor proved in one of {}"
            return Decision(reason=reason.format(*shapes))
        return Decision(violation=self._with_advice(requirement, worst))

    def _with_advice(self, requirement: Requirement, found: Violation) -> Violation:
        """No condition can cover a block of less than a wave, which a mask of the low lanes may be for."""
        mask = number_of(requirement.operands[0]) if requirement.kind is Kind.MEMBERS else None
        is_low = mask and not mask & (mask + 1) and mask.bit_length() < found.sample.size
        if self.kernel.launch.blocks is not None or not (mask and is_low):
            return found
        advice = f"No shape is known. If blocks have at most {mask.bit_length()} threads, give --block."
        example = replace(found.counterexample, summary=f"{found.counterexample.summary} {advice}")
        return replace(found, counterexample=example)
