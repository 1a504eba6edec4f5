"""Walks over control flow of any shape. `Flow` serves graphs that are known to be reducible."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from uniprove.ir.model import Block, Function

Predecessors = dict[Block, dict[Block, None]]  # each an ordered set


def predecessors_of(blocks: Iterable[Block]) -> Predecessors:
    found: Predecessors = {block: {} for block in blocks}
    for block in found:
        for successor in block.successors:
            found[successor][block] = None
    return found


def reachable(function: Function) -> list[Block]:
    reached = _depth_first(function.blocks[0])
    return [block for block in function.blocks if block in reached]


def _depth_first(entry: Block) -> dict[Block, range]:
    """The reachable blocks in preorder, each with the preorder numbers of its subtree."""
    subtree, stack = {entry: range(0)}, [(entry, iter(entry.successors))]
    while stack:
        block, rest = stack[-1]
        for successor in rest:
            if successor not in subtree:
                subtree[successor] = range(len(subtree), 0)
                stack.append((successor, iter(successor.successors)))
                break
        else:
            subtree[block] = range(subtree[block].start, len(subtree))
            stack.pop()
    return subtree


def cycles_in(region: list[Block], predecessors: Predecessors) -> list[list[Block]]:
    """The strongly connected parts of a region that have several blocks, by Kosaraju's two walks."""
    unseen, finished = set(region), []
    stack: list[tuple[Block | None, Iterator[Block]]] = [(None, iter(region))]
    while stack:
        block, rest = stack[-1]
        successor = next((s for s in rest if s in unseen), None)
        if successor is not None:
            unseen.remove(successor)
            stack.append((successor, iter(successor.successors)))
            continue
        stack.pop()
        if block is not None:
            finished.append(block)
    unseen, cycles = set(region), []
    for root in reversed(finished):
        part, pending = [], [root]
        while pending:
            if (member := pending.pop()) in unseen:
                unseen.remove(member)
                part.append(member)
                pending += predecessors[member]
        if len(part) > 1:
            cycles.append(part)
    return cycles


def is_reducible(function: Function) -> bool:
    """Tarjan's test: shrink each loop to its header, inner ones first, and look for a second way in."""
    subtree = _depth_first(function.blocks[0])
    predecessors = predecessors_of(subtree)
    header_of: dict[Block, Block] = {}

    def outermost(block: Block) -> Block:
        path = []
        while block in header_of:
            path.append(block)
            block = header_of[block]
        header_of.update(dict.fromkeys(path, block))
        return block

    for header, below in reversed(subtree.items()):
        pending = [latch for latch in predecessors[header] if subtree[latch].start in below]
        while pending:
            block = outermost(pending.pop())
            if subtree[block].start not in below:
                return False
            if block is not header:
                header_of[block] = header
                pending += predecessors[block]
    return True
