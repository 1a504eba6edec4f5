"""Replaces each cycle that has several entries by one block about which nothing is known.

Which lanes run together in such a cycle depends on the block that a compiler takes for its header.
"""

from __future__ import annotations

from collections.abc import Iterable

from uniprove.ir.graph import Predecessors, cycles_in, predecessors_of
from uniprove.ir.model import (
    NO_ATTRIBUTES,
    Block,
    Constant,
    Function,
    Instruction,
    Undefined,
    Value,
    hidden_intrinsic,
)
from uniprove.ir.types import VOID, Type, integer
from uniprove.transforms.editing import append, jump, rename_predecessors

REASON = "irreducible cycle"


def collapse_irreducible(function: Function) -> None:
    """Change a function, all of whose blocks are reachable, in place."""
    predecessors = predecessors_of(function.blocks)
    position = {block: index for index, block in enumerate(function.blocks)}
    replaced: dict[Block, list[Block]] = {}
    regions = [function.blocks]
    while regions:
        for cycle in cycles_in(regions.pop(), predecessors):
            cycle.sort(key=position.__getitem__)
            inside = set(cycle)
            entries = [block for block in cycle if not inside.issuperset(predecessors[block])]
            if len(entries) == 1:
                regions.append([block for block in cycle if block is not entries[0]])
            else:
                replaced |= {block: [] for block in cycle}
                replaced[cycle[0]] = _Collapse(cycle, predecessors).blocks
    function.blocks = [new for block in function.blocks for new in replaced.get(block, [block])]


class _Collapse:
    """One block for the cycle, and a stub on each edge into it and out of it."""

    def __init__(self, cycle: list[Block], predecessors: Predecessors) -> None:
        self.inside = dict.fromkeys(cycle)
        self.predecessors = predecessors
        self.at = cycle[0].terminator
        self.whole = Block(f"{cycle[0].name}#cycle")
        self.blocks = [self.whole]
        self.used: dict[Value, None] = {}
        for block in cycle:
            self._enter(block)
        exits = self._leave()
        self._fill(exits)

    def _enter(self, block: Block) -> None:
        """A stub uses what the phis took from its edge, so that neither it nor the branch looks unused."""
        passed: dict[Block, list[Value]] = {origin: [] for origin in self.predecessors[block]}
        for phi in block.phis():
            for origin, value in zip(phi.blocks, phi.operands, strict=True):
                passed[origin].append(value)
        for origin, values in passed.items():
            if origin in self.inside:
                self.used |= dict.fromkeys(values)
                continue
            branch, stub = origin.terminator, self._stub(origin, self.whole)
            append(stub, _unknown(VOID, "", filter(_is_telling, values)), branch)
            append(stub, jump(self.whole), branch)
            branch.blocks = tuple(stub if target is block else target for target in branch.blocks)

    def _leave(self) -> list[Block]:
        stubs: dict[Block, dict[Block, Block]] = {}  # by destination, then origin
        for block in self.inside:
            for target in dict.fromkeys(block.successors):
                if target not in self.inside:
                    stub = stubs.setdefault(target, {})[block] = self._stub(self.whole, target)
                    append(stub, jump(target), block.terminator)
                    del self.predecessors[target][block]
        for target, renamed in stubs.items():
            rename_predecessors(target, renamed)
        return [stub for renamed in stubs.values() for stub in renamed.values()]

    def _fill(self, exits: list[Block]) -> None:
        instructions = [instruction for block in self.inside for instruction in block.instructions]
        for instruction in instructions:
            if instruction.opcode != "phi":
                self.used |= dict.fromkeys(instruction.operands)
        intrinsics = dict.fromkeys(i.callee for i in instructions if i.is_intrinsic)
        self.used |= dict.fromkeys(map(hidden_intrinsic, intrinsics))
        own = set(instructions)
        outside = [value for value in self.used if _is_telling(value) and value not in own]
        append(self.whole, _unknown(VOID, "", outside), self.at)
        for value in instructions:
            if value.name:
                value.opcode, value.predicate, value.callee = "unmodelled", REASON, ""
                value.operands, value.blocks, value.token, value.flags = [], (), None, frozenset()
                value.attributes, value.operand_attributes = NO_ATTRIBUTES, ()
                append(self.whole, value, value)
        if not exits:
            append(self.whole, _unknown(VOID, "", []), self.at)
            return
        choice = append(self.whole, _unknown(integer(32), f"%{self.whole.name}#exit", []), self.at)
        cases = [Constant(choice.type, (number,)) for number in range(1, len(exits))]
        append(self.whole, Instruction(VOID, "", "switch", [choice, *cases], blocks=tuple(exits)), self.at)

    def _stub(self, origin: Block, destination: Block) -> Block:
        stub = Block(f"{self.whole.name}#{len(self.blocks)}")
        self.blocks.append(stub)
        self.predecessors[stub] = {origin: None}
        self.predecessors.setdefault(destination, {})[stub] = None
        return stub


def _is_telling(value: Value) -> bool:
    """All but plain numbers."""
    return not isinstance(value, Constant) or any(isinstance(e, Undefined) for e in value.elements)


def _unknown(of: Type, name: str, operands: Iterable[Value]) -> Instruction:
    return Instruction(of, name, "unmodelled", list(operands), predicate=REASON)
