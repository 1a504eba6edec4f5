"""Asks of many pairs whether they are invalid, within one allowance."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from uniprove.decide.rewrites import verify_pair
from uniprove.errors import InputError
from uniprove.frontend.facts import UserFacts, launch_for
from uniprove.frontend.opt import Pipeline
from uniprove.frontend.pairs import Pair
from uniprove.interpreter.comparison import Comparison
from uniprove.interpreter.own_rules import rules_behind
from uniprove.interpreter.runs import Pace
from uniprove.interpreter.samples import Sample
from uniprove.interpreter.stores import stores_race
from uniprove.options import Effort
from uniprove.results import RewriteResult, Rule
from uniprove.search.baseline import Baseline
from uniprove.semantics.program import Program
from uniprove.transforms.prepare import prepare

_SHARE_OF_THE_BUDGET = 0.1  # a failed proof says nothing here, so little is spent on one
_FUEL = 400
_DIFFERENCES_SEEN, _DIFFERENCES_TRIED = 12, 4


class Judge:
    """It accepts only a counterexample that rests on no rule beyond `rules`.

    Its questions share one `effort.timeout`. That is a backstop: counts of steps and trials end the work.
    """

    def __init__(self, user: UserFacts, effort: Effort, rules: Collection[Rule]) -> None:
        self._user, self._effort, self._rules = user, effort, set(rules)
        self._deadline = time.monotonic() + effort.timeout

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    def timed(self, pipeline: Pipeline) -> Pipeline:
        """A pass may never end on some of the code that it is now given."""
        return replace(pipeline, time_limit=min(pipeline.time_limit, self._seconds_left))

    def run_refutes(self, pair: Pair, witness: Sample | None = None, *, racing: bool = True) -> bool:
        """Quick, but blind to rare inputs other than `witness`, and to the source's `undef` and `freeze`."""
        return any(
            self._rules.issuperset(rules) for rules, _ in self.failing_runs(pair, witness, racing=racing)
        )

    def failing_runs(
        self, pair: Pair, witness: Sample | None = None, *, racing: bool = True
    ) -> Iterator[tuple[tuple[Rule, ...], Sample]]:
        """A few, each with the rules that it rests on, whether or not this judge accepts them.

        Unless `racing`, no two lanes of either side store different values to one address.
        """
        try:
            launch = launch_for(pair.source_module, pair.source, self._user)
            old = Program(prepare(pair.source, pair.source_module), launch)
            new = Program(prepare(pair.target, pair.target_module), launch)
        except InputError:
            return
        if old.refusal or new.refusal or old.loads_of_undef:
            return

        def comparisons() -> Iterator[Comparison]:
            if witness:
                yield Comparison(old, new, [witness])
            batches: Sequence[Sequence[Sample]] = Baseline(old, self._effort).batches
            yield from (Comparison(old, new, batch, pace=Pace.BRISK, fuel=_FUEL) for batch in batches)

        for comparison in comparisons():
            sides, found = (comparison.old, comparison.new), comparison.differences()
            wanted = (it for it in found if racing or not any(stores_race(side, it.row) for side in sides))
            # Those that read no inactive lane come first, since they may need no rule.
            first = sorted(
                islice(wanted, _DIFFERENCES_SEEN), key=lambda it: comparison.reads_inactive(it.row)
            )
            for difference in first[:_DIFFERENCES_TRIED]:
                yield rules_behind(comparison, difference), comparison.old.wave.samples[difference.row]

    def refutation(self, pair: Pair) -> RewriteResult | None:
        """The result of `verify`, if that is `invalid`."""
        effort = Effort(
            budget=self._effort.budget * _SHARE_OF_THE_BUDGET,
            timeout=min(self._effort.timeout, self._seconds_left),
        )
        try:
            result = verify_pair(pair, self._user, effort)
        except InputError:
            return None
        return result if result.verdict == "invalid" and self._rules.issuperset(result.rests_on) else None

    @property
    def _seconds_left(self) -> float:
        """Enough for one last step, even when the time is up."""
        return max(self._deadline - time.monotonic(), 2.0)
