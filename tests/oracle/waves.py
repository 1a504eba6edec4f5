"""One wave of one launch: which lanes run, their ids, and the bytes that describe the launch."""

import math
import struct
from dataclasses import dataclass


@dataclass(frozen=True)
class Wave:
    size: int
    shape: tuple[int, int, int]  # as enqueued
    grid: tuple[int, int, int]  # in work-items
    group: tuple[int, int, int]
    ids: dict[int, tuple[int, int, int]]  # of each lane that enters
    split_permute: bool = False  # wave64 on gfx10 and gfx11
    independent_threads: bool = False  # from sm_70 on

    @property
    def actual_shape(self):
        return _actual_shape(self.shape, self.grid, self.group)

    @property
    def dispatch_packet(self):
        return struct.pack("<4x3H2x3I", *self.shape, *self.grid)

    @property
    def implicit_arguments(self):
        full, left = zip(*map(divmod, self.grid, self.shape), strict=True)
        return struct.pack("<3I3H3H", *full, *self.shape, *left)


def random_wave(rng, size, shape, edges):
    """A wave of a random grid of blocks. With `edges`, it is often in a partial block, dense or holed."""
    counts = [rng.choice((1, 1, 2, 3, 7, (2**32 - 1) // side - 1)) for side in shape]
    extras = [rng.randrange(side) if edges and rng.random() < 0.5 else 0 for side in shape]
    grid = tuple(count * side + extra for count, side, extra in zip(counts, shape, extras, strict=True))
    group = tuple(
        count if extra and rng.random() < 0.8 else rng.choice((0, count - 1, rng.randrange(count)))
        for count, extra in zip(counts, extras, strict=True)
    )
    actual = _actual_shape(shape, grid, group)
    width, height, depth = rng.choice((actual, shape))
    x, y, z = (rng.randrange(side) for side in actual)
    first = (x + width * (y + height * z)) // size * size
    ids = {}
    for flat in range(first, min(first + size, width * height * depth)):
        position = (flat % width, flat // width % height, flat // (width * height))
        if all(n < side for n, side in zip(position, actual, strict=True)):
            ids[flat - first] = position
    return Wave(size, shape, grid, group, ids)


def random_shape(rng, allowed):
    """A block shape for which `allowed` holds, most often near a multiple of the wave size."""
    while True:
        width = rng.choice((32, 64, 64, 96, 128, 192, 256, 1024, 1, 8, 16, 48, 63, 65, rng.randint(1, 200)))
        shape = (width, rng.choice((1, 1, 1, 2, 3, 4, 8)), rng.choice((1, 1, 1, 2, 3)))
        if math.prod(shape) <= 1024 and allowed(shape):
            return shape


def _actual_shape(shape, grid, group):
    return tuple(min(side, total - n * side) for side, total, n in zip(shape, grid, group, strict=True))
