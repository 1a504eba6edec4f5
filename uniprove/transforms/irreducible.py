"""Gets rid of each cycle that has several entries.

Which lanes run together in such a cycle depends on the block that a compiler takes for its header. So it is
collapsed into one block about which nothing is known or, on request, given a header of its own that
dispatches to the entries. That means the same only if lanes never part in it, which the prover checks.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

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
DISPATCH = "dispatch"  # the predicate of the phi that chooses an entry. Its `indices` hold the cycle's key

# Whether to dispatch a cycle. Its key is a position in the text, that of the outermost cycle around it.
Dispatched = Callable[[int], bool]

_MAX_DISPATCHED_BLOCKS = 200  # each phi of an entry gets an operand for each edge to any entry


def no_cycle(key: int) -> bool:
    return False


def make_reducible(function: Function, dispatched: Dispatched = no_cycle) -> None:
    """Change a function, all of whose blocks are reachable, in place."""
    predecessors = predecessors_of(function.blocks)
    position = {block: index for index, block in enumerate(function.blocks)}
    replaced: dict[Block, list[Block]] = {}
    headers: list[Block] = []  # with their stubs
    regions: list[tuple[list[Block], int | None]] = [(function.blocks, None)]
    while regions:
        region, outer = regions.pop()
        for cycle in cycles_in(region, predecessors):
            cycle.sort(key=position.__getitem__)
            inside = set(cycle)
            entries = [block for block in cycle if not inside.issuperset(predecessors[block])]
            key = cycle[0].terminator.span[0] if outer is None else outer
            if len(entries) == 1:
                regions.append(([block for block in cycle if block is not entries[0]], outer))
            elif outer is not None or (dispatched(key) and _can_dispatch(cycle)):
                headers += _dispatch(entries, predecessors, key)
                regions.append((cycle, key))
            else:
                replaced |= {block: [] for block in cycle}
                replaced[cycle[0]] = _Collapse(cycle, predecessors).blocks
    function.blocks = [new for block in function.blocks for new in replaced.get(block, [block])] + headers


def _can_dispatch(cycle: list[Block]) -> bool:
    phis = (phi for block in cycle for phi in block.phis())
    return len(cycle) <= _MAX_DISPATCHED_BLOCKS and all(phi.type.leaves is not None for phi in phis)


def _dispatch(entries: list[Block], predecessors: Predecessors, key: int) -> list[Block]:
    """Lead each edge to an entry through a stub and one new header, and give those blocks.

    Only an entry's phis need mending. No other value of the cycle is live there, as none dominates it.
    """
    header, at = Block(f"{entries[0].name}#dispatch"), entries[0].terminator
    edges = [(origin, entry) for entry in entries for origin in predecessors[entry]]
    stubs = tuple(Block(f"{header.name}#{number}") for number, _ in enumerate(edges))
    numbers = {entry: Constant(integer(32), (number,)) for number, entry in enumerate(entries)}
    chosen: list[Value] = [numbers[entry] for _, entry in edges]
    choice = Instruction(integer(32), f"%{header.name}", "phi", chosen, blocks=stubs)
    choice.predicate, choice.indices = DISPATCH, (key,)
    append(header, choice, at)
    for entry in entries:
        predecessors[entry] = {header: None}
        for phi in entry.phis():
            given = dict(zip(phi.blocks, phi.operands, strict=True))
            unused = Constant(phi.type, (0,) * len(phi.type.leaves or ()))
            passed = [given[origin] if target is entry else unused for origin, target in edges]
            carrier = Instruction(phi.type, f"{phi.name}#dispatch", "phi", passed, blocks=stubs)
            phi.operands, phi.blocks = [append(header, carrier, phi)], (header,)
    cases = list(numbers.values())[1:]
    append(header, Instruction(VOID, "", "switch", [choice, *cases], blocks=tuple(entries)), at)
    for stub, (origin, entry) in zip(stubs, edges, strict=True):
        branch = origin.terminator
        branch.blocks = tuple(stub if target is entry else target for target in branch.blocks)
        append(stub, jump(header), branch)
        predecessors[stub] = {origin: None}
    predecessors[header] = dict.fromkeys(stubs)
    return [header, *stubs]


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
