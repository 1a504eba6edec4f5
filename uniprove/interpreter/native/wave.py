"""A wave whose words are registers. It answers the table of meanings as the interpreter proper does."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from uniprove.interpreter.batch import AXIS_WIDTHS
from uniprove.interpreter.concrete import FACTORS
from uniprove.interpreter.contents import VARIANTS, look_of
from uniprove.interpreter.native import numbers
from uniprove.interpreter.native.machine import ACTIVE, FIXED
from uniprove.interpreter.native.memory import SEED, Memory, drawn, flat_address, pool_number
from uniprove.interpreter.native.trace import Register, Trace
from uniprove.interpreter.samples import object_address
from uniprove.ir.launch import Launch
from uniprove.ir.model import Instruction
from uniprove.ir.types import CONSTANT, FLAT, GLOBAL, PRIVATE, SHARED, Type
from uniprove.semantics.floats import FloatFunction
from uniprove.semantics.geometry import Axis, Geometry
from uniprove.semantics.wave import BROKEN_PROMISES, Elements, Scalar, Wave, either
from uniprove.terms.arrays import SCRAMBLING
from uniprove.terms.word import joined

LANE, ENTERED, ATOMICS = FIXED.take(), FIXED.take(), FIXED.take()
CLOBBERED = {space: FIXED.take() for space in (GLOBAL, SHARED, PRIVATE)}  # unknown code may have written it
_THREAD = [FIXED.take() for _ in range(3)]
_AXES = [[(FIXED.take(), width) for width in AXIS_WIDTHS.values()] for _ in range(3)]


class Setting(NamedTuple):
    """All that a routine depends on, beside its instruction."""

    size: int
    launch: Launch
    permutes_in_halves: bool


class Source(NamedTuple):
    """What is known of where a load reads."""

    may_be_stored: bool = True
    has_favourites: bool = False
    block: str = ""  # the launch's block that it is in
    offsets: tuple[int, ...] = ()  # at which it may be in that
    contents: tuple[int, int, int] | None = None  # a constant's address, its table, and its size in words


def scramble(word: Register) -> Register:
    for shift, factor in SCRAMBLING:
        word = (word ^ word >> shift) * int(factor)
    return word ^ word >> 32


class TracedWave(Wave[Register]):
    exact = False
    checks_every_fault = True

    def __init__(self, trace: Trace, setting: Setting, source: Source = Source()) -> None:  # noqa: B008
        self.trace, self.launch, self._source = trace, setting.launch, source
        self.active, self.entered = trace.fixed(ACTIVE, 1), trace.fixed(ENTERED, 1)
        self.geometry = Geometry(
            setting.size,
            trace.fixed(LANE, setting.size.bit_length() - 1),
            tuple(Axis(*(trace.fixed(*field) for field in axis)) for axis in _AXES),
            tuple(trace.fixed(place, 32) for place in _THREAD),
            setting.permutes_in_halves,
        )
        self._seed = trace.fixed(SEED, 64)
        self._memory = Memory(trace, self.active, has_favourites=source.has_favourites)

    def undefined_if(self, condition: Register, cause: str) -> None:
        if condition.value != 0:
            self.trace.effect("reject" if cause in BROKEN_PROMISES else "fault", self.active & condition)

    def choice(self, width: int) -> Register:
        self.trace.is_complete = False
        return self.trace.doubtful(width)

    def unknown(self, width: int, key: Register) -> Scalar[Register]:
        return Scalar(self.trace.doubtful(width))

    def shared(self, name: str, width: int) -> Register:
        return self._noise(name).resize(width)

    def address(self, name: str, pointer: Type, contents: bytes | None = None) -> Register:
        return self.constant(object_address(name, pointer), pointer.bits)

    def function(
        self, name: str, width: int, operands: Sequence[Register], compute: Callable[..., Any] | None
    ) -> Register:
        return compute(*operands) if compute else self.trace.doubtful(width)

    def float_function(
        self, function: FloatFunction, operands: Sequence[Register], compute: Callable[..., Any] | None
    ) -> Register:
        return numbers.traced(function, operands) if compute else self.trace.doubtful(function.gives.bits)

    def unmodelled(
        self, instruction: Instruction, operands: Sequence[Elements[Register]], what: str
    ) -> Elements[Register]:
        for operand in instruction.operands:
            for space in operand.type.spaces - {CONSTANT}:
                self._clobber(space, self.constant(1, 1))
        return [Scalar(self.trace.doubtful(leaf.bits)) for leaf in instruction.type.leaves or ()]

    def outside(
        self, instruction: Instruction, operands: Sequence[Elements[Register]], *, effect: bool
    ) -> Elements[Register]:
        leaves, inputs = instruction.type.leaves or (), [bits for operand in operands for bits, _ in operand]
        if not leaves:
            return []
        noise = self._noise(instruction.callee)
        if effect:
            atomics = self.trace.fixed(ATOMICS, 64)
            self.trace.assign(atomics, atomics + self.active.zext(64))
            noise = noise + scramble(atomics) + self.geometry.lane.zext(64)
            if instruction.operands[0].type.kind == "pointer":
                for n, (bits, _) in enumerate(operands[1]):
                    address = inputs[0] + n * bits.width // 8
                    self.store(instruction, address, Scalar(self.trace.doubtful(bits.width)))
        for factor, (bits, _) in zip(cycle(FACTORS), (e for operand in operands for e in operand[:2])):
            noise += bits.resize(64) * int(factor)
        for bits, _ in (element for operand in operands for element in operand[2:]):
            noise = noise.doubted_if(self.trace.step("in_doubt", 1, bits) if bits.value is None else None)
        noise ^= noise >> 29
        variant = pool_number(0, self._seed >> 3)

        def value(factor: int, leaf: Type) -> Register:
            looks = (look_of(leaf, offset) for offset in ((0, 4) if leaf.bits > 32 else (0,)))
            return joined(drawn(variant + look * VARIANTS, noise * factor) for look in looks).resize(
                leaf.bits
            )

        return [Scalar(value(int(factor), leaf)) for factor, leaf in zip(cycle(FACTORS), leaves)]

    def load_all(
        self, instruction: Instruction, address: Register, leaves: Sequence[tuple[int, Type]]
    ) -> Elements[Register]:
        return [
            self._load(instruction, address + offset, leaf, _alignment(instruction, offset))
            for offset, leaf in leaves
        ]

    def load(self, instruction: Instruction, address: Register, leaf: Type) -> Scalar[Register]:
        return self._load(instruction, address, leaf, min(instruction.alignment, leaf.align))

    def store(self, instruction: Instruction, address: Register, element: Scalar[Register]) -> None:
        space = instruction.operands[instruction.opcode == "store"].type.space
        flat = flat_address(address, space, self.geometry.lane)
        is_stray = self.active & self.trace.step("in_doubt", 1, flat)
        self._clobber(space, self.any(is_stray))
        bits = element.bits.doubted_if(element.poison)
        is_packed = instruction.opcode == "store" and instruction.operands[0].type.kind in ("struct", "array")
        alignment = 1 if is_packed else instruction.alignment
        self._memory.store(flat, bits, alignment, self.active & ~is_stray)

    def by_cases(self, word: Register, case: Callable[[int], Register]) -> Register | None:
        if word.value is not None:
            return case(word.value)
        result = None
        for number in self._source.offsets:
            found = case(number)
            result = word.eq(number).choose(found, result or self.trace.doubtful(found.width))
        return result or self.choice(64)

    def at(self, word: Register, lane: Register) -> Register:
        return word if word.value is not None else self.trace.step("at", word.width, word, lane)

    def first(self, condition: Register) -> Register:
        lanes = self.ballot(condition)
        return (~lanes & lanes - 1).count_ones().low(self.geometry.lane.width)

    def ballot(self, condition: Register) -> Register:
        return self.trace.step("ballot", self.geometry.size, condition)

    def any(self, condition: Register) -> Register:
        return self.ballot(self.active & condition).ne(0)

    def summary(
        self,
        name: str,
        word: Register,
        definition: Callable[[], Register],
        facts: Callable[[Register], Sequence[Register]],
    ) -> Register:
        return definition()

    def unspecified(
        self, element: Scalar[Register], condition: Register, key: Sequence[Register], *, poison: bool = True
    ) -> Scalar[Register]:
        return Scalar(element.bits, either(element.poison, condition)) if poison else element

    def _load(self, load: Instruction, address: Register, leaf: Type, alignment: int) -> Scalar[Register]:
        source, space = self._source, load.operands[0].type.space
        if source.contents:
            start, table, size = source.contents
            return Scalar(
                self._memory.load_constant(address.resize(64) - start, leaf, alignment, table, size)
            )
        flat = flat_address(address, space, self.geometry.lane)
        bits = self._memory.load(flat, leaf, alignment, stored=source.may_be_stored)
        for flag in self._flags(space) if source.may_be_stored else ():
            bits = bits.doubted_if(flag)
        return Scalar(bits)

    def _clobber(self, space: int, happens: Register) -> None:
        for flag in self._flags(space):
            self.trace.assign(flag, flag | happens)

    def _flags(self, space: int) -> list[Register]:
        """Any other space may be a view of global memory."""
        spaces = CLOBBERED if space == FLAT else [space if space in CLOBBERED else GLOBAL]
        return [self.trace.fixed(CLOBBERED[each], 1) for each in spaces]

    def _noise(self, name: str) -> Register:
        return scramble(self._seed + zlib.crc32(name.encode()))


def _alignment(access: Instruction, offset: int) -> int:
    both = access.alignment | offset
    return both & -both
