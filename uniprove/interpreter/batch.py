"""Samples side by side, as the interpreter runs them: in each array, a row is a wave."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, overload

import numpy as np

from uniprove.interpreter.samples import Sample, argument_leaves
from uniprove.ir.model import Function
from uniprove.semantics.geometry import Axis, Geometry
from uniprove.semantics.wave import Elements, Scalar
from uniprove.terms.arrays import Array, Data

_U64 = np.uint64
AXIS_WIDTHS = {"enqueued": 16, "remainder": 16, "full_blocks": 32, "block": 32, "offset": 64}

# The fields of a `Sample` that say where its wave is, as a structured array has them.
PLACE_FIELDS = [
    *((name, np.uint64, (3,)) for name in AXIS_WIDTHS),
    ("wave_index", np.uint64),
    ("holes", bool),
]
PLACE_NAMES = np.dtype(PLACE_FIELDS).names or ()
PLACE = np.dtype([*PLACE_FIELDS, ("lanes", _U64)])
_PLACE_NAMES = (*PLACE_NAMES, "lanes")
_FIRST_LANE = np.zeros(1, np.intp)
PACKED = -1  # in place of thread ids


@dataclass(eq=False)
class Batch(Sequence[Sample]):
    """The last axis of an array is for lanes. If it is shorter than a wave, it repeats."""

    size: int
    places: Data  # of type PLACE
    seeds: Data
    arguments: Data  # by row, leaf and lane
    poison: Data | None = None  # of the same shape
    threads: Data | None = None  # by row, dimension and lane
    permutes_in_halves: bool = False
    known: dict[int, Sample] = field(default_factory=dict)  # only these can have `memory` or `fixed`

    @staticmethod
    def of(samples: Sequence[Sample]) -> Batch:
        """The samples must share a wave size."""
        if isinstance(samples, Batch):
            return samples
        first = samples[0]

        def stacked(parts: list[Data | None], default: Data) -> Data | None:
            if all(part is None for part in parts):
                return None
            return np.array([default if part is None else part for part in parts], default.dtype)

        return Batch(
            first.size,
            np.array([tuple(getattr(sample, name) for name in _PLACE_NAMES) for sample in samples], PLACE),
            np.array([sample.seed for sample in samples], _U64),
            np.array([sample.arguments for sample in samples]),
            stacked([sample.poison for sample in samples], np.zeros(first.arguments.shape, bool)),
            stacked([sample.threads for sample in samples], np.full((3, first.size), PACKED)),
            first.permutes_in_halves,
            dict(enumerate(samples)),
        )

    def __len__(self) -> int:
        return len(self.seeds)

    @overload
    def __getitem__(self, row: int) -> Sample: ...
    @overload
    def __getitem__(self, row: slice) -> Batch: ...
    def __getitem__(self, row: int | slice) -> Sample | Batch:
        if isinstance(row, slice):
            return self.take(range(len(self))[row])
        if row not in self.known:
            self.known[row] = self._sample(row)
        return self.known[row]

    def take(self, rows: Sequence[int]) -> Batch:
        rows = list(rows)
        return replace(
            self,
            places=self.places[rows],
            seeds=self.seeds[rows],
            arguments=self.arguments[rows],
            poison=None if self.poison is None else self.poison[rows],
            threads=None if self.threads is None else self.threads[rows],
            known={new: self.known[old] for new, old in enumerate(rows) if old in self.known},
        )

    def entered_by(self, lanes: Data) -> Batch:
        """With no other lanes active."""
        places = self.places.copy()
        places["lanes"] &= np.bitwise_or.reduce(_U64(1) << lanes.astype(_U64))
        known = {
            row: replace(sample, lanes=places["lanes"].item(row))
            for row, sample in self.known.items()
            if sample.memory or sample.fixed
        }
        return replace(self, places=places, known=known)

    def geometry(self, lanes: Data) -> tuple[Geometry[Array], Array]:
        """Where some lanes of each wave stand, and which of them enter."""
        axes, lane = _axes_of(self.places), Array(lanes.astype(_U64)[None, :], self.size.bit_length() - 1)
        ids = _packed_ids(self.places, axes, self.size, lanes)
        if self.threads is not None:
            given = _at(self.threads, lanes).swapaxes(0, 1)
            np.copyto(ids, given, casting="unsafe", where=given != PACKED)
        entering = self.places["lanes"][:, None] >> lane.data & 1 == 1
        for own, axis in zip(ids, axes, strict=True):
            entering &= own < axis.actual.data.astype(np.uint32)
        thread = tuple(Array(own, 32) for own in ids)
        return Geometry(self.size, lane, axes, thread, self.permutes_in_halves), Array(entering, 1)

    def passed_to(self, function: Function, lanes: Data) -> list[Elements[Array]]:
        """The arguments that some lanes of each wave receive."""
        found: list[Elements[Array]] = [[] for _ in function.arguments]
        for number, (index, leaf) in enumerate(argument_leaves(function)):
            own = _FIRST_LANE if function.shares(function.arguments[index]) else lanes
            spoilt = None
            if self.poison is not None and self.poison[:, number].any():
                spoilt = Array(_at(self.poison[:, number], own), 1)
            found[index].append(Scalar(Array.wrap(_at(self.arguments[:, number], own), leaf.bits), spoilt))
        return found

    def _sample(self, row: int) -> Sample:
        lanes = np.arange(self.size)
        place: dict[str, Any] = {
            name: tuple(part.tolist()) if isinstance(part, np.ndarray) else part
            for name, part in zip(_PLACE_NAMES, self.places.item(row), strict=True)
        }
        return Sample(
            size=self.size,
            arguments=_at(self.arguments[row], lanes),
            poison=None if self.poison is None else _at(self.poison[row], lanes),
            threads=None if self.threads is None else _at(self.threads[row], lanes),
            permutes_in_halves=self.permutes_in_halves,
            seed=self.seeds.item(row),
            **place,
        )


def _at(data: Data, lanes: Data) -> Data:
    return data.take(lanes % data.shape[-1], axis=-1)


def _axes_of(places: Data) -> tuple[Axis[Array], ...]:
    return tuple(
        Axis(*(Array(places[name][:, d, None].copy(), width) for name, width in AXIS_WIDTHS.items()))
        for d in range(3)
    )


def _packed_ids(places: Data, axes: tuple[Axis[Array], ...], size: int, lanes: Data) -> Data:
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
