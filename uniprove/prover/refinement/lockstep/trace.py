"""The source's effects in order, and the lanes in which the target has yet to match each."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from uniprove.ir.flow import Flow, Loop
from uniprove.ir.model import Block, Instruction
from uniprove.prover.aliasing import may_change
from uniprove.prover.poison import may_not_return
from uniprove.prover.refinement.lockstep.guards import Guards, is_truth
from uniprove.prover.refinement.relation import Atom
from uniprove.semantics.effects import Scope, State
from uniprove.semantics.operation import describe, unmodelled
from uniprove.semantics.pointers import ALLOCA, LOAD
from uniprove.semantics.program import Program
from uniprove.terms.bdd import Bdd

_READABLE = State.MEMORY | State.WORLD | State.LANES


def is_read(program: Program, instruction: Instruction) -> bool:
    """Whether its result is a function of its operands and of memory, and it does nothing else."""
    operation = program.operations.get(instruction)
    if operation is None or operation is LOAD or operation.effects.pure:
        return operation is LOAD
    effects = operation.effects
    is_plain = effects.reads in _READABLE and not (effects.writes or effects.may_not_return)
    return is_plain and operation.run is not unmodelled and program.scope(instruction) > Scope.LANE


def is_effect(program: Program, instruction: Instruction) -> bool:
    operation = program.operations.get(instruction)
    if operation is None:
        return instruction.opcode not in ("br", "switch", "unreachable")
    if operation is ALLOCA and instruction not in program.flow.users:
        return False
    return operation.effects.is_ordered and not is_read(program, instruction)


def ending_with(flow: Flow, block: Block) -> Iterator[Loop]:
    """The loops whose last block this is, innermost first."""
    return (loop for loop in flow.enclosing(block) if loop.stop == flow.index[block] + 1)


class Entry(NamedTuple):
    loop: Loop


@dataclass(eq=False)
class Step:
    """An effect, the entry into a loop or, if it is the loop itself, the way back to its header."""

    what: Instruction | Entry | Loop
    guard: Bdd
    left: Bdd

    def __str__(self) -> str:
        if isinstance(self.what, Instruction):
            return describe(self.what)
        return "entry into a loop" if isinstance(self.what, Entry) else "next trip"


class Progress(NamedTuple):
    """How far lanes have come: past the first `done` steps, and past some later ones in part."""

    done: int
    beyond: Mapping[int, Bdd]


class Trace:
    """Fills the source's guards."""

    def __init__(self, guards: Guards) -> None:
        self._guards, self._program, self._flow = guards, guards.program, guards.program.flow
        self._false = guards.bdds.false
        self.impossible = self._false  # no lane comes to this, unless the source is undefined
        self.progress = Progress(0, {})
        self._steps: list[Step] = []
        self._before: dict[Instruction, int] = {}  # how many steps precede it
        self._stops: list[int] = []  # the steps that a lane may never get past
        self._branches: dict[Hashable, list[Block]] = {}  # by the atoms that make them undefined
        self._dead_ends = [block for block in self._flow.order if block.terminator.opcode == "unreachable"]
        for block in self._flow.order:
            self._follow(block)

    def pending(self, lanes: Bdd) -> Iterator[tuple[Step, Bdd]]:
        """The steps that these lanes are to make next, each with its own."""
        lanes -= self.impossible
        for step in islice(self._steps, self.progress.done, None):
            if not lanes:
                return
            if overlap := lanes & step.left:
                yield step, overlap
                lanes -= overlap

    def advance(self, step: Step, lanes: Bdd) -> None:
        step.left = step.left - lanes - self.impossible
        done, beyond = self.progress
        beyond = {**beyond, self._steps.index(step, done): step.guard - step.left}
        while done < len(self._steps) and not self._steps[done].left - self.impossible:
            beyond.pop(done, None)
            done += 1
        self.progress = Progress(done, beyond)

    def is_due(self, old: Instruction, lanes: Bdd) -> bool:
        """Whether the source surely runs it in these lanes, if they have come as far as the target has."""
        assert old.block
        return not lanes - self._guards.of[old.block] and not self.is_held_up(old)

    def has_come_to(self, condition: Bdd) -> bool:
        """Whether nothing can stop the source before its atoms, whose terms bring what it assumes there."""
        values = (atom.value for atom in condition.support() if isinstance(atom, Atom))
        return not any(
            self.is_held_up(it) for it in values if isinstance(it, Instruction) and it in self._before
        )

    def undefined(self, about: Bdd) -> Bdd:
        """Where the source surely comes to `unreachable`, or to a branch on poison that bears on `about`."""
        guards = self._guards
        branching = dict.fromkeys(block for atom in about.support() for block in self._branches.get(atom, ()))
        return guards.bdds.any(
            guards.of[block] & guards.poisoned_branch(block) if block in branching else guards.of[block]
            for block in (*branching, *self._dead_ends)
            if not self.is_held_up(block.terminator)
        )

    def overwritten(self, read: Instruction, progress: Progress) -> Bdd:
        """Where a read of the source may find other memory than it would at another point of the trace."""
        own, found = self._before[read], self._false
        last = max(own, progress.done, *(n + 1 for n in progress.beyond))
        for n in range(min(own, progress.done), last):
            step = self._steps[n]
            there = step.guard if n < progress.done else progress.beyond.get(n, self._false)
            if (between := step.guard - there if n < own else there) and self._may_change(step, read):
                found |= between
        return found

    def last_writer(self, read: Instruction) -> Instruction | None:
        """The effect before a read that may be the last to change what it finds."""
        steps = (self._steps[n] for n in reversed(range(self._before[read])))
        last = next((step.what for step in steps if self._may_change(step, read)), None)
        return last if isinstance(last, Instruction) else None

    def _may_change(self, step: Step, read: Instruction) -> bool:
        if isinstance(step.what, Entry):
            blocks = self._flow.order[step.what.loop.start : step.what.loop.stop]
            return any(may_change(self._program, i, read) for block in blocks for i in block.instructions)
        return isinstance(step.what, Instruction) and may_change(self._program, step.what, read)

    def is_held_up(self, old: Instruction) -> bool:
        """By a step before it that may not end, in any lane: the others would wait for that one."""
        assert old.block
        first, last = (bisect_left(self._stops, n) for n in (self.progress.done, self._before[old]))
        for step in (self._steps[n] for n in self._stops[first:last]):
            if isinstance(step.what, Entry):
                block = None if self._flow.contains(step.what.loop, old.block) else step.what.loop.header
            else:
                block = step.what.block if isinstance(step.what, Instruction) else None
            if block and step.left - self.impossible and self._flow.leads(block, old.block):
                return True
        return False

    def _follow(self, block: Block) -> None:
        guards, program, flow = self._guards, self._program, self._flow
        lanes = guards.enter(block)
        if loop := flow.headed_by(block):
            self._add(Entry(loop), lanes, may_stop=True)
        for instruction in block.instructions:
            self._before[instruction] = len(self._steps)
            if is_effect(program, instruction):
                may_stop = instruction.opcode == "unmodelled" or may_not_return(program, instruction)
                self._add(instruction, lanes, may_stop=may_stop)
            if is_truth(instruction):
                guards.truth(instruction)  # in order, so that none waits on a long chain of others
        guards.leave(block)
        for atom in guards.poisoned_branch(block).support():
            self._branches.setdefault(atom, []).append(block)
        for loop in ending_with(flow, block):
            self._add(loop, guards.arriving(loop.header, loop.latches), may_stop=False)

    def _add(self, what: Instruction | Entry | Loop, lanes: Bdd, *, may_stop: bool) -> None:
        self._stops += [len(self._steps)] * may_stop
        self._steps.append(Step(what, lanes, lanes))
