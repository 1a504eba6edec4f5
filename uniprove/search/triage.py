"""Which open values of a large function are worth the solver's time. A wrong guess only costs a proof."""

from __future__ import annotations

from uniprove.ir.graph import closure
from uniprove.ir.model import Block, Constant, Instruction, Value, is_local
from uniprove.prover.dataflow import Dataflow
from uniprove.search.evidence import Evidence
from uniprove.search.unguarded import find_unguarded_differences
from uniprove.semantics.markers import UNMODELLED

DROPS_BITS = frozenset({"lshr", "ashr", "udiv", "sdiv"})
_COARSENS = DROPS_BITS | {"and"}
_MOVES = frozenset({"freeze", "copy", "extractelement", "extractvalue", "shufflevector", "insertelement"})

_WAVE_BOUNDS = frozenset(bound - below for bound in range(32, 1025, 32) for below in (0, 1))
_NEAR_BLOCKS = 3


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


class Triage:
    def __init__(self, settled: Dataflow, evidence: Evidence, examined: set[Instruction]) -> None:
        """`examined` holds the values that have been run without their guards already."""
        self._flow, self._evidence = evidence.program.flow, evidence
        self._divergent = settled.divergent
        self.from_ids = from_thread_ids(settled)
        find_unguarded_differences(evidence, filter(self._is_candidate, evidence.watched - examined))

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
        compares_ids = instruction.opcode == "icmp" and instruction in self.from_ids and any(scaled)
        if instruction.block not in self._evidence.visitors:
            return False
        return compares_ids or (instruction.opcode in _MOVES and self._may_take_uniform_elements(instruction))

    def _may_take_uniform_elements(self, move: Instruction) -> bool:
        """Whether none of its elements comes from a scalar that has been seen to differ, or from memory."""
        pending: list[tuple[Value, int]] = [(move, position) for position in range(move.type.count or 1)]
        seen, operations = set(pending), self._evidence.program.operations
        while pending:
            value, position = pending.pop()
            if value not in self._divergent or not is_local(value):
                continue
            if not isinstance(value, Instruction) or not operations.get(value, UNMODELLED).effects.pure:
                return False
            if not value.type.members and value in self._evidence.witnesses:
                return False
            sources = set(_element_sources(value, position)) - seen
            pending += sources
            seen |= sources
        return True

    def _is_candidate(self, instruction: Instruction) -> bool:
        """Where no sample has come, nothing hints that a value is uniform but its own form."""
        if instruction.opcode == "icmp":
            bound = instruction.operands[1]
            if not isinstance(bound, Constant) or bound.elements[0] not in _WAVE_BOUNDS:
                return False  # samples often miss a threshold, and then it would cost a query
        if instruction.opcode in ("select", "phi") and instruction.type.bits == 1:
            return False  # it joins such tests
        hinted = instruction.block in self._evidence.visitors or self._drops_lane_bits(instruction)
        return hinted and instruction in self.from_ids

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
