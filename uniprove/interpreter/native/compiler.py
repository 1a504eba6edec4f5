"""A function as a program for the machine: each block under a mask, as `MaskedExecution` runs it."""

from __future__ import annotations

from array import array
from collections.abc import Collection, Container, Sequence

import numpy as np

from uniprove.interpreter.native.machine import (
    ACTIVE,
    DOUBTFUL,
    OF_A_FUNCTION,
    TABLES,
    WORDS_IN_A_REGISTER,
    UntraceableError,
)
from uniprove.interpreter.native.prologue import ARGUMENT_TABLE, assumptions, prologue
from uniprove.interpreter.native.routines import EDGE, Routines, is_built_in
from uniprove.interpreter.native.sources import Sources
from uniprove.interpreter.native.trace import Routine
from uniprove.interpreter.native.wave import ENTERED, Source
from uniprove.interpreter.samples import object_address
from uniprove.ir.model import Block, Constant, Global, Instruction, Value
from uniprove.semantics.operation import Operation
from uniprove.semantics.program import Program
from uniprove.semantics.table import operation_of

WATCH_RECORDS, VISIT_RECORDS = TABLES.part(1 << 18), TABLES.part(1 << 18)
WORDS_OF_A_WATCH, WORDS_OF_A_VISIT = 2, 3


