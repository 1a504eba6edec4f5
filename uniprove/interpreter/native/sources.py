"""What a load's routine must know about its address, which the interpreter proper finds out as it runs."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from uniprove.interpreter.native.machine import UntraceableError
from uniprove.interpreter.native.memory import CONTENTS
from uniprove.interpreter.native.wave import Source
from uniprove.interpreter.samples import object_address
from uniprove.ir.graph import closure
from uniprove.ir.model import Argument, Global, Instruction, Value
from uniprove.ir.types import CONSTANT, FLAT, PRIVATE, SHARED
from uniprove.semantics.effects import State
from uniprove.semantics.pointers import base_and_offset, launch_block, origins
from uniprove.semantics.program import Program
from uniprove.terms.arrays import Data

_BYTES_OF_SIZES = 24


class Sources:
    def __init__(self, program: Program, needed: Iterable[Instruction]) -> None:
        operations = program.operations
        writing = {row for row in program.rows if State.MEMORY in row.effects.writes}
        writers = (i for i in needed if operations.get(i) in writing)
        pointers = (v for i in writers for v in i.operands[i.opcode == "store" :])
        self._written = {space for pointer in pointers for space in pointer.type.spaces}
        self._has_favourites = bool(program.sought_words)
        self._room = CONTENTS.fresh()
        self._constants = {it.name for it in _globals(program) if it.contents}
        self.contents: dict[str, tuple[int, Data]] = {}  # by name: a constant's table, and its words

    def of(self, load: Instruction) -> Source:
        pointer = load.operands[0]
        space = pointer.type.space
        if space in (CONSTANT, FLAT) and (block := launch_block(pointer)):
            return Source(
                self._may_be_stored(space), self._has_favourites, block.callee, _offsets(load, block)
            )
        if self._constants and space not in (SHARED, PRIVATE):
            match origins(pointer):
                case [Global(contents=bytes(contents)) as constant] if contents:
                    return Source(contents=self._table(constant, contents))
                case [*found] if all(map(self._is_no_constant, found)):
                    pass
                case _:
                    raise UntraceableError
        return Source(self._may_be_stored(space), self._has_favourites)

    def _may_be_stored(self, space: int) -> bool:
        apart = {space, FLAT} if space in (SHARED, PRIVATE) else self._written - {SHARED, PRIVATE}
        return bool(self._written if space == FLAT else self._written & apart)

    def _is_no_constant(self, origin: Value) -> bool:
        if isinstance(origin, Global):
            return origin.name not in self._constants
        return isinstance(origin, Argument) or (isinstance(origin, Instruction) and origin.opcode == "alloca")

    def _table(self, constant: Global, contents: bytes) -> tuple[int, int, int]:
        if constant.name not in self.contents:
            words = np.frombuffer(contents + bytes(-len(contents) % 4), "<u4")
            self.contents[constant.name] = self._room.take(len(words)), words
        table, words = self.contents[constant.name]
        return object_address(constant.name, constant.type), table, len(words)


def _globals(program: Program) -> Iterable[Global]:
    def parts(value: Value) -> list[Value]:
        return value.operands if isinstance(value, Instruction) else []

    constants: list[Value] = [
        it for it in program.flow.users if type(it) is Global or (type(it) is Instruction and not it.block)
    ]
    return (value for value in closure(constants, parts) if isinstance(value, Global))


def _offsets(load: Instruction, block: Instruction) -> tuple[int, ...]:
    """The runtime's library chooses among the sizes at the start of a block."""
    base, offset = base_and_offset(load.operands[0])
    is_fixed = isinstance(base, Instruction) and base.callee == block.callee and offset >= 0
    return (offset,) if is_fixed else tuple(range(0, _BYTES_OF_SIZES, max(load.type.scalar.align, 2)))
