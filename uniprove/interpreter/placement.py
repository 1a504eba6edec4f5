"""Where the waves of a batch stand: from a table with a row for each, to words."""

from __future__ import annotations

import numpy as np

from uniprove.semantics.geometry import Axis
from uniprove.terms.arrays import Array, Data

_AXIS_WIDTHS = {"enqueued": 16, "remainder": 16, "full_blocks": 32, "block": 32, "offset": 64}

# The fields of a `Sample` that say where its wave is, as a structured array has them.
PLACE_FIELDS = [
    *((name, np.uint64, (3,)) for name in _AXIS_WIDTHS),
    ("wave_index", np.uint64),
    ("holes", bool),
]
PLACE_NAMES = np.dtype(PLACE_FIELDS).names or ()


def axes_of(places: Data) -> tuple[Axis[Array], ...]:
    return tuple(
        Axis(*(Array(places[name][:, d, None].copy(), width) for name, width in _AXIS_WIDTHS.items()))
        for d in range(3)
    )


def packed_ids(places: Data, axes: tuple[Axis[Array], ...], size: int, lanes: Data) -> Data:
    """The thread ids that fill some lanes in linear order, by dimension, wave and lane."""
    # In 16 bits, where division is several times as fast.
    holes = places["holes"][:, None]
    across, down = (
        np.where(holes, axis.enqueued.data, axis.actual.data).astype(np.uint16) for axis in axes[:2]
    )
    linear = (places["wave_index"][:, None] * size).astype(np.uint16) + lanes.astype(np.uint16)
    row = linear // across
    z = row // down
    return np.array([linear - row * across, row - z * down, z], np.uint32)


def within_block(ids: Data, axes: tuple[Axis[Array], ...]) -> Data:
    x, y, z = (own < axis.actual.data.astype(np.uint32) for own, axis in zip(ids, axes, strict=True))
    return x & y & z
