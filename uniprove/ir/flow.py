"""Control flow of a reducible function: block order, dominators and loops."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import chain, count
from operator import or_

from uniprove.ir.graph import postorder, users_among
from uniprove.ir.model import Block, Function, Instruction, Value


@dataclass(eq=False)
class Loop:
    """A natural loop. Its blocks are `Flow.order[start:stop]`, the header first."""

    header: Block
    latches: list[Block]
    parent: Loop | None = None
    start: int = 0
    stop: int = 0
    exits: list[tuple[Block, Block]] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<loop {self.header.name}>"


class IrreducibleError(Exception):
    """Some cycle has several entries."""


class Flow:
    """Every block must be reachable and every cycle a natural loop, as `prepare` leaves them."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.successors = {block: tuple(dict.fromkeys(block.successors)) for block in function.blocks}
        self.predecessors: dict[Block, list[Block]] = {block: [] for block in function.blocks}
        forward = postorder(function.blocks[:1], lambda block: reversed(self.successors[block]))[::-1]
        for block in forward:
            for successor in self.successors[block]:
                self.predecessors[successor].append(block)
        self.loop_of: dict[Block, Loop] = {}  # the innermost
        self.loops = self._find_loops(forward)
        self.order = self._nest(forward) if self.loops else forward
        self.index = {block: position for position, block in enumerate(self.order)}
        self.idom = _tree(self.order, self.entering)
        for block in filter(self.loop_of.__contains__, self.order):
            for successor in self.successors[block]:
                for loop in self.left(block, successor):
                    loop.exits.append((block, successor))

    def contains(self, loop: Loop, block: Block) -> bool:
        return loop.start <= self.index[block] < loop.stop

    def enclosing(self, block: Block) -> Iterator[Loop]:
        """The loops around a block, innermost first."""
        loop = self.loop_of.get(block)
        while loop:
            yield loop
            loop = loop.parent

    def left(self, origin: Block, destination: Block) -> Iterator[Loop]:
        """The loops around `origin` that are not around `destination`, innermost first."""
        loop = self.loop_of.get(origin)
        while loop and not self.contains(loop, destination):
            yield loop
            loop = loop.parent

    def headed_by(self, block: Block) -> Loop | None:
        loop = self.loop_of.get(block)
        return loop if loop and loop.header is block else None

    def entering(self, block: Block) -> list[Block]:
        """A block's predecessors, without those that come by a back edge."""
        return [p for p in self.predecessors[block] if self.index[p] < self.index[block]]

    def dominates(self, above: Block, below: Block) -> bool:
        first, size = self._subtrees[above]
        return first <= self._subtrees[below][0] < first + size

    def leads(self, origin: Block, destination: Block) -> bool:
        """Whether a path with no back edge goes from one to the other, which may be the same."""
        return bool(self._onward[origin] >> self.index[destination] & 1)

    def always_follows(self, block: Block) -> bool:
        """Whether every lane that runs the block's immediate dominator goes on to it, in the same trip."""
        return self._ipdom.get(self.idom[block]) is block

    def rejoin(self, block: Block) -> Block | None:
        """The first block that every lane goes on to from this one, in the same trip."""
        found = self._ipdom[block]
        return found if found in self.index else None

    @cached_property
    def control_dependences(self) -> dict[Block, list[Block]]:
        """For a block, those whose branch decides whether a lane comes to it."""
        found: dict[Block, list[Block]] = {}
        for block in self.order:
            for successor in self.successors[block]:
                onward: Block | None = successor if self.index[successor] > self.index[block] else None
                while onward and onward is not self._ipdom[block]:
                    found.setdefault(onward, []).append(block)
                    onward = self.rejoin(onward)
        return found

    @cached_property
    def users(self) -> dict[Value, list[Instruction]]:
        return users_among(self.position)

    @cached_property
    def position(self) -> dict[Instruction, int]:
        """A numbering in which definitions come before all their uses but those across a back edge."""
        return dict(zip(chain.from_iterable(block.instructions for block in self.order), count()))

    @cached_property
    def _subtrees(self) -> dict[Block, tuple[int, int]]:
        size = dict.fromkeys(self.order, 1)
        for block in reversed(self.order[1:]):
            size[self.idom[block]] += size[block]
        first, free = {self.order[0]: 0}, {self.order[0]: 1}
        for block in self.order[1:]:
            first[block] = free[self.idom[block]]
            free[self.idom[block]] += size[block]
            free[block] = first[block] + 1
        return {block: (first[block], size[block]) for block in self.order}

    @cached_property
    def _onward(self) -> dict[Block, int]:
        found: dict[Block, int] = {}
        for block in reversed(self.order):
            later = (found.get(successor, 0) for successor in self.successors[block])
            found[block] = reduce(or_, later, 1 << self.index[block])
        return found

    @cached_property
    def _ipdom(self) -> dict[Block, Block]:
        end = Block("end")

        def onward(block: Block) -> list[Block]:
            return [s if self.index[s] > self.index[block] else end for s in self.successors[block]] or [end]

        return _tree([end, *reversed(self.order)], onward)

    def _find_loops(self, forward: list[Block]) -> list[Loop]:
        rank = {block: position for position, block in enumerate(forward)}
        loops = []
        for header in reversed(forward):
            latches = [p for p in self.predecessors[header] if rank[p] >= rank[header]]
            if not latches:
                continue
            loop = self.loop_of[header] = Loop(header, latches)
            loops.append(loop)
            pending = list(latches)
            while pending:
                block = pending.pop()
                if rank[block] < rank[header]:  # a way to a latch that avoids the header
                    raise IrreducibleError
                inner = self.loop_of.get(block)
                while inner and inner.parent:
                    inner = inner.parent
                if inner is None:
                    self.loop_of[block] = loop
                    pending += self.predecessors[block]
                elif inner is not loop:
                    inner.parent = loop
                    pending += self.predecessors[inner.header]
        return loops[::-1]

    def _nest(self, forward: list[Block]) -> list[Block]:
        """Reorder so that each loop is contiguous: lanes finish a loop before anything after it runs."""
        members: dict[Block | Loop | None, list[Block | Loop]] = {None: []}
        for block in forward:
            if loop := self.headed_by(block):
                members[loop.parent].append(loop)
                members[loop] = []
            members[self.loop_of.get(block)].append(block)
        order: list[Block] = []
        for member in postorder(members[None], lambda member: members.get(member, ())):
            if isinstance(member, Loop):
                member.stop = len(order)
                continue
            if loop := self.headed_by(member):
                loop.start = len(order)
            order.append(member)
        return order


def _tree(order: list[Block], before: Callable[[Block], Iterable[Block]]) -> dict[Block, Block]:
    """Immediate dominators in an acyclic graph, given in topological order from its one root."""
    rank = {block: position for position, block in enumerate(order)}
    parent: dict[Block, Block] = {}
    for block in order[1:]:
        # Latest first, so that a long chain of early exits is climbed once.
        meeting, *others = sorted(before(block), key=rank.__getitem__, reverse=True)
        for other in others:
            while other is not meeting:
                if rank[other] > rank[meeting]:
                    other = parent[other]
                else:
                    meeting = parent[meeting]
        parent[block] = meeting
    return parent
