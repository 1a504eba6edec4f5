"""A truth table: launches, and which of them have been seen to diverge."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from uniprove.inference.draws import Draws
from uniprove.inference.subject import Subject
from uniprove.interpreter.batch import PLACE_NAMES
from uniprove.interpreter.samples import Sample
from uniprove.interpreter.shapes import allowed_shapes
from uniprove.prover.enumeration import Waves, among, blank_waves, shape_code, shape_codes, waves_in_block
from uniprove.terms.arrays import Data

_PROBES = 6000  # waves spent on a set of rows before the solver is asked about them
_SAMPLED_LAUNCHES = 10_000
_LARGE_GRID = 100
_VARIATIONS = 200
_MAX_SPREADS = 4


def rows_of_whole_waves(rows: Waves) -> Data:
    """The shapes that people pick for the sake of uniformity; or all, if there are none such."""
    whole = rows["enqueued"][:, 0] % rows["size"] == 0
    return whole if whole.any() else ~whole


def _end_of_first_row(waves: Waves) -> Data:
    """The wave in which most shapes diverge, if they do at all."""
    return (waves["enqueued"][:, 0] - 1) // waves["size"]


class Table(ABC):
    """A row that is not `refuted` is only presumed uniform. One that is holds a wave that diverged."""

    def __init__(self, subject: Subject, draws: Draws, rows: Waves) -> None:
        self.subject, self.draws, self.rows = subject, draws, rows
        self.refuted, self.counted = np.zeros((2, len(rows)), bool)  # counted: some lane computed the value

    def probe(self, rows: Data) -> bool:
        """Try hard to refute some of these rows, and the small blocks hardest. True if that worked."""
        weights = 1.0 / self.rows["enqueued"][rows, 1:].prod(axis=1) ** 2
        count = min(_PROBES, 300 * len(rows))
        picked = self.draws.random.choice(rows, count, p=weights / weights.sum())
        return bool(self._run(picked, self._some_waves(picked)).any())

    def learn(self, sample: Sample) -> None:
        """Take in the solver's counterexample."""
        wave = blank_waves(self.subject.program.function, 1)
        for name in ("size", "seed", *PLACE_NAMES):
            wave[name] = getattr(sample, name)
        wave["arguments"] = sample.arguments[:, : wave["arguments"].shape[2]] & (2**64 - 1)
        self._learn(wave)

    @abstractmethod
    def _learn(self, wave: Waves) -> None: ...

    def _some_waves(self, rows: Data) -> Waves:
        return self.draws.places(self.rows[rows])

    def _run(self, rows: Data, waves: Waves) -> Data:
        differs, _, counted = self.subject.observe(waves)
        self.rows[rows[differs]], self.refuted[rows[differs]] = waves[differs], True
        self.counted[rows[counted]] = True
        return differs

    def _open(self) -> Data:
        return np.flatnonzero(~self.refuted)


