"""Turns each branch that only leads to an abort, as `assert` makes, into an assumption."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from uniprove.ir.graph import closure, predecessors_of, reachable
from uniprove.ir.model import Block, Constant, Function, Instruction, Value
from uniprove.ir.types import VOID, integer
from uniprove.semantics.requirements import aborts
from uniprove.transforms.editing import append, copy_function

_BOOL = integer(1)


def assume_no_abort(function: Function, matters: Callable[[Instruction], bool]) -> Function:
    """The same in every run that ends normally. Code that leads to something that `matters` stays."""
    aborting = {block for block in function.blocks if any(map(aborts, block.instructions))}
    if not aborting and all(block.terminator.opcode != "unreachable" for block in function.blocks):
        return function
    function = copy_function(function, function.blocks)
    predecessors = predecessors_of(function.blocks)
    going_on = {block for block in function.blocks if not any(map(aborts, block.instructions))}
    ends = (
        block
        for block in function.blocks
        if any(map(matters, block.instructions)) or (block in going_on and block.terminator.opcode == "ret")
    )
    live = set(closure(ends, lambda block: (it for it in predecessors[block] if it in going_on)))
    for block in filter(live.__contains__, function.blocks):
        if block.terminator.opcode in ("br", "switch") and not live.issuperset(block.successors):
            _keep_to(block, [successor for successor in block.successors if successor in live])
    return copy_function(function, reachable(function))


def _keep_to(block: Block, live: list[Block]) -> None:
    if not live:
        return
    branch = block.instructions.pop()

    def emit(opcode: str, *operands: Value, predicate: str = "") -> Value:
        name = f"%{block.name}#goes.on.{len(block.instructions)}"
        return append(block, Instruction(_BOOL, name, opcode, list(operands), predicate=predicate), branch)

    word, *cases = branch.operands
    if branch.opcode == "br":
        holds = word if branch.blocks[0] in live else emit("xor", word, Constant(_BOOL, (1,)))
    else:
        by_default = branch.blocks[0] in live
        others = (
            case for case, to in zip(cases, branch.blocks[1:], strict=True) if (to in live) != by_default
        )
        tests = [emit("icmp", word, case, predicate="ne" if by_default else "eq") for case in others]
        holds = reduce(lambda a, b: emit("and" if by_default else "or", a, b), tests)
    append(block, Instruction(VOID, "", "call", [holds], callee="llvm.assume"), branch)
    branch.blocks = tuple(to if to in live else live[0] for to in branch.blocks)
    if len(set(live)) == 1:
        branch.opcode, branch.operands, branch.blocks = "br", [], (live[0],)
    block.instructions.append(branch)