class Compiled:
    """Raises `UntraceableError` for a function that the machine cannot run.

    Only the `needed` instructions run, which must include all that bears on them. For the `followed` ones
    among the `watched`, every difference is noted, and not only the first. The `foreseen` ones also run
    at the start.
    """

    def __init__(
        self,
        routines: Routines,
        program: Program,
        needed: Collection[Instruction],
        watched: Container[Instruction],
        followed: Container[Instruction],
        foreseen: Sequence[Instruction],
    ) -> None:
        if program.whole_wave.instructions:
            raise UntraceableError
        self._routines, self._constant = routines, routines.machine.constant
        self._program, self._needed, self._watched, self._followed = program, needed, watched, followed
        self.sources = Sources(program, needed)
        self.watched: list[Instruction] = []  # in the order of their records
        self.is_complete = True
        self._calls: list[int] = []
        self._values: dict[Value, Sequence[int]] = {}
        self._incoming: dict[Instruction, Sequence[int]] = {}  # what the edges so far have given a phi
        self._reachable = {program.flow.order[0]}
        self._escaping = {definition for uses in program.escapes.values() for definition, _ in uses}
        self._watch, self._merge = routines.effect("watch", 3).header, routines.merge.header
        # The first registers hold the lanes that have come to each block.
        self.cleared = len(program.flow.order) * WORDS_IN_A_REGISTER
        self.next_register = OF_A_FUNCTION.start + self.cleared
        self._begin()
        for instruction in foreseen:
            self._values[instruction] = self._execute(instruction, program.operations[instruction])
        self._blocks()
        self._calls += routines.effect("stop", 0).header
        records = len(self.watched) * WORDS_OF_A_WATCH + len(program.flow.order) * WORDS_OF_A_VISIT
        if self.next_register > OF_A_FUNCTION.stop or WATCH_RECORDS.start + records > WATCH_RECORDS.stop:
            raise UntraceableError
        self.calls = np.frombuffer(array("i", self._calls), np.int32)

    def registers_of(self, value: Value) -> Sequence[int]:
        return self._values.get(value, ())

    def _begin(self) -> None:
        routines, function, leaves = self._routines, self._program.function, 0
        self._call(prologue(routines), [])
        for argument in function.arguments:
            count = len(argument.type.leaves or ())
            places = [ARGUMENT_TABLE + WORDS_IN_A_REGISTER * leaf for leaf in range(leaves, leaves + count)]
            self._values[argument], leaves = (
                self._call(routines.of_argument(argument), places),
                leaves + count,
            )
        if self._program.launch.assumptions:
            passed = [register for argument in function.arguments for register in self._values[argument]]
            self._call(assumptions(routines, self._program), passed)
        self._calls += (*routines.cross.header, ENTERED, OF_A_FUNCTION.start)

    def _blocks(self) -> None:
        flow, starts = self._program.flow, dict[Block, int]()
        repeat = self._routines.effect("repeat", 2).header
        for position, block in enumerate(flow.order):
            if block in self._reachable:
                starts[block] = len(self._calls)
                self._block(block, position)
            for loop in flow.enclosing(block):
                if loop.stop == position + 1 and loop.header in starts:
                    self._calls += (*repeat, self._arrived(loop.header), starts[loop.header])

    def _block(self, block: Block, position: int) -> None:
        calls, needed, values, watched = self._calls, self._needed, self._values, self._watched
        operations, record = self._program.operations, VISIT_RECORDS.start + position * WORDS_OF_A_VISIT
        calls += (*self._routines.enter.header, self._arrived(block), 0, record)
        skip = len(calls) - 2
        for instruction in filter(needed.__contains__, block.instructions[:-1]):
            if instruction.opcode != "phi":
                result = self._execute(instruction, operations[instruction])
            elif self._program.flow.headed_by(block):  # the edge back must not disturb the other phis
                result = self._copied(self._incoming[instruction])
            else:
                result = self._incoming[instruction]
            if instruction in watched:
                self._note(instruction, result)
            # Lanes that have left a loop keep what they last computed in it.
            values[instruction] = self._copied(result) if instruction in self._escaping else result
        self._leave(block)
        calls[skip] = len(calls)

    def _leave(self, block: Block) -> None:
        terminator, always = block.terminator, self._constant(1)
        if terminator not in self._needed:
            if onward := self._program.flow.rejoin(block):
                self._cross(always, onward)
            return
        if terminator.opcode == "unmodelled":
            raise UntraceableError
        if terminator.opcode == "unreachable":
            self._calls += (*self._routines.effect("reject", 1).header, ACTIVE)
        successors = self._program.flow.successors[block]
        conditions: Sequence[int] = [always] * len(successors)
        if successors and terminator.operands:
            conditions = self._call(self._routines.of_branch(terminator), self._frame(terminator))
        if terminator in self._watched:
            self._note(terminator, conditions)
        for successor, condition in zip(successors, conditions, strict=True):
            self._cross(condition, successor)
            for phi in filter(self._needed.__contains__, successor.phis()):
                words = self._value(phi.operands[phi.blocks.index(block)])
                if phi not in self._incoming:
                    self._incoming[phi] = self._fresh(len(words))
                for target, word in zip(self._incoming[phi], words, strict=True):
                    self._calls += (*self._merge, target, word, EDGE)

    def _cross(self, condition: int, destination: Block) -> None:
        self._reachable.add(destination)
        self._calls += (*self._routines.cross.header, condition, self._arrived(destination))

    def _execute(self, it: Instruction, operation: Operation) -> Sequence[int]:
        """Instructions that are written alike share their parts, so identity finds most routines."""
        opcode, values, by_identity = it.opcode, self._values, self._routines.by_identity
        source = self.sources.of(it) if opcode == "load" else opcode == "alloca" and it.name
        frame: list[int] = []
        parts = [id(it.type), id(it.element), id(it.attributes), id(it.operand_attributes)]
        for operand in it.operands:
            frame += values.get(operand) or self._value(operand)
            parts.append(
                id(operand if type(operand) is not Instruction and is_built_in(it, operand) else operand.type)
            )
        form = operation, source, opcode, it.predicate, it.callee, it.flags, it.indices, *parts
        routine = by_identity.get(form)
        if routine is None:
            routine = self._routines.of_instruction(
                it, operation, source if isinstance(source, Source) else None
            )
            by_identity[form] = routine
        return self._call(routine, frame)

    def _call(self, routine: Routine, frame: list[int]) -> Sequence[int]:
        header, count, constants, results, is_complete = routine
        start = self.next_register
        self.next_register = stop = start + count * WORDS_IN_A_REGISTER
        fresh = [start] if count == 1 else range(start, stop, WORDS_IN_A_REGISTER)
        frame += fresh
        if header:
            self._calls += header
            self._calls += frame
        if not is_complete:
            self.is_complete = False
        if results is None:
            return fresh
        frame += constants
        return [frame[place] for place in results]

    def _frame(self, instruction: Instruction) -> list[int]:
        return [register for operand in instruction.operands for register in self._value(operand)]

    def _value(self, value: Value) -> Sequence[int]:
        if value in self._values:
            return self._values[value]
        if isinstance(value, Instruction):
            assert value.block is None
            return self._execute(value, operation_of(value))
        leaves = value.type.leaves or ()
        numbers: Sequence[object] = [None] * len(leaves)
        if isinstance(value, Constant):
            numbers = value.elements
        elif isinstance(value, Global):
            numbers = [object_address(value.name, value.type)]
        if any(leaf.bits > 64 for leaf in leaves):
            self.is_complete = False
        found = [self._constant(n) if isinstance(n, int) and n < 1 << 64 else DOUBTFUL for n in numbers]
        self._values[value] = found
        return found

    def _note(self, instruction: Instruction, words: Sequence[int]) -> None:
        record = WATCH_RECORDS.start + len(self.watched) * WORDS_OF_A_WATCH
        self.watched.append(instruction)
        for word in words:
            self._calls += self._watch
            self._calls += word, record, instruction in self._followed

    def _copied(self, words: Sequence[int]) -> Sequence[int]:
        """In the active lanes."""
        copies = self._fresh(len(words))
        for copy, word in zip(copies, words, strict=True):
            self._calls += (*self._merge, copy, word, ACTIVE)
        return copies

    def _fresh(self, count: int) -> Sequence[int]:
        start = self.next_register
        self.next_register = stop = start + count * WORDS_IN_A_REGISTER
        return range(start, stop, WORDS_IN_A_REGISTER)

    def _arrived(self, block: Block) -> int:
        return OF_A_FUNCTION.start + self._program.flow.index[block] * WORDS_IN_A_REGISTER
