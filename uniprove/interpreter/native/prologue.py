"""How a wave on the machine learns its sample: from tables with a row for each wave of a batch."""

from __future__ import annotations

import numpy as np

from uniprove.interpreter.batch import AXIS_WIDTHS, PACKED, Batch
from uniprove.interpreter.contents import as_factors
from uniprove.interpreter.native.machine import LANES_IN_A_PLANE, MAX_ROWS, TABLES, Machine
from uniprove.interpreter.native.memory import MARK, SEED, SERIAL, gather, pool_number
from uniprove.interpreter.native.routines import ARGUMENTS, Routines
from uniprove.interpreter.native.trace import Register, Routine
from uniprove.interpreter.native.wave import ATOMICS, CLOBBERED, TracedWave
from uniprove.semantics.execution import holds
from uniprove.semantics.program import Program
from uniprove.semantics.wave import Scalar

MAX_LEAVES = 256  # of all the arguments

_FIELDS = ("seed", "wave_index", "holes", "lanes", *(f"{name}{d}" for name in AXIS_WIDTHS for d in range(3)))
_SAMPLES = TABLES.take(MAX_ROWS * len(_FIELDS))
_THREADS, ARGUMENT_TABLE = (
    TABLES.take(MAX_ROWS * 3 * 64),
    TABLES.take(MAX_ROWS * MAX_LEAVES * LANES_IN_A_PLANE),
)
# About one run.
FIRST_SERIAL, _HAS_THREADS, _ARGUMENTS_IN_A_ROW = (TABLES.take(1) for _ in range(3))


def lay_out(machine: Machine, batch: Batch) -> None:
    """Its arguments must repeat every eight lanes, and its places fit the launch."""

    def table(start: int, *shape: int) -> np.ndarray:
        return machine.words[start : start + len(batch) * int(np.prod(shape))].reshape(len(batch), *shape)

    samples, places = table(_SAMPLES, len(_FIELDS)), batch.places
    samples[:, :1] = as_factors(batch.seeds)
    for column, name in enumerate(_FIELDS[1:4], 1):
        samples[:, column] = places[name]
    for number, name in enumerate(AXIS_WIDTHS):
        samples[:, 4 + 3 * number : 7 + 3 * number] = places[name]
    leaves = batch.arguments.shape[1]
    table(ARGUMENT_TABLE, leaves, LANES_IN_A_PLANE)[:] = batch.arguments
    machine.words[_ARGUMENTS_IN_A_ROW] = leaves * LANES_IN_A_PLANE
    machine.words[_HAS_THREADS] = batch.threads is not None
    if batch.threads is not None:
        table(_THREADS, 3, batch.size).view(np.int64)[:] = batch.threads


def prologue(routines: Routines) -> Routine:
    return routines.once("prologue", _begin)


def assumptions(routines: Routines, program: Program) -> Routine:
    """It is passed the arguments."""

    def write(wave: TracedWave) -> None:
        named = {
            argument.name: [Scalar(wave.trace.passed(leaf.bits)) for leaf in argument.type.leaves or ()]
            for argument in program.function.arguments
        }
        wave.launch = program.launch
        wave.trace.effect("reject", ~holds(wave, named))

    return routines.traced(write)


def _begin(wave: TracedWave) -> None:
    trace, geometry = wave.trace, wave.geometry
    row, zero = trace.step("row", 64), trace.constant(0, 64)
    start = row * len(_FIELDS)
    fields = {name: gather(_SAMPLES + number, start) for number, name in enumerate(_FIELDS)}
    trace.assign(trace.fixed(SEED, 64), fields["seed"])
    serial = gather(FIRST_SERIAL, zero) + row
    trace.assign(trace.fixed(SERIAL, 64), serial)
    trace.assign(trace.fixed(MARK, 64), serial << 8 | pool_number(0, fields["seed"]))
    for place in (ATOMICS, *CLOBBERED.values()):
        trace.assign(trace.fixed(place, 64), zero)
    for d, axis in enumerate(geometry.axes):
        for name in AXIS_WIDTHS:
            trace.assign(getattr(axis, name), fields[f"{name}{d}"])
    lane = geometry.lane.zext(64)
    arguments = row * gather(_ARGUMENTS_IN_A_ROW, zero) + (lane & LANES_IN_A_PLANE - 1)
    trace.assign(trace.fixed(ARGUMENTS, 64), arguments)
    entering, has_threads = fields["lanes"].bit(lane), gather(_HAS_THREADS, zero, 1)
    for d, packed in enumerate(
        _packed_ids(wave, fields["wave_index"] * geometry.size + lane, fields["holes"])
    ):
        given = gather(_THREADS + d * geometry.size, row * (3 * geometry.size) + lane)
        trace.assign(geometry.thread[d], (has_threads & given.ne(PACKED)).choose(given, packed))
        entering &= geometry.thread[d].ult(geometry.axes[d].actual.zext(32))
    trace.assign(wave.entered, entering)
    trace.assign(wave.active, entering)


def _packed_ids(wave: TracedWave, linear: Register, holes: Register) -> list[Register]:
    across, down = (
        holes.low(1).choose(axis.enqueued, axis.actual).zext(64) for axis in wave.geometry.axes[:2]
    )
    row = linear // across
    z = row // down
    return [linear - row * across, row - z * down, z]
