"""Turns the branches that `si-annotate-control-flow` has annotated back into ordinary ones.

`if` and `else` park the lanes that skip a region, and `loop` those that have left a loop, in a saved mask.
The next `else` or `end.cf` wakes them. That is what a plain branch means, provided that each mask is
restored once, at the only exit of its region, before anything that can tell which lanes are active.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from uniprove.ir.flow import Flow
from uniprove.ir.graph import closure
from uniprove.ir.model import NO_ATTRIBUTES, Block, Constant, Function, Instruction, Value
from uniprove.ir.types import VOID, Type, integer
from uniprove.semantics.amdgpu.masks import ELSE, END_CF, IF, IF_BREAK, LOOP, ROWS, SAVED_MASK
from uniprove.semantics.effects import NONE
from uniprove.semantics.operation import describe
from uniprove.semantics.table import intrinsic, operation_of, row_of

_BOOL = integer(1)
_MASKS = integer(32), integer(64)
_IDLE_ATTRIBUTES = frozenset({"convergent", "nounwind"})  # true of each of these calls


class _Unpaired(Exception):
    def __init__(self, call: Instruction, cause: str) -> None:
        self.call, self.cause = call, cause


@dataclass(frozen=True)
class _Branch:
    """An annotated branch that has passed the check."""

    call: Instruction  # the `if`, `else` or `loop`
    mask: Instruction  # the second result of `if` or `else`, or the `if.break`
    restore: Instruction  # the `else` or `end.cf` that takes the mask


def saves_masks(function: Function) -> bool:
    return any(intrinsic(name) in ROWS for name in function.intrinsics())


def lower_saved_masks(function: Function) -> None:
    """Change a function in place. If the check fails, the calls stay, and one's `predicate` says why."""
    flow = Flow(function)
    try:
        branches = _checked(flow)
    except _Unpaired as fault:
        fault.call.predicate = fault.cause
        return
    savers = {branch.restore: _block_of(branch.call) for branch in branches}
    for branch in branches:
        call, row = branch.call, row_of(branch.call)
        if row is LOOP:
            _become(call, "copy", [branch.mask.operands[0]])
        else:
            taken = call.operands[0] if row is IF else _came_from(savers[call], call, flow)
            _become(call, "insertvalue", [Constant(call.type, (0, 0)), taken], indices=(0,))
            _become(_field(call, 0, flow), "copy", [taken])
        # No use is left that could read its bits, so any value that is the same in all lanes will do.
        _become(branch.mask, "copy", [Constant(branch.mask.type, (0,))])
        branch.mask.predicate = SAVED_MASK
        if row_of(branch.restore) is END_CF:
            _block_of(branch.restore).instructions.remove(branch.restore)


def _checked(flow: Flow) -> list[_Branch]:
    calls = [i for i in flow.position if row_of(i) in ROWS]
    for call in calls:
        _require(_has_its_signature(call), call, "its signature is not the known one")
        stated = call.attributes.keys() - call.declared.keys() - _IDLE_ATTRIBUTES
        is_plain = not (stated or call.operand_attributes or call.token or call.flags)
        _require(is_plain, call, "it has attributes or a bundle of its own")
    branches = [_loop(c, flow) if row_of(c) is LOOP else _region(c, flow) for c in calls if _branches(c)]
    paired = {part for branch in branches for part in (branch.mask, branch.restore)}
    for call in calls:
        if row_of(call) in (ELSE, END_CF, IF_BREAK):
            _require(call in paired, call, f"the one in %{_block_of(call).name} belongs to no branch")
    return branches


def _branches(call: Instruction) -> bool:
    return row_of(call) in (IF, ELSE, LOOP)


def _has_its_signature(call: Instruction) -> bool:
    def signature(mask: Type) -> list[Type]:
        return {
            IF: [_BOOL, mask, _BOOL],
            ELSE: [_BOOL, mask, mask],
            IF_BREAK: [mask, _BOOL, mask],
            LOOP: [_BOOL, mask],
            END_CF: [VOID, mask],
        }[row_of(call)]

    is_pair = call.type.kind == "struct" and len(call.type.members) == 2
    found = [*(call.type.members if is_pair else [call.type]), *(operand.type for operand in call.operands)]
    return is_pair == (row_of(call) in (IF, ELSE)) and found in map(signature, _MASKS)


def _region(call: Instruction, flow: Flow) -> _Branch:
    """The lanes that `if` or `else` lets in must all come to the block where the others wait."""
    start, mask = _block_of(call), _field(call, 1, flow)
    first, join = _successors(call, _field(call, 0, flow), flow)
    inside = set(closure([first], lambda block: (s for s in block.successors if s is not join)))
    has_one_entry = start not in inside and all(
        origin in inside or (origin is start and block in (first, join))
        for block in (*inside, join)
        for origin in flow.predecessors[block]
    )
    cause = f"lanes can enter or leave the region from %{start.name} to %{join.name} by another way"
    _require(has_one_entry and _only_branch(inside), call, cause)
    return _Branch(call, mask, _restore(call, mask, flow.users.get(mask, []), join))


