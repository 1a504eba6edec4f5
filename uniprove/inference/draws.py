"""Random grids, blocks and arguments, drawn near the places where uniformity tends to break."""

from __future__ import annotations

import numpy as np

from uniprove.inference.subject import Parameter, Subject
from uniprove.interpreter.runs import Run
from uniprove.interpreter.samples import argument_leaves
from uniprove.ir.launch import MAX_UINT32
from uniprove.prover.enumeration import Waves, batches, waves_in_block
from uniprove.search.sampling.arguments import Arguments
from uniprove.terms.arrays import Data
from uniprove.terms.word import ones

_U64 = np.uint64
_POOL = 2048  # rows of random values, from which a draw picks: far quicker than fresh ones for each wave
_RETRIES = 6


class Draws:
    """Seeded, so that results are the same on every run."""

    def __init__(self, subject: Subject) -> None:
        self._subject, self._launch = subject, subject.program.launch
        self.random = np.random.default_rng(54010)
        self._grids, self._arguments = self._grid_pool(), self._argument_pool()

    def launches(self, waves: Waves) -> Waves:
        """The same shapes with other grids and arguments; allowed ones, if a few tries find such."""
        waves = self._launches(waves.copy())
        if self._launch.assumptions:
            wrong = np.flatnonzero(~self.allowed(waves))
            for attempt in range(_RETRIES):
                if not len(wrong):
                    break
                right = np.delete(np.arange(len(waves)), wrong)
                fresh = self._launches(waves[wrong])
                if attempt and len(right):
                    donors = waves[self.random.choice(right, len(wrong))]
                    for field in ("arguments", "full_blocks")[: 1 + attempt % 2]:
                        fresh[field] = donors[field]
                waves[wrong] = fresh
                wrong = wrong[~self.allowed(fresh)]
        return waves

    def allowed(self, waves: Waves) -> Data:
        """Whether the limits and the assumptions allow each wave's launch."""
        found = np.zeros(len(waves), bool)
        for rows, batch in batches(self._launch, waves):
            batch.places["wave_index"] = 0
            found[rows] = Run(self._subject.program, batch, lanes=np.arange(8), needed=()).allowed[:, 0]
        return found

    def favour(self, wave: Waves) -> None:
        """Draw its grid and arguments often from now on: chance had missed them."""
        rows = self.random.random(_POOL) < 0.3
        self._grids[rows], self._arguments[rows] = np.maximum(wave["full_blocks"], 1), wave["arguments"]

    def places(self, waves: Waves) -> Waves:
        """Some wave of some block of each of the same launches."""
        waves, random, count = waves.copy(), self.random, len(waves)
        waves["seed"] = random.integers(0, 2**32, count)
        waves["wave_index"] = random.integers(0, 2**32, count, _U64) % waves_in_block(waves)
        for axis in self._subject.prover.reads.grid_axes:
            blocks, noise = waves["full_blocks"][:, axis], random.integers(0, 2**32, count, _U64)
            choices = [_U64(0), blocks - _U64(1), noise % blocks, noise % blocks]
            waves["block"][:, axis] = np.choose(random.integers(0, 4, count), choices)
            waves["offset"][:, axis] = noise % _U64(97) * (noise >> _U64(31))
        for parameter in self._subject.used:
            self._aim(waves, parameter, np.flatnonzero(random.random(count) < 0.3))
        if self._launch.edges == "partial":
            rest = random.integers(0, waves["enqueued"], dtype=_U64) * (random.random((count, 3)) < 0.5)
            waves["remainder"], waves["holes"] = rest, random.integers(0, 2, count)
            waves["block"] = np.where(rest > 0, waves["full_blocks"], waves["block"] % waves["full_blocks"])
            waves["wave_index"] *= random.random(count) < 0.5
        return waves

    def _aim(self, waves: Waves, parameter: Parameter, rows: Data) -> None:
        """At the thread whose global id along x is the argument, where a comparison of the two flips."""
        target = waves["arguments"][rows, self._subject.column(parameter), 0]
        block, thread = np.divmod(target, waves["enqueued"][rows, 0])
        waves["block"][rows, 0] = block % waves["full_blocks"][rows, 0]
        waves["wave_index"][rows] = thread // waves["size"][rows]

    def _launches(self, waves: Waves) -> Waves:
        random, count, shapes = self.random, len(waves), waves["enqueued"]
        grids = self._grids[random.integers(0, _POOL, count)]
        # Where a signed or unsigned global id first overflows.
        brink = np.flatnonzero(random.random(count) < 0.15)
        volumes = shapes[brink].prod(axis=1, keepdims=True)
        spans = np.where(random.random((len(brink), 1)) < 0.7, shapes[brink], volumes)
        limits = _U64(2**31) << (random.random((len(brink), 1)) < 0.3).astype(_U64)
        grids[brink] = limits // spans + random.integers(0, 2, (len(brink), 1), _U64)
        grids = np.minimum(grids, np.array(self._launch.max_grid, _U64))
        if self._launch.counts_work_items:
            grids = np.minimum(grids, _U64(MAX_UINT32) // shapes)
        arguments = self._arguments[random.integers(0, _POOL, count)]
        for parameter in self._subject.parameters:
            tied = np.flatnonzero(random.random(count) < 0.1)
            near = shapes[tied, 0] * random.choice(np.array([1, 1, 1, 2, 3], _U64), len(tied))
            near -= random.random(len(tied)) < 0.3
            near &= _U64(ones(parameter.argument.type.bits))
            arguments[tied, self._subject.column(parameter), 0] = near
        waves["full_blocks"], waves["arguments"] = grids, arguments
        waves["block"] = waves["remainder"] = 0
        return waves

    def _grid_pool(self) -> Data:
        random, shape = self.random, (_POOL, 3)
        powers = (1 << random.integers(0, 33, shape)) + random.integers(0, 2, shape)
        grids = np.where(random.random(shape) < 0.3, random.integers(1, 200, shape), powers).astype(_U64)
        grids = np.where(random.random(shape) < 0.1, self._near_constants(shape), grids)
        return np.where(random.random(shape) < 0.08, _U64(1), np.maximum(grids, _U64(1)))

    def _argument_pool(self) -> Data:
        """The common sampler's, but for shared integers: conditions turn on their round values."""
        program, function = self._subject.program, self._subject.program.function
        leaves = argument_leaves(function)
        random, shape = self.random, (_POOL, len(leaves), 1)
        widths = np.array([min(leaf.bits, 64) for _, leaf in leaves], _U64)[:, None]
        kinds = [
            *(random.integers(0, most, shape, _U64) for most in (9, 70, 1100)),
            *(random.integers(1, n, shape, _U64) * _U64(step) for n, step in ((9, 16), (9, 32), (17, 64))),
            _U64(1) << random.integers(0, 64, shape, _U64) % widths,
            self._near_constants(shape),
            random.integers(0, 2**64, shape, _U64) >> random.integers(0, 64, shape, _U64),
        ]
        values = np.choose(random.integers(0, len(kinds), shape), kinds)
        values = np.where(random.random(shape) < 0.08, -values, values) & ~_U64(0) >> _U64(64) - widths
        usual = Arguments(program, np.random.default_rng(0), corners=False).draw(self._launch.waves[0], _POOL)
        shared = [leaf.kind == "int" and function.shares(function.arguments[n]) for n, leaf in leaves]
        return np.where(np.array(shared, bool)[:, None], values, usual)

    def _near_constants(self, shape: tuple[int, ...]) -> Data:
        constants = self.random.choice(np.array([1, *self._subject.constants], _U64), shape)
        return constants + self.random.choice(np.array([0, 1, 1, 2], _U64), shape) - _U64(1)
