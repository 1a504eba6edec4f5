"""The code around an atomic that some lanes skip, and the function in which all lanes make it instead."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeGuard

from uniprove.ir.graph import closure, predecessors_of
from uniprove.ir.model import Block, Constant, Function, Instruction, Value, is_local
from uniprove.prover.refinement.rewrite import Undecided
from uniprove.semantics.atomics import fold_of
from uniprove.semantics.attributes import Kind, attribute_named, is_noundef
from uniprove.semantics.effects import ACROSS_LANES, NONE
from uniprove.semantics.launch_reads import LAUNCH_READS
from uniprove.semantics.markers import PHI
from uniprove.semantics.pointers import ATOMIC
from uniprove.semantics.program import Program
from uniprove.semantics.whole_wave import MOVE_IN_WHOLE_WAVE
from uniprove.transforms.editing import append, copy_function, jump, rename_predecessors


@dataclass(frozen=True)
class Aggregation:
    """A hint: that one lane makes this atomic for all."""

    atomic: Instruction
    operand: Value  # what each lane would have passed
    result: Instruction | None  # what each would have got, if anything uses it


def branch_around(program: Program, atomic: Instruction) -> Block | None:
    """The block from which lanes go either to the atomic's, or straight to where that one leads."""
    flow, guarded = program.flow, atomic.block
    assert guarded
    [head, *others] = flow.predecessors[guarded] or [guarded]
    if others or not head.terminator.opcode == guarded.terminator.opcode == "br" or head is guarded:
        return None
    is_triangle = len(guarded.successors) == 1 and set(head.successors) == {guarded, *guarded.successors}
    return head if is_triangle else None


