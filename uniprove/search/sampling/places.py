"""Random places for a wave: its block's shape, where that lies in the grid, and which lanes enter."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from uniprove.interpreter.batch import PLACE
from uniprove.interpreter.shapes import ByShapes, allowed_shapes
from uniprove.terms.arrays import Data
from uniprove.terms.word import ones

POOL_SIZE = 512
TASTES = 8  # consecutive places differ in kind, so that a few of them already cover the kinds

_U64 = np.uint64
_NEAR_THE_END = 256  # of the shapes, which are in order of size


@lru_cache(maxsize=32)
def place_pool(key: ByShapes, size: int, *, corners: bool) -> tuple[Data, Data | None]:
    """Places, and their thread ids where those are not packed into lanes. Functions share the pool."""
    launch, random, count = key.launch, np.random.default_rng(54010), POOL_SIZE
    allowed = allowed_shapes(launch, size)
    if not len(allowed):
        return np.zeros(0, PLACE), None
    places = np.zeros(count, PLACE)
    places["enqueued"] = shapes = _shapes(random, allowed, size)
    far = random.integers(0, 2**32, (count, 3)) >> random.integers(0, 32, (count, 3))
    blocks = np.where(random.random((count, 1)) < 0.12, far, random.integers(0, 3, (count, 3)))
    blocks *= random.random((count, 1)) < 0.5
    most = np.minimum(launch.max_grid, (2**32 - 1) // shapes if launch.counts_work_items else 2**32 - 1)
    places["block"] = blocks = blocks % most
    at_edge = random.random((count, 3)) < (0.15 if launch.edges == "partial" else 0)
    places["remainder"] = remainders = random.integers(0, shapes) * at_edge
    full = np.minimum(blocks + 1 + random.integers(0, 3, (count, 3)), most)
    places["full_blocks"] = np.where(remainders > 0, blocks, full)
    actual = np.where(remainders > 0, remainders, shapes)
    last_wave = (actual.prod(axis=1) - 1) // size
    places["wave_index"] = random.integers(0, last_wave + 1) * (random.random(count) < 0.6)
    # In these the shape is a little wider than a wave, so that the second wave spans two rows.
    places["wave_index"][2::TASTES] = np.minimum(1, last_wave[2::TASTES])
    places["offset"] = random.integers(0, 40, (count, 3)) * (random.random((count, 1)) < 0.25)
    places["holes"] = random.random(count) < 0.3
    places["lanes"] = ones(size) if launch.all_lanes_enter else _lanes(random, size, 1 if corners else 0.1)
    if launch.packed:
        return places, None
    spans = np.minimum(actual, np.resize([1024, 1024, 8], (count, 1)))
    return places, (random.random((count, 3, size)) * spans[:, :, None]).astype(np.int16)


def _shapes(random: np.random.Generator, allowed: Data, size: int) -> Data:
    # Most shapes are narrow and deep, so look among several for wide ones, and for small flat ones.
    options = allowed[random.integers(0, len(allowed), (POOL_SIZE, 16))]
    # A kernel that bounds its block is most often written for the longest row within that bound.
    options[::4, 0] = allowed[-_NEAR_THE_END:][allowed[-_NEAR_THE_END:, 0].argmax()]
    x, _, z = np.moveaxis(options, 2, 0)
    taste = np.arange(POOL_SIZE)[:, None] % TASTES
    score = np.select(
        [taste % 4 == 0, taste % 4 == 1, taste == 2, taste == 3],
        [x, -np.abs(x - 12) - z, -np.abs(x - size - 9), -z],
        0,
    )
    return options[np.arange(POOL_SIZE), score.argmax(axis=1)]


def _lanes(random: np.random.Generator, size: int, share_with_gaps: float) -> Data:
    kind = random.random(POOL_SIZE) / share_with_gaps
    a, b = random.integers(0, 2**size, (2, POOL_SIZE), dtype=_U64)
    masks = np.select([kind < 0.3, kind < 0.5, kind < 0.75], [a & _U64(15), a & b, a], _U64(ones(size)))
    return np.where(masks, masks, 3)
