"""Random inputs, drawn so that guards pass, switches take their cases, and loops end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from uniprove.ir.model import Argument, Constant, Instruction, Value
from uniprove.ir.types import Type
from uniprove.semantics.arrays import Data
from uniprove.semantics.floats import computable, encode
from uniprove.semantics.program import Program
from uniprove.semantics.samples import Sample, argument_leaves, object_address
from uniprove.semantics.shapes import allowed_shapes
from uniprove.terms.word import ones

_U64 = np.uint64
_DISTINCT_LANES = 11
_NEAR_THE_END = 256  # of the shapes, which are in order of size
_CORNER_FLOATS = np.array(
    [0.0, -0.0, np.nan, np.inf, -np.inf, 2.0**31, -(2.0**31), 2.0**32, 2.0**63, 65504.0, -1.5, 0.1]
)
_ORDINARY_FLOATS = np.array([0.0, 1.0, 0.5, 2.0, -1.0, 0.01, 100.0, 1.0, 3e6])


class Sampler:
    """Seeded, so that results are the same on every run. With `corners` it favours what breaks rewrites."""

    def __init__(self, program: Program, *, corners: bool = False) -> None:
        self._program, self._corners = program, corners
        self._random = np.random.default_rng(54010)
        self._leaves = argument_leaves(program.function)
        self._compared = _compared_constants(program)

    def draw(self, size: int, count: int) -> list[Sample]:
        launch, random = self._program.launch, self._random
        shapes = self._shapes(size, count)
        if not len(shapes):
            return []
        far = random.integers(0, 2**32, (count, 3)) >> random.integers(0, 32, (count, 3))
        blocks = np.where(random.random((count, 1)) < 0.12, far, random.integers(0, 3, (count, 3)))
        blocks *= random.random((count, 1)) < 0.55
        most = np.minimum(launch.max_grid, (2**32 - 1) // shapes if launch.counts_work_items else 2**32 - 1)
        blocks %= most
        full = np.minimum(blocks + 1 + random.integers(0, 4, (count, 3)), most)
        at_edge = random.random((count, 3)) < (0.15 if launch.edges == "partial" else 0)
        remainders = random.integers(0, shapes) * at_edge
        full = np.where(remainders > 0, blocks, full)
        threads = np.where(remainders > 0, remainders, shapes).prod(axis=1)
        indices = random.integers(0, -(-threads // size)) * (random.random(count) < 0.6)
        # In these the shape is a little wider than a wave, so that the second wave spans two rows.
        indices[2::8] = np.minimum(1, (threads[2::8] - 1) // size)
        offsets = random.integers(0, 40, (count, 3)) * (random.random((count, 1)) < 0.25)
        arguments, poison = self._arguments(size, count)
        seeds, holes = random.integers(0, 2**32, count).tolist(), (random.random(count) < 0.3).tolist()
        places = np.stack([shapes, blocks, full, remainders, offsets], axis=1).tolist()
        ids = None if launch.packed else (random.random((count, 3, size)) * shapes[:, :, None]).astype(_U64)
        lanes, in_halves = self._lanes(size, count), size == 64 and bool(launch.permutes_in_halves)
        return [
            Sample(
                size=size,
                enqueued=tuple(shape),
                arguments=arguments[:, row],
                poison=None if poison is None else poison[:, row],
                block=tuple(block),
                full_blocks=tuple(full_blocks),
                remainder=tuple(remainder),
                offset=tuple(offset),
                wave_index=int(indices[row]),
                lanes=lanes[row],
                holes=holes[row],
                permutes_in_halves=in_halves,
                threads=None if ids is None else ids[row],
                seed=seeds[row],
            )
            for row, (shape, block, full_blocks, remainder, offset) in enumerate(places)
        ]

    def few_lanes(self, size: int) -> list[int]:
        """The ends of a wave, between which most thresholds show, and some lanes in between."""
        return [0, 1, *sorted(self._random.permutation(np.arange(2, size - 1))[:5].tolist()), size - 1]

    def vary(self, parents: Sequence[Sample], count: int) -> list[Sample]:
        """Samples that mostly keep what took their parents, of one wave size, as far as they got."""
        others, random = self.draw(parents[0].size, count), self._random
        moved, reseeded = (random.random((2, count)) < [[0.3], [0.7]]).tolist()
        taken = random.random((count, len(self._leaves), 1)) < np.resize([0.1, 0.3, 0.5], (count, 1, 1))
        return [
            replace(
                other if moved[row] else parent,
                arguments=np.where(taken[row], other.arguments, parent.arguments),
                seed=other.seed if reseeded[row] else parent.seed,
            )
            for row, (other, parent) in enumerate(zip(others, cycle(parents), strict=False))
        ]

    def _shapes(self, size: int, count: int) -> Data:
        shapes, random = allowed_shapes(self._program.launch, size), self._random
        if not len(shapes):
            return shapes
        # Most shapes are narrow and deep, so look among several for wide ones, and for small flat ones.
        options = shapes[random.integers(0, len(shapes), (count, 16))]
        # A kernel that bounds its block is most often written for the longest row within that bound.
        options[::4, 0] = shapes[-_NEAR_THE_END:][shapes[-_NEAR_THE_END:, 0].argmax()]
        x, _, z = np.moveaxis(options, 2, 0)
        taste = np.arange(count)[:, None] % 8
        score = np.select(
            [taste % 4 == 0, taste % 4 == 1, taste == 2], [x, -np.abs(x - 12) - z, -np.abs(x - size - 9)], 0
        )
        return options[np.arange(count), score.argmax(axis=1)]

    def _lanes(self, size: int, count: int) -> list[int]:
        if self._program.launch.all_lanes_enter:
            return [ones(size)] * count
        kind = self._random.random(count) * (1 if self._corners else 8)
        a, b = self._random.integers(0, 2**size, (2, count), dtype=_U64)
        masks = np.select([kind < 0.3, kind < 0.5, kind < 0.75], [a & _U64(15), a & b, a], _U64(ones(size)))
        return [mask or 3 for mask in masks.tolist()]

    def _arguments(self, size: int, count: int) -> tuple[Data, Data | None]:
        function, random = self._program.function, self._random
        values = np.zeros((len(self._leaves), count, size), _U64)
        poison = np.zeros(values.shape, bool)
        style = np.arange(count)[:, None] % 3
        for row, (index, leaf) in enumerate(self._leaves):
            argument = function.arguments[index]
            columns = 1 if function.shares(argument) else size if self._corners else _DISTINCT_LANES
            drawn = self._values(argument, leaf, style, (count, columns))
            if columns > 1:
                drawn = np.where(random.random((count, 1)) < 0.4, drawn[:, :1], drawn)[
                    :, np.arange(size) % columns
                ]
            values[row] = drawn
            if leaf.kind == "int" and argument not in self._compared:
                # In these every number is tiny, so that all loops end, and each lane's on its own trip.
                tiny = random.integers(0, min(5, 2**leaf.bits), (len(values[row, 3::7]), size), dtype=_U64)
                values[row, 3::7] = tiny if columns > 1 else tiny[:, :1]
            elif self._corners and leaf.kind == "float" and computable(leaf):
                # Each corner in turn, since one of them is often the only counterexample.
                turns = np.arange(len(values[row, 1::2]))
                corners = _CORNER_FLOATS[(turns + row * (turns // len(_CORNER_FLOATS))) % len(_CORNER_FLOATS)]
                with np.errstate(over="ignore"):
                    values[row, 1::2] = encode(corners, leaf).data[:, None]
            if self._corners and "noundef" not in argument.attributes:
                poison[row] = (random.random((count, 1)) < 0.15) & (random.random((count, columns)) < 0.5)
        return values, poison if poison.any() else None

    def _values(self, argument: Argument, leaf: Type, style: Data, shape: tuple[int, int]) -> Data:
        random = self._random
        if leaf.kind == "pointer":
            steps = np.arange(shape[1], dtype=_U64) * _U64(256)
            return np.broadcast_to(
                _U64(object_address(f"argument {argument.index}", leaf) & ones(64)) + steps, shape
            )
        pick = random.random(shape)
        if leaf.kind == "float" and computable(leaf):
            ordinary = _ORDINARY_FLOATS[random.integers(0, len(_ORDINARY_FLOATS), shape)]
            with np.errstate(over="ignore"):
                return encode(np.where(pick < 0.4, ordinary, random.random(shape) * 2.2 - 0.2), leaf).data
        noise, mask = random.integers(0, 2**64, shape, dtype=_U64), _U64(ones(min(leaf.bits, 64)))
        tiny, middling, large = noise % _U64(5), noise % _U64(40) + _U64(2), noise % _U64(900) + _U64(40)
        mixed = np.where(pick < 0.4, tiny, np.where(pick < 0.7, middling, large))
        values = np.where(style == 0, mixed, np.where((style == 1) | (pick < 0.3), middling, large))
        values = np.where(random.random((shape[0], 1)) < 0.15, tiny, values)  # so that loops end
        if special := self._compared.get(argument):
            hints = np.array(special, _U64)[random.integers(0, len(special), shape)]
            values = np.where(random.random(shape) < 0.55, hints, values)
        extremes = np.array([mask, mask >> _U64(1), (mask >> _U64(1)) + _U64(1), 0], _U64)[noise >> _U64(62)]
        wild = random.random((shape[0], 1)) < (0.4 if self._corners else 0.06)
        return np.where(wild & (pick > 0.4), np.where(pick > 0.75, extremes, noise), values) & mask


def _compared_constants(program: Program) -> dict[Argument, list[int]]:
    found: dict[Argument, dict[int, None]] = {}
    for instruction in program.flow.position:
        if instruction.opcode not in ("icmp", "switch"):
            continue
        value: Value = instruction.operands[0]
        for _ in range(3):
            if isinstance(value, Instruction) and value.opcode in (
                "and",
                "trunc",
                "zext",
                "sext",
                "copy",
                "freeze",
            ):
                value = value.operands[0]
        if isinstance(value, Argument):
            numbers = [n for c in instruction.operands[1:] if isinstance(c, Constant) for n in c.elements]
            exact = instruction.predicate in ("", "eq", "ne")
            near = (
                n + step & ones(64)
                for n in numbers
                if isinstance(n, int)
                for step in ((0,) if exact else (0, 1, 2))
            )
            found.setdefault(value, {}).update(dict.fromkeys(near))
    return {argument: list(numbers) for argument, numbers in found.items()}
