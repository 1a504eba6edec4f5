"""Where a run stopped short of what is still sought, and which inputs had a say in that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import cached_property

from uniprove.ir.model import Block, Instruction, Value, number_of
from uniprove.search.sampling.sampler import FIRST_ARGUMENT, THE_MEMORY, THE_PLACE
from uniprove.semantics.effects import Scope
from uniprove.semantics.launch_reads import LAUNCH_READS
from uniprove.semantics.operation import Operation
from uniprove.semantics.program import Program
from uniprove.terms.word import signed

_JOINS_TESTS = frozenset({"and", "or", "xor", "select", "freeze"})
_MAX_TESTS = 4


def frontier(
    program: Program, sought: Iterable[Instruction], visited: Mapping[Block, object]
) -> Counter[Instruction]:
    """What stands before the sought values, and before how many: a branch, or a value yet to differ."""
    flow, found = program.flow, Counter[Instruction]()
    barrier: dict[Block, Instruction] = {}
    for block in flow.order[1:]:
        above = flow.idom[block]
        if block not in visited and (above in visited or above in barrier):
            # The last branch at which a wave turned away, or else what kept it from the dominator.
            nearest = [
                controller for controller in flow.control_dependences.get(block, ()) if controller in visited
            ] or [above]
            barrier[block] = nearest[-1].terminator if above in visited else barrier[above]
    first: dict[Value, Instruction] = {}
    for value in sorted(sought, key=flow.position.__getitem__):
        if value.block in visited:
            first[value] = next((first[v] for v in value.operands if v in first), value)
            found[first[value]] += 1
        elif value.block in barrier:
            found[barrier[value.block]] += 1
    return found


def branch_distances(
    guard: Instruction, read: Callable[[Value], int | None], visited: Container[Block] = ()
) -> tuple[int, ...]:
    """By how much the integers that decide a guard missed a tie, in the lane that `read` looks at."""
    found: list[int] = []
    for test in _tests(guard):
        left, *others = numbers = [read(operand) for operand in test.operands]
        if left is None or None in numbers:
            continue
        if test.opcode == "switch":
            others = [case for case, to in zip(others, test.blocks[1:], strict=True) if to not in visited]
        tested = test.operands[0]
        width, mask = tested.type.scalar.bits, _constant_in(tested, "and")
        shift = (_constant_in(tested, "lshr") or _constant_in(tested, "ashr")) % width
        if mask and others == [0]:
            others = [0 if left else mask & -mask]
        for other in others:
            distance = signed(((other or 0) - left) % 2**width, width)
            is_exact = distance and test.predicate in ("", "eq", "ne")
            found += (each << shift for each in ([distance] if is_exact else [distance + 1, distance - 1]))
    return tuple(found)


def _constant_in(value: Value, opcode: str) -> int:
    """The second operand of such an operation, or else 0."""
    return (isinstance(value, Instruction) and value.opcode == opcode and number_of(value.operands[1])) or 0


def _reads_its_place(operation: Operation) -> bool:
    return operation in LAUNCH_READS or (operation.scope is Scope.LANE and not operation.effects.convergent)


def _tests(guard: Instruction) -> Iterator[Instruction]:
    pending: list[Value] = guard.operands[:1] if guard.opcode == "br" else [guard]
    for _ in range(2 * _MAX_TESTS):
        value = pending.pop(0) if pending else None
        if isinstance(value, Instruction) and value.block:
            if value.opcode in ("icmp", "switch") and value.operands[0].type.kind == "int":
                yield value
            elif value.opcode in _JOINS_TESTS:
                pending += (operand for operand in value.operands if operand.type.bits == 1)


class Influence:
    """The inputs on which each value depends, and each block's being reached. It is a guide, not a bound."""

    def __init__(self, program: Program) -> None:
        self._program = program

    @cached_property
    def of_value(self) -> dict[Value, int]:
        flow, operations = self._program.flow, self._program.operations
        found: dict[Value, int] = {a: FIRST_ARGUMENT << a.index for a in self._program.function.arguments}
        for _ in range(1 + bool(flow.loops)):
            for instruction in flow.position:
                operation = operations.get(instruction)
                inputs = 0 if instruction.operands else THE_PLACE
                if operation and not operation.effects.pure:
                    inputs = THE_MEMORY
                elif operation and instruction.callee and _reads_its_place(operation):
                    inputs = THE_PLACE
                elif instruction.opcode == "phi" and instruction.block in flow.idom:
                    inputs = found[flow.idom[instruction.block].terminator]
                for operand in instruction.operands:
                    inputs |= found.get(operand, 0)
                found[instruction] = inputs
        return found

    @cached_property
    def of_block(self) -> dict[Block, int]:
        flow, found = self._program.flow, dict[Block, int]()
        for block in flow.order:
            found[block] = 0
            for controller in flow.control_dependences.get(block, ()):
                found[block] |= found[controller] | self.of_value[controller.terminator]
        return found