class Region:
    """Raises `Undecided` unless the hint has the right shape. It says nothing of what the code computes."""

    def __init__(self, program: Program, hint: Aggregation) -> None:
        self.program, self.hint, flow, atomic = program, hint, program.flow, hint.atomic
        if not (program.operations.get(atomic) is ATOMIC and (fold := fold_of(atomic))):
            raise Undecided("it is not an integer operation that can be regrouped")
        if "volatile" in atomic.flags or any(map(_restricts_a_result, atomic.attributes)):
            raise Undecided("it is volatile, or states something of its result")
        if program.function.convention == "amdgpu_ps":
            raise Undecided("its lane may be a pixel shader's helper, whose atomics do nothing")
        if not (atomic.block and (head := branch_around(program, atomic))):
            raise Undecided("no branch leads around it")
        self.fold, self.head, self.guarded, self.join = fold, head, atomic.block, atomic.block.successors[0]
        self.loops: set[Block] = set()  # of one block each, between two that all the lanes run
        self._in_step = set(self._blocks_in_step())
        self.dependents = set(closure(flow.users.get(atomic, ()), self._users_before_the_result))
        wanted = [*head.terminator.operands, atomic.operands[1], *self.dependents]
        needed = closure(filter(self._is_followed, wanted), self._followed_operands)
        self.instructions = sorted(needed, key=flow.position.__getitem__)  # all else is an input
        if reason := next(self._obstacles(), None):
            raise Undecided(reason)

    def _blocks_in_step(self) -> Iterator[Block]:
        """Those that just the lanes of the branch run, once each time that they run it."""
        flow, block = self.program.flow, self.head
        if len(flow.predecessors[self.join]) == 2 and not flow.headed_by(self.join):
            yield self.join
        while True:
            yield block
            if block not in flow.idom or flow.headed_by(block):
                return
            above = flow.idom[block]
            if set(above.successors) == {above, block} and flow.predecessors[block] == [above]:
                [before, *others] = flow.entering(above)
                if others or before.successors != (above,) or above.terminator.opcode != "br":
                    return
                self.loops.add(above)
                above = before
            elif not flow.always_follows(block):
                return
            block = above

    def _users_before_the_result(self, value: Instruction) -> Sequence[Instruction]:
        return () if value is self.hint.result else self.program.flow.users.get(value, ())

    def _is_followed(self, value: Value) -> TypeGuard[Instruction]:
        """Whether it is computed from its operands in the lemma, where the lanes of the branch are active."""
        flow = self.program.flow
        if not isinstance(value, Instruction) or value is self.hint.operand or value.token:
            return False
        row, block = self.program.operations.get(value), value.block
        if row is None or block is None or row in LAUNCH_READS:
            return False
        is_in_step = block in self._in_step or block in self.loops
        if row is PHI:
            return is_in_step and (block is self.join or block in self.loops)
        if row.effects == ACROSS_LANES or row is MOVE_IN_WHOLE_WAVE:
            return is_in_step
        may_trap = any(map(is_noundef, (value.attributes, *value.operand_attributes)))
        is_in_this_trip = not any(flow.left(block, self.head))
        return row.effects == NONE and (is_in_step or (is_in_this_trip and not may_trap))

    def _followed_operands(self, instruction: Instruction) -> Iterator[Instruction]:
        block = instruction.block
        together = block.instructions if block and block in self.loops else [instruction]
        return filter(self._is_followed, (value for i in together for value in (i, *i.operands)))

    def _obstacles(self) -> Iterator[str]:
        flow, atomic, operand, result = (
            self.program.flow,
            self.hint.atomic,
            self.hint.operand,
            self.hint.result,
        )
        followed = set(self.instructions)
        if not self.dependents <= followed or (result and result not in self.dependents):
            yield "its result is put to some other use"
        if (
            result
            and result.block
            and (result.type != atomic.type or any(flow.left(self.head, result.block)))
        ):
            yield "no value stands for its result"
        if isinstance(operand, Instruction) and operand.block:
            is_at_hand = operand in flow.position and flow.dominates(operand.block, self.guarded)
            is_at_hand = is_at_hand and flow.position[operand] < flow.position[atomic]
            is_at_hand = is_at_hand and operand.block not in self.loops
        elif is_local(operand):
            is_at_hand = operand in self.program.function.arguments
        else:
            is_at_hand = isinstance(operand, Constant) and all(isinstance(n, int) for n in operand.elements)
        if not is_at_hand or operand.type != atomic.type:
            yield "no value stands for its operand"
        rows = (self.program.operations[i] for i in self.guarded.instructions[:-1] if i is not atomic)
        if any(row.effects != NONE or row is PHI for row in rows):
            yield "its lane does more than the others"
        for phi in self.join.phis():
            incoming = dict(zip(phi.blocks, phi.operands, strict=True))
            if phi not in self._dead and incoming[self.head] is not incoming[self.guarded]:
                yield f"{phi.name} tells its lane from the others"
        for loop in self.loops & {instruction.block for instruction in followed}:
            if not followed.issuperset(loop.instructions[:-1]):
                yield f"the loop at %{loop.name} does more than compute"

    def contracted(self) -> tuple[Function, list[Instruction]]:
        """The function in which each lane makes the atomic, and the instructions that it no longer has."""
        original, hint, dead = self.program.function, self.hint, self._dead
        function = copy_function(original, original.blocks)
        blocks = dict(zip(original.blocks, function.blocks, strict=True))
        twins = dict[Value, Instruction](zip(original.instructions(), function.instructions(), strict=True))
        atomic, gone = twins[hint.atomic], {twins[instruction] for instruction in dead}
        atomic.operands[1] = twins.get(hint.operand, hint.operand)
        result = twins[hint.result] if hint.result else atomic
        atomic.name = result.name
        for block in function.blocks:
            block.instructions = [i for i in block.instructions if i not in gone]
            for user in block.instructions:
                user.operands = [atomic if value is result else value for value in user.operands]
        exits = {
            it: next(b for b in it.successors if b is not it) for it in self.loops if it.terminator in dead
        }
        for origin, destination in [(self.head, self.guarded), *exits.items()]:
            append(blocks[origin], jump(blocks[destination]), origin.terminator)
        for phi in blocks[self.join].phis():
            incoming = [
                it for it in zip(phi.operands, phi.blocks, strict=True) if it[1] is not blocks[self.head]
            ]
            phi.operands, phi.blocks = [value for value, _ in incoming], tuple(block for _, block in incoming)
        for block in (self.guarded, self.join, *exits, *exits.values()):
            _join_to_predecessor(function, blocks[block])
        kept = set(function.instructions())
        return function, [i for i in original.instructions() if twins[i] not in kept]

    @cached_property
    def _dead(self) -> set[Instruction]:
        """What the lemma has run, and nothing needs once each lane makes the atomic."""
        users, hint = self.program.flow.users, self.hint
        dead = {self.head.terminator, *self.dependents}

        def is_unused(value: Instruction, beside: Sequence[Instruction]) -> bool:
            return value is not hint.atomic.operands[0] and all(
                user in dead or user in beside or user is hint.atomic for user in users.get(value, ())
            )

        for instruction in reversed(self.instructions):
            block = instruction.block
            together = block.instructions if block and block in self.loops else [instruction]
            if instruction not in dead and all(is_unused(value, together) for value in together):
                dead.update(together)
        return dead


def _restricts_a_result(key: str) -> bool:
    attribute = attribute_named(key)
    return key != "align" and attribute is not None and attribute.kind is Kind.VALUE


def _join_to_predecessor(function: Function, block: Block) -> None:
    [before, *others] = predecessors_of(function.blocks)[block]
    if others or any(block.phis()) or before.successors != (block,) or before.terminator.opcode != "br":
        return
    for instruction in block.instructions:
        instruction.block = before
    before.instructions[-1:] = block.instructions
    for successor in block.successors:
        rename_predecessors(successor, {block: before})
    function.blocks.remove(block)
