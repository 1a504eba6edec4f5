"""Looking for inputs on which a target does what its source cannot, and keeping the best."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from uniprove.interpreter.comparison import FULL_FUEL, Comparison, Difference, undefined
from uniprove.interpreter.runs import Pace
from uniprove.interpreter.samples import ORIGIN, Sample
from uniprove.interpreter.shapes import cases
from uniprove.interpreter.stores import final_bytes
from uniprove.interpreter.traces import DOUBT, POISON, number_in
from uniprove.ir.launch import Launch
from uniprove.prover.refinement.choices import no_choice_gives, uncut
from uniprove.prover.refinement.conditions import added_launch_facts, excluded_shapes
from uniprove.prover.refinement.rewrite import Rewrite, Undecided
from uniprove.prover.refinement.segments import SegmentPair
from uniprove.search.baseline import Baseline
from uniprove.search.shrinking import shrink
from uniprove.terms.term import TooManyTermsError

_MAX_BYTES_PINNED = 16
_LITTLE_FUEL = 100
_SHAPES_TRIED = 48


@dataclass(frozen=True)
class Witness:
    sample: Sample
    reads_inactive_lane: bool
    fuel: int = FULL_FUEL
    beats_choices: bool = False  # the solver has shown that no undef or freeze in the source helps


class Refutation:
    """A witness that reads no inactive lane is a miscompile, so it replaces one that does."""

    def __init__(self, source: Baseline, rewrite: Rewrite) -> None:
        self._source, self._rewrite, self._target = source, rewrite, rewrite.target
        self._has_sampled = False
        self.witness: Witness | None = None

    @property
    def is_final(self) -> bool:
        return self.witness is not None and not self.witness.reads_inactive_lane

    def try_random_inputs(self) -> None:
        if not self._has_sampled:
            self._has_sampled = True
            # A wave that never leaves a loop burns all the fuel, here and at each step of shrinking.
            loops = self._source.program.flow.loops or self._target.flow.loops
            most = FULL_FUEL if self._source.is_small else FULL_FUEL // 4
            for fuel in (_LITTLE_FUEL, most) if loops else (FULL_FUEL,):
                if any(self.replay(*batch, fuel=fuel) for batch in self._source.batches):
                    return

    def try_models(self, samples: Sequence[Sample]) -> None:
        batches: dict[tuple[int, bool], list[Sample]] = {}
        for sample in samples:
            batches.setdefault((sample.size, sample.permutes_in_halves), []).append(sample)
        for batch in batches.values():
            if not self.is_final:
                self.replay(*batch)

    def replay(self, *samples: Sample, fuel: int = FULL_FUEL) -> bool:
        """Whether there is a counterexample among the samples."""
        comparison, found = self._compare(samples, fuel), False
        for difference in comparison.differences():
            found = True
            self._keep(Witness(samples[difference.row], comparison.reads_inactive(difference.row), fuel))
            if self.is_final:
                break
        return found

    def replay_against_choices(self, whole: SegmentPair, *samples: Sample) -> bool:
        """Like `replay`, but where the source has choices, the solver shows that none of them helps."""
        if (
            not samples
            or self.replay(*samples)
            or not (whole.is_closed and (whole.old.choices or whole.old.schedules))
        ):
            return self.witness is not None
        comparison = self._compare(samples, FULL_FUEL, choosing=True)
        lanes = comparison.old.entering.data.sum(axis=1)
        # A lone lane agrees with itself whatever it chooses, so try the waves with several first.
        for difference in sorted(comparison.differences(), key=lambda found: -min(lanes[found.row], 3))[:3]:
            if _beats_every_choice(self._rewrite, whole, comparison, difference.row):
                ruled = comparison.reads_inactive(difference.row)
                self._keep(Witness(samples[difference.row], ruled, beats_choices=True))
                return True
        return False

    def try_whole_functions(self) -> None:
        """What is left once the prover has given up: the source's choices, and a witness without the rule."""
        source = self._source.program
        for case in cases(source.launch, permutes=source.permutes or self._target.permutes):
            with suppress(Undecided, TooManyTermsError):
                if self.is_final:
                    return
                whole = uncut(self._rewrite, case)
                if not self.witness:
                    batches = self._source.batches
                    self.replay_against_choices(
                        whole, *(s for batch in batches for s in batch if s.size == case.size)
                    )
                if self.witness and not self.is_final:
                    any(self.replay(*it.samples) for it in whole.check(sparing_inactive=True) if it.samples)

    def smallest(self) -> tuple[Comparison, Difference] | None:
        """The witness, shrunk and run alone; None if it does not fail again."""
        witness = self.witness
        assert witness

        def failing(candidates: Sequence[Sample]) -> int | None:
            comparison = self._compare(candidates, witness.fuel)
            rows = (difference.row for difference in comparison.differences())
            as_good = (r for r in rows if witness.reads_inactive_lane or not comparison.reads_inactive(r))
            return next(as_good, None)

        samples = [witness.sample]
        if not witness.beats_choices:
            rounds = 40 if self._source.is_small else 2
            samples.insert(0, shrink(witness.sample, self._source.program, failing, rounds=rounds))
        for sample in samples:
            comparison = Comparison(
                self._source.program, self._target, [sample], choosing=witness.beats_choices
            )
            if difference := next(comparison.differences(), None):
                return comparison, difference
        return None

    def _compare(self, samples: Sequence[Sample], fuel: int, *, choosing: bool = False) -> Comparison:
        old, pace = self._source.program, Pace.PATIENT if self._source.is_small else Pace.BRISK
        return Comparison(old, self._target, samples, choosing=choosing, pace=pace, fuel=fuel)

    def _keep(self, witness: Witness) -> None:
        if not self.witness or (self.witness.reads_inactive_lane and not witness.reads_inactive_lane):
            self.witness = witness