class ShapeTable(Table):
    """A row for every allowed wave size and shape. It diverges if it does for some grid and arguments."""

    def __init__(self, subject: Subject) -> None:
        draws, launch = Draws(subject), subject.program.launch
        groups = [allowed_shapes(launch, size) for size in launch.waves]
        rows = blank_waves(subject.program.function, sum(map(len, groups)))
        rows["enqueued"], rows["size"] = np.concatenate(groups), np.repeat(launch.waves, [*map(len, groups)])
        super().__init__(subject, draws, draws.launches(rows))

    def satisfying(self, condition: str) -> Data:
        """The rows in which a condition on shapes holds, as it is read when it is assumed."""
        codes = shape_code(self.rows["size"], self.rows["enqueued"])
        return among(codes, shape_codes(self.subject.launch_assuming(condition)))

    def fill(self) -> None:
        if enumerated := self.subject.prover.by_enumeration(self.rows):
            proof, differing = enumerated
            self.subject.lemmas.append(proof)
            self.refuted, self.rows["wave_index"] = differing >= 0, differing.clip(0)
            return
        for where_a_row_ends in (True, False, False):
            rows = self._open()
            waves = self._some_waves(rows)
            if where_a_row_ends:
                waves["wave_index"] = _end_of_first_row(waves)
            self._run(rows, waves)
        self._spread(self.refuted)

    def probe(self, rows: Data) -> bool:
        before = self.refuted.copy()
        if self.subject.prover.reads.only_the_shape or not super().probe(rows):
            return False
        self._spread(self.refuted & ~before)
        return True

    def _learn(self, wave: Waves) -> None:
        same = (self.rows["enqueued"] == wave["enqueued"]).all(axis=1) & (self.rows["size"] == wave["size"])
        self.rows[same], self.refuted[same] = wave, True
        before, rows = self.refuted & ~same, self._open()
        self._borrow(rows, np.repeat(wave, len(rows)))
        self._spread(self.refuted & ~before)
        self.draws.favour(wave)

    def _some_waves(self, rows: Data) -> Waves:
        return self.draws.places(self.draws.launches(self.rows[rows]))

    def _spread(self, fresh: Data) -> None:
        """What breaks one shape tends to break those with the same row, plane or volume."""
        x, y, z = self.rows["enqueued"].T
        kinships = [measure * 128 + self.rows["size"] for measure in (x, x * y, x * y * z)]
        for _ in range(_MAX_SPREADS):
            before, donors = self.refuted.copy(), np.flatnonzero(fresh)[::-1]
            for kinship in kinships:
                donor_of = np.full(int(kinship.max()) + 1, -1)
                donor_of[kinship[donors]] = donors  # the smallest is written last
                rows = np.flatnonzero(~self.refuted & (donor_of[kinship] >= 0))
                self._borrow(rows, self.rows[donor_of[kinship[rows]]])
            if not (fresh := self.refuted & ~before).any():
                return

    def _borrow(self, rows: Data, waves: Waves) -> None:
        for field in ("size", "enqueued"):
            waves[field] = self.rows[field][rows]
        waves["wave_index"] %= waves_in_block(waves)
        missed = ~self._run(rows, waves) & (waves["wave_index"] != _end_of_first_row(waves))
        waves["wave_index"] = _end_of_first_row(waves)
        self._run(rows[missed], waves[missed])


class LaunchTable(Table):
    """A sample of whole launches: shapes with their grids and arguments."""

    def __init__(self, shapes: ShapeTable) -> None:
        # Half have rows of whole waves, and flat blocks are favoured, as they are in practice.
        subject, draws = shapes.subject, shapes.draws
        x, y, z = shapes.rows["enqueued"].T.astype(float)
        weights, whole = 1 / (x**0.7 * y**1.5 * z**2), rows_of_whole_waves(shapes.rows)
        weights[whole] *= max(weights[~whole].sum() / weights[whole].sum(), 1)
        picked = draws.random.choice(len(weights), _SAMPLED_LAUNCHES, p=weights / weights.sum())
        rows = draws.launches(shapes.rows[picked])
        kept = draws.allowed(rows)
        super().__init__(subject, draws, rows[kept])
        self.origins = picked[kept]  # the row of `shapes` that each was drawn for

    def ordinary(self) -> Data:
        """The rows with a large grid, and with arguments that could be sizes."""
        found = np.ones(len(self.rows), bool)
        for axis in self.subject.prover.reads.grid_axes:
            blocks = self.rows["full_blocks"][:, axis]
            found &= blocks >= min(_LARGE_GRID, blocks.max(initial=0))
        for parameter in self.subject.used:
            if (width := parameter.argument.type.bits) > 1:
                bits = self.rows["arguments"][:, self.subject.column(parameter), 0]
                found &= (bits > 1) & (bits < 1 << min(width - 1, 20))
        return found

    def fill(self) -> None:
        counts = waves_in_block(self.rows)
        for index in range(int(counts.max(initial=0))):
            waves = self._some_waves(rows := np.flatnonzero(~self.refuted & (counts > index)))
            waves["wave_index"] = index
            self._run(rows, waves)
        for _ in range(5):
            rows = self._open()
            self._run(rows, self._some_waves(rows))

    def _learn(self, wave: Waves) -> None:
        others = self.rows[self.draws.random.integers(0, len(self.rows), _VARIATIONS)]
        variations = np.repeat(wave, _VARIATIONS)
        variations["enqueued"], variations["size"] = others["enqueued"], others["size"]
        added = np.concatenate([wave, variations[self.subject.observe(variations).differs]])
        self.rows = np.concatenate([self.rows, added])
        self.refuted = np.append(self.refuted, np.ones(len(added), bool))
        self.counted = np.append(self.counted, np.ones(len(added), bool))
