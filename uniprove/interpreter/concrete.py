"""The wave interpreter: many waves side by side, a lane an array element."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Container, Sequence
from functools import cached_property, reduce
from itertools import cycle
from typing import NamedTuple

import numpy as np

from uniprove.interpreter.batch import Batch
from uniprove.interpreter.contents import Outside, as_factors
from uniprove.interpreter.memory import Memory, flat_address, is_private
from uniprove.interpreter.samples import object_address
from uniprove.interpreter.unwritten import Unwritten
from uniprove.ir.launch import Launch
from uniprove.ir.model import Argument, Instruction, Value
from uniprove.ir.types import CONSTANT, FLAT, GLOBAL, PRIVATE, SHARED, Type
from uniprove.semantics.geometry import Geometry
from uniprove.semantics.pointers import origins
from uniprove.semantics.wave import Elements, Scalar, Wave, either
from uniprove.terms import arrays
from uniprove.terms.arrays import Array, Data, by_wave, scramble

_U64 = np.uint64
FACTORS = scramble(np.arange(1, 65, dtype=_U64)) | _U64(1)


class Event(NamedTuple):
    """What the world outside the wave can see. A store's operands are its flat address and value."""

    instruction: Instruction
    mask: Data
    operands: Elements[Array]
    is_store: bool = False


class Read(NamedTuple):
    """A load, by wave and lane."""

    after: int  # this many events
    addresses: Data
    size: int
    mask: Data


