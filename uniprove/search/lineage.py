"""Where the divergence of a value comes from, and so whether anything could undo it."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterator
from itertools import islice
from typing import TypeGuard

from uniprove.interpreter.shapes import has_whole_waves
from uniprove.ir.graph import closure
from uniprove.ir.model import Argument, Constant, Instruction, Value, is_local, number_of
from uniprove.prover.dataflow import Dataflow
from uniprove.semantics import floats
from uniprove.semantics.launch_reads import thread_axes
from uniprove.semantics.program import Program

MOVES = frozenset({"freeze", "copy", "extractelement", "extractvalue", "shufflevector", "insertelement"})

_MAY_NEGATE = frozenset({"sub", "xor", "mul"})
_FLOAT_OPERATIONS = frozenset(floats.OPERATIONS.values())
_MAX_SHUFFLES_IN_A_ROW, _MAX_STEPS_IN_A_SIZE = 3, 32
_STEPS_AFTER_A_SHUFFLE = 12  # enough to join the pieces of a wide value, combine it, and pass it on
_ANY_ID, _SOURCES = 1, 59  # a set of sources is a number: the ids share one bit, and the others these many

_Element = tuple[Value, int]


def from_thread_ids(settled: Dataflow) -> set[Instruction]:
    """Integers whose divergence comes from ids alone, and so has a pattern that arithmetic can undo."""
    program, divergent = settled.groundwork.program, settled.divergent
    if not program.launch.packed:
        return set()
    pure = {row for row in program.rows if row.effects.pure}
    found = {
        i
        for i, row in program.operations.items()
        if i.type.kind in ("int", "pointer") and row in pure and i in divergent
    }
    foreign = divergent.keys() - found
    mixed = (i for i in found if not foreign.isdisjoint(i.operands))
    return found.difference(program.downstream(mixed, found.__contains__))


def plain_integers(settled: Dataflow) -> set[Instruction]:
    """Those whose divergence has not come through floats, of which the solver knows nothing, or shuffles."""
    program = settled.groundwork.program
    found = {i for i in settled.divergent if isinstance(i, Instruction) and i.block}
    of_floats = (i for i in found if program.operations.get(i) in _FLOAT_OPERATIONS)
    found -= program.downstream(of_floats, lambda user: True)
    return {i for i in found - _deeply_shuffled(settled) if i.type.kind in ("int", "pointer")}


def cancelling(settled: Dataflow, among: Collection[Instruction]) -> Iterator[Instruction]:
    """Those in which a source of divergence that was added meets itself subtracted, as in `id - id % 64`."""
    if not any(it.opcode in _MAY_NEGATE and (_negates(it, 0) or _negates(it, 1)) for it in among):
        return
    signed: dict[Value, tuple[int, int]] = {}
    for number, value in enumerate(settled.divergent):
        if value not in among or not isinstance(value, Instruction):
            signed[value] = 2 << number % _SOURCES, 0
            continue
        added = subtracted = met = 0
        for position, operand in enumerate(value.operands):
            if operand in signed:
                plus, minus = signed[operand][::-1] if _negates(value, position) else signed[operand]
                met |= added & minus | subtracted & plus
                added, subtracted = added | plus, subtracted | minus
        signed[value] = (added, subtracted) if added or subtracted else (_ANY_ID, 0)
        if met:
            yield value


def _negates(instruction: Instruction, position: int) -> bool:
    if instruction.opcode not in _MAY_NEGATE:
        return False
    constant = number_of(instruction.operands[1])
    if constant is None or instruction.opcode == "sub":
        return position == 1 and instruction.opcode != "mul"
    return bool(constant >> instruction.type.bits - 1)


def is_same_along_z(value: Value, from_ids: Container[Value]) -> bool:
    """Whether it reads no ids but x and y, which two threads may share if the block's shape is open."""

    def inputs(user: Value) -> list[Value]:
        return [it for it in user.operands if it in from_ids] if isinstance(user, Instruction) else []

    sources = (
        it for it in closure([value], inputs) if isinstance(it, Instruction) and it.callee and not inputs(it)
    )
    return all(thread_axes(it) in ((0,), (1,)) for it in sources)


