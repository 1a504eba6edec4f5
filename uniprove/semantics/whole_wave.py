"""Whole-wave mode: all lanes compute what `strict.wwm` is given, back to each `set.inactive`.

Only an operation that moves data between lanes can show the active ones what the others have computed. So
`prepare` gives each such move further operands, the inputs of all that it needs of the other lanes. It then
computes that again for itself, and to all else it is one more operation among the active lanes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from uniprove.ir.graph import closure, postorder
from uniprove.ir.launch import Launch
from uniprove.ir.model import Argument, Function, Instruction, Value, is_local
from uniprove.semantics.amdgpu.lanes import READ_LANE
from uniprove.semantics.amdgpu.modes import SET_INACTIVE, STRICT_WWM
from uniprove.semantics.attributes import Kind, attribute_named, is_noundef
from uniprove.semantics.cross_lane import fetch
from uniprove.semantics.effects import ACROSS_LANES, NONE, Scope, State
from uniprove.semantics.geometry import W
from uniprove.semantics.launch_reads import LAUNCH_READS
from uniprove.semantics.markers import PHI
from uniprove.semantics.operation import NO_OPERAND, Operation, describe
from uniprove.semantics.table import TABLE, execute, intrinsic, name_of_callee, operation_of
from uniprove.semantics.wave import Elements, Scalar, Wave, choose

_MARK = "in whole-wave mode:"
_SWITCHES = SET_INACTIVE, STRICT_WWM

# A vote or `readfirstlane` is not among them: LLVM folds those as if the inactive lanes stayed off.
_MOVE_NAMES = "readlane writelane permlane16 permlanex16 permlane64 update.dpp mov.dpp ds.swizzle ds.bpermute"
_MOVES = frozenset(TABLE[f"llvm.amdgcn.{name}"] for name in _MOVE_NAMES.split())


def is_marked(instruction: Instruction) -> bool:
    return instruction.predicate.startswith(_MARK)


def _own_operands(instruction: Instruction) -> Sequence[Value]:
    return instruction.operands[: instruction.indices[0]] if is_marked(instruction) else instruction.operands


def _needed_of_all_lanes(instruction: Instruction) -> Sequence[Value]:
    return _own_operands(instruction)[operation_of(instruction) is SET_INACTIVE :]


def _local(values: Iterable[Value]) -> Iterator[Instruction]:
    return (value for value in values if isinstance(value, Instruction) and value.block)


def _is_move(instruction: Instruction) -> bool:
    return operation_of(instruction) in _MOVES


def _is_repeatable(instruction: Instruction) -> bool:
    """Whether an inactive lane's result follows from its operands."""
    row = operation_of(instruction)
    if row in LAUNCH_READS:
        return row.scope in (Scope.WAVE, Scope.BLOCK)  # a lane that was never launched has no ids
    return row is SET_INACTIVE or row in _MOVES or (row.effects == NONE and row is not PHI)


class _Network(NamedTuple):
    """What all lanes compute for a move, which is the last step."""

    steps: list[Instruction]
    inputs: list[Value]

    @staticmethod
    def of(move: Instruction) -> _Network:
        steps = postorder([move], lambda step: filter(_is_repeatable, _local(_needed_of_all_lanes(step))))
        inputs = (
            value
            for step in steps
            for value in _own_operands(step)
            if value not in steps or (operation_of(step) is SET_INACTIVE and value is step.operands[0])
        )
        return _Network(steps, list(inputs))

    def form(self) -> str:
        """The same for two networks only if they compute the same from their inputs."""

        def of_step(step: Instruction) -> object:
            stated = [
                sorted(item for item in attributes.items() if _changes_a_value(item[0]))
                for attributes in (step.attributes, *step.operand_attributes)
            ]
            details = ("", ()) if is_marked(step) else (step.predicate, step.indices)
            operands = [
                (self.steps.index(v) if v in self.steps else None, is_local(v), str(v.type))
                for v in _own_operands(step)
            ]
            kind = step.opcode, name_of_callee(step), str(step.type), str(step.element), sorted(step.flags)
            return kind, details, operands, [(n, it) for n, it in enumerate(stated) if it]

        # Two inputs that agree in the active lanes need not in the others, unless they are one value.
        repeats = [self.inputs.index(value) for value in self.inputs if is_local(value)]
        return repr((list(map(of_step, self.steps)), repeats))


def _changes_a_value(key: str) -> bool:
    attribute = attribute_named(key)
    return attribute is not None and attribute.kind in (Kind.VALUE, Kind.ACCURACY)


