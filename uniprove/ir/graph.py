"""Walks over graphs of any shape. `Flow` serves control flow that is reducible."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from uniprove.ir.model import Block, Function, Instruction, Value

_Node = TypeVar("_Node")

Predecessors = dict[Block, dict[Block, None]]  # each an ordered set


def predecessors_of(blocks: Iterable[Block]) -> Predecessors:
    found: Predecessors = {block: {} for block in blocks}
    for block in found:
        for successor in block.successors:
            found[successor][block] = None
    return found


def users_among(instructions: Iterable[Instruction]) -> dict[Value, list[Instruction]]:
    found: dict[Value, list[Instruction]] = {}
    for instruction in instructions:
        for operand in instruction.operands:
            if operand in found:
                found[operand].append(instruction)
            else:
                found[operand] = [instruction]
    return found


def closure(starts: Iterable[_Node], onward: Callable[[_Node], Iterable[_Node]]) -> Iterator[_Node]:
    """The starts, then all that they lead to, each once and as soon as it is found."""
    seen = dict.fromkeys(starts)
    yield from seen
    pending = list(seen)
    while pending:
        for node in onward(pending.pop()):
            if node not in seen:
                seen[node] = None
                pending.append(node)
                yield node


def postorder(starts: Iterable[_Node], onward: Callable[[_Node], Iterable[_Node]]) -> list[_Node]:
    """The closure, in the order in which a depth-first walk leaves its nodes."""
    finished, seen, path, choices = [], set[_Node](), [], [iter(starts)]
    while choices:
        for node in choices[-1]:
            if node not in seen:
                seen.add(node)
                path.append(node)
                choices.append(iter(onward(node)))
                break
        else:
            choices.pop()
            if path:
                finished.append(path.pop())
    return finished


def reachable(function: Function) -> list[Block]:
    reached = set(closure(function.blocks[:1], lambda block: block.successors))
    return [block for block in function.blocks if block in reached]


def cycles_in(region: list[Block], predecessors: Predecessors) -> list[list[Block]]:
    """The strongly connected parts of a region that have several blocks, by Kosaraju's two walks."""
    left, parts = set(region), []
    for root in reversed(postorder(region, lambda block: (s for s in block.successors if s in left))):
        if root in left:
            parts.append(list(closure([root], lambda block: left.intersection(predecessors[block]))))
            left.difference_update(parts[-1])
    return [part for part in parts if len(part) > 1]