def _loop(call: Instruction, flow: Flow) -> _Branch:
    """The mask starts empty and gathers the lanes that leave, and the latch is the only way out."""
    latch, [mask] = _block_of(call), call.operands
    after, header = _successors(call, call, flow)
    loop = flow.headed_by(header)
    if not (
        loop
        and loop.latches == [latch]
        and loop.exits == [(latch, after)]
        and flow.loop_of[latch] is loop
        and flow.predecessors[after] == [latch]
        and _only_branch(flow.order[loop.start : loop.stop])
    ):
        raise _Unpaired(call, f"%{latch.name} is not the only latch of a loop, and the only way to its exit")
    if not (
        isinstance(mask, Instruction)
        and row_of(mask) is IF_BREAK
        and flow.loop_of.get(_block_of(mask)) is loop
        and isinstance(earlier := mask.operands[1], Instruction)
        and earlier in header.phis()
        and flow.users[earlier] == [mask]
        and all(
            value is mask if origin is latch else isinstance(value, Constant) and value.elements == (0,)
            for value, origin in zip(earlier.operands, earlier.blocks, strict=True)
        )
    ):
        raise _Unpaired(call, f"the mask in %{latch.name} does not gather just the lanes that have left")
    uses = [user for user in flow.users[mask] if user not in (call, earlier)]
    if len(uses) == 1 and uses[0] in after.phis():  # as LCSSA leaves it
        uses = flow.users.get(uses[0], [])
    restore = _restore(call, mask, uses, after)
    _require(row_of(restore) is END_CF, call, f"%{after.name} does not restore {mask.name}")
    return _Branch(call, mask, restore)


def _field(call: Instruction, index: int, flow: Flow) -> Instruction:
    """One of the two `extractvalue`s that are all the uses of an `if` or an `else`."""
    users = flow.users.get(call, [])
    if sorted((user.opcode, *user.indices) for user in users) != [("extractvalue", 0), ("extractvalue", 1)]:
        raise _Unpaired(call, f"{call.name} is not just split into a condition and a mask")
    return next(user for user in users if user.indices == (index,))


def _successors(call: Instruction, condition: Instruction, flow: Flow) -> tuple[Block, Block]:
    block = _block_of(call)
    branch = block.terminator
    decides = branch.opcode == "br" and flow.users.get(condition) == [branch] and len(set(branch.blocks)) == 2
    _require(decides, call, f"{condition.name} is not used just by the branch of %{block.name}")
    # The lanes change at the branch, and the pass itself may put an `if.break` before that.
    between = block.instructions[block.instructions.index(call) + 1 : -1]
    _require_idle((i for i in between if row_of(i) is not IF_BREAK), call, "between it and its branch")
    return branch.blocks[0], branch.blocks[1]


def _restore(call: Instruction, mask: Instruction, uses: Sequence[Instruction], join: Block) -> Instruction:
    found = [use for use in uses if use.block is join and row_of(use) in (ELSE, END_CF)]
    _require(bool(found), call, f"%{join.name}, where lanes rejoin, does not restore {mask.name}")
    _require(len(uses) == 1, call, f"the saved mask {mask.name} has another use")
    before = join.instructions[: join.instructions.index(found[0])]
    _require_idle(before, call, f"in %{join.name} before {mask.name} is restored")
    return found[0]


def _only_branch(blocks: Iterable[Block]) -> bool:
    return all(block.terminator.opcode in ("br", "switch") for block in blocks)


def _require_idle(instructions: Iterable[Instruction], call: Instruction, where: str) -> None:
    for instruction in instructions:
        _require(operation_of(instruction).effects == NONE, call, f"{describe(instruction)} stands {where}")


def _require(holds: bool, call: Instruction, cause: str) -> None:
    if not holds:
        raise _Unpaired(call, cause)


def _block_of(instruction: Instruction) -> Block:
    assert instruction.block
    return instruction.block


def _came_from(origin: Block, call: Instruction, flow: Flow) -> Instruction:
    """A new phi in the call's block: whether a lane came straight from `origin`, and so was parked."""
    block = _block_of(call)
    origins = tuple(flow.predecessors[block])
    flags: list[Value] = [Constant(_BOOL, (int(each is origin),)) for each in origins]
    phi = Instruction(_BOOL, f"{call.name}#parked", "phi", flags, block, blocks=origins, span=call.span)
    block.instructions.insert(0, phi)
    return phi


def _become(old: Instruction, opcode: str, operands: list[Value], indices: tuple[int, ...] = ()) -> None:
    if old.callee:
        old.callee, old.attributes, old.declared = "", NO_ATTRIBUTES, NO_ATTRIBUTES
    old.opcode, old.operands, old.indices = opcode, operands, indices
