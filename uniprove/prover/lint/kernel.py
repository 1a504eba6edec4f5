"""A kernel as a whole block runs it: its requirements, and the loads on which all of its threads agree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import product
from typing import Self

from uniprove import premises
from uniprove.ir.launch import Launch
from uniprove.ir.model import DEFINED, Argument, Block, Function, Global, Instruction, Value
from uniprove.ir.types import CONSTANT, FLAT, GLOBAL, PRIVATE, SHARED
from uniprove.semantics.amdgpu.lanes import READ_FIRST_LANE
from uniprove.semantics.effects import Scope, State
from uniprove.semantics.markers import LIFETIME_END, LIFETIME_START, MEMORY_COPY, MEMORY_SET
from uniprove.semantics.pointers import LOAD, base_and_offset, origins
from uniprove.semantics.program import Program
from uniprove.semantics.requirements import (
    BLOCK_BARRIERS,
    COUNTED,
    Kind,
    Requirement,
    is_a_library_reduction,
    requirements,
    split_half,
)

_ANYWHERE = frozenset({GLOBAL, SHARED, PRIVATE})


class Kernel(Program):
    """`unseen` names the callees that were not inlined, and may synchronise."""

    def __init__(self, function: Function, launch: Launch, unseen: frozenset[str] = frozenset()) -> None:
        super().__init__(function, launch)
        self.requirements: list[Requirement] = []
        for instruction in self.flow.position:
            self.requirements += requirements(instruction, wave64=64 in launch.waves)
            if instruction.predicate == DEFINED and instruction.callee in unseen:
                self.requirements.append(Requirement(instruction, "barrier", Kind.NOT_UNDERSTOOD))
        self._kinds = {it.instruction: it.kind for it in self.requirements if it.rule == "barrier"}
        self._loads: dict[Instruction, Scope] = {}
        self._spaces: dict[Value, frozenset[int]] = {}

    def under(self, launch: Launch) -> Self:
        """For some of its launches."""
        narrower = copy(self)
        narrower.launch = launch
        return narrower

    @cached_property
    def premises(self) -> frozenset[str]:
        has_barriers = any(kind in BLOCK_BARRIERS for kind in self._kinds.values())
        return super().premises | {premises.LOOPS_END, *[premises.SAME_BARRIERS] * has_barriers}

    def scope(self, instruction: Instruction) -> Scope:
        if self.operations.get(instruction) is not LOAD or instruction in self.loads_of_undef:
            return super().scope(instruction)
        if instruction not in self._loads:
            self._loads[instruction] = self._scope_of_load(instruction)
        return self._loads[instruction]

    def follows(self, instruction: Instruction, scope: Scope = Scope.WAVE) -> Sequence[Value] | None:
        if scope is Scope.BLOCK and self.operations.get(instruction) is READ_FIRST_LANE:
            return instruction.operands  # it keeps what a block agrees on, and makes nothing so
        if instruction in self._kinds and is_a_library_reduction(instruction):
            return ()
        return super().follows(instruction, scope)

    @cached_property
    def changes_parameters(self) -> bool:
        """Whether it may write a struct that is passed by value, of which each thread then has its own."""
        return any("byval" in it.attributes and it not in self._parameters for it in self.function.arguments)

    def _scope_of_load(self, load: Instruction) -> Scope:
        pointer = load.operands[0]
        spaces = self._spaces_of(pointer)
        if not spaces <= {GLOBAL, SHARED, CONSTANT}:
            return super().scope(load)
        # A write here would be a race, and a missing barrier is too common a bug to assume that away.
        nearby = (it for forward in (False, True) for it in self._until_barriers(load, forward=forward))
        if SHARED in spaces and any(self._may_overwrite(it, load) for it in nearby):
            return Scope.WAVE
        # With no races, a thread sees another's write only after a barrier, or after acquiring it.
        is_fixed = spaces == {CONSTANT} or "!invariant.load" in load.attributes or _is_read_only(pointer)
        before = self._until_barriers(load, forward=False) if self._acquiring and not is_fixed else ()
        return Scope.BLOCK if self._acquiring.isdisjoint(before) else Scope.WAVE

    def _spaces_of(self, pointer: Value) -> frozenset[int]:
        if pointer.type.space != FLAT:
            return frozenset({pointer.type.space})
        if pointer not in self._spaces:
            found = origins(pointer)
            self._spaces[pointer] = frozenset().union(*map(self._home, found)) if found else _ANYWHERE
        return self._spaces[pointer]

    def _home(self, origin: Value) -> frozenset[int]:
        if origin.type.space != FLAT:
            return frozenset({origin.type.space})
        if isinstance(origin, Argument):
            if "byval" in origin.attributes:
                return frozenset({CONSTANT if origin in self._parameters else PRIVATE})
            return frozenset({GLOBAL}) if self.function.is_kernel else _ANYWHERE
        if isinstance(origin, Instruction) and origin.opcode == "alloca":
            return frozenset({PRIVATE})
        holders = (
            origins(origin.operands[0])
            if isinstance(origin, Instruction) and origin.opcode == "load"
            else None
        )
        if holders and self._parameters.issuperset(holders):
            return frozenset({GLOBAL})  # the host has passed it
        return _ANYWHERE if self._has_private_objects else _ANYWHERE - {PRIVATE}

    @cached_property
    def _has_private_objects(self) -> bool:
        has_allocas = any(it.opcode in ("alloca", "unmodelled") for it in self.operations)
        return has_allocas or self.changes_parameters or not self.function.is_kernel

    @cached_property
    def _parameters(self) -> set[Value]:
        """The structs that a kernel takes by value, and only reads."""

        def derives(user: Instruction) -> bool:
            return user.opcode in ("getelementptr", "addrspacecast", "copy", "phi", "select")

        def is_only_read(argument: Argument) -> bool:
            addresses = self.downstream([argument], derives)
            return all(
                derives(user)
                or user.opcode == "load"
                or (self.operations.get(user) is MEMORY_COPY and user.operands[0] not in addresses)
                for address in addresses
                for user in self.flow.users.get(address, ())
            )

        passed = self.function.arguments if self.function.is_kernel else []
        return {it for it in passed if "byval" in it.attributes and is_only_read(it)}

    @cached_property
    def _acquiring(self) -> set[Instruction]:
        """What may let one thread see a write that another of its block does not see yet."""

        def acquires(it: Instruction) -> bool:
            if kind := self._kinds.get(it):
                return kind in COUNTED or kind is Kind.NOT_UNDERSTOOD
            effects = self.operations[it].effects
            is_opaque = State.CODE in effects.writes and it.attributes.get("memory") != "none"
            if is_opaque and (it.predicate == DEFINED or it.is_assembly):
                return True
            return (is_opaque or State.ORDER in effects.reads) and it in self.flow.users

        return set(filter(acquires, self.operations))

    @cached_property
    def _shared_writes(self) -> dict[Instruction, list[Value] | None]:
        """What may write shared memory, with the pointers that it does so through. None for any."""
        found: dict[Instruction, list[Value] | None] = {}
        for writer, operation in self.operations.items():
            if not operation.effects.writes or not operation.effects.writes & (State.MEMORY | State.CODE):
                continue
            if writer.opcode == "load" or operation in (LIFETIME_START, LIFETIME_END):
                continue
            if writer.opcode == "unmodelled" or writer.predicate == DEFINED or writer.is_assembly:
                found |= {} if writer.attributes.get("memory") == "none" else {writer: None}
                continue
            written = writer.operands[:1] if operation in (MEMORY_COPY, MEMORY_SET) else writer.operands
            pointers = (it for it in written[writer.opcode == "store" :] if it.type.kind == "pointer")
            if shared := [it for it in pointers if SHARED in self._spaces_of(it)]:
                found[writer] = shared
        return found

    def _may_overwrite(self, writer: Instruction, load: Instruction) -> bool:
        pointers = self._shared_writes.get(writer, ())
        return pointers is None or not all(
            _are_apart(it, load.operands[0]) or _lies_beyond(it, writer, load) for it in pointers
        )

    @cached_property
    def _events(self) -> dict[Block, list[Instruction]]:
        """The instructions that bear on what a load finds."""
        found: dict[Block, list[Instruction]] = {block: [] for block in self.flow.order}
        for it in sorted(
            {*self._kinds, *self._acquiring, *self._shared_writes}, key=self.flow.position.__getitem__
        ):
            assert it.block
            found[it.block].append(it)
        return found

    def _until_barriers(self, start: Instruction, *, forward: bool) -> Iterator[Instruction]:
        """The events that a thread can run after an instruction, or before it, up to a block-wide barrier."""
        assert start.block
        step, onward = (1, self.flow.successors) if forward else (-1, self.flow.predecessors)
        position, events = self.flow.position, self._events
        own = [it for it in events[start.block][::step] if (position[it] - position[start]) * step > 0]
        pending, seen = [(start.block, own)], set[Block]()
        while pending:
            block, instructions = pending.pop()
            for instruction in instructions:
                if self._kinds.get(instruction) in BLOCK_BARRIERS and _is_whole(instruction):
                    break
                yield instruction
            else:
                pending += ((it, events[it][::step]) for it in onward[block] if it not in seen)
                seen.update(onward[block])


def _is_whole(barrier: Instruction) -> bool:
    """What lies between the halves of a split barrier is ordered with neither side of it."""
    if (half := split_half(barrier)) is None:
        return True
    assert barrier.block
    other = barrier.block.instructions[barrier.block.instructions.index(barrier) + 1 - 2 * half]
    return split_half(other) == 1 - half


def _is_read_only(pointer: Value) -> bool:
    found = origins(pointer) or [pointer]
    return all(isinstance(it, Argument) and {"noalias", "readonly"} <= it.attributes.keys() for it in found)


def _lies_beyond(written: Value, writer: Instruction, read: Instruction) -> bool:
    """Whether a write is to another field of the object that a load reads at a constant offset."""
    (ours, start), (theirs, least) = base_and_offset(read.operands[0]), base_and_offset(written)
    is_exact = True
    while isinstance(theirs, Instruction) and theirs.opcode == "getelementptr" and "nuw" in theirs.flags:
        theirs, step = base_and_offset(theirs.operands[0])  # it can only have added to the address
        least, is_exact = least + step, False
    if not (isinstance(ours, Global) and isinstance(theirs, Global) and ours.name == theirs.name):
        return False
    size = writer.operands[0].type.size if writer.opcode == "store" and is_exact else 0
    return least >= start + read.type.size > start or start >= least + size > least


def _are_apart(one: Value, other: Value) -> bool:
    """Arrays of dynamic shared memory have no size, and all start at one address."""
    return all(
        isinstance(a, Global) and isinstance(b, Global) and a.name != b.name and bool(a.size or b.size)
        for a, b in product(origins(one) or [one], origins(other) or [other])
    )
