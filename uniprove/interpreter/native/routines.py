"""One routine for each form of instruction. Tracing is slow, but real code has few forms."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

from uniprove.interpreter.native.machine import ACTIVE, FIXED, Machine, UntraceableError
from uniprove.interpreter.native.trace import Register, Routine, Trace
from uniprove.interpreter.native.wave import Setting, Source, TracedWave
from uniprove.ir.model import Argument, Constant, Instruction, Literal, Value
from uniprove.semantics.attributes import restricted
from uniprove.semantics.execution import edges
from uniprove.semantics.operation import Operation
from uniprove.semantics.table import execute
from uniprove.semantics.wave import Elements, Scalar

EDGE = FIXED.take()  # the lanes that cross from one block to another
ARGUMENTS = FIXED.take()  # where each lane's first argument is, in their table

# A meaning may ask for an integer operand's value, but these never do. So one routine serves all constants.
_TAKES_ANY_OPERANDS = frozenset({"add", "sub", "mul", "and", "or", "xor", "icmp", "select", "store"})


class Routines:
    """Those for one setting."""

    def __init__(self, machine: Machine, setting: Setting) -> None:
        self.machine, self.setting = machine, setting
        self._by_form: dict[Hashable, Routine] = {}
        self.by_identity: dict[Hashable, Routine] = {}  # for the compiler, by parts that are held below
        self._spellings: dict[int, tuple[object, str]] = {}  # by identity, and so each is held too

    def __len__(self) -> int:
        return len(self._spellings)

    def traced(
        self, write: Callable[[TracedWave], Sequence[Register] | None], source: Source | None = None
    ) -> Routine:
        trace = Trace(self.machine)
        return trace.finish(write(TracedWave(trace, self.setting, source or Source())) or ())

    def once(self, form: Hashable, write: Callable[[TracedWave], Sequence[Register] | None]) -> Routine:
        if form not in self._by_form:
            self._by_form[form] = self.traced(write)
        return self._by_form[form]

    def of_instruction(
        self, instruction: Instruction, operation: Operation, source: Source | None
    ) -> Routine:
        """It is passed each element of each operand."""
        form = operation, source, self._form(instruction)
        if form not in self._by_form:
            try:
                routine = self.traced(lambda wave: _executed(wave, operation, instruction), source)
            except UntraceableError:
                routine = self.traced(lambda wave: _skipped(wave, operation, instruction))
            self._by_form[form] = routine
        return self._by_form[form]

    def of_branch(self, branch: Instruction) -> Routine:
        """Gives the condition for each distinct successor."""

        def write(wave: TracedWave) -> list[Register]:
            operands = dict(zip(branch.operands, _operands(wave, branch), strict=True))
            return list(edges(branch, operands.__getitem__, wave.constant(1, 1)).values())

        order = {block: number for number, block in enumerate(dict.fromkeys(branch.blocks))}
        return self.once((self._form(branch), *map(order.get, branch.blocks)), write)

    def of_argument(self, argument: Argument) -> Routine:
        """It is passed the table of each leaf."""

        def write(wave: TracedWave) -> list[Register]:
            trace, start = wave.trace, wave.trace.fixed(ARGUMENTS, 64)
            leaves = argument.type.leaves or ()
            found = [
                trace.step("gather", min(leaf.bits, 64), start, start, trace.passed()) for leaf in leaves
            ]
            elements = [Scalar(word.zext(leaf.bits)) for word, leaf in zip(found, leaves, strict=True)]
            return [bits for bits, _ in restricted(wave, elements, argument.type, argument.attributes)]

        return self.once((self._spell(argument.type), *argument.attributes.items()), write)

    @cached_property
    def enter(self) -> Routine:
        """Passed the lanes that have come to a block, where to go if none has, and its record."""

        def write(wave: TracedWave) -> None:
            trace, arrived = wave.trace, wave.trace.passed()
            trace.effect("enter", arrived, trace.passed(), trace.passed())
            trace.assign(wave.active, arrived)
            trace.assign(arrived, arrived.like(0))

        return self.traced(write)

    @cached_property
    def cross(self) -> Routine:
        """Passed an edge's condition, and the lanes that have come to its end."""

        def write(wave: TracedWave) -> None:
            trace, edge = wave.trace, wave.trace.fixed(EDGE, 1)
            trace.merge_into(edge, trace.passed(), edge.like(0), trace.fixed(ACTIVE, 1))
            arrived = trace.passed()
            trace.merge_into(arrived, edge, arrived, edge)

        return self.traced(write)

    @cached_property
    def merge(self) -> Routine:
        """Passed a target, a word, and the lanes in which the target takes it."""

        def write(wave: TracedWave) -> None:
            target = wave.trace.passed()
            wave.trace.merge_into(target, wave.trace.passed(), target, wave.trace.passed())

        return self.traced(write)

    def effect(self, operation: str, operands: int) -> Routine:
        return self.once(
            operation,
            lambda wave: wave.trace.effect(operation, *(wave.trace.passed() for _ in range(operands))),
        )

    def _form(self, instruction: Instruction) -> Hashable:
        it, spell = instruction, self._spell
        return (
            *(it.opcode, it.callee, it.predicate, it.flags, it.indices, it.opcode == "alloca" and it.name),
            *map(spell, (it.type, it.element, it.attributes, it.operand_attributes)),
            *(spell(value if is_built_in(it, value) else value.type) for value in it.operands),
        )

    def _spell(self, part: object) -> str:
        if id(part) not in self._spellings:
            self._spellings[id(part)] = part, repr(part)
        return self._spellings[id(part)][1]


def is_built_in(instruction: Instruction, operand: Value) -> bool:
    if isinstance(operand, Constant):
        return instruction.opcode not in _TAKES_ANY_OPERANDS and operand.type.scalar.kind != "float"
    return isinstance(operand, Literal)


def _operands(wave: TracedWave, instruction: Instruction) -> list[Elements[Register]]:
    found = []
    for operand in instruction.operands:
        words = [wave.trace.passed(leaf.bits) for leaf in operand.type.leaves or ()]
        if isinstance(operand, Constant) and is_built_in(instruction, operand):
            pairs = zip(words, operand.elements, strict=True)
            words = [word.like(number) if isinstance(number, int) else word for word, number in pairs]
        found.append(list(map(Scalar, words)))
    return found


def _executed(wave: TracedWave, operation: Operation, instruction: Instruction) -> list[Register]:
    trace, operands = wave.trace, _operands(wave, instruction)
    trace.masks_doubt = not operation.spreads_poison
    words = [bits.doubted_if(poison) for bits, poison in execute(wave, operation, instruction, operands)]
    if len(words) != len(instruction.type.leaves or ()):
        raise UntraceableError  # its users' frames would be out of step with their routines
    if operation.spreads_poison and any(word.value is not None for word in words):
        for bits, _ in (it for operand in operands for it in operand if it.bits.value is None):
            words = [word.doubted_if(trace.step("in_doubt", 1, bits)) for word in words]
    return words


def _skipped(wave: TracedWave, operation: Operation, instruction: Instruction) -> list[Register]:
    """A wave cannot go on past something that may have been undefined, or have changed what comes after."""
    _operands(wave, instruction)
    wave.trace.is_complete = False
    if operation.effects.may_be_undefined or operation.effects.writes:
        wave.trace.effect("stop")
    return [wave.trace.doubtful(1) for _ in instruction.type.leaves or ()]
