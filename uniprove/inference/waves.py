"""Running very many waves through the interpreter, with a record and not a Python object for each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from uniprove.inference.subject import Subject
from uniprove.interpreter.concrete import Interpreter
from uniprove.interpreter.contents import as_factors
from uniprove.interpreter.placement import PLACE_FIELDS, PLACE_NAMES, axes_of, packed_ids, within_block
from uniprove.interpreter.samples import Sample, argument_leaves, lane_numbers, object_address
from uniprove.ir.flow import Loop
from uniprove.ir.model import Instruction
from uniprove.semantics.execution import MaskedExecution, holds
from uniprove.semantics.geometry import Geometry
from uniprove.semantics.wave import Elements, Scalar
from uniprove.terms.arrays import Array, Data, constant, scramble

Waves = Data  # a structured array: see `blank_waves`

_U64 = np.uint64
_LANES_AT_ONCE = 1 << 16  # few enough to stay in the processor's cache
_MAX_TRIPS = 64


def blank_waves(subject: Subject, count: int) -> Waves:
    """The fields are those of a `Sample`, but arguments that differ by lane follow from the seed."""
    leaves = len(argument_leaves(subject.program.function))
    fields = [*PLACE_FIELDS, ("size", _U64), ("seed", _U64), ("arguments", _U64, (leaves,))]
    waves = np.zeros(count, fields)
    waves["full_blocks"] = 1
    return waves


def wave_of(subject: Subject, sample: Sample) -> Waves:
    wave = blank_waves(subject, 1)
    for name in ("size", "seed", *PLACE_NAMES):
        wave[name] = getattr(sample, name)
    wave["arguments"] = [int(lanes[0]) % 2**64 for lanes in sample.arguments]
    return wave


def threads_in(waves: Waves) -> Data:
    x, y, z = waves["enqueued"].T
    return x * y * z


def waves_in_block(waves: Waves) -> Data:
    return (threads_in(waves) + waves["size"] - _U64(1)) // waves["size"]


@dataclass(frozen=True)
class Observed:
    """A flag for each wave. One that is not allowed, or is in doubt, neither differs nor agrees."""

    differs: Data
    agrees: Data
    counted: Data  # some lane computed the value


def observe(subject: Subject, waves: Waves) -> Observed:
    differs, agrees, counted = np.zeros((3, len(waves)), bool)
    with np.errstate(all="ignore"):
        for rows in _batches(waves):
            run = _Run(subject, waves[rows])
            valid = run.allowed & ~run.wave.undefined[:, 0]
            differs[rows], counted[rows] = valid & run.differs, valid & run.counted
            agrees[rows] = valid & run.wave.running[:, 0] & ~run.differs & ~run.doubtful
    return Observed(differs, agrees, counted)


def allowed(subject: Subject, waves: Waves) -> Data:
    """Whether each wave's launch is one that the limits and the assumptions allow."""
    found = np.zeros(len(waves), bool)
    with np.errstate(all="ignore"):
        for size in subject.program.launch.waves:
            if (rows := waves["size"] == size).any():
                found[rows] = _Batch(subject, waves[rows], with_lanes=False).allowed()
    return found


def _batches(waves: Waves) -> Iterator[Data]:
    for size in np.unique(waves["size"]).tolist():
        rows, step = np.flatnonzero(waves["size"] == size), _LANES_AT_ONCE // size
        yield from (rows[start : start + step] for start in range(0, len(rows), step))


class _Batch(Interpreter):
    """Waves of one size. Without lanes, it can only say which are allowed."""

    def __init__(self, subject: Subject, waves: Waves, *, with_lanes: bool) -> None:
        size, self._waves, self._subject = int(waves["size"][0]), waves, subject
        axes, self.entering = axes_of(waves), constant(1, 1)
        thread: tuple[Array, ...] = (constant(0, 32),) * 3
        if with_lanes:
            ids = packed_ids(waves, axes, size, np.arange(size))
            thread, self.entering = tuple(Array(own, 32) for own in ids), Array(within_block(ids, axes), 1)
        geometry = Geometry(size, lane_numbers(size), axes, thread)
        super().__init__(subject.program.launch, geometry, None, exact=False)
        self.seeds = as_factors(waves["seed"])
        self.arguments = self._arguments(with_lanes)

    def shared(self, name: str, width: int) -> Array:
        return Array.wrap(scramble(self.seeds + _U64(sum(name.encode()))), width)

    def allowed(self) -> Data:
        names = (argument.name for argument in self._subject.program.function.arguments)
        assumed = holds(self, dict(zip(names, self.arguments, strict=True)))
        return (assumed & self.geometry.fits(self.launch)).data[:, 0]

    def _arguments(self, with_lanes: bool) -> list[Elements[Array]]:
        function = self._subject.program.function
        found: list[Elements[Array]] = [[] for _ in function.arguments]
        for column, (index, leaf) in enumerate(argument_leaves(function)):
            if leaf.kind == "pointer":
                word = constant(object_address(f"argument {index}", leaf), leaf.bits)
            elif function.shares(function.arguments[index]) or not with_lanes:
                word = Array.wrap(self._waves["arguments"][:, column, None], leaf.bits)
            else:
                word = Array.wrap(self._by_lane(column), leaf.bits)
            found[index].append(Scalar(word))
        return found

    def _by_lane(self, column: int) -> Data:
        noise = scramble(self.seeds + self.geometry.lane.data + _U64(column << 6))
        telling = np.array([0, 1, 2, *self._subject.constants], _U64)
        return np.where(noise >> _U64(63), telling[noise % _U64(len(telling))], noise)


class _Run(MaskedExecution[Array]):
    wave: _Batch

    def __init__(self, subject: Subject, waves: Waves) -> None:
        self._watched = subject.instruction
        self.differs, self.doubtful, self.counted = np.zeros((3, len(waves)), bool)
        wave = _Batch(subject, waves, with_lanes=True)
        super().__init__(wave, subject.program, wave.arguments)
        self.allowed = wave.allowed()
        wave.stop(~self.allowed[:, None])
        self.run(wave.entering)

    def running(self, mask: Array) -> Array | None:
        return self.wave.surely_running(mask)

    def repeats(self, loop: Loop, trips: int, mask: Array) -> bool:
        if trips >= _MAX_TRIPS:
            self.wave.stop(self.wave.in_any_lane(mask.data))
        return trips < _MAX_TRIPS

    def computed(self, instruction: Instruction, elements: Elements[Array]) -> None:
        if instruction is not self._watched:
            return
        for bits, poison in elements:
            sure = self.wave.everywhere(self.wave.active.data)
            for unsure in (bits.doubt, *((poison.data, poison.doubt) if poison else ())):
                if unsure is not None:
                    self.doubtful |= (sure & unsure).any(axis=1)
                    sure = sure & ~unsure
            self.counted |= sure.any(axis=1)
            data = self.wave.everywhere(bits.data)
            first = data[np.arange(len(data)), sure.argmax(axis=1)]
            self.differs |= ((data != first[:, None]) & sure).any(axis=1)
