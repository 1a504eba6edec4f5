"""Turns local variables in memory into SSA values, which makes unoptimised IR analysable."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from uniprove.ir.flow import Flow
from uniprove.ir.graph import postorder, users_among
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
    marked = [variable for variable in variables if any(it.opcode == "call" for it in variable.accesses)]
    dead = _dead_when_used(function, marked) if marked else set()
    return [variable for variable in variables if variable not in dead]


def promote(function: Function, variables: list[Variable]) -> None:
    """Change a reducible function in place. Each load stays as a `copy` of the value that reaches it."""
    flow = Flow(function)
    frontiers = _frontiers(flow)
    phis: dict[Block, dict[Variable, Instruction]] = defaultdict(dict)
    live = _Liveness(function, variables, lambda access: access.opcode == "load")
    for variable in variables:
        for block in _joins(variable, flow, frontiers, live):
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


class _Liveness:
    """Where an access that `reads` may come next. All variables are followed at once, each as one bit."""

    def __init__(
        self, function: Function, variables: list[Variable], reads: Callable[[Instruction], bool]
    ) -> None:
        self._number = {variable: number for number, variable in enumerate(variables)}
        numbers = {
            access: number for variable, number in self._number.items() for access in variable.accesses
        }
        self._entering = dict.fromkeys(function.blocks, 0)
        blocks = postorder(function.blocks, lambda block: block.successors)
        steps = {
            block: [(numbers[i], reads(i)) for i in reversed(block.instructions) if i in numbers]
            for block in blocks
        }
        is_settled = False
        while not is_settled:
            is_settled = True
            for block in blocks:
                live = self._leaving(block)
                for number, is_read in steps[block]:
                    live = live | 1 << number if is_read else live & ~(1 << number)
                if live != self._entering[block]:
                    self._entering[block], is_settled = live, False

    def enters(self, variable: Variable, block: Block) -> bool:
        return bool(self._entering[block] >> self._number[variable] & 1)

    def _leaving(self, block: Block) -> int:
        live = 0
        for successor in block.successors:
            live = live | self._entering[successor] if live else self._entering[successor]
        return live


def _dead_when_used(function: Function, variables: list[Variable]) -> set[Variable]:
    """Those with a load or store on a path that has not started their lifetime, or has ended it since."""

    def is_use(access: Instruction) -> bool:
        return access.opcode in ("load", "store")

    used = _Liveness(function, variables, is_use)
    position = {instruction: index for index, instruction in enumerate(function.instructions())}

    def is_dead_when_used(variable: Variable) -> bool:
        starts = {it for it in variable.accesses if row_of(it) is LIFETIME_START} or {variable.alloca}
        alive_after: dict[Block, bool] = {}  # for each block that starts or ends it
        for access in sorted(variable.accesses, key=position.__getitem__):
            assert access.block is not None
            if not is_use(access):
                alive_after[access.block] = access in starts
            elif not alive_after.get(access.block, True):
                return True
        ending = (block for block, is_alive in alive_after.items() if not is_alive)
        return any(used.enters(variable, successor) for block in ending for successor in block.successors)

    return set(filter(is_dead_when_used, variables))


def _frontiers(flow: Flow) -> dict[Block, dict[Block, None]]:
    frontiers: dict[Block, dict[Block, None]] = {block: {} for block in flow.order}
    for block in flow.order[1:]:
        for runner in flow.predecessors[block]:
            while runner is not flow.idom[block] and block not in frontiers[runner]:
                frontiers[runner][block] = None
                runner = flow.idom[runner]
    return frontiers


def _joins(
    variable: Variable, flow: Flow, frontiers: dict[Block, dict[Block, None]], live: _Liveness
) -> list[Block]:
    """The blocks where different stores meet and a load may follow."""
    accesses = sorted(variable.accesses, key=flow.position.__getitem__)
    pending = list({access.block: None for access in accesses if access.block and access.opcode != "load"})
    joins: dict[Block, None] = {}
    while pending:
        for block in frontiers[pending.pop()]:
            if block not in joins and live.enters(variable, block):
                joins[block] = None
                pending.append(block)
    return list(joins)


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
