"""Loop rotation: the header is copied before the loop, and itself comes to end each trip."""

from __future__ import annotations

from uniprove.ir.flow import Flow, Loop
from uniprove.ir.model import Block, Constant, Function, Instruction, Undefined, Value
from uniprove.ir.types import VOID
from uniprove.semantics.whole_wave import is_marked
from uniprove.transforms.editing import append, jump, rename_predecessors
from uniprove.transforms.promote import Variable, promote

_PROPERTIES = "!llvm.loop"


def can_rotate(flow: Flow, loop: Loop) -> bool:
    """An alloca or a token must stay one instruction, and a branch that is not followed one block."""
    if any(map(is_marked, flow.position)):  # a move in whole-wave mode knows what it is computed from
        return False
    header = loop.header
    onward = [block for block in flow.successors[header] if flow.contains(loop, block)]
    is_plain = all(
        i.opcode not in ("alloca", "unmodelled") and (i.type.leaves is not None or not i.name) and not i.token
        for i in header.instructions
    )
    properties = {latch.terminator.attributes.get(_PROPERTIES) for latch in loop.latches}
    are_own = all(flow.loop_of[latch] is loop and len(flow.successors[latch]) == 1 for latch in loop.latches)
    is_bare = _PROPERTIES not in header.terminator.attributes
    return (
        is_plain
        and len(onward) == 1
        and header not in onward
        and is_bare
        and len(properties) == 1
        and (are_own or properties == {None})
    )


def rotate(function: Function, flow: Flow, loop: Loop) -> Block:
    """Changes a function in place, and gives the new header. The same lanes run each instruction together."""
    header = loop.header
    [body] = (block for block in flow.successors[header] if flow.contains(loop, block))
    first, top = Block(f"{header.name}#first"), Block(f"{header.name}#top")
    append(top, jump(body), header.terminator)
    rename_predecessors(body, {header: top})
    header.terminator.blocks = tuple(top if it is body else it for it in header.successors)
    copies = _copy_for_entry(header, first, flow.entering(header))
    for latch in loop.latches:
        stated = dict(latch.terminator.attributes)
        if _PROPERTIES in stated:
            header.terminator.attributes = {
                **header.terminator.attributes,
                _PROPERTIES: stated.pop(_PROPERTIES),
            }
            latch.terminator.attributes = stated
    at = function.blocks.index(header)
    function.blocks[at:at] = [first, top]
    promote(function, _demoted(function, header, first, copies))
    return top


def _copy_for_entry(header: Block, first: Block, entering: list[Block]) -> dict[Instruction, Instruction]:
    copies = {old: old.copy(first) for old in header.instructions}
    first.instructions = list(copies.values())

    def copied(value: Value) -> Value:
        return copies.get(value, value) if isinstance(value, Instruction) else value

    for old, copy in copies.items():
        copy.name = old.name and f"{old.name}#first"
        if old.opcode != "phi":
            copy.operands = list(map(copied, old.operands))
            continue
        edges = list(zip(old.operands, old.blocks, strict=True))
        for phi, enters in ((copy, True), (old, False)):
            phi.operands = [value for value, origin in edges if (origin in entering) == enters]
            phi.blocks = tuple(origin for _, origin in edges if (origin in entering) == enters)
    for origin in entering:
        origin.terminator.blocks = tuple(first if it is header else it for it in origin.successors)
    for phi in (phi for block in dict.fromkeys(header.successors) for phi in block.phis()):
        phi.operands.append(copied(phi.operands[phi.blocks.index(header)]))
        phi.blocks += (first,)
    return copies


def _demoted(
    function: Function, header: Block, first: Block, copies: dict[Instruction, Instruction]
) -> list[Variable]:
    """Each value of the header is now made in two places, so its later uses read a variable."""
    variables: dict[Instruction, Variable] = {}

    def read(value: Instruction, block: Block, before: Instruction) -> Instruction:
        if value not in variables:
            undefined = Constant(value.type, (Undefined.POISON,) * len(value.type.leaves or ()))
            stores = [Instruction(VOID, "", "store", [it], it.block) for it in (value, copies[value])]
            for store, home in zip(stores, (header, first), strict=True):
                home.instructions.insert(-1, store)
            variables[value] = Variable(value, value.type, undefined, stores)
        name = f"{value.name}#{len(variables[value].accesses)}"
        load = Instruction(value.type, name, "load", [], block, span=value.span, debug=value.debug)
        block.instructions.insert(block.instructions.index(before), load)
        variables[value].accesses.append(load)
        return load

    for user in list(function.instructions()):
        for n, operand in enumerate(user.operands):
            block = user.blocks[n] if user.opcode == "phi" else user.block
            if isinstance(operand, Instruction) and operand in copies and block and block is not header:
                user.operands[n] = read(operand, block, block.terminator if user.opcode == "phi" else user)
    return list(variables.values())
