"""Running a wave of each of very many block shapes, with a record and not a Python object for each."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np

from uniprove.interpreter.batch import PLACE, Batch
from uniprove.interpreter.differences import differing_waves
from uniprove.interpreter.placement import PLACE_FIELDS, PLACE_NAMES
from uniprove.interpreter.runs import Run
from uniprove.interpreter.samples import argument_leaves, object_address
from uniprove.interpreter.shapes import allowed_shapes
from uniprove.ir.launch import Launch
from uniprove.ir.model import Function, Instruction, Value
from uniprove.semantics.program import Program
from uniprove.semantics.wave import Elements
from uniprove.terms.arrays import Array, Data

Waves = Data  # a structured array: see `blank_waves`

_U64 = np.uint64
_LANES_AT_ONCE = 1 << 16  # few enough to stay in the processor's cache
_FUEL = 2000


def blank_waves(function: Function, count: int) -> Waves:
    """The fields are those of a `Sample`. Arguments that differ by lane repeat after eight lanes."""
    leaves, lanes = argument_leaves(function), 1 if all(map(function.shares, function.arguments)) else 8
    fields = [*PLACE_FIELDS, ("size", _U64), ("seed", _U64), ("arguments", _U64, (len(leaves), lanes))]
    usual = [object_address(f"argument {n}", leaf) if leaf.kind == "pointer" else 1 for n, leaf in leaves]
    waves = np.zeros(count, fields)
    waves["full_blocks"], waves["arguments"] = 1, np.array(usual, _U64)[:, None]
    return waves


def waves_in_block(waves: Waves) -> Data:
    x, y, z = waves["enqueued"].T
    return (x * y * z + waves["size"] - _U64(1)) // waves["size"]


def shape_code(size: Data, shapes: Data) -> Data:
    """One number for each wave size and shape."""
    x, y, z = shapes.astype(_U64).T
    return _U64(size) << 48 | z << 32 | y << 16 | x


def shape_codes(launch: Launch) -> Data:
    return np.concatenate([shape_code(size, allowed_shapes(launch, size)) for size in launch.waves])


def batches(launch: Launch, waves: Waves) -> Iterator[tuple[Data, Batch]]:
    """Each with its rows. Those whose size, shape or edge block is beyond the launch's limits are in none."""
    x, y, z = waves["enqueued"].T
    fits = ((x | y | z) <= launch.max_threads * 2) & (x * y * z <= launch.max_threads)
    if launch.edges != "partial":
        fits &= ~waves["remainder"].any(axis=1)
    for size in launch.waves:
        alike, step = np.flatnonzero(fits & (waves["size"] == size)), _LANES_AT_ONCE // size
        for rows in (alike[start : start + step] for start in range(0, len(alike), step)):
            some, places = waves[rows], np.zeros(len(rows), PLACE)
            places[list(PLACE_NAMES)], places["lanes"] = some[list(PLACE_NAMES)], ~_U64(0)
            yield rows, Batch(size, places, some["seed"], some["arguments"])


class Observed(NamedTuple):
    """A flag for each wave. One that is not allowed, or is in doubt, neither differs nor agrees."""

    differs: Data
    agrees: Data
    counted: Data  # some lane computed the value


def observe(
    program: Program, instruction: Instruction, waves: Waves, needed: Container[Value] | None = None
) -> Observed:
    differs, agrees, counted, doubtful = np.zeros((4, len(waves)), bool)

    def watch(run: Run, computed: Instruction, elements: Elements[Array]) -> None:
        if computed is instruction:
            active = run.wave.active.data
            counted[rows] |= run.wave.in_any_lane(active)[:, 0]
            differs[rows] |= differing_waves(run, elements)
            for bits, poison in elements:
                for unsure in (bits.doubt, *((poison.data, poison.doubt) if poison else ())):
                    if unsure is not None:
                        doubtful[rows] |= run.wave.in_any_lane(active & unsure)[:, 0]

    for rows, batch in batches(program.launch, waves):
        run = Run(program, batch, fuel=_FUEL, observer=watch, needed=needed)
        agrees[rows] = run.defined & run.finished & ~differs[rows] & ~doubtful[rows]
        differs[rows] &= run.defined
        counted[rows] &= run.defined
    return Observed(differs, agrees, counted)
