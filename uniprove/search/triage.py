"""Which open values of a large function are worth the solver's time. A wrong guess only costs a proof."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from uniprove.interpreter.differences import Watch
from uniprove.interpreter.runs import Run, UnguardedRun
from uniprove.ir.graph import closure
from uniprove.ir.model import Block, Constant, Instruction, Value, is_local
from uniprove.prover.dataflow import Dataflow
from uniprove.search.budgets import Budget
from uniprove.search.evidence import Evidence
from uniprove.semantics import floats
from uniprove.semantics.wave import Elements, Scalar
from uniprove.terms.arrays import Array

DROPS_BITS = frozenset({"lshr", "ashr", "udiv", "sdiv"})
_COARSENS = DROPS_BITS | {"and"}
_MOVES = frozenset({"freeze", "copy", "extractelement", "extractvalue", "shufflevector", "insertelement"})

_KEEPS_DIFFERENCES = frozenset({"add", "sub", "xor", "zext", "sext", "getelementptr", "bitcast", "copy"})
_FLOAT_OPERATIONS = frozenset(floats.OPERATIONS.values())

_WAVE_BOUNDS = frozenset(bound - below for bound in range(32, 1025, 32) for below in (0, 1))
_NEAR_BLOCKS = 3
_THIN_WAVES, _WHOLE_WAVES = 32, 8


def from_thread_ids(settled: Dataflow) -> set[Instruction]:
    """Integers whose divergence comes from ids alone, and so has a pattern that arithmetic can undo."""
    program, divergent = settled.groundwork.program, settled.divergent
    if not program.launch.packed:
        return set()
    pure = (instruction for instruction, operation in program.operations.items() if operation.effects.pure)
    found = {i for i in pure if i in divergent and i.type.kind in ("int", "pointer")}
    others, users = (value for value in divergent if value not in found), program.flow.users
    return found.difference(closure(others, lambda value: found.intersection(users.get(value, ()))))


def _element_sources(instruction: Instruction, position: int) -> list[tuple[Value, int]]:
    """The operands' elements from which one element of a result comes."""
    operands, last = instruction.operands, instruction.operands[-1] if instruction.operands else None
    indices = last.elements if isinstance(last, Constant) else ()
    if instruction.opcode == "extractelement" and indices and isinstance(indices[0], int):
        return [(operands[0], indices[0])]
    if instruction.opcode == "insertelement" and indices:
        return [(operands[1], 0) if indices[0] == position else (operands[0], position)]
    if instruction.opcode == "shufflevector" and position < len(indices):
        chosen, count = indices[position], operands[0].type.count
        return [(operands[chosen >= count], chosen % count)] if isinstance(chosen, int) else []
    return [(operand, position if operand.type.count else 0) for operand in operands]


def may_stop_divergence(settled: Dataflow, instruction: Instruction) -> bool:
    """By its form alone. Most arithmetic hands on whatever difference one operand has."""
    differing = [operand for operand in instruction.operands if operand in settled.divergent]
    keeps_it = instruction.opcode in _KEEPS_DIFFERENCES and len(differing) == 1
    return bool(instruction.name or instruction.blocks) and not keeps_it


