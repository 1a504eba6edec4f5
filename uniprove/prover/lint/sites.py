"""The prover's answer for each requirement of a kernel."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial

from uniprove.interpreter.shapes import allowed_shapes
from uniprove.ir.flow import Loop
from uniprove.ir.launch import Launch
from uniprove.ir.model import Block, Instruction, Value, number_of
from uniprove.prover.dataflow import Groundwork
from uniprove.prover.encoding import Encoding
from uniprove.prover.invariants import Candidates
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.lint.absent_lanes import source_of, uses_that_matter
from uniprove.prover.lint.ballots import demanded_bits
from uniprove.prover.lint.convergence import Convergence, Regions
from uniprove.prover.lint.kernel import Kernel
from uniprove.prover.lint.meetings import meeting_of
from uniprove.prover.proof import BUDGET, Conjuncts, Failure, Holds, Proof
from uniprove.prover.queries import Queries
from uniprove.prover.seal import DATA_FLOW, premises_of, seal
from uniprove.prover.theory import Goals, Limits, Tactic
from uniprove.prover.uniformity import Prover
from uniprove.semantics.effects import Scope
from uniprove.semantics.requirements import (
    BLOCK_BARRIERS,
    COUNTED,
    MAY_WAIT,
    Kind,
    Requirement,
    is_active_mask,
    may_have_no_source,
    name_of_operation,
    vote_among,
    vote_of,
)
from uniprove.semantics.wave import UnmodelledError
from uniprove.terms.arrays import Data
from uniprove.terms.term import Term, TooManyTermsError
from uniprove.terms.word import ones

# Whether the second thread must come, given the first. Each is named by its lane.
_Partner = Callable[[Encoding, Term, Term], Term]

_PASSES = 3
_MAX_USES = 64
_WARP, _BARRIERS = 32, 16
_COST_OF_DATA_FLOW, _COST_OF_A_TERM = 10, 15  # in the solver's units, for time that it does not count


class _NoProofError(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class _Threads:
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


class SiteProver:
    def __init__(self, kernel: Kernel, queries: Queries, candidates: Candidates, limits: Limits) -> None:
        self.kernel, self.queries, self._candidates, self._limits = kernel, queries, candidates, limits
        self._wider: SiteProver | None = None
        self._make = partial(Prover, queries=queries, candidates=candidates, limits=limits)
        self._regions = Regions(kernel.flow)
        self._threads: dict[Scope, _Threads] = {}
        self._tactic = Tactic()
        self._joined: dict[object, list[Requirement]] = {}  # by `_partners`: those to which all of them come
        launch = kernel.launch
        is_one_wave = launch.packed and all(_sizes(launch, it).max(initial=0) <= it for it in launch.waves)
        self._block_scope = Scope.WAVE if is_one_wave else Scope.BLOCK

    def _scope(self, requirement: Requirement) -> Scope:
        return self._block_scope if requirement.rule == "barrier" else Scope.WAVE

    def threads(self, requirement: Requirement) -> _Threads:
        scope = self._scope(requirement)
        if scope not in self._threads:
            groundwork = Groundwork(self.kernel, exact=False, scope=scope)
            if self._wider and scope in self._wider._threads:  # no shape has any bearing on it
                groundwork = copy(self._wider._threads[scope].prover.settled.groundwork)
                groundwork.program = self.kernel
            self._threads[scope] = _Threads(groundwork, self._regions, self._make)
        return self._threads[scope]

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
        except _NoProofError as error:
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
            self.threads(site).learn(_block_of(site), Tactic(depth="guarded"))
            self._sources_come(site)
            if lane:
                self._never(site, "a lane reads another", is_another)
        except (_NoProofError, UnmodelledError, TooManyTermsError):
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
            return is_whole and not (self._has_counts and self._rivals(requirement, COUNTED))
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

    def _known(self, requirement: Requirement) -> _Threads:
        """Data flow takes no account of shapes, so it need not run again for some of them."""
        scope, wider = self._scope(requirement), self._wider
        is_new = wider and scope not in self._threads and scope is wider._scope(requirement)
        return (wider if wider and is_new else self).threads(requirement)

    def _plainly_together(self, requirement: Requirement) -> bool:
        block = _block_of(requirement)
        return block in self._regions.unconditional or block not in self._known(requirement).convergence.apart

    def _plainly_agree(self, requirement: Requirement) -> bool:
        values = (it for it in requirement.operands if number_of(it) is None)
        return all(
            self._known(requirement).prover.settled.is_uniform_at(it, _block_of(requirement)) for it in values
        )

    @cached_property
    def _has_counts(self) -> bool:
        return any(it.kind in COUNTED for it in self.kernel.requirements)

    @cached_property
    def _whole_waves(self) -> bool:
        launch = self.kernel.launch
        is_dense = launch.packed and launch.all_lanes_enter and launch.edges == "none"
        return is_dense and not any((_sizes(launch, size) % size).any() for size in launch.waves)

    def _is_full(self, mask: Value) -> bool:
        return not ~(number_of(mask) or 0) & ones(max(self.kernel.launch.waves))

    def _is_own_active_mask(self, requirement: Requirement) -> bool:
        """Whether its mask is of just those lanes that were there a moment before, and must all come."""
        mask = _bare(requirement.operands[0])
        return isinstance(mask, Instruction) and is_active_mask(mask) and self._goes_on(mask, requirement)

    def _repeats_one_proved(self, site: Requirement) -> bool:
        """Whether the same partners are known to have come to an earlier site, and must all go on."""
        return any(self._goes_on(it.instruction, site) for it in self._joined.get(_partners(site), ()))

    def _goes_on(self, earlier: Instruction, site: Requirement) -> bool:
        """Whether just those lanes run the site that have run an instruction before it."""
        origin, block, flow = earlier.block, _block_of(site), self.kernel.flow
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

    @cached_property
    def _waits(self) -> set[Block]:
        return {_block_of(it) for it in self.kernel.requirements if it.kind in MAY_WAIT}

    def _rivals(self, barrier: Requirement, kinds: Iterable[Kind]) -> list[Requirement]:
        """The barriers of some kinds that may have its number."""
        own = _number_of_barrier(barrier)
        others = (it for it in self.kernel.requirements if it.kind in kinds)
        return [it for it in others if own is None or _number_of_barrier(it) in (own, None)]

    # With the solver. Each of these raises unless it succeeds.

    def _solve(self, requirement: Requirement) -> None:
        kind, block = requirement.kind, _block_of(requirement)
        if kind is Kind.SCALARS:
            self._agree(requirement, requirement.operands)
            return
        if kind is Kind.BALLOT:
            self._no_high_votes(requirement)
            return
        self.threads(requirement).learn(block, Tactic(depth="guarded"))
        if self._is_plain(requirement):
            return
        if kind in BLOCK_BARRIERS:
            if self._true_rivals(requirement, COUNTED):
                raise _NoProofError(Failure("a counted barrier may have the same number"))
            self._agree(requirement, requirement.operands)
            self._come_or_meet(requirement, _everyone, partial(self._come, requirement, _everyone))
        elif kind in COUNTED:
            self._get_their_count(requirement)
        elif kind is Kind.MEMBERS:
            self._members_come(requirement)
        elif kind is Kind.WHOLE_WAVE:
            self._come(requirement, _everyone, must_exist=True)
        else:
            self._sources_are_there(requirement)

    def _refute(self, requirement: Requirement, title: str, goals: Goals, block: Block | None = None) -> None:
        theory = self.threads(requirement).prover.theory
        outcome = theory.refute(title, block or _block_of(requirement), goals, self._tactic)
        if isinstance(outcome, Failure):
            raise _NoProofError(outcome)

    def _never(self, requirement: Requirement, title: str, holds: Callable[[Encoding], Term]) -> None:
        """That no thread runs the instruction while something holds."""

        def goals(encoding: Encoding, pair: LanePair) -> list[Term]:
            return [
                encoding.assumed,
                pair.first(encoding.reaching(requirement.instruction) & holds(encoding)),
            ]

        self._refute(requirement, title, goals)

    def _agree(self, requirement: Requirement, values: Sequence[Value]) -> None:
        block, prover = _block_of(requirement), self.threads(requirement).prover
        for value in values:

            def differ(encoding: Encoding, pair: LanePair, value: Value = value) -> list[Term]:
                both = pair.both(encoding.reaching(requirement.instruction))
                return [*both, pair.differ(encoding.observed(value, block))]

            if not (prover.settled.is_uniform_at(value, block) or prover.has_no_varying_bit(value, block)):
                self._refute(requirement, "two threads differ in an operand", differ)

    def _no_high_votes(self, ballot: Requirement) -> None:
        vote = vote_of(ballot.instruction)

        def votes_high(encoding: Encoding) -> Term:
            if encoding.geometry.size == 32:
                return encoding.terms.false
            aye = encoding.value(vote, _block_of(ballot))[0].bits if vote else encoding.terms.true
            return encoding.geometry.lane.extract(5, 1) & aye

        self._never(ballot, "a lane of the high half votes", votes_high)

    def _come(
        self,
        requirement: Requirement,
        partner: _Partner,
        *,
        may_exit: bool = False,
        must_exist: bool = False,
        and_then: _Partner | None = None,
        meeting: Sequence[Requirement] = (),
    ) -> None:
        """That each partner of a thread runs the instruction with it, or else another of its `meeting`, and
        that `and_then` holds."""
        block, convergence = _block_of(requirement), self.threads(requirement).convergence
        waits = self._waits if may_exit else None
        self._stay_together(requirement, convergence.loops_in_the_way(block, waits), partner)

        def stays_away(encoding: Encoding, pair: LanePair) -> list[Term]:
            known, comes = convergence.follows(encoding, block, waits)
            for other in meeting:
                comes |= convergence.follows(encoding, _block_of(other), None)[1]
            exists, is_partner = pair.second(encoding.entered), pair.every(partner(encoding, *pair.lanes))
            arrives = pair.second(comes)
            if and_then:
                arrives &= pair.every(and_then(encoding, *pair.lanes))
            fails = ~(exists & arrives) if must_exist else exists & ~arrives
            runs = pair.first(encoding.reaching(requirement.instruction))
            return [encoding.assumed, runs, is_partner, exists.implies(pair.second(known)), fails]

        self._refute(requirement, "a thread stays away", stays_away)

    def _meeting(self, site: Requirement) -> list[Requirement]:
        return meeting_of(site, self.kernel, self.threads(site).convergence)

    def _come_or_meet(self, site: Requirement, partner: _Partner, come: Callable[[], None]) -> None:
        """If partners do not `come` to the site, they may go to its like on other arms of a branch."""
        try:
            come()
        except _NoProofError:
            if len(meeting := self._meeting(site)) < 2:
                raise
            self._come(site, partner, meeting=meeting)

    def _stay_together(self, requirement: Requirement, loops: Sequence[Loop], partner: _Partner) -> None:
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

                self._refute(requirement, "partners part in a loop", part, origin)

    def _names(self, encoding: Encoding, site: Requirement, mask: Value, caller: Term, lane: Term) -> Term:
        """Whether the mask that one lane passes names another."""
        block, ballot = _block_of(site), _bare(mask)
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
        [mask], block = site.operands, _block_of(site)

        def names(encoding: Encoding, caller: Term, lane: Term) -> Term:
            return self._names(encoding, site, mask, caller, lane)

        def same_mask(encoding: Encoding, a: Term, b: Term) -> Term:
            bits = encoding.value(mask, block)[0].bits
            return encoding.at(bits, a).eq(encoding.at(bits, b))

        if not self._is_full(mask):
            self._never(
                site, "a lane is not in its mask", lambda it: ~names(it, it.terms.lane, it.terms.lane)
            )
        is_shared = self.threads(site).prover.settled.is_uniform_at(mask, block)
        may_exit = self.kernel.launch.independent_threads

        def come() -> None:
            self._come(site, names, may_exit=may_exit, and_then=None if is_shared else same_mask)
            self._joined.setdefault(_partners(site), []).append(site)

        self._come_or_meet(site, names, come)

    def _is_named(self, site: Requirement, encoding: Encoding, reader: Term, lane: Term) -> Term:
        masks = self._masks.get(site.instruction, [])
        return encoding.terms.all(self._names(encoding, site, it, reader, lane) for it in masks)

    def _sources_come(self, site: Requirement) -> None:
        def is_source(encoding: Encoding, reader: Term, lane: Term) -> Term:
            source = source_of(encoding, site.instruction)
            return encoding.at(source.reads, reader) & encoding.at(source.lane, reader).eq(lane)

        self._come(site, is_source, must_exist=True, and_then=partial(self._is_named, site))
        self._joined.setdefault(_partners(site), []).append(site)

    def _sources_are_there(self, site: Requirement) -> None:
        read, block, convergence = site.instruction, _block_of(site), self.threads(site).convergence

        def is_absent(encoding: Encoding) -> Term:
            source, (_, comes) = source_of(encoding, read), convergence.follows(encoding, block, None)
            there = encoding.at(encoding.entered & comes, source.lane)
            return source.reads & ~(there & self._is_named(site, encoding, encoding.terms.lane, source.lane))

        try:
            self._sources_come(site)
        except _NoProofError as error:
            if convergence.loops_in_the_way(block, None):
                raise
            try:
                self._goes_unused(site, is_absent)
            except _NoProofError as other:
                samples = (*other.failure.samples, *error.failure.samples)
                raise _NoProofError(Failure(other.failure.reason, samples)) from other

    def _goes_unused(self, site: Requirement, is_absent: Callable[[Encoding], Term]) -> None:
        uses: dict[Block, dict[Encoding, Term]] = {}
        for encoding in self.threads(site).prover.theory.encodings:
            for block, acts in uses_that_matter(encoding, site.instruction, is_absent(encoding), self._reads):
                found = uses.setdefault(block, {})
                found[encoding] = found.get(encoding, encoding.terms.false) | acts
                if len(uses) > _MAX_USES:
                    raise _NoProofError(Failure(BUDGET))
        for block, found in uses.items():

            def goals(encoding: Encoding, pair: LanePair, found: dict[Encoding, Term] = found) -> list[Term]:
                return [encoding.assumed, pair.first(found.get(encoding, encoding.terms.false))]

            self._refute(site, "a lane uses what it read from an absent one", goals, block)

    # Counted barriers.

    def _true_rivals(self, barrier: Requirement, kinds: Iterable[Kind]) -> list[Requirement]:
        """Those of `_rivals` that are left once the solver has compared computed numbers with constants."""

        def differ(computed: Requirement, constant: Requirement) -> bool:
            number = _number_of_barrier(constant)
            if number is None or _number_of_barrier(computed) is not None:
                return False
            try:
                self._never(
                    computed, "two barriers share a number", lambda it: _word(it, computed, 0).eq(number)
                )
            except _NoProofError:
                return False
            return True

        return [it for it in self._rivals(barrier, kinds) if not (differ(it, barrier) or differ(barrier, it))]

    def _get_their_count(self, barrier: Requirement) -> None:
        """Each barrier of its number is run by the same consecutive warps, all together, and by no others."""
        rivals = self._true_rivals(barrier, COUNTED | BLOCK_BARRIERS)
        if not (self.kernel.launch.packed and all(it.kind in COUNTED for it in rivals)):
            raise _NoProofError(Failure("a barrier of the whole block may have the same number"))
        if (_number_of_barrier(barrier) or 0) >= _BARRIERS:
            raise _NoProofError(Failure(f"there are only {_BARRIERS} barriers"))
        count = self._count_of(rivals)
        for rival in rivals:
            self.threads(rival).learn(_block_of(rival), Tactic(depth="guarded"))
        if any(_number_of_barrier(it) is None for it in rivals):
            self._each_group_has_its_number(rivals, count)
            return
        meeting = self._meeting(barrier)
        meeting = meeting if meeting[1:] and set(meeting) == set(rivals) else []
        arrivals = [_block_of(it) for it in rivals if it.kind is Kind.ARRIVAL]
        # A thread that does not wait could arrive twice before the others have come once.
        if arrivals and (not meeting or any(it in self.kernel.flow.loop_of for it in arrivals)):
            cause = "an arrival is proved only outside loops, on one arm of a branch whose others wait for it"
            raise _NoProofError(Failure(cause))

        first = self._first_of_the_run(rivals, count)

        def is_in_the_run(encoding: Encoding, caller: Term, lane: Term) -> Term:
            return (lane.zext(32) - first).ult(count)

        for rival in rivals:
            self._come(rival, is_in_the_run, must_exist=True, meeting=meeting)
        for rival in meeting:  # the hardware counts warps, so none may be split
            self._come(rival, partial(_in_one_group, _WARP))

    def _first_of_the_run(self, barriers: Sequence[Requirement], count: int) -> int:
        """The first of `count` consecutive threads, outside which none runs any of the barriers."""

        def stray(low: int, high: int) -> Failure | None:
            try:
                for it in barriers:
                    self._never(
                        it, "another thread comes", lambda at: ~(at.terms.lane.zext(32) - low).ult(high - low)
                    )
            except _NoProofError as error:
                return error.failure
            return None

        most, first = self.kernel.launch.max_threads, 0
        while failure := stray(first, first + count):
            first += _WARP
            if first + count > most or stray(first, most):
                cause = "no one run of consecutive warps is known to be all that comes"
                raise _NoProofError(Failure(cause, failure.samples))
        return first

    def _count_of(self, barriers: Sequence[Requirement]) -> int:
        """The one count of them all. One that is computed must be the size of the block."""
        sizes = set(_sizes(self.kernel.launch, _WARP).tolist())
        size = sizes.pop() if len(sizes) == 1 else None
        counts = {number_of(it.operands[1]) or size for it in barriers}
        count: int | None = counts.pop()
        if counts or not count or count % _WARP or count > self.kernel.launch.max_threads:
            raise _NoProofError(
                Failure("the barriers of its number have no one constant count of whole warps")
            )
        for barrier in (it for it in barriers if number_of(it.operands[1]) != count):
            self._never(barrier, "it has another count", lambda it, at=barrier: _word(it, at, 1).ne(count))  # type: ignore[misc]
        return count

    def _each_group_has_its_number(self, barriers: Sequence[Requirement], count: int) -> None:
        """That each run of `count` threads waits together, under a number that no other run has."""
        first, flow = barriers[0], self.kernel.flow
        number = _bare(first.operands[0])
        home = number.block if isinstance(number, Instruction) and number.block else flow.order[0]
        is_shared = all(
            it.kind is Kind.COUNTED_BARRIER and _bare(it.operands[0]) is number for it in barriers
        )
        if not is_shared or home in flow.loop_of:
            cause = "a computed number is proved only if it is one value for all, and every thread waits"
            raise _NoProofError(Failure(cause))

        def is_shared_wrongly(encoding: Encoding, pair: LanePair) -> list[Term]:
            bits = encoding.value(number, home)[0].bits
            alike = pair.first(bits).eq(pair.second(bits))
            return [*pair.both(encoding.running(home)), alike.ne(_in_one_group(count, encoding, *pair.lanes))]

        self._refute(first, "numbers and groups of threads do not match", is_shared_wrongly, home)
        for barrier in barriers:
            self._never(barrier, "no such barrier", lambda it, at=barrier: ~_word(it, at, 0).ult(_BARRIERS))  # type: ignore[misc]
            self._come(barrier, partial(_in_one_group, count), must_exist=True)


def _partners(site: Requirement) -> object:
    """Equal for two masks, or two reads, that give each lane the same partners."""
    call, deciding = site.instruction, site.operands
    if site.kind is Kind.LANE_READ:
        deciding = [it for n, it in enumerate(call.operands) if n not in site.positions]
    values = tuple(_bare(it) if (number := number_of(_bare(it))) is None else number for it in deciding)
    return values, site.kind is Kind.LANE_READ and name_of_operation(call)


def _everyone(encoding: Encoding, a: Term, b: Term) -> Term:
    return encoding.terms.true


def _in_one_group(size: int, encoding: Encoding, a: Term, b: Term) -> Term:
    return (a.zext(16) // size).eq(b.zext(16) // size)


def _word(encoding: Encoding, site: Requirement, index: int) -> Term:
    return encoding.value(site.operands[index], _block_of(site))[0].bits


def _sizes(launch: Launch, wave: int) -> Data:
    """In threads, of the blocks that it allows."""
    x, y, z = allowed_shapes(launch, wave).T
    return x * y * z


def _block_of(requirement: Requirement) -> Block:
    assert requirement.instruction.block
    return requirement.instruction.block


def _number_of_barrier(barrier: Requirement) -> int | None:
    return number_of(barrier.operands[0]) if barrier.positions else 0


def _bare(value: Value) -> Value:
    while isinstance(value, Instruction) and value.opcode in ("copy", "asm.input"):
        value = value.operands[0]
    return value
