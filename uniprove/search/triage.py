"""Which open values of a large function are worth the solver's time. A wrong guess only costs a proof."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from uniprove.interpreter.differences import Watch
from uniprove.interpreter.runs import Run, UnguardedRun
from uniprove.ir.model import Block, Constant, Instruction, Value, number_of
from uniprove.prover.dataflow import Dataflow
from uniprove.search.budgets import Budget
from uniprove.search.evidence import Evidence
from uniprove.search.lineage import (
    MOVES,
    Elementwise,
    cancelling,
    from_thread_ids,
    is_a_size,
    is_same_along_z,
    plain_integers,
)
from uniprove.semantics.markers import ASSUME
from uniprove.semantics.wave import Elements, Scalar
from uniprove.terms.arrays import Array

DROPS_BITS = frozenset({"lshr", "ashr", "udiv", "sdiv"})
MAY_SHED_DIVERGENCE = MOVES | {"icmp"}
_COARSENS = DROPS_BITS | {"and", "or"}

_KEEPS_DIFFERENCES = frozenset({"add", "sub", "xor", "zext", "sext", "getelementptr", "bitcast", "copy"})

_WAVE_BOUNDS = frozenset(bound - below for bound in range(32, 1025, 32) for below in (0, 1))
_LANE_BITS, _NEAR_BLOCKS = 5, 3
_THIN_WAVES, _WHOLE_WAVES = 32, 8


def first_lone_block(evidence: Evidence, block: Block) -> Block:
    """The block, or a dominator that no sample has shown two lanes in."""
    flow = evidence.program.flow
    while (above := flow.idom.get(block)) and above not in evidence.visitors:
        if any(flow.left(above, block)):
            break  # lanes that were alone on different trips meet here
        block = above
    return block


class Triage:
    def __init__(self, settled: Dataflow, evidence: Evidence, budget: Budget) -> None:
        self._program, self._flow, self._evidence = evidence.program, evidence.program.flow, evidence
        self._settled, self._divergent = settled, settled.divergent
        self._budget, self._elements = budget, Elementwise(settled, evidence.witnesses)
        self.from_ids = from_thread_ids(settled)
        launch = self._program.launch
        self._is_shape_open = not (launch.blocks or launch.assumptions or ASSUME in self._program.rows)

    @cached_property
    def _patterned(self) -> set[Instruction]:
        return plain_integers(self._settled) if self._budget.proves_integers else self.from_ids

    @cached_property
    def _cancelling(self) -> set[Instruction]:
        return set(cancelling(self._settled, self._patterned))

    def examine(self, values: Iterable[Instruction], *, witnesses: bool) -> None:
        """Run some values without their guards, which `is_promising` goes by."""
        candidates = filter(self._is_candidate, values)
        _find_unguarded_differences(self._evidence, candidates, lambda it: witnesses or self.is_promising(it))

    def possible_roots(self) -> set[Instruction]:
        """All that may become a candidate, or turn out to run in one lane only."""
        patterned = self._patterned
        if self._is_shape_open:
            found = {*self._cancelling, *filter(self._may_coarsen_any_shape, patterned)}
        else:
            found = set(filter(self._may_stop_divergence, patterned))
        found = set(filter(self._may_hide_lanes, found))
        for block in filter(self._is_behind_id_test, self._flow.order if self._testing_ids else ()):
            found.update(it for it in block.instructions if it in patterned or self._decides_a_branch(it))
        return found

    def _may_stop_divergence(self, instruction: Instruction) -> bool:
        """By its form alone. Most arithmetic hands on whatever difference one operand has."""
        differing = [operand for operand in instruction.operands if operand in self._divergent]
        return not (instruction.opcode in _KEEPS_DIFFERENCES and len(differing) == 1)

    def _may_coarsen_any_shape(self, instruction: Instruction) -> bool:
        if instruction.opcode in ("phi", "select"):  # the same value may come by each way
            return self._divergent.keys().isdisjoint(instruction.operands[instruction.opcode == "select" :])
        if instruction.opcode == "icmp":
            return not is_same_along_z(instruction, self.from_ids)
        if instruction.opcode not in _COARSENS or not self._drops_lane_bits(instruction):
            return False
        value, other = instruction.operands
        if (number := number_of(other)) is None:
            return is_a_size(other)
        # In some shape a wave holds the end of one row and the start of the next.
        step = 1 << min(number, 64) if instruction.opcode in ("lshr", "ashr") else number & -number
        is_of_a_row = instruction in self.from_ids and is_same_along_z(value, self.from_ids)
        return not is_of_a_row or step >= self._program.launch.max_threads or instruction.opcode == "or"

    def looks_like_a_wave_id(self, instruction: Instruction) -> bool:
        amount = instruction.operands[-1] if instruction.opcode in ("lshr", "ashr") else None
        return isinstance(amount, Constant) and amount.elements[0] in (5, 6) and instruction in self.from_ids

    def may_run_alone(self, instruction: Instruction) -> bool:
        is_hinted = instruction.block in self._evidence.reached or self.looks_like_a_wave_id(instruction)
        is_hinted = is_hinted or self._decides_a_branch(instruction)
        return is_hinted and self._is_behind_id_test(instruction.block)

    def is_promising(self, instruction: Instruction) -> bool:
        if not self._is_candidate(instruction):
            return False
        if instruction not in self._evidence.unguarded_differences:
            return True
        # Lanes differ in it if guards are ignored, so only a guard can make it uniform.
        block = instruction.block
        return (
            instruction.opcode in DROPS_BITS
            and block in self._evidence.visitors
            and self._is_behind_id_test(block)
        )

    def may_shed_divergence(self, instruction: Instruction) -> bool:
        """Whether its terms may well show it uniform, which takes no solver."""
        if instruction.opcode == "icmp":
            is_visited = instruction.block in self._evidence.visitors
            is_plain = (
                is_visited and instruction in self.from_ids and any(map(_is_scaled, instruction.operands))
            )
            return is_plain and not (self._is_shape_open and is_same_along_z(instruction, self.from_ids))
        if instruction.opcode == "freeze" and instruction.operands[0] not in self._divergent:
            return True
        return instruction.opcode in MOVES and self._elements.may_be_uniform(instruction)

    def _is_candidate(self, instruction: Instruction) -> bool:
        """Where no sample has come, nothing hints that a value is uniform but its own form."""
        hinted = instruction.block in self._evidence.visitors or self._drops_lane_bits(instruction)
        if not (hinted and self._may_hide_lanes(instruction) and instruction in self._patterned):
            return False
        return (
            self._budget.proves_integers
            or not self._is_shape_open
            or self._may_coarsen_any_shape(instruction)
            or self._is_behind_id_test(instruction.block)
            or instruction in self._cancelling
        )

    @staticmethod
    def _may_hide_lanes(instruction: Instruction) -> bool:
        if instruction.opcode == "icmp":
            # Samples often miss any other threshold, and then it would cost a query.
            bound = instruction.operands[1]
            return isinstance(bound, Constant) and bound.elements[0] in _WAVE_BOUNDS
        return not (
            instruction.opcode in ("select", "phi") and instruction.type.bits == 1
        )  # it joins such tests

    @staticmethod
    def _drops_lane_bits(instruction: Instruction) -> bool:
        opcode = instruction.opcode
        number = number_of(instruction.operands[1]) if opcode in _COARSENS else None
        if number is None:
            return opcode in ("udiv", "sdiv")
        if opcode in ("lshr", "ashr"):
            shifted = instruction.operands[0]
            only_extends = isinstance(shifted, Instruction) and shifted.opcode == "shl"
            return number % 32 >= _LANE_BITS and not only_extends  # a wide word's low half is often padding
        return number.bit_count() >= _LANE_BITS if opcode == "or" else number % (1 << _LANE_BITS) == 0

    def _is_behind_id_test(self, block: Block | None) -> bool:
        """Whether a test such as `id == 0` or `row == n` comes shortly before a block."""
        for _ in range(_NEAR_BLOCKS):
            block = block and self._flow.idom.get(block)
            if block in self._testing_ids:
                return True
        return False

    @cached_property
    def _testing_ids(self) -> set[Block]:
        return {it for it in self._flow.order if any(map(self._tests_an_id, it.terminator.operands[:1]))}

    def _tests_an_id(self, condition: Value) -> bool:
        """By itself, or as one side of a conjunction."""
        if not isinstance(condition, Instruction):
            return False
        tests = condition.operands if condition.opcode in ("and", "select") else [condition]
        return any(
            isinstance(test, Instruction)
            and test.predicate in ("eq", "ne")
            and test in self.from_ids
            and not (self._is_shape_open and is_same_along_z(test, self.from_ids))
            for test in tests
        )

    def _decides_a_branch(self, test: Instruction) -> bool:
        return bool(test.block and test in self._divergent and test in test.block.terminator.operands)


def _is_scaled(value: Value) -> bool:
    return isinstance(value, Instruction) and value.opcode in ("shl", "mul", "and")


def _find_unguarded_differences(
    evidence: Evidence, among: Iterable[Instruction], wants_witness: Callable[[Instruction], bool]
) -> None:
    """Run values without their guards. If lanes differ then, a proof would have to use a guard."""
    program, watch = evidence.program, Watch(among, enough=1)
    size = program.launch.waves[-1]
    lane_bits = size.bit_length() - 1

    def observe(run: Run, instruction: Instruction, elements: Elements[Array]) -> None:
        if instruction in watch.watched and any(element.bits.doubt is not None for element in elements):
            evidence.unguarded_differences.add(instruction)
        elif instruction in watch.watched and instruction.opcode == "icmp":
            # A threshold is rarely hit by chance. Only whole, aligned waves can miss it for sure.
            compared = [bits for operand in instruction.operands for bits, _ in run.value(operand)]
            elements = [Scalar(bits >> min(lane_bits, bits.width - 1)) for bits in compared]
        watch(run, instruction, elements)

    if not watch.watched or not (batch := evidence.sampler.draw(size, _THIN_WAVES)):
        return
    needed, lanes = evidence.slicing.operands(watch.watched), evidence.sampler.few_lanes(size)
    if any(program.operations[i].effects.crosses_lanes for i in needed & evidence.needs_the_wave):
        batch, lanes = batch[:_WHOLE_WAVES], None
    UnguardedRun(program, batch, observer=observe, lanes=lanes, needed=needed)
    found = dict(watch.differing(np.ones(len(batch), bool)))
    evidence.unguarded_differences.update(found)
    # What exposed a value without its guards often does so with them, where those let lanes through.
    passed = (i for i in found if i.opcode != "icmp" and i.block in evidence.visitors)
    if exposed := {i: found[i] for i in filter(wants_witness, passed)}:
        rows = list(dict.fromkeys(exposed.values()))[:_WHOLE_WAVES]
        evidence.run(batch.take(rows), evidence.slicing.needed(exposed), fuel=0)
