"""A run of whole blocks, with all the threads of each in step, and a record of what they did at each site."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from uniprove.interpreter.blocks.waves import BlockWaves
from uniprove.interpreter.memory import flat_address
from uniprove.interpreter.samples import Sample
from uniprove.ir.flow import Loop
from uniprove.ir.model import Block, Instruction, Value
from uniprove.ir.types import GLOBAL, SHARED
from uniprove.semantics.execution import MaskedExecution, holds
from uniprove.semantics.lane_sources import lane_source
from uniprove.semantics.operation import Operation
from uniprove.semantics.pointers import origins
from uniprove.semantics.program import Program
from uniprove.semantics.requirements import (
    BLOCK_BARRIERS,
    COUNTED,
    Kind,
    Requirement,
    aborts,
    is_a_library_reduction,
    name_of_operation,
    reduction_of,
)
from uniprove.semantics.wave import BROKEN_PROMISES, Elements, Scalar, UnmodelledError, Wave
from uniprove.terms.arrays import Array, Data, either

# What an absent lane gives: nothing, or a number that is large as an integer and as a float, of either sign.
NO_JUNK, JUNK = 0, (0x4B00_1235, 0xCB00_1235)

_MAX_TRIPS = 70


@dataclass(frozen=True)
class Visit:
    """One execution of an instruction that has requirements, or of a write."""

    instruction: Instruction
    active: Data
    operands: list[Elements[Array]]
    result: Elements[Array]
    moment: int  # the length of the run's path by then
    sources: Data | None = None  # of a read from other lanes
    absent: Data | None = None  # the lanes whose source is not there


class BlockRun(MaskedExecution[Array]):
    """Runs on construction. That all threads keep in step is one schedule of many, if there are no races.

    `junk` gives, for a read, what each block gets from an absent lane. A run `after` another finds the same
    memory. `fuel` bounds the instructions that loops repeat. Only the `needed` ones run, which must include
    each write that a needed load may see.
    """

    wave: BlockWaves

    def __init__(
        self,
        program: Program,
        requirements: Sequence[Requirement],
        blocks: Sequence[Sample],
        *,
        fuel: int,
        junk: Mapping[Instruction, Sequence[int]] | None = None,
        after: BlockRun | None = None,
        needed: Container[Value] | None = None,
        doubts_outside: bool = False,
        observer: Callable[[BlockRun, Instruction, Elements[Array]], None] | None = None,
    ) -> None:
        self.requirements: dict[Instruction, list[Requirement]] = {}
        for requirement in requirements:
            self.requirements.setdefault(requirement.instruction, []).append(requirement)
        self.visits: list[Visit] = []
        self.writes: list[Visit] = []
        self.path: list[tuple[Block, Data]] = []
        self.executed, self._junk, self._observer = 0, junk or {}, observer
        self._most_executed = fuel + len(program.flow.position)
        with np.errstate(all="ignore"):
            favourites = (after.program if after else program).sought_words
            wave = BlockWaves(program.launch, blocks, favourites, after.wave.unwritten if after else None)
            self.arguments = wave.samples.passed_to(program.function, np.arange(wave.shape[1]))
            super().__init__(wave, program, self.arguments)
            self.needed, self.operations = needed, dict(program.operations)
            for instruction, operation in program.operations.items():
                if instruction in self.requirements:
                    self.operations[instruction] = replace(operation, run=partial(self._visit, operation))
                elif instruction.opcode in ("store", "atomicrmw", "cmpxchg"):
                    self.operations[instruction] = replace(operation, run=partial(self._write, operation))
            wave.doubted = program.operations if doubts_outside else ()
            named = {it.name: self.arguments[it.index] for it in program.function.arguments}
            fits = wave.geometry.fits(wave.launch) & holds(wave, named)
            self._refused = ~wave.in_any_lane(fits.data & wave.existing.data) & (wave.existing_lanes != 0)
            wave.stop(self._refused)
            self.run(wave.existing)

    @property
    def intended(self) -> Data:
        """For each block: its launch is allowed, and it broke no promise and did not abort."""
        broken = self._refused[:, 0].copy()
        broken[[row for row, (_, cause) in self.wave.faults.items() if cause in BROKEN_PROMISES]] = True
        return ~self.wave.by_block(broken)

    @property
    def finished(self) -> Data:
        return ~self.wave.by_block(~self.wave.running[:, 0])

    def value(self, value: Value) -> Elements[Array]:
        if isinstance(value, Instruction) and value.block and value not in self.values:  # it is not needed
            return [self.wave.unknown(leaf.bits, self.wave.active) for leaf in value.type.leaves or ()]
        return super().value(value)

    def running(self, mask: Array) -> Array | None:
        return self.wave.surely_running(mask)

    def repeats(self, loop: Loop, trips: int, mask: Array) -> bool:
        # No one loop may take all the fuel, since most sites come after one.
        if trips > 1 and (self.executed > self._most_executed or trips > _MAX_TRIPS):
            self.wave.stop(self.wave.in_any_lane(mask.data))
            return False
        return True

    def computed(self, instruction: Instruction, elements: Elements[Array]) -> None:
        self.executed += 1
        if instruction.block and instruction is instruction.block.terminator:
            self.path.append((instruction.block, self._active))
        elif instruction.callee and aborts(instruction):
            self._refused = self._refused | self.wave.waves_where(np.True_)
            self.wave.stop(self._refused)
        if self._observer:
            self._observer(self, instruction, elements)

    @property
    def _active(self) -> Data:
        return self.wave.active.data & self.wave.running

    def _write(
        self, operation: Operation, wave: Wave[Array], write: Instruction, operands: list[Elements[Array]]
    ) -> Elements[Array]:
        result = operation.run(wave, write, operands)
        position = int(write.opcode == "store")
        address = flat_address(
            operands[position][0].bits, write.operands[position].type.space, wave.geometry.lane
        )
        pointer = write.operands[position]
        if result and any(it.type.space == SHARED for it in origins(pointer) or [pointer]):
            # Only the block writes there, so not every answer is possible.
            result = [self.wave.unknown(it.bits.width, wave.active) for it in result]
        written = [[Scalar(address)], operands[1 - position]]
        self.writes.append(Visit(write, self._active, written, result, len(self.path)))
        return result

    def _visit(
        self, operation: Operation, _: Wave[Array], site: Instruction, operands: list[Elements[Array]]
    ) -> Elements[Array]:
        wave, kinds = self.wave, {it.kind for it in self.requirements[site]}
        active, sources, absent = self._active, None, None
        if kinds & BLOCK_BARRIERS and reduction_of(site):
            result = self._votes_of_the_block(site, operands[-1][0].bits)
        else:
            # Unless there is another to meet, the members that are not here give nothing.
            wave.entered = wave.existing if self._may_meet_another(site) else wave.active
            try:
                result = operation.run(wave, site, operands)
            except UnmodelledError as error:
                result = wave.unmodelled(site, operands, str(error))
            finally:
                wave.entered = wave.existing
        if self._may_wait_for_a_later_branch(site, kinds):
            for space in (SHARED, GLOBAL):
                wave.clobber(space, wave.active.data)
        if Kind.LANE_READ in kinds:
            sources, absent = self._absent_sources(site, operands)
        if absent is not None and np.count_nonzero(absent):
            junk = np.array(self._junk.get(site, [NO_JUNK] * len(wave.blocks)), np.uint64)[wave.owner, None]
            count = len(result) - (site.type.kind == "struct")
            result = [*(_with_junk(it, absent, junk) for it in result[:count]), *result[count:]]
        self.visits.append(Visit(site, active, operands, result, len(self.path), sources, absent))
        return result

    def _votes_of_the_block(self, barrier: Instruction, vote: Array) -> Elements[Array]:
        wave, active = self.wave, self.wave.active.data

        def total(flags: Data) -> Data:
            return wave.over_blocks(wave.everywhere(flags).sum(axis=1), np.add)[:, None]

        ayes, voters = total(vote.ne(0).data & active), total(active)
        result = {"popc": ayes, "or": ayes > 0, "and": ayes == voters}[reduction_of(barrier)]
        strange = either(vote.doubt, vote.data > 1 if is_a_library_reduction(barrier) else np.False_)
        unsure = total(strange & active) + (voters != total(wave.existing.data)) > 0
        doubt = unsure & wave.active.data if np.count_nonzero(unsure & active) else None
        return [Scalar(Array.wrap(result.astype(np.uint64), barrier.type.bits, doubt))]

    def _may_wait_for_a_later_branch(self, site: Instruction, kinds: set[Kind]) -> bool:
        """This run goes on past it, before the threads that it waits for have written anything."""
        flow, block = self.program.flow, site.block
        assert block
        partners = {Kind.LOOSE_BARRIER, *COUNTED}
        if Kind.MEMBERS in kinds and self.program.launch.independent_threads:
            partners = {Kind.MEMBERS}
        return bool(kinds & partners) and any(
            other.block
            and flow.index[other.block] > flow.index[block]
            and not flow.leads(block, other.block)
            and any(it.kind in partners for it in its)
            for other, its in self.requirements.items()
        )

    def _may_meet_another(self, site: Instruction) -> bool:
        flow, block = self.program.flow, site.block
        assert block
        if self.wave.active.data.sum() == (self.wave.existing.data & self.wave.running).sum():
            return False
        return self.program.launch.independent_threads and any(
            other.block
            and not (flow.leads(block, other.block) or flow.leads(other.block, block))
            and name_of_operation(other) == name_of_operation(site)
            for other in self.requirements
        )

    def _absent_sources(
        self, read: Instruction, operands: list[Elements[Array]]
    ) -> tuple[Data | None, Data | None]:
        wave = self.wave
        try:
            source = lane_source(wave.geometry, read, operands.__getitem__)
        except UnmodelledError:
            return None, None
        there = wave.at(wave.existing if self._may_meet_another(read) else wave.active, source.lane)
        if source.members:
            there &= source.members.bit(source.lane)
        absent = source.reads & ~there
        sure = absent.data if absent.doubt is None else absent.data & ~absent.doubt
        return wave.everywhere(source.lane.data), sure & self._active


def _with_junk(element: Scalar[Array], absent: Data, junk: Data) -> Scalar[Array]:
    bits, poison = element
    chosen = Array(absent, 1).choose(Array.wrap(junk | junk << np.uint64(32), bits.width), bits)
    return Scalar(chosen, poison and poison & Array(~absent, 1))
