"""The prover's answer for each requirement of a kernel."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

from uniprove.interpreter.shapes import has_whole_waves
from uniprove.ir.model import Block, Instruction, Value, number_of
from uniprove.prover.encoding import Encoding
from uniprove.prover.invariants import Candidates
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.lint.absent_lanes import source_of, uses_that_matter
from uniprove.prover.lint.ballots import demanded_bits
from uniprove.prover.lint.counted_barriers import CountedBarriers
from uniprove.prover.lint.kernel import Kernel
from uniprove.prover.lint.questions import NoProofError, Questions, Threads, bare, block_of
from uniprove.prover.proof import BUDGET, Conjuncts, Failure, Holds, Proof
from uniprove.prover.queries import Queries
from uniprove.prover.seal import DATA_FLOW, premises_of, seal
from uniprove.prover.theory import Limits, Tactic
from uniprove.semantics.requirements import (
    BLOCK_BARRIERS,
    COUNTED,
    Kind,
    Requirement,
    is_active_mask,
    may_have_no_source,
    name_of_operation,
    vote_among,
    vote_of,
)
from uniprove.semantics.wave import UnmodelledError
from uniprove.terms.term import Term, TooManyTermsError
from uniprove.terms.word import ones

_MAX_USES = 64
_COST_OF_A_TERM = 15  # in the solver's units, for time that it does not count


class SiteProver(Questions):
    def __init__(self, kernel: Kernel, queries: Queries, candidates: Candidates, limits: Limits) -> None:
        super().__init__(kernel, queries, candidates, limits)
        self._joined: dict[object, list[Requirement]] = {}  # by `_partners`: those to which all of them come

    def by_data_flow(self, requirement: Requirement) -> Proof | None:
        is_open = self.kernel.refusal or requirement.kind is Kind.NOT_UNDERSTOOD
        return None if is_open or not self._is_plain(requirement) else self._seal(requirement)

    def narrowed(self, condition: Conjuncts, queries: Queries) -> SiteProver:
        """For the launches that satisfy a condition. What is proved of all of them still holds."""
        launch = self.kernel.launch
        kernel = self.kernel.under(replace(launch, assumptions=(*launch.assumptions, *condition)))
        narrower = SiteProver(kernel, queries, self._candidates, self._limits)
        narrower._regions, narrower._wider = self._regions, self
        return narrower

    def by_solver(self, requirement: Requirement, tactic: Tactic) -> Proof | Failure:
        if self.kernel.refusal or requirement.kind is Kind.NOT_UNDERSTOOD:
            return Failure(f"unmodelled: {self.kernel.refusal}")
        if self._is_plain(requirement):
            return self._seal(requirement)
        if self.queries.solver.left <= 0:
            return Failure(BUDGET)
        self._tactic, terms = tactic, self._terms(requirement)
        try:
            self._solve(requirement)
        except NoProofError as error:
            return error.failure
        except UnmodelledError as error:
            return Failure(f"unmodelled: {error}")
        except TooManyTermsError:
            return Failure(BUDGET)
        finally:
            self.queries.solver.left -= _COST_OF_A_TERM * max(self._terms(requirement) - terms, 0)
        return self._seal(requirement)

    def always_reads(self, site: Requirement, lane: Callable[[Encoding], Term] | None = None) -> bool:
        """Whether the source of a read is there whenever it runs, used or not, and is the given `lane`."""

        def is_another(encoding: Encoding) -> Term:
            assert lane
            return source_of(encoding, site.instruction).lane.ne(lane(encoding))

        try:
            self.threads(site).learn(block_of(site), Tactic(depth="guarded"))
            self._sources_come(site)
            if lane:
                self.never(site, "a lane reads another", is_another)
        except (NoProofError, UnmodelledError, TooManyTermsError):
            return False
        return True

    def _terms(self, requirement: Requirement) -> int:
        return sum(len(it.terms) for it in self.threads(requirement).prover.theory.encodings)

    def _seal(self, requirement: Requirement) -> Proof:
        return seal(Holds(requirement), self.kernel, self._premises, trusted=(DATA_FLOW,))

    @cached_property
    def _premises(self) -> tuple[str, ...]:
        return premises_of(self.kernel, exact=False)

    # With no solver.

    def _is_plain(self, requirement: Requirement) -> bool:
        instruction, kind = requirement.instruction, requirement.kind
        if kind is Kind.BALLOT:
            wanted = demanded_bits(self.kernel.flow, instruction)
            return bool(wanted >> 32) or not wanted
        if kind is Kind.SCALARS:
            return self._plainly_agree(requirement)
        if kind in BLOCK_BARRIERS:
            is_whole = self._plainly_together(requirement) and self._plainly_agree(requirement)
            return is_whole and not (self._has_counts and CountedBarriers(self).rivals(requirement, COUNTED))
        if kind in (Kind.MEMBERS, Kind.LANE_READ) and self._repeats_one_proved(requirement):
            return True
        if kind is Kind.MEMBERS:
            is_full = self._is_full(requirement.operands[0])
            return self._is_own_active_mask(requirement) or (is_full and self._plainly_together(requirement))
        if kind is Kind.WHOLE_WAVE:
            return self._whole_waves and self._plainly_together(requirement)
        if kind is not Kind.LANE_READ:
            return False
        is_void = may_have_no_source(instruction, self.kernel.launch.waves)
        is_whole = (
            self._whole_waves and all(map(self._is_full, self._masks.get(instruction, []))) and not is_void
        )
        return instruction not in self.kernel.flow.users or (is_whole and self._plainly_together(requirement))

    def _known(self, requirement: Requirement) -> Threads:
        """Data flow takes no account of shapes, so it need not run again for some of them."""
        scope, wider = self._scope(requirement), self._wider
        is_new = wider and scope not in self._threads and scope is wider._scope(requirement)
        return (wider if wider and is_new else self).threads(requirement)

    def _plainly_together(self, requirement: Requirement) -> bool:
        block = block_of(requirement)
        return block in self._regions.unconditional or block not in self._known(requirement).convergence.apart

    def _plainly_agree(self, requirement: Requirement) -> bool:
        values = (it for it in requirement.operands if number_of(it) is None)
        return all(
            self._known(requirement).prover.settled.is_uniform_at(it, block_of(requirement)) for it in values
        )

    @cached_property
    def _has_counts(self) -> bool:
        return any(it.kind in COUNTED for it in self.kernel.requirements)

    @cached_property
    def _whole_waves(self) -> bool:
        return has_whole_waves(self.kernel.launch)

    def _is_full(self, mask: Value) -> bool:
        return not ~(number_of(mask) or 0) & ones(max(self.kernel.launch.waves))

    def _is_own_active_mask(self, requirement: Requirement) -> bool:
        """Whether its mask is of just those lanes that were there a moment before, and must all come."""
        mask = bare(requirement.operands[0])
        return isinstance(mask, Instruction) and is_active_mask(mask) and self._goes_on(mask, requirement)

    def _repeats_one_proved(self, site: Requirement) -> bool:
        """Whether the same partners are known to have come to an earlier site, and must all go on."""
        return any(self._goes_on(it.instruction, site) for it in self._joined.get(_partners(site), ()))

    def _goes_on(self, earlier: Instruction, site: Requirement) -> bool:
        """Whether just those lanes run the site that have run an instruction before it."""
        origin, block, flow = earlier.block, block_of(site), self.kernel.flow
        if not origin or flow.position[earlier] > flow.position[site.instruction]:
            return False
        is_level = flow.loop_of.get(origin) is flow.loop_of.get(block) and flow.dominates(origin, block)
        return origin is block or (is_level and self._regions.always_reaches(origin, block))

    @cached_property
    def _masks(self) -> dict[Instruction, list[Value]]:
        return {it.instruction: it.operands for it in self.kernel.requirements if it.kind is Kind.MEMBERS}

    @cached_property
    def _reads(self) -> dict[Instruction, Requirement]:
        return {it.instruction: it for it in self.kernel.requirements if it.kind is Kind.LANE_READ}

    # With the solver. Each of these raises unless it succeeds.

    def _solve(self, requirement: Requirement) -> None:
        kind, block = requirement.kind, block_of(requirement)
        if kind is Kind.SCALARS:
            self.agree(requirement, requirement.operands)
            return
        if kind is Kind.BALLOT:
            self._no_high_votes(requirement)
            return
        self.threads(requirement).learn(block, Tactic(depth="guarded"))
        if self._is_plain(requirement):
            return
        if kind in BLOCK_BARRIERS:
            if CountedBarriers(self).true_rivals(requirement, COUNTED):
                raise NoProofError(Failure("a counted barrier may have the same number"))
            self.agree(requirement, requirement.operands)
            self.come_or_meet(requirement, _everyone, partial(self.come, requirement, _everyone))
        elif kind in COUNTED:
            CountedBarriers(self).get_their_count(requirement)
        elif kind is Kind.MEMBERS:
            self._members_come(requirement)
        elif kind is Kind.WHOLE_WAVE:
            self.come(requirement, _everyone, must_exist=True)
        else:
            self._sources_are_there(requirement)

    def _no_high_votes(self, ballot: Requirement) -> None:
        vote = vote_of(ballot.instruction)

        def votes_high(encoding: Encoding) -> Term:
            if encoding.geometry.size == 32:
                return encoding.terms.false
            aye = encoding.value(vote, block_of(ballot))[0].bits if vote else encoding.terms.true
            return encoding.geometry.lane.extract(5, 1) & aye

        self.never(ballot, "a lane of the high half votes", votes_high)

    def _names(self, encoding: Encoding, site: Requirement, mask: Value, caller: Term, lane: Term) -> Term:
        """Whether the mask that one lane passes names another."""
        block, ballot = block_of(site), bare(mask)
        if found := self._whole_vote(site, ballot):
            (vote, members), size = found, encoding.geometry.size
            counts = encoding.constant(members & ones(size), size).bit(lane)
            return counts & encoding.at(encoding.entered & encoding.value(vote, block)[0].bits, lane)
        return encoding.at(encoding.value(mask, block)[0].bits, caller).bit(lane)

    def _whole_vote(self, site: Requirement, ballot: Value) -> tuple[Value, int] | None:
        """What each lane voted, if all of them took part in a ballot and have been together since."""
        vote, threads = vote_among(ballot), self.threads(site)
        if not (vote and isinstance(ballot, Instruction) and ballot.block):
            return None
        return None if ballot.block in threads.convergence.apart else vote

    def _members_come(self, site: Requirement) -> None:
        [mask], block = site.operands, block_of(site)

        def names(encoding: Encoding, caller: Term, lane: Term) -> Term:
            return self._names(encoding, site, mask, caller, lane)

        def same_mask(encoding: Encoding, a: Term, b: Term) -> Term:
            bits = encoding.value(mask, block)[0].bits
            return encoding.at(bits, a).eq(encoding.at(bits, b))

        if not self._is_full(mask):
            self.never(site, "a lane is not in its mask", lambda it: ~names(it, it.terms.lane, it.terms.lane))
        is_shared = self.threads(site).prover.settled.is_uniform_at(mask, block)
        may_exit = self.kernel.launch.independent_threads

        def come() -> None:
            self.come(site, names, may_exit=may_exit, and_then=None if is_shared else same_mask)
            self._joined.setdefault(_partners(site), []).append(site)

        self.come_or_meet(site, names, come)

    def _is_named(self, site: Requirement, encoding: Encoding, reader: Term, lane: Term) -> Term:
        masks = self._masks.get(site.instruction, [])
        return encoding.terms.all(self._names(encoding, site, it, reader, lane) for it in masks)

    def _sources_come(self, site: Requirement) -> None:
        def is_source(encoding: Encoding, reader: Term, lane: Term) -> Term:
            source = source_of(encoding, site.instruction)
            return encoding.at(source.reads, reader) & encoding.at(source.lane, reader).eq(lane)

        self.come(site, is_source, must_exist=True, and_then=partial(self._is_named, site))
        self._joined.setdefault(_partners(site), []).append(site)

    def _sources_are_there(self, site: Requirement) -> None:
        read, block, convergence = site.instruction, block_of(site), self.threads(site).convergence

        def is_absent(encoding: Encoding) -> Term:
            source, (_, comes) = source_of(encoding, read), convergence.follows(encoding, block, None)
            there = encoding.at(encoding.entered & comes, source.lane)
            return source.reads & ~(there & self._is_named(site, encoding, encoding.terms.lane, source.lane))

        try:
            self._sources_come(site)
        except NoProofError as error:
            if convergence.loops_in_the_way(block, None):
                raise
            try:
                self._goes_unused(site, is_absent)
            except NoProofError as other:
                samples = (*other.failure.samples, *error.failure.samples)
                raise NoProofError(Failure(other.failure.reason, samples)) from other

    def _goes_unused(self, site: Requirement, is_absent: Callable[[Encoding], Term]) -> None:
        uses: dict[Block, dict[Encoding, Term]] = {}
        for encoding in self.threads(site).prover.theory.encodings:
            for block, acts in uses_that_matter(encoding, site.instruction, is_absent(encoding), self._reads):
                found = uses.setdefault(block, {})
                found[encoding] = found.get(encoding, encoding.terms.false) | acts
                if len(uses) > _MAX_USES:
                    raise NoProofError(Failure(BUDGET))
        for block, found in uses.items():

            def goals(encoding: Encoding, pair: LanePair, found: dict[Encoding, Term] = found) -> list[Term]:
                return [encoding.assumed, pair.first(found.get(encoding, encoding.terms.false))]

            self.refute(site, "a lane uses what it read from an absent one", goals, block)


def _partners(site: Requirement) -> object:
    """Equal for two masks, or two reads, that give each lane the same partners."""
    call, deciding = site.instruction, site.operands
    if site.kind is Kind.LANE_READ:
        deciding = [it for n, it in enumerate(call.operands) if n not in site.positions]
    values = tuple(bare(it) if (number := number_of(bare(it))) is None else number for it in deciding)
    return values, site.kind is Kind.LANE_READ and name_of_operation(call)


def _everyone(encoding: Encoding, a: Term, b: Term) -> Term:
    return encoding.terms.true