def _beats_every_choice(rewrite: Rewrite, whole: SegmentPair, comparison: Comparison, row: int) -> bool:
    new = comparison.new
    active = [lane for lane in range(new.wave.shape[1]) if new.entering.cell(row, lane)]
    sample = replace(new.wave.samples[row], lanes=sum(1 << lane for lane in active))
    if row in new.wave.faults:
        return no_choice_gives(rewrite, whole, sample, None, {})
    returned = {lane: [number_in(element, row, lane) for element in new.returned or ()] for lane in active}
    outputs = {
        lane: [None if number == POISON else number for number in numbers]
        for lane, numbers in returned.items()
        if DOUBT not in numbers
    }
    left = final_bytes(new, row, last_writers=True)
    places = sorted(left)[:_MAX_BYTES_PINNED]
    stored = {place: byte for place in places for byte, _ in left[place].values() if byte > POISON}
    return no_choice_gives(rewrite, whole, sample, outputs, stored)


def outside_launch(source: Baseline, required: Launch) -> tuple[Comparison, Difference] | None:
    """A launch in which the source is defined, and which its target's own facts rule out."""
    fact = next(added_launch_facts(source.program.launch, required), None)
    for batch in source.batches if fact else ():
        if samples := list(_forbidden(batch, source.program.launch, required)):
            comparison = Comparison(source.program, source.program, samples)
            for row in np.flatnonzero(comparison.old.defined & comparison.old.finished).tolist():
                summary = f"the target is undefined in this launch: only it states {fact}"
                lane = int(comparison.old.entering.data[row].argmax())
                return comparison, Difference(row, lane, summary, target=undefined)
    return None


def _forbidden(batch: Sequence[Sample], launch: Launch, required: Launch) -> Iterator[Sample]:
    size = batch[0].size
    if size in required.waves:
        shapes = excluded_shapes(launch, required, size)
        spread = shapes[:: len(shapes) // _SHAPES_TRIED + 1].tolist()
        for sample, (x, y, z) in zip(batch, cycle(spread)):
            first_block = replace(sample, remainder=ORIGIN, block=ORIGIN, full_blocks=(1, 1, 1), wave_index=0)
            yield replace(first_block, enqueued=(x, y, z))
    if launch.edges != "none" and required.edges == "none":
        yield from (sample for sample in batch if any(sample.remainder))