def is_a_size(value: Value) -> bool:
    """Whether it is made from the launch's sizes alone, and so may be a block's."""

    def operands(user: Value) -> list[Value]:
        return user.operands if isinstance(user, Instruction) else []

    made_of = list(islice(closure([value], operands), _MAX_STEPS_IN_A_SIZE + 1))
    return len(made_of) <= _MAX_STEPS_IN_A_SIZE and not any(isinstance(it, Argument) for it in made_of)


def divides_by_a_size(instruction: Instruction) -> bool:
    """As `global_id / blockDim.x` does, which gives the block's id back unless the product has wrapped."""
    divisors = instruction.operands[1:] if instruction.opcode == "udiv" else ()
    return any(not isinstance(it, Constant) and is_a_size(it) for it in divisors)


def _shuffles(program: Program) -> set[Instruction]:
    """What reads other lanes, and may give each lane something else."""
    rows = {row for row in program.rows if row.effects.crosses_lanes}
    crossing = (i for i, row in program.operations.items() if row in rows) if rows else ()
    return {i for i in crossing if program.follows(i) != []}


def _deeply_shuffled(settled: Dataflow) -> set[Instruction]:
    """Each shuffle in a row may double a value's terms, so the solver would only run out of budget."""
    program, depths = settled.groundwork.program, dict[Value, int]()
    shuffles = _shuffles(program)
    for value in filter(settled.divergent.__contains__, program.flow.position) if shuffles else ():
        depths[value] = (value in shuffles) + max((depths.get(it, 0) for it in value.operands), default=0)
    return {i for i, depth in depths.items() if depth > _MAX_SHUFFLES_IN_A_ROW and isinstance(i, Instruction)}


def after_exchanges(program: Program) -> set[Instruction]:
    """What is made shortly after a shuffle, and so may be a total that the whole wave holds."""
    latest, found = _shuffles(program), set[Instruction]()
    for _ in range(_STEPS_AFTER_A_SHUFFLE if latest and has_whole_waves(program.launch) else 0):
        latest = {user for value in latest for user in program.flow.users.get(value, ())} - found
        found |= latest
    return found


class Elementwise:
    """Which elements of a divergent vector or aggregate may yet be uniform."""

    def __init__(self, settled: Dataflow, differing: Container[Instruction]) -> None:
        self._divergent, self._operations = settled.divergent, settled.groundwork.program.operations
        self._differing = differing
        self._spoilt: set[_Element] = set()

    def may_be_uniform(self, move: Instruction) -> bool:
        """Whether none of its elements comes from a divergent scalar, or from memory."""
        if move.opcode in ("insertelement", "extractelement") and isinstance(move.operands[-1], Constant):
            moved = move.operands[move.opcode == "insertelement"]
            if moved in self._divergent and is_local(moved) and not self._is_made_of_elements(moved):
                return False  # a common case, which needs no walk
        pending: list[_Element] = [(move, position) for position in range(move.type.count or 1)]
        reached_from: dict[_Element, _Element | None] = dict.fromkeys(pending)
        while pending:
            element: _Element | None
            value, position = element = pending.pop()
            if element in self._spoilt or not self._is_made_of_elements(value):
                while element:
                    self._spoilt.add(element)
                    element = reached_from[element]
                return False
            for source in _element_sources(value, position):
                if source not in reached_from and source[0] in self._divergent and is_local(source[0]):
                    reached_from[source] = element
                    pending.append(source)
        return True

    def _is_made_of_elements(self, value: Value) -> TypeGuard[Instruction]:
        if not (isinstance(value, Instruction) and (row := self._operations.get(value)) and row.effects.pure):
            return False
        return bool(value.type.members) or (value.opcode in MOVES and value not in self._differing)


def _element_sources(instruction: Instruction, position: int) -> list[_Element]:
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