class Interpreter(Wave[Array]):
    """Each of its flags has a row for each wave."""

    unwritten: Unwritten  # a run provides it
    checks_every_fault = checks_bounds = True

    def __init__(
        self, launch: Launch, geometry: Geometry[Array], samples: Batch | None, *, exact: bool
    ) -> None:
        self.launch, self.geometry, self.exact = launch, geometry, exact
        self._samples = samples
        self._known = samples.known if samples else {}
        self.shape = (len(geometry.axes[0].enqueued.data), geometry.lane.data.size)
        self.running = np.ones((self.shape[0], 1), bool)
        self.undefined = self._none = np.zeros_like(self.running)
        self.doubts_choices = False  # in place of giving a value to undef or to frozen poison
        self.doubted: Container[Instruction] = ()  # what the outside answers to these is not known
        self.used_rule = np.zeros_like(self.running)  # it read an inactive lane
        self.faults: dict[int, tuple[int, str]] = {}  # by row: the lane and the cause of undefined behaviour
        self.events: list[Event] = []
        self.reads: list[Read] = []
        self._clobbered: dict[int, Data] = {}  # by address space: the waves in which unknown code may write
        self._written_spaces = {cell.space for sample in self._known.values() for cell in sample.memory}
        self._noises: dict[str, Data] = {}
        self._choices = self._atomics = np.zeros((self.shape[0], 1), _U64)
        self.active = self.constant(1, 1)

    @property
    def samples(self) -> Batch:
        assert self._samples, "only a wave that runs samples has memory and other arbitrary values"
        return self._samples

    @cached_property
    def seeds(self) -> Data:
        return as_factors(self.samples.seeds)

    @cached_property
    def _outside(self) -> Outside:
        return Outside(self.seeds)

    @cached_property
    def memory(self) -> Memory:
        memory, lane = self.new_memory(), self.geometry.lane
        for row, sample in self._known.items():
            for cell in sample.memory:
                mask = np.zeros(self.shape, bool)
                mask[row, cell.lane] = True
                element = Scalar(self.constant(cell.value, cell.width), self.constant(cell.poison, 1))
                memory.store(flat_address(self.constant(cell.address, 64), cell.space, lane), element, mask)
        return memory

    def new_memory(self) -> Memory:
        return Memory(self.unwritten, *self.shape)

    def everywhere(self, data: Data) -> Data:
        return data if data.shape == self.shape else np.broadcast_to(data, self.shape)

    def in_any_lane(self, flags: Data) -> Data:
        return by_wave(self.everywhere(flags))[:, None] != 0

    def surely_running(self, mask: Array) -> Array | None:
        """The lanes of a mask whose waves go on, if there are any. A wave stops if its mask is in doubt."""
        if mask.doubt is not None:
            self.stop(self.in_any_lane(mask.doubt))
        lanes = mask.data & self._running_lanes
        return Array(lanes, 1) if np.count_nonzero(lanes) else None

    @cached_property
    def _running_lanes(self) -> Data:
        return self.running.repeat(self.shape[1], axis=1)

    def waves_where(self, data: Data) -> Data:
        """The running waves in which something holds for an active lane."""
        found = data & self.active.data
        if not np.count_nonzero(found):
            return self._none
        return self.in_any_lane(found) & self.running

    def may_hold(self, condition: Array) -> bool:
        if condition.value is not None:
            return bool(condition.value)
        return condition.doubt is not None or bool(np.count_nonzero(condition.data & self.active.data))

    def stop(self, waves: Data) -> None:
        self.running = self.running & ~waves
        self.__dict__.pop("_running_lanes", None)

    def undefined_if(self, condition: Array, cause: str) -> None:
        if condition.value == 0:
            return
        if condition.doubt is not None and self.exact:
            self.stop(self.waves_where(condition.doubt))
        surely = condition.data if condition.doubt is None else condition.data & ~condition.doubt
        if np.count_nonzero(waves := self.waves_where(surely)):
            lanes = self.everywhere(surely & self.active.data).argmax(axis=1)
            self.faults |= {int(row): (int(lanes[row]), cause) for row in np.flatnonzero(waves)}
            self.undefined = self.undefined | waves
            self.stop(waves)

    def choice(self, width: int) -> Array:
        if self.doubts_choices:
            return self._doubtful(width)
        self._choices = self._choices + self.waves_where(np.True_)
        return Array.wrap(
            scramble(self._noise("choice") + (self._choices << _U64(6)) + self.geometry.lane.data), width
        )

    def schedule(self) -> Array:
        return self._doubtful(self.geometry.size) if self.doubts_choices else super().schedule()

    def unknown(self, width: int, key: Array) -> Scalar[Array]:
        return Scalar(self._doubtful(width), self._doubtful(1) if self.exact else None)

    def shared(self, name: str, width: int) -> Array:
        values = self._noise(name).copy()
        for row, sample in self._known.items():
            if name in sample.fixed:
                values[row] = sample.fixed[name]
        return Array.wrap(values, width)

    def address(self, name: str, pointer: Type, contents: bytes | None = None) -> Array:
        address = self.constant(object_address(name, pointer), pointer.bits)
        if contents:
            self.unwritten.hold(
                flat_address(address, pointer.space, self.constant(0, 6)).cell(0, 0), contents
            )
        return address

    def function(
        self, name: str, width: int, operands: Sequence[Array], compute: Callable[..., Array] | None
    ) -> Array:
        return compute(*operands) if compute else self._doubtful(width)

    def unmodelled(
        self, instruction: Instruction, operands: Sequence[Elements[Array]], what: str
    ) -> Elements[Array]:
        self._record(instruction, operands)
        for operand in instruction.operands:
            for space in operand.type.spaces - {CONSTANT}:
                self.clobber(space, np.True_)
        poison = self._doubtful(1) if self.exact else None
        return [Scalar(self._doubtful(leaf.bits), poison) for leaf in instruction.type.leaves or ()]

    def outside(
        self, instruction: Instruction, operands: Sequence[Elements[Array]], *, effect: bool
    ) -> Elements[Array]:
        if effect:
            self._record(instruction, operands)
        leaves, inputs = instruction.type.leaves or (), [e for operand in operands for e in operand]
        if not leaves:
            return []
        noise = self._noise(instruction.callee)
        if effect:
            # Other waves run between two lanes' atomics, so each lane may find anything.
            self._atomics = self._atomics + self.active.data
            noise = noise + scramble(self._atomics) + self.geometry.lane.data
            if instruction.operands[0].type.kind == "pointer":  # a reducing barrier has no address
                for n, (bits, _) in enumerate(operands[1]):
                    address = inputs[0].bits + n * bits.width // 8
                    self.store(instruction, address, Scalar(self._doubtful(bits.width)))
        # Any function of the inputs will do, and the first words of a descriptor tell it from another.
        for factor, (bits, _) in zip(cycle(FACTORS), (e for operand in operands for e in operand[:2])):
            if bits.value != 0:
                noise = noise + (bits.low(64) if bits.width > 64 else bits).data * factor
        doubt = reduce(arrays.either, [bits.doubt for bits, _ in inputs if bits.doubt is not None], None)
        doubt = np.True_ if instruction in self.doubted else doubt
        poison = reduce(either, [poison for _, poison in inputs if poison is not None], None)
        noise = noise ^ noise >> 29
        results = (self._outside.value(noise * factor, leaf) for factor, leaf in zip(cycle(FACTORS), leaves))
        return [Scalar(Array(word.data, word.width, doubt), poison) for word in results]

    def load(self, instruction: Instruction, address: Array, leaf: Type) -> Scalar[Array]:
        return self.load_all(instruction, address, [(0, leaf)])[0]

    def load_all(
        self, instruction: Instruction, address: Array, leaves: Sequence[tuple[int, Type]]
    ) -> Elements[Array]:
        if any(leaf is not leaves[0][1] for _, leaf in leaves) or not leaves:
            return super().load_all(instruction, address, leaves)
        space = instruction.operands[0].type.space
        clobbered = self._clobbered.values() if space == FLAT else [self._clobbered.get(space)]
        doubt = reduce(arrays.either, clobbered, address.doubt)
        start, active = flat_address(address, space, self.geometry.lane), self.everywhere(self.active.data)
        if self.exact and space not in (PRIVATE, CONSTANT):
            size = leaves[-1][0] + -(-leaves[-1][1].bits // 8)
            self.reads.append(Read(len(self.events), self.everywhere(start.data), size, active))
        offsets, stored = [offset for offset, _ in leaves], self._may_see_stores(space)
        return self.memory.gather(Array(start.data, 64, doubt), offsets, leaves[0][1], active, stored=stored)

    def store(self, instruction: Instruction, address: Array, element: Scalar[Array]) -> None:
        pointer = instruction.operands[instruction.opcode == "store"]
        space = pointer.type.space
        address, mask = flat_address(address, space, self.geometry.lane), self.everywhere(self.active.data)
        if address.doubt is not None:
            self.clobber(space, address.doubt)
        self.memory.store(address, element, mask)
        self._written_spaces.add(space)
        if self.exact:
            visible = mask & ~is_private(address.data) if may_be_local(pointer) else mask
            visible = visible & (not all(map(_is_own, origins(pointer) or [pointer])))
            if (value := instruction.operands[0]).type.kind == "pointer" and may_be_local(value):
                element = Scalar(
                    self._doubtful(element.bits.width)
                )  # each side places its allocas as it likes
            self.events.append(Event(instruction, visible, [Scalar(address), element], is_store=True))

    def by_cases(self, word: Array, case: Callable[[int], Array]) -> Array | None:
        if word.value is not None:
            return case(word.value)
        first, *others = map(int, np.unique(self.everywhere(word.data)[self.everywhere(self.active.data)]))
        if len(others) > 16:
            return None
        result = case(first)
        for number in others:
            result = word.eq(number).choose(case(number), result)
        return Array(result.data, result.width, arrays.either(result.doubt, word.doubt))

    def at(self, word: Array, lane: Array) -> Array:
        if word.value is not None:
            return word

        def gathered(data: Data) -> Data:
            if data.shape[1:] != self.shape[1:]:
                return data
            return self.everywhere(data)[
                np.arange(self.shape[0])[:, None], np.atleast_2d(lane.data).astype(np.intp)
            ]

        doubt = None if word.doubt is None else gathered(word.doubt)
        return Array(gathered(word.data), word.width, arrays.either(doubt, lane.doubt))

    def first(self, condition: Array) -> Array:
        lanes = self.everywhere(condition.data).argmax(axis=1, keepdims=True).astype(_U64)
        return Array(lanes, self.geometry.lane.width, self._doubted(condition))

    def ballot(self, condition: Array) -> Array:
        lanes = by_wave(self.everywhere(condition.data))[:, None].astype(_U64)
        return Array(lanes, self.shape[1], self._doubted(condition))

    def summary(
        self,
        name: str,
        word: Array,
        definition: Callable[[], Array],
        facts: Callable[[Array], Sequence[Array]],
    ) -> Array:
        return definition()

    def unspecified(
        self, element: Scalar[Array], condition: Array, key: Sequence[Array], *, poison: bool = True
    ) -> Scalar[Array]:
        self.used_rule = self.used_rule | self.waves_where(condition.data)
        spoils = poison and self.may_hold(condition)
        return Scalar(element.bits, either(element.poison, condition)) if spoils else element

    def _may_see_stores(self, space: int) -> bool:
        apart = {space, FLAT} if space in (SHARED, PRIVATE) else self._written_spaces - {SHARED, PRIVATE}
        return bool(self._written_spaces if space == FLAT else self._written_spaces & apart)

    def _doubted(self, condition: Array) -> Data | None:
        return None if condition.doubt is None else self.in_any_lane(condition.doubt)

    def _doubtful(self, width: int) -> Array:
        return Array(self.constant(0, width).data, width, np.True_)

    def _noise(self, name: str) -> Data:
        if name not in self._noises:
            self._noises[name] = scramble(self.seeds + _U64(zlib.crc32(name.encode())))
        return self._noises[name]

    def clobber(self, space: int, lanes: Data) -> None:
        for touched in (GLOBAL, SHARED, PRIVATE) if space == FLAT else (space,):
            self._clobbered[touched] = arrays.either(self._clobbered.get(touched), self.waves_where(lanes))

    def _record(self, instruction: Instruction, operands: Sequence[Elements[Array]]) -> None:
        if self.exact:
            flat = [element for operand in operands for element in operand]
            self.events.append(Event(instruction, self.everywhere(self.active.data), flat))


def may_be_local(pointer: Value) -> bool:
    found = origins(pointer)
    return found is None or any(map(_is_own, found))


def _is_own(origin: Value) -> bool:
    """Whether it is an object that ends with the function."""
    if isinstance(origin, Argument):
        return "byval" in origin.attributes
    return isinstance(origin, Instruction) and origin.opcode == "alloca"
