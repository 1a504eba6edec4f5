"""The instructions that decide who comes to each site, and with what."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from uniprove.ir.graph import closure
from uniprove.ir.model import Instruction, Value
from uniprove.ir.types import CONSTANT, FLAT, GLOBAL, PRIVATE, SHARED
from uniprove.semantics.effects import State
from uniprove.semantics.markers import ASSUME
from uniprove.semantics.program import Program
from uniprove.semantics.requirements import Kind, Requirement, aborts

_APART = frozenset({GLOBAL, SHARED, PRIVATE})


def bearing_on_sites(program: Program, requirements: Sequence[Requirement]) -> set[Value]:
    writers: dict[int, list[Instruction]] = {}
    for instruction, operation in program.operations.items():
        if operation.effects.writes & (State.MEMORY | State.CODE):
            for space in {it.type.space for it in instruction.operands if it.type.kind == "pointer"}:
                writers.setdefault(space if space in _APART else FLAT, []).append(instruction)

    def sources(value: Value) -> Iterator[Value]:
        if isinstance(value, Instruction):
            yield from value.operands
            if value.opcode == "load" and (space := value.operands[0].type.space) != CONSTANT:
                for written in (space, FLAT) if space in _APART else list(writers):
                    yield from writers.pop(written, ())

    # What a shuffle moves has no bearing on it, unless its result has on something else.
    moved = {it.instruction: it.positions for it in requirements if it.kind is Kind.LANE_READ}
    sites = [it.instruction for it in requirements]
    operands = (it for site in sites for n, it in enumerate(site.operands) if n not in moved.get(site, ()))
    promises = (it for it, row in program.operations.items() if row is ASSUME or (it.callee and aborts(it)))
    branches = (block.terminator for block in program.flow.order)
    return {*sites, *closure([*operands, *promises, *branches], sources)}