class Triage:
    def __init__(self, settled: Dataflow, evidence: Evidence, budget: Budget) -> None:
        self._program, self._flow, self._evidence = evidence.program, evidence.program.flow, evidence
        self._settled, self._divergent = settled, settled.divergent
        self.from_ids = from_thread_ids(settled)
        self._patterned = self._integers() if budget.proves_integers else self.from_ids

    def examine(self, values: Iterable[Instruction]) -> None:
        """Run some values without their guards, which `is_promising` goes by."""
        _find_unguarded_differences(self._evidence, filter(self._is_candidate, values))

    def possible_roots(self) -> Iterator[Instruction]:
        """All that may become a candidate, or turn out to run in one lane only."""
        for value in self._patterned:
            may_hide_lanes = self._may_hide_lanes(value) and may_stop_divergence(self._settled, value)
            if may_hide_lanes or self._is_behind_id_test(value.block):
                yield value

    def _integers(self) -> set[Instruction]:
        """Those whose divergence has not come through floats, of which the solver knows nothing."""
        found = {i for i in self._divergent if isinstance(i, Instruction) and i.block}
        of_floats = (i for i in found if self._program.operations.get(i) in _FLOAT_OPERATIONS)
        found -= self._program.downstream(of_floats, lambda user: True)
        return {i for i in found if i.type.kind in ("int", "pointer")}

    def looks_like_a_wave_id(self, instruction: Instruction) -> bool:
        amount = instruction.operands[-1] if instruction.opcode in ("lshr", "ashr") else None
        return isinstance(amount, Constant) and amount.elements[0] in (5, 6) and instruction in self.from_ids

    def may_run_alone(self, instruction: Instruction) -> bool:
        is_hinted = instruction.block in self._evidence.reached or self.looks_like_a_wave_id(instruction)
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
        if instruction.opcode == "freeze" and instruction.operands[0] not in self._divergent:
            return True
        scaled = (
            isinstance(v, Instruction) and v.opcode in ("shl", "mul", "and") for v in instruction.operands
        )
        if instruction.opcode == "icmp":
            is_visited = instruction.block in self._evidence.visitors
            return is_visited and instruction in self.from_ids and any(scaled)
        return instruction.opcode in _MOVES and self._may_take_uniform_elements(instruction)

    def _may_take_uniform_elements(self, move: Instruction) -> bool:
        """Whether none of its elements comes from a divergent scalar, or from memory."""
        pending: list[tuple[Value, int]] = [(move, position) for position in range(move.type.count or 1)]
        seen, operations = set(pending), self._program.operations
        while pending:
            value, position = pending.pop()
            if value not in self._divergent or not is_local(value):
                continue
            if not isinstance(value, Instruction) or not operations[value].effects.pure:
                return False
            if not value.type.members and (value.opcode not in _MOVES or value in self._evidence.witnesses):
                return False
            sources = set(_element_sources(value, position)) - seen
            pending += sources
            seen |= sources
        return True

    def _is_candidate(self, instruction: Instruction) -> bool:
        """Where no sample has come, nothing hints that a value is uniform but its own form."""
        hinted = instruction.block in self._evidence.visitors or self._drops_lane_bits(instruction)
        return hinted and self._may_hide_lanes(instruction) and instruction in self._patterned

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
        operand = instruction.operands[-1] if instruction.operands else None
        number = operand.elements[0] if isinstance(operand, Constant) else None
        if not isinstance(number, int):
            return instruction.opcode in ("udiv", "sdiv")
        return (
            number >= 5
            if instruction.opcode in ("lshr", "ashr")
            else instruction.opcode in _COARSENS and number % 32 == 0
        )

    def _is_behind_id_test(self, block: Block | None) -> bool:
        """Whether a test such as `id == 0` or `row == n` comes shortly before a block."""
        for _ in range(_NEAR_BLOCKS):
            block = block and self._flow.idom.get(block)
            for test in block.terminator.operands[:1] if block else ():
                if test in self.from_ids and isinstance(test, Instruction) and test.predicate in ("eq", "ne"):
                    return True
        return False


def _find_unguarded_differences(evidence: Evidence, among: Iterable[Instruction]) -> None:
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
    if any(program.operations[i].effects.crosses_lanes for i in needed & evidence.cross_lane.sources):
        batch, lanes = batch[:_WHOLE_WAVES], None
    UnguardedRun(program, batch, observer=observe, lanes=lanes, needed=needed)
    found = dict(watch.differing(np.ones(len(batch), bool)))
    evidence.unguarded_differences.update(found)
    # What exposed a value without its guards often does so with them, where those let lanes through.
    if exposed := {i: row for i, row in found.items() if i.opcode != "icmp" and i.block in evidence.visitors}:
        rows = list(dict.fromkeys(exposed.values()))[:_WHOLE_WAVES]
        evidence.run(batch.take(rows), evidence.slicing.needed(exposed), fuel=0)
