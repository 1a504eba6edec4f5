"""Guessing which atomics of a target one lane makes for all, and what the others would pass and get."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from uniprove.ir.graph import closure
from uniprove.ir.model import Argument, Block, Constant, Instruction, Value
from uniprove.prover.atomics.region import Aggregation, branch_around
from uniprove.semantics.atomics import fold_of
from uniprove.semantics.effects import State
from uniprove.semantics.program import Program
from uniprove.semantics.table import name_of_callee

_MAX_FOLLOWED, _MAX_OPERANDS, _MAX_RESULTS = 200, 3, 4
_CASTS = ("bitcast", "zext", "trunc", "phi")


def atomics_of(program: Program) -> list[Instruction]:
    return [instruction for instruction in program.flow.position if fold_of(instruction)]


def may_aggregate(source: Program, target: Program) -> bool:
    """Whether the target has more atomics that some lanes skip, or looks across lanes more often."""
    before, after = (sum(bool(branch_around(p, it)) for it in atomics_of(p)) for p in (source, target))
    return after > before or (after > 0 and len(_crossings(target)) > len(_crossings(source)))


def elects_more(source: Program, target: Program) -> bool:
    """Whether new looks across lanes decide which lanes make an atomic, and no copying explains that."""

    def updates(program: Program) -> list[Block]:
        """Those of floats and of buffers too."""
        writers = (i for i, row in program.operations.items() if State.MEMORY in row.effects.writes)
        return [i.block for i in writers if i.block and i.name and (i.is_intrinsic or not i.callee)]

    def elected(program: Program) -> int:
        voted = program.downstream(_crossings(program), lambda user: True)
        deciders = (program.flow.control_dependences.get(block, ()) for block in updates(program))
        return sum(any(not voted.isdisjoint(it.terminator.operands) for it in blocks) for blocks in deciders)

    return (
        len(_crossings(target)) > len(_crossings(source))
        and len(updates(target)) <= len(updates(source))
        and elected(target) > elected(source)
    )


def _crossings(program: Program) -> list[Instruction]:
    return [instruction for instruction, row in program.operations.items() if row.effects.crosses_lanes]


def aggregations(source: Program, target: Program, atomic: Instruction) -> Iterator[Aggregation]:
    """The likeliest first."""
    if branch_around(target, atomic):
        results = _results(target, atomic) or [None]
        for operand in _operands(source, target, atomic):
            yield from (Aggregation(atomic, operand, result) for result in results)


def _look(value: Value, depth: int) -> object:
    """Alike for a value of the source and its counterpart, whose names may differ."""
    if isinstance(value, Instruction):
        operands = value.operands if depth and value.opcode != "phi" else ()
        return value.opcode, name_of_callee(value), tuple(_look(it, depth - 1) for it in operands)
    return (
        value.index
        if isinstance(value, Argument)
        else value.elements
        if isinstance(value, Constant)
        else None
    )


def _operands(source: Program, target: Program, atomic: Instruction) -> list[Value]:
    """What the atomic's operand is made from, if it looks like the operand of an atomic of the source."""

    def made_from(value: Value) -> list[Value]:
        return value.operands if isinstance(value, Instruction) and value is not atomic else []

    alike = [
        old for old in atomics_of(source) if (old.predicate, old.type) == (atomic.predicate, atomic.type)
    ]
    place = atomics_of(target).index(atomic)
    alike.sort(key=lambda old: abs(atomics_of(source).index(old) - place))
    found = [
        it for it in islice(closure([atomic.operands[1]], made_from), _MAX_FOLLOWED) if it.type == atomic.type
    ]
    operands: dict[Value, None] = {}
    for passed in (old.operands[1] for old in alike):
        if isinstance(passed, Constant):
            operands[passed] = None
        else:
            for depth in (4, 1, 0):
                operands |= dict.fromkeys(it for it in found if _look(it, depth) == _look(passed, depth))
    return list(operands)[:_MAX_OPERANDS]


def _results(target: Program, atomic: Instruction) -> list[Instruction | None]:
    """The values through which alone the rest of the function sees the result, once it is broadcast."""
    flow, is_broadcast = target.flow, False
    found: list[Instruction | None] = []
    pending = set(flow.users.get(atomic, ()))
    for _ in range(_MAX_FOLLOWED):
        if not pending:
            return []  # nothing but dead code uses it
        value = min(pending, key=flow.position.__getitem__)
        pending.remove(value)
        row = target.operations.get(value)
        if row is None or not row.effects.pure:
            break
        if is_broadcast and not pending and value.type == atomic.type and value.opcode not in _CASTS:
            found.append(value)
        is_broadcast |= row.effects.crosses_lanes
        pending.update(flow.users.get(value, ()))
    return found[:_MAX_RESULTS]
