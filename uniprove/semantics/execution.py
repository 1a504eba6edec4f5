"""Running a function for a whole wave at once: each block under a mask, and each loop trip by trip."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from typing import Generic

from uniprove.ir.flow import Loop
from uniprove.ir.model import Block, Instruction, Value
from uniprove.semantics.attributes import UNIFORM_MARKS, restricted
from uniprove.semantics.floats import under_fast_math
from uniprove.semantics.geometry import W
from uniprove.semantics.program import Program, constant_value, has_undef
from uniprove.semantics.table import execute
from uniprove.semantics.wave import REACHES_UNREACHABLE, Elements, Scalar, Wave, choose


def edges(terminator: Instruction, value: Callable[[Value], Elements[W]], always: W) -> dict[Block, W]:
    """For a `br` or `switch`, the condition under which a lane goes to each successor."""
    if not terminator.operands or not terminator.blocks:
        return dict.fromkeys(terminator.blocks, always)
    word = value(terminator.operands[0])[0].bits
    if terminator.opcode == "br":
        conditions = [word, ~word]
    else:
        conditions = [always, *(word.eq(value(case)[0].bits) for case in terminator.operands[1:])]
        for case in conditions[1:]:
            conditions[0] &= ~case
    found: dict[Block, W] = {}
    for block, condition in zip(terminator.blocks, conditions, strict=True):
        found[block] = found[block] | condition if block in found else condition
    return found


def merged(mask: W, new: Elements[W], old: Elements[W] | None) -> Elements[W]:
    return new if old is None else [choose(mask, a, b) for a, b in zip(new, old, strict=True)]


class MaskedExecution(Generic[W]):
    """One call. Subclasses decide which masks are worth running, and when a loop has run long enough."""

    def __init__(self, wave: Wave[W], program: Program, arguments: Sequence[Elements[W]]) -> None:
        self.wave = wave
        self.program = program
        self.values: dict[Value, Elements[W]] = {}
        self.returned: Elements[W] | None = None
        self.needed: Container[Value] | None = None  # if given, nothing else is computed
        self.operations = program.operations
        self._arguments = arguments
        self._arriving: dict[Block, W] = {}
        self._phis: dict[Instruction, Elements[W]] = {}
        self._masks: dict[Block, W] = {}
        self._escaping = {definition for uses in program.escapes.values() for definition, _ in uses}

    def running(self, mask: W) -> W | None:
        """The lanes of a mask that should run, or None if there are none."""
        return None if mask.value == 0 else mask

    def repeats(self, loop: Loop, trips: int, mask: W) -> bool:
        return True

    def computed(self, instruction: Instruction, elements: Elements[W]) -> None:
        """Called with each result, and with each branch's condition."""

    def run(self, entering: W) -> None:
        wave = self.wave
        wave.active = entering
        for argument, elements in zip(self.program.function.arguments, self._arguments, strict=True):
            self.values[argument] = restricted(wave, elements, argument.type, argument.attributes)
            for element in elements if wave.exact and "inreg" in argument.attributes else ():
                wave.undefined_if(~wave.agrees(element.bits), f"{argument.name} is inreg but differs by lane")
        self.run_from(self.program.flow.order[0], entering)

    def run_from(self, first: Block, entering: W) -> None:
        """The values of the first block's phis must be known already."""
        flow = self.program.flow
        self._arriving[first], self._first = entering, first
        trips: dict[Loop, int] = {}  # the open loops, outermost first
        position = flow.index[first]
        while self._arriving and position < len(flow.order):
            block = flow.order[position]
            loop, ran = flow.headed_by(block), self._run_block(block)
            position = loop.stop if loop and not ran else position + 1
            if loop and ran:
                trips[loop] = trips.get(loop, 0) + 1
            while trips and (last := next(reversed(trips))).stop == position:
                again = self._arriving.get(last.header)
                if again and again.value != 0 and self.repeats(last, trips[last], again):
                    position = last.start
                    if self.running(again):
                        break
                    position = last.stop
                del trips[last]
                self._forget(last.header)

    def value(self, value: Value) -> Elements[W]:
        found = self.values.get(value)
        if found is None:
            found = constant_value(self.wave, value)
            if not has_undef(value):
                self.values[value] = found
        return found

    def _forget(self, block: Block) -> None:
        self._arriving.pop(block, None)
        for phi in block.phis():
            self._phis.pop(phi, None)

    def _run_block(self, block: Block) -> bool:
        flow, wave, values, operations = self.program.flow, self.wave, self.values, self.operations
        mask, needed = self._arriving.get(block), self.needed
        if mask is None:
            return False
        if (
            needed is None
            and block is not self._first
            and not flow.headed_by(block)
            and flow.always_follows(block)
        ):
            mask = self._masks[flow.idom[block]]  # the same lanes, in a form that is plainly the same
        mask = self.running(mask)
        if mask is None:
            self._forget(block)
            return False
        del self._arriving[block]
        wave.active = self._masks[block] = mask
        body = block.instructions[:-1]
        for instruction in body if needed is None else filter(needed.__contains__, body):
            if instruction.opcode == "phi":
                if block is self._first:
                    continue
                result = under_fast_math(wave, instruction, self._phis.pop(instruction))
            else:
                operands = [values.get(operand) or self.value(operand) for operand in instruction.operands]
                result = execute(wave, operations[instruction], instruction, operands)
            self.computed(instruction, result)
            # Lanes that have left a loop keep what they last computed in it.
            kept = merged(mask, result, values.get(instruction)) if instruction in self._escaping else result
            values[instruction] = kept
        if needed is None or block.terminator in needed:
            self._leave(block, mask)
        else:
            self.computed(block.terminator, [])
            self._bypass(block, mask)
        return True

    def _bypass(self, block: Block, mask: W) -> None:
        """Nothing that is needed depends on the way that lanes take from here."""
        if onward := self.program.flow.rejoin(block):
            self._arrive(onward, mask)

    def _arrive(self, block: Block, lanes: W) -> None:
        earlier = self._arriving.get(block)
        self._arriving[block] = lanes if earlier is None else earlier | lanes

    def _leave(self, block: Block, mask: W) -> None:
        wave, terminator = self.wave, block.terminator
        if terminator.opcode == "unmodelled":
            wave.unmodelled(terminator, [], terminator.predicate)
            self.running(mask & wave.function("unmodelled branch", 1, [], None))
            return
        if terminator.opcode == "unreachable":
            wave.undefined_if(mask.like(1), REACHES_UNREACHABLE)
        operand = self.value(terminator.operands[0]) if terminator.operands else []
        if terminator.opcode == "ret":
            function = self.program.function
            result = restricted(wave, operand, function.return_type, function.return_attributes)
            self.returned = merged(mask, result, self.returned)
        elif operand and operand[0].poison:
            wave.undefined_if(operand[0].poison, "a branch on poison")
        taken = edges(
            terminator, lambda v: operand if v is terminator.operands[0] else self.value(v), mask.like(1)
        )
        if wave.exact and len(taken) > 1 and any(mark in terminator.attributes for mark in UNIFORM_MARKS):
            for condition in taken.values():
                wave.undefined_if(~wave.agrees(condition), "lanes part at a branch that is marked uniform")
        self.computed(terminator, [Scalar(condition) for condition in taken.values()])
        for successor, condition in taken.items():
            self.cross(block, successor, mask if condition.value == 1 else mask & condition)

    def cross(self, origin: Block, destination: Block, lanes: W) -> None:
        self._arrive(destination, lanes)
        for phi in destination.phis():
            if self.needed is None or phi in self.needed:
                incoming = self.value(self.program.flow.incoming(phi, origin))
                self._phis[phi] = merged(lanes, incoming, self._phis.get(phi))


def holds(
    wave: Wave[W], arguments: dict[str, Elements[W]], execution: type[MaskedExecution[W]] = MaskedExecution
) -> W:
    """Whether the launch's assumptions hold, given the arguments by name."""
    result = always = wave.constant(1, 1)
    for assumption in wave.launch.assumptions:
        function = assumption.function
        run = execution(wave, Program(function, wave.launch), [arguments[a.name] for a in function.arguments])
        run.run(always)
        assert run.returned
        result &= run.returned[0].bits
    return result
