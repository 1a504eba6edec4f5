"""The questions about a kernel's threads from which the proof of each requirement is made."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property, partial

from uniprove.interpreter.shapes import block_sizes
from uniprove.ir.flow import Loop
from uniprove.ir.model import Block, Instruction, Value, number_of
from uniprove.prover.dataflow import Groundwork
from uniprove.prover.encoding import Encoding
from uniprove.prover.invariants import Candidates
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.lint.convergence import Convergence, Regions
from uniprove.prover.lint.kernel import Kernel
from uniprove.prover.lint.meetings import meeting_of
from uniprove.prover.proof import Failure, Proof
from uniprove.prover.queries import Queries
from uniprove.prover.theory import Goals, Limits, Tactic
from uniprove.prover.uniformity import Prover
from uniprove.semantics.effects import Scope
from uniprove.semantics.requirements import (
    MAY_WAIT,
    Requirement,
)
from uniprove.terms.term import Term

# Whether the second thread must come, given the first. Each is named by its lane.
Partner = Callable[[Encoding, Term, Term], Term]

_PASSES = 3
_COST_OF_DATA_FLOW = 10  # in the solver's units, for time that it does not count


class NoProofError(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Threads:
    """What is known of the threads of one scope. Each branch that is proved uniform adds to it."""

    def __init__(self, groundwork: Groundwork, regions: Regions, make: Callable[..., Prover]) -> None:
        self._regions, self._make = regions, partial(make, groundwork)
        self.lemmas: dict[Instruction, Proof | Failure] = {}
        self.update()

    def update(self) -> None:
        self.prover = self._make(lemmas=[it for it in self.lemmas.values() if isinstance(it, Proof)])
        self.convergence = Convergence(self.prover.settled, self._regions)
        self.prover.queries.solver.left -= _COST_OF_DATA_FLOW * len(self.prover.settled.divergent)

    def learn(self, block: Block, tactic: Tactic) -> None:
        """Prove what can be proved of the branches that decide who comes to a block."""
        for _ in range(_PASSES):
            branches = [it for it in self.convergence.deciding(block) if it not in self.lemmas]
            # A quotient such as `id / blockDim.x` is dear, and is better proved once than at each branch.
            quotients = dict.fromkeys(it for branch in branches for it in self._quotients_behind(branch))
            for quotient in quotients:
                self.lemmas[quotient] = self.prover.by_solver(quotient, tactic)
            if any(isinstance(self.lemmas[it], Proof) for it in quotients):
                self.update()
                branches = [it for it in self.convergence.deciding(block) if it not in self.lemmas]
            for branch in branches:
                self.lemmas[branch] = self.prover.by_bits(branch) or self.prover.by_solver(branch, tactic)
            if not any(isinstance(self.lemmas[branch], Proof) for branch in branches):
                return
            self.update()

    def _quotients_behind(self, branch: Instruction) -> Iterator[Instruction]:
        """Those by a variable, and not yet tried, through which divergence has come to a branch."""
        cause: Value | Loop | None = branch
        while isinstance(cause, Instruction):
            is_quotient = cause.opcode in ("udiv", "sdiv") and number_of(cause.operands[1]) is None
            if is_quotient and cause.block and cause not in self.lemmas:
                yield cause
            cause = self.prover.settled.divergent.get(cause)


class Questions:
    """Each raises `NoProofError` unless the solver proves it."""

    def __init__(self, kernel: Kernel, queries: Queries, candidates: Candidates, limits: Limits) -> None:
        self.kernel, self.queries, self._candidates, self._limits = kernel, queries, candidates, limits
        self._wider: Questions | None = None
        self._make = partial(Prover, queries=queries, candidates=candidates, limits=limits)
        self._regions = Regions(kernel.flow)
        self._threads: dict[Scope, Threads] = {}
        self._tactic = Tactic()
        launch = kernel.launch
        is_one_wave = launch.packed and all(
            block_sizes(launch, it).max(initial=0) <= it for it in launch.waves
        )
        self._block_scope = Scope.WAVE if is_one_wave else Scope.BLOCK

    def _scope(self, requirement: Requirement) -> Scope:
        return self._block_scope if requirement.rule == "barrier" else Scope.WAVE

    def threads(self, requirement: Requirement) -> Threads:
        scope = self._scope(requirement)
        if scope not in self._threads:
            groundwork = Groundwork(self.kernel, exact=False, scope=scope)
            if self._wider and scope in self._wider._threads:  # no shape has any bearing on it
                groundwork = copy(self._wider._threads[scope].prover.settled.groundwork)
                groundwork.program = self.kernel
            self._threads[scope] = Threads(groundwork, self._regions, self._make)
        return self._threads[scope]

    @cached_property
    def _waits(self) -> set[Block]:
        return {block_of(it) for it in self.kernel.requirements if it.kind in MAY_WAIT}

    def refute(self, requirement: Requirement, title: str, goals: Goals, block: Block | None = None) -> None:
        theory = self.threads(requirement).prover.theory
        outcome = theory.refute(title, block or block_of(requirement), goals, self._tactic)
        if isinstance(outcome, Failure):
            raise NoProofError(outcome)

    def never(self, requirement: Requirement, title: str, holds: Callable[[Encoding], Term]) -> None:
        """That no thread runs the instruction while something holds."""

        def goals(encoding: Encoding, pair: LanePair) -> list[Term]:
            return [
                encoding.assumed,
                pair.first(encoding.reaching(requirement.instruction) & holds(encoding)),
            ]

        self.refute(requirement, title, goals)

    def agree(self, requirement: Requirement, values: Sequence[Value]) -> None:
        block, prover = block_of(requirement), self.threads(requirement).prover
        for value in values:

            def differ(encoding: Encoding, pair: LanePair, value: Value = value) -> list[Term]:
                both = pair.both(encoding.reaching(requirement.instruction))
                return [*both, pair.differ(encoding.observed(value, block))]

            if not (prover.settled.is_uniform_at(value, block) or prover.has_no_varying_bit(value, block)):
                self.refute(requirement, "two threads differ in an operand", differ)

    def come(
        self,
        requirement: Requirement,
        partner: Partner,
        *,
        may_exit: bool = False,
        must_exist: bool = False,
        and_then: Partner | None = None,
        meeting: Sequence[Requirement] = (),
    ) -> None:
        """That each partner of a thread runs the instruction with it, or else another of its `meeting`, and
        that `and_then` holds."""
        block, convergence = block_of(requirement), self.threads(requirement).convergence
        waits = self._waits if may_exit else None
        self._stay_together(requirement, convergence.loops_in_the_way(block, waits), partner)

        def stays_away(encoding: Encoding, pair: LanePair) -> list[Term]:
            known, comes = convergence.follows(encoding, block, waits)
            for other in meeting:
                comes |= convergence.follows(encoding, block_of(other), None)[1]
            exists, is_partner = pair.second(encoding.entered), pair.every(partner(encoding, *pair.lanes))
            arrives = pair.second(comes)
            if and_then:
                arrives &= pair.every(and_then(encoding, *pair.lanes))
            fails = ~(exists & arrives) if must_exist else exists & ~arrives
            runs = pair.first(encoding.reaching(requirement.instruction))
            return [encoding.assumed, runs, is_partner, exists.implies(pair.second(known)), fails]

        self.refute(requirement, "a thread stays away", stays_away)

    def meeting(self, site: Requirement) -> list[Requirement]:
        return meeting_of(site, self.kernel, self.threads(site).convergence)

    def come_or_meet(self, site: Requirement, partner: Partner, come: Callable[[], None]) -> None:
        """If partners do not `come` to the site, they may go to its like on other arms of a branch."""
        try:
            come()
        except NoProofError:
            if len(meeting := self.meeting(site)) < 2:
                raise
            self.come(site, partner, meeting=meeting)

    def _stay_together(self, requirement: Requirement, loops: Sequence[Loop], partner: Partner) -> None:
        """By induction: partners in a loop go the same way at each branch that may end a trip."""
        for loop in loops:
            for origin in self.threads(requirement).convergence.ending_trips(loop):

                def part(encoding: Encoding, pair: LanePair, origin: Block = origin) -> list[Term]:
                    is_partner = partner(encoding, *pair.lanes)
                    ways = encoding.edges(origin).values()
                    differ = encoding.terms.any(pair.first(it).ne(pair.second(it)) for it in ways)
                    runs = encoding.running(origin)
                    # Who is whose partner may change from one trip to the next.
                    always = encoding.terms.true if is_partner.free else is_partner
                    return [encoding.assumed, pair.first(runs), pair.second(runs), always, differ]

                self.refute(requirement, "partners part in a loop", part, origin)


def block_of(requirement: Requirement) -> Block:
    assert requirement.instruction.block
    return requirement.instruction.block


def bare(value: Value) -> Value:
    while isinstance(value, Instruction) and value.opcode in ("copy", "asm.input"):
        value = value.operands[0]
    return value
