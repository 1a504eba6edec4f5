"""Barriers that wait for a count of threads, under a number that others may share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from uniprove.interpreter.shapes import block_sizes
from uniprove.ir.model import Instruction, number_of
from uniprove.prover.encoding import Encoding
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.lint.questions import NoProofError, Questions, bare, block_of
from uniprove.prover.proof import Failure
from uniprove.prover.theory import Tactic
from uniprove.semantics.requirements import (
    BLOCK_BARRIERS,
    COUNTED,
    Kind,
    Requirement,
)
from uniprove.terms.term import Term

_WARP, _BARRIERS = 32, 16


class CountedBarriers:
    def __init__(self, questions: Questions) -> None:
        self._ask, self._kernel = questions, questions.kernel

    def rivals(self, barrier: Requirement, kinds: Iterable[Kind]) -> list[Requirement]:
        """The barriers of some kinds that may have its number."""
        own = _number_of_barrier(barrier)
        others = (it for it in self._kernel.requirements if it.kind in kinds)
        return [it for it in others if own is None or _number_of_barrier(it) in (own, None)]

    def true_rivals(self, barrier: Requirement, kinds: Iterable[Kind]) -> list[Requirement]:
        """Those of `rivals` that are left once the solver has compared computed numbers with constants."""

        def differ(computed: Requirement, constant: Requirement) -> bool:
            number = _number_of_barrier(constant)
            if number is None or _number_of_barrier(computed) is not None:
                return False
            try:
                self._ask.never(
                    computed, "two barriers share a number", lambda it: _word(it, computed, 0).eq(number)
                )
            except NoProofError:
                return False
            return True

        return [it for it in self.rivals(barrier, kinds) if not (differ(it, barrier) or differ(barrier, it))]

    def get_their_count(self, barrier: Requirement) -> None:
        """Each barrier of its number is run by the same consecutive warps, all together, and by no others."""
        rivals = self.true_rivals(barrier, COUNTED | BLOCK_BARRIERS)
        if not (self._kernel.launch.packed and all(it.kind in COUNTED for it in rivals)):
            raise NoProofError(Failure("a barrier of the whole block may have the same number"))
        if (_number_of_barrier(barrier) or 0) >= _BARRIERS:
            raise NoProofError(Failure(f"there are only {_BARRIERS} barriers"))
        count = self._count_of(rivals)
        for rival in rivals:
            self._ask.threads(rival).learn(block_of(rival), Tactic(depth="guarded"))
        if any(_number_of_barrier(it) is None for it in rivals):
            self._each_group_has_its_number(rivals, count)
            return
        meeting = self._ask.meeting(barrier)
        meeting = meeting if meeting[1:] and set(meeting) == set(rivals) else []
        arrivals = [block_of(it) for it in rivals if it.kind is Kind.ARRIVAL]
        # A thread that does not wait could arrive twice before the others have come once.
        if arrivals and (not meeting or any(it in self._kernel.flow.loop_of for it in arrivals)):
            cause = "an arrival is proved only outside loops, on one arm of a branch whose others wait for it"
            raise NoProofError(Failure(cause))

        first = self._first_of_the_run(rivals, count)

        def is_in_the_run(encoding: Encoding, caller: Term, lane: Term) -> Term:
            return (lane.zext(32) - first).ult(count)

        for rival in rivals:
            self._ask.come(rival, is_in_the_run, must_exist=True, meeting=meeting)
        for rival in meeting:  # the hardware counts warps, so none may be split
            self._ask.come(rival, partial(_in_one_group, _WARP))

    def _first_of_the_run(self, barriers: Sequence[Requirement], count: int) -> int:
        """The first of `count` consecutive threads, outside which none runs any of the barriers."""

        def stray(low: int, high: int) -> Failure | None:
            try:
                for it in barriers:
                    self._ask.never(
                        it, "another thread comes", lambda at: ~(at.terms.lane.zext(32) - low).ult(high - low)
                    )
            except NoProofError as error:
                return error.failure
            return None

        most, first = self._kernel.launch.max_threads, 0
        while failure := stray(first, first + count):
            first += _WARP
            if first + count > most or stray(first, most):
                cause = "no one run of consecutive warps is known to be all that comes"
                raise NoProofError(Failure(cause, failure.samples))
        return first

    def _count_of(self, barriers: Sequence[Requirement]) -> int:
        """The one count of them all. One that is computed must be the size of the block."""
        sizes = set(block_sizes(self._kernel.launch, _WARP).tolist())
        size = sizes.pop() if len(sizes) == 1 else None
        counts = {number_of(it.operands[1]) or size for it in barriers}
        count: int | None = counts.pop()
        if counts or not count or count % _WARP or count > self._kernel.launch.max_threads:
            raise NoProofError(
                Failure("the barriers of its number have no one constant count of whole warps")
            )
        for barrier in (it for it in barriers if number_of(it.operands[1]) != count):
            self._ask.never(barrier, "it has another count", partial(_has_another_count, barrier, count))
        return count

    def _each_group_has_its_number(self, barriers: Sequence[Requirement], count: int) -> None:
        """That each run of `count` threads waits together, under a number that no other run has."""
        first, flow = barriers[0], self._kernel.flow
        number = bare(first.operands[0])
        home = number.block if isinstance(number, Instruction) and number.block else flow.order[0]
        is_shared = all(it.kind is Kind.COUNTED_BARRIER and bare(it.operands[0]) is number for it in barriers)
        if not is_shared or home in flow.loop_of:
            cause = "a computed number is proved only if it is one value for all, and every thread waits"
            raise NoProofError(Failure(cause))

        def is_shared_wrongly(encoding: Encoding, pair: LanePair) -> list[Term]:
            bits = encoding.value(number, home)[0].bits
            alike = pair.first(bits).eq(pair.second(bits))
            return [*pair.both(encoding.running(home)), alike.ne(_in_one_group(count, encoding, *pair.lanes))]

        self._ask.refute(first, "numbers and groups of threads do not match", is_shared_wrongly, home)
        for barrier in barriers:
            self._ask.never(barrier, "no such barrier", partial(_does_not_exist, barrier))
            self._ask.come(barrier, partial(_in_one_group, count), must_exist=True)


def _in_one_group(size: int, encoding: Encoding, a: Term, b: Term) -> Term:
    return (a.zext(16) // size).eq(b.zext(16) // size)


def _has_another_count(barrier: Requirement, count: int, encoding: Encoding) -> Term:
    return _word(encoding, barrier, 1).ne(count)


def _does_not_exist(barrier: Requirement, encoding: Encoding) -> Term:
    return ~_word(encoding, barrier, 0).ult(_BARRIERS)


def _word(encoding: Encoding, site: Requirement, index: int) -> Term:
    return encoding.value(site.operands[index], block_of(site))[0].bits


def _number_of_barrier(barrier: Requirement) -> int | None:
    return number_of(barrier.operands[0]) if barrier.positions else 0
