"""Drawing batches of samples, and breeding new ones from those that came near a goal."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from uniprove.interpreter.batch import Batch
from uniprove.interpreter.samples import Sample, argument_leaves
from uniprove.interpreter.shapes import ByShapes
from uniprove.search.sampling.arguments import DISTINCT_LANES, Arguments
from uniprove.search.sampling.places import POOL_SIZE, TASTES, place_pool
from uniprove.semantics.program import Program
from uniprove.terms.arrays import Data
from uniprove.terms.word import ones

_U64 = np.uint64

# A set of inputs is a number, with a bit for each of these and then one for each argument.
THE_PLACE, THE_MEMORY, FIRST_ARGUMENT = 1, 2, 4
EVERY_INPUT = -1


class Seed(NamedTuple):
    """A sample that came as far as some goal, and what might take it further."""

    sample: Sample
    deciding: int = EVERY_INPUT  # the inputs on which the goal depends
    leading: int = EVERY_INPUT  # those that decide whether a wave comes this far
    branch_distances: tuple[int, ...] = ()  # by how much integers missed what they were compared with
    weight: float = 1


class Sampler:
    """Seeded, so that results are the same on every run. With `corners` it favours what breaks rewrites."""

    def __init__(self, program: Program, *, corners: bool = False) -> None:
        self._launch, self._corners = program.launch, corners
        self._random = np.random.default_rng(54010)
        self._arguments = Arguments(program, self._random, corners=corners)
        self._leaves = argument_leaves(program.function)

    def draw(self, size: int, count: int) -> Batch:
        """It is empty if the launch allows no shape."""
        random = self._random
        places, threads = place_pool(ByShapes(self._launch), size, corners=self._corners)
        count = count if len(places) else 0
        rows = (np.arange(count) + TASTES * random.integers(POOL_SIZE)) % POOL_SIZE
        # Each kind of place is to meet each kind of arguments.
        rows ^= np.arange(count) // TASTES % TASTES
        arguments = self._arguments.draw(size, count)
        return Batch(
            size,
            places[rows],
            random.integers(0, 2**32, count, dtype=_U64),
            arguments,
            self._arguments.poison(arguments.shape),
            None if threads is None else threads[rows],
            size == 64 and bool(self._launch.permutes_in_halves),
        )

    def few_lanes(self, size: int) -> Data:
        """The ends of a wave, between which most thresholds show, and some lanes in between."""
        eighths = self._random.integers(0, size // DISTINCT_LANES, DISTINCT_LANES)
        eighths[:2], eighths[-1] = 0, size // DISTINCT_LANES - 1
        return np.sort(eighths * DISTINCT_LANES + np.arange(DISTINCT_LANES))

    def breed(self, seeds: Sequence[Seed], count: int) -> Batch:
        """Samples that keep most of what took their parents, of one wave size, as far as they got."""
        random, size = self._random, seeds[0].sample.size
        weights = np.cumsum([seed.weight for seed in seeds])
        chosen = np.searchsorted(weights, (np.arange(count) + random.random()) * weights[-1] / count)
        used, rows = np.unique(chosen, return_inverse=True)
        seeds = [seeds[number] for number in used]
        parents, fresh = Batch.of([seed.sample for seed in seeds]), self.draw(size, count)
        inputs = [THE_PLACE, THE_MEMORY, *(FIRST_ARGUMENT << index for index, _ in self._leaves)]
        deciding = np.array([[seed.deciding & bit > 0 for bit in inputs] for seed in seeds])[rows]
        leading = np.array([[seed.leading & bit > 0 for bit in inputs] for seed in seeds])[rows]
        # What led here mostly stays, unless it also decides the goal. The rest is for the guards beyond.
        boldness = np.resize([0.2, 0.5, 0.8], (count, 1))
        chances = np.where(leading, np.where(deciding, boldness * 0.7, 0.03), np.where(deciding, 1, 0.8))
        redrawn = random.random(chances.shape) < chances
        nudges = self._nudges(seeds, rows, deciding[:, 2:])
        # A distance was measured with the parent's inputs.
        redrawn &= ~(deciding | leading) | ~nudges.any(axis=1, keepdims=True)
        return self._crossed(parents, rows, fresh, redrawn, nudges)

    def _nudges(self, seeds: Sequence[Seed], rows: Data, deciding: Data) -> Data:
        """What to add to each argument. One that enters a comparison by sums alone then ties."""
        nudges, random = np.zeros(deciding.shape, _U64), self._random
        are_numbers = np.array([leaf.kind == "int" and 1 < leaf.bits <= 64 for _, leaf in self._leaves], bool)
        movable = deciding & are_numbers
        counts = np.array([len(seed.branch_distances) for seed in seeds])
        nudged = np.flatnonzero(movable.any(axis=1) & (counts[rows] > 0) & (random.random(len(rows)) < 2 / 3))
        if len(nudged):
            branch_distances = np.array(
                [distance & ones(64) for seed in seeds for distance in seed.branch_distances], _U64
            )
            chosen = branch_distances[
                np.cumsum(counts)[rows[nudged]] - 1 - random.integers(counts[rows[nudged]])
            ]
            leaves = (movable * random.random(movable.shape))[nudged].argmax(axis=1)
            nudges[nudged, leaves] = np.where(random.random(len(nudged)) < 0.5, chosen, -chosen)
        return nudges

    def _crossed(self, parents: Batch, rows: Data, fresh: Batch, redrawn: Data, nudges: Data) -> Batch:
        moved, reseeded, replaced = redrawn[:, 0], redrawn[:, 1], redrawn[:, 2:, None]
        inherited, lanes = parents.arguments, np.arange(parents.size)
        repeating = inherited[:, :, : fresh.arguments.shape[2]]
        if (inherited == repeating.take(lanes, axis=2, mode="wrap")).all():
            inherited = repeating
        others = fresh.arguments.take(lanes[: inherited.shape[2]], axis=2, mode="wrap")
        threads = fresh.threads
        if threads is not None and parents.threads is not None:
            threads = np.where(moved[:, None, None], threads, parents.threads[rows])
        children = replace(
            fresh,
            places=np.where(moved, fresh.places, parents.places[rows]),
            seeds=np.where(reseeded, fresh.seeds, parents.seeds[rows]),
            arguments=np.where(replaced, others, inherited[rows]) + nudges[:, :, None],
            threads=threads,
            known={},
        )
        for row in np.flatnonzero(~moved).tolist():
            if (parent := parents.known[rows[row]]).memory or parent.fixed:
                children.known[row] = replace(children[row], memory=parent.memory, fixed=parent.fixed)
        return children
