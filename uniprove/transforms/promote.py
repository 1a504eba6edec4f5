"""Turns local variables in memory into SSA values, which makes unoptimised IR analysable."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from uniprove.ir.flow import Flow
from uniprove.ir.graph import Predecessors, closure, predecessors_of, users_among
from uniprove.ir.model import Block, Constant, Function, Instruction, Undefined, Value
from uniprove.ir.types import FLAT, PRIVATE, Type
from uniprove.semantics.markers import LIFETIME_END, LIFETIME_START
from uniprove.semantics.table import row_of

_SAME_ADDRESS = ("addrspacecast", "bitcast", "copy")


@dataclass(eq=False)
class Variable:
    """An alloca that is only ever loaded and stored whole, and within its lifetime."""

    alloca: Instruction
    type: Type
    undefined: Constant
    accesses: list[Instruction] = field(default_factory=list)  # the alloca and lifetime markers too


def find_variables(function: Function) -> list[Variable]:
    allocas = [i for block in function.blocks for i in block.instructions if i.opcode == "alloca"]
    if not allocas:
        return []
    users = users_among(function.instructions())
    variables = [variable for alloca in allocas if (variable := _variable(alloca, users))]
    if marked := {
        variable for variable in variables if any(access.opcode == "call" for access in variable.accesses)
    }:
        predecessors = predecessors_of(function.blocks)
        position = {instruction: index for index, instruction in enumerate(function.instructions())}
        return [v for v in variables if v not in marked or _is_alive_when_used(v, predecessors, position)]
    return variables


def promote(function: Function, variables: list[Variable]) -> None:
    """Change a reducible function in place. Each load stays as a `copy` of the value that reaches it."""
    flow = Flow(function)
    frontiers = _frontiers(flow)
    phis: dict[Block, dict[Variable, Instruction]] = defaultdict(dict)
    for variable in variables:
        for block in _joins(variable, flow, frontiers):
            origins = tuple(flow.predecessors[block])
            name = f"{variable.alloca.name}#{block.name}"
            phi = Instruction(variable.type, name, "phi", [], block, blocks=origins)
            phi.span, phi.debug = block.instructions[0].span, block.instructions[0].debug
            phis[block][variable] = phi
    loads = _rename(flow, {access: variable for variable in variables for access in variable.accesses}, phis)
    trivial = _remove_trivial([phi for placed in phis.values() for phi in placed.values()], loads)
    for block, placed in phis.items():
        block.instructions[:0] = [phi for phi in placed.values() if phi not in trivial]


def _variable(alloca: Instruction, users: dict[Value, list[Instruction]]) -> Variable | None:
    held = alloca.element
    single = all(isinstance(count, Constant) and count.elements == (1,) for count in alloca.operands)
    if held is None or held.leaves is None or not single:
        return None
    variable = Variable(alloca, held, Constant(held, (Undefined.UNDEF,) * len(held.leaves)), [alloca])
    addresses = [alloca]
    while addresses:
        address = addresses.pop()
        for user in users.get(address, ()):
            if user.opcode in _SAME_ADDRESS and user.type.space in (FLAT, PRIVATE, alloca.type.space):
                addresses.append(user)
            elif row_of(user) in (LIFETIME_START, LIFETIME_END) or (
                _accesses_whole(user, address, held) and user.alignment <= alloca.alignment
            ):
                variable.accesses.append(user)
            else:
                return None
    return variable if len(variable.accesses) > 1 else None


def _accesses_whole(user: Instruction, address: Instruction, held: Type) -> bool:
    if user.opcode == "store":
        return not user.flags and user.operands[0] is not address and user.operands[0].type == held
    return user.opcode == "load" and not user.flags and user.type == held


def _is_alive_when_used(
    variable: Variable, predecessors: Predecessors, position: dict[Instruction, int]
) -> bool:
    """Whether each path to a load or store has started the lifetime, and not ended it since."""
    starts = {access for access in variable.accesses if row_of(access) is LIFETIME_START} or {variable.alloca}
    alive_after: dict[Block, bool] = {}  # for each block that starts or ends it
    pending: list[Block] = []  # it must be alive after these
    for access in sorted(variable.accesses, key=position.__getitem__):
        assert access.block is not None
        if access.opcode not in ("load", "store"):
            alive_after[access.block] = access in starts
        elif access.block not in alive_after:
            pending += predecessors[access.block]
        elif not alive_after[access.block]:
            return False
    earlier = closure(pending, lambda block: () if block in alive_after else predecessors[block])
    return all(alive_after.get(block, True) for block in earlier)


def _frontiers(flow: Flow) -> dict[Block, dict[Block, None]]:
    frontiers: dict[Block, dict[Block, None]] = {block: {} for block in flow.order}
    for block in flow.order[1:]:
        for runner in flow.predecessors[block]:
            while runner is not flow.idom[block] and block not in frontiers[runner]:
                frontiers[runner][block] = None
                runner = flow.idom[runner]
    return frontiers


def _joins(variable: Variable, flow: Flow, frontiers: dict[Block, dict[Block, None]]) -> list[Block]:
    """The blocks where different stores meet and a load may follow."""
    first: dict[Block, Instruction] = {}
    writing: dict[Block, None] = {}
    for access in sorted(variable.accesses, key=flow.position.__getitem__):
        assert access.block is not None
        first.setdefault(access.block, access)
        if access.opcode != "load":
            writing[access.block] = None
    if not any(frontiers[block] for block in writing):
        return []
    reading = (block for block, access in first.items() if access.opcode == "load")
    live = set(closure(reading, lambda block: (p for p in flow.predecessors[block] if p not in writing)))
    joins, pending = [], list(writing)
    while pending:
        for block in frontiers[pending.pop()]:
            if block in live:
                live.remove(block)
                joins.append(block)
                pending.append(block)
    return joins


def _rename(
    flow: Flow, variable_of: dict[Instruction, Variable], phis: dict[Block, dict[Variable, Instruction]]
) -> list[Instruction]:
    """Walk the dominator tree with each variable's current value, and give the loads that were changed."""
    children: dict[Block, list[Block]] = defaultdict(list)
    for block in flow.order[1:]:
        children[flow.idom[block]].append(block)
    current: dict[Variable, Value] = {variable: variable.undefined for variable in variable_of.values()}
    incoming: dict[tuple[Instruction, Block], Value] = {}
    loads = []
    pending: list[Block | dict[Variable, Value]] = [flow.order[0]]
    while pending:
        step = pending.pop()
        if not isinstance(step, Block):
            current |= step  # leaving a subtree restores the values from before it
            continue
        before = {variable: current[variable] for variable in phis.get(step, ())}
        current |= phis.get(step, {})
        kept = []
        for instruction in step.instructions:
            variable = variable_of.get(instruction)
            if variable is None or instruction.name:
                kept.append(instruction)
            if variable is None:
                continue
            if instruction.opcode == "load":
                instruction.opcode, instruction.operands = "copy", [current[variable]]
                instruction.attributes = {k: v for k, v in instruction.attributes.items() if k != "align"}
                loads.append(instruction)
            else:
                before.setdefault(variable, current[variable])
                current[variable] = (
                    instruction.operands[0] if instruction.opcode == "store" else variable.undefined
                )
        step.instructions = kept
        for successor in flow.successors[step]:
            for variable, phi in phis.get(successor, {}).items():
                incoming[phi, step] = current[variable]
        pending += [before, *children[step]]
    for placed in phis.values():
        for phi in placed.values():
            phi.operands = [incoming[phi, origin] for origin in phi.blocks]
    return loads


def _remove_trivial(phis: list[Instruction], loads: list[Instruction]) -> set[Instruction]:
    """Bypass the phis that can only be one value, and give them."""
    users: dict[Value, list[Instruction]] = {phi: [] for phi in phis}
    for user in (*phis, *loads):
        for operand in user.operands:
            users.get(operand, []).append(user)
    trivial: set[Instruction] = set()
    pending = list(phis)
    while pending:
        phi = pending.pop()
        values = set(phi.operands) - {phi}
        if phi.opcode != "phi" or phi in trivial or len(values) != 1:
            continue
        [value] = values
        trivial.add(phi)
        affected = users.pop(phi)
        for user in affected:
            user.operands = [value if operand is phi else operand for operand in user.operands]
        users.get(value, []).extend(affected)
        pending += affected
    return trivial