class WholeWave:
    """The instructions of a function that inactive lanes run too."""

    def __init__(self, function: Function) -> None:
        self._function = function
        names = {name for name in function.intrinsics() if intrinsic(name) in _SWITCHES}
        calls = function.calls() if names else []
        self.switches = [i for i in calls if i.callee in names and operation_of(i) in _SWITCHES]
        starts = (value for switch in self.switches for value in _local(_needed_of_all_lanes(switch)))
        self.instructions = dict.fromkeys(closure(starts, lambda i: _local(_needed_of_all_lanes(i))))

    def mark(self) -> None:
        """Change each move in place. Its `indices` count its own operands, then name the shared inputs."""
        for move in filter(_is_move, self.instructions):
            network, count = _Network.of(move), len(move.operands)
            inputs = enumerate(network.inputs)
            shared = (n for n, it in inputs if isinstance(it, Argument) and self._function.shares(it))
            move.predicate, move.indices = f"{_MARK} {network.form()}", (count, *shared)
            move.operands = [*move.operands, *network.inputs]

    def may_differ_unseen(self, instruction: Instruction) -> bool:
        """Whether inactive lanes hold a value of it too, which need not be the one that the others share."""
        if instruction in self.instructions:
            return operation_of(instruction) is not READ_LANE
        return bool(instruction.callee) and operation_of(instruction) is SET_INACTIVE

    def obstacles(self) -> Iterator[str]:
        """What has no meaning here."""
        for instruction in self.instructions:
            row = operation_of(instruction)
            if not _is_repeatable(instruction):
                if not (row.effects == NONE or row is STRICT_WWM or instruction.opcode == "freeze"):
                    yield f"{describe(instruction)} in whole-wave mode"
            elif row not in LAUNCH_READS and any(
                map(is_noundef, (instruction.attributes, *instruction.operand_attributes))
            ):
                yield f"noundef on {describe(instruction)} in whole-wave mode"
        moved = self._computed_from(filter(_is_move, self.instructions))
        filled = self._computed_from(i for i in self.switches if operation_of(i) is SET_INACTIVE)
        for user in self._function.instructions() if self.switches else ():
            row, is_inside = operation_of(user), user in self.instructions
            if row is STRICT_WWM:
                continue
            ordinary = user.operands[:1] if row is SET_INACTIVE else () if is_inside else user.operands
            if not moved.isdisjoint(ordinary):
                yield f"{describe(user)} uses a value of whole-wave mode without strict.wwm"
            elif is_inside and not _is_repeatable(user) and (moved | filled).intersection(user.operands):
                yield f"whole-wave mode goes on through a {describe(user)}"
        for move in filter(_is_move, self.instructions):
            placed = (step for step in _Network.of(move).steps if operation_of(step).effects.convergent)
            if any(step.block is not move.block for step in placed):
                yield "whole-wave mode goes on from one block to another"

    def _computed_from(self, sources: Iterable[Instruction]) -> set[Value]:
        """Within the mode."""
        users: dict[Value, list[Instruction]] = {}
        for user in self.instructions:
            for value in _needed_of_all_lanes(user) if operation_of(user) is not STRICT_WWM else ():
                users.setdefault(value, []).append(user)
        return set(closure(sources, lambda value: users.get(value, ())))


def _in_all_lanes(wave: Wave[W], element: Scalar[W], *, shared: bool) -> Scalar[W]:
    """A lane that never entered holds any bits. No verdict may rest on what another has left behind."""
    if shared:
        return fetch(wave, element, wave.first(wave.active))
    width = element.bits.width
    stale = choose(wave.entered, wave.unknown(width, wave.geometry.lane), Scalar(wave.choice(width)))
    return choose(wave.active, element, stale)


def _run_network(wave: Wave[W], move: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    network, (count, *shared), active = _Network.of(move), move.indices, wave.active
    given = dict(zip(move.operands[count:], operands[count:], strict=True))
    are_shared = {move.operands[count + n] for n in shared}
    needed = dict.fromkeys(value for step in network.steps for value in _needed_of_all_lanes(step))
    values = {
        value: [_in_all_lanes(wave, e, shared=value in are_shared) for e in given[value]]
        if is_local(value)
        else given[value]
        for value in needed
        if value not in network.steps
    }
    wave.active = wave.constant(1, 1)
    try:
        for step in network.steps:
            row, inputs = operation_of(step), [values[value] for value in _needed_of_all_lanes(step)]
            if row is SET_INACTIVE:
                pairs = zip(given[step.operands[0]], *inputs, strict=True)
                values[step] = [choose(active, *pair) for pair in pairs]
            else:
                values[step] = execute(wave, row, step, inputs)
    finally:
        wave.active = active
    return values[move]


def _scope(move: Instruction, function: Function, launch: Launch) -> Scope:
    return Scope.WAVE if operation_of(move) is READ_LANE else Scope.LANE


MOVE_IN_WHOLE_WAVE = Operation(
    _run_network, replace(ACROSS_LANES, reads=State.LANES | State.CHOICE), _scope, NO_OPERAND
)
