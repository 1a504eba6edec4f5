"""Puts the bodies of small functions in place of the calls to them."""

from __future__ import annotations

from collections.abc import Container, Mapping

from uniprove.ir.graph import closure, users_among
from uniprove.ir.model import (
    FLOAT_MODES,
    INTERPOSABLE_LINKAGES,
    NO_ATTRIBUTES,
    Block,
    Constant,
    Function,
    Instruction,
    Value,
)
from uniprove.ir.types import integer
from uniprove.semantics.effects import State
from uniprove.semantics.markers import TOKENS
from uniprove.semantics.table import row_of
from uniprove.transforms.editing import append, copy_blocks, jump, rename_predecessors

MAX_GROWTH = 10_000  # instructions added to one function
_MAX_WANTED_GROWTH = 200_000

_PLAIN_CONVENTIONS = frozenset({"", "fastcc", "coldcc", "amdgpu_gfx", "ptx_device", "spir_func"})
_ADDRESS_OPERANDS = {"load": 0, "store": 1, "atomicrmw": 0, "cmpxchg": 0}
_COPIED_IN_MEMORY = frozenset({"byval", "inalloca", "preallocated"})


def can_inline(callee: Function) -> bool:
    """Whether a call of the function means just what its body says."""
    return (
        callee.linkage not in INTERPOSABLE_LINKAGES
        and callee.convention in _PLAIN_CONVENTIONS
        and "..." not in callee.attributes
        and not any(_COPIED_IN_MEMORY.intersection(argument.attributes) for argument in callee.arguments)
        and any(block.terminator.opcode == "ret" for block in callee.blocks)
        and not any(i.token or row_of(i) in TOKENS for i in callee.instructions())
        and not _may_leak_its_stack(callee)
    )


def _may_leak_its_stack(callee: Function) -> bool:
    """An alloca ends with its function, but would outlive an inlined body."""
    users = users_among(callee.instructions())

    def derived(address: Instruction) -> list[Instruction]:
        return [i for i in users.get(address, ()) if row_of(i).effects.pure and i.opcode != "icmp"]

    addresses = set(closure((i for i in callee.instructions() if i.opcode == "alloca"), derived))
    uses = ((i, n) for i in callee.instructions() for n, it in enumerate(i.operands) if it in addresses)
    return any(_may_keep(*use) for use in uses)


def _may_keep(user: Instruction, position: int) -> bool:
    """Whether an operand may be found later, other than in the result of a pure operation."""
    if user.opcode in _ADDRESS_OPERANDS:
        return position != _ADDRESS_OPERANDS[user.opcode]
    stated = user.operand_attributes[position] if position < len(user.operand_attributes) else NO_ATTRIBUTES
    is_promised = "nocapture" in stated or stated.get("captures") == "none"
    return State.CODE in row_of(user).effects.writes and not is_promised


def inline_calls(function: Function, callees: Mapping[str, Function], wanted: Container[str] = ()) -> None:
    """Change a function in place. Each call stays as a `copy` of what the body returns.

    The instructions of a `wanted` callee keep their own positions, and the others take the call's.
    """
    sizes = {name: callee.size for name, callee in callees.items()}
    blocks: list[Block] = []
    last_part: dict[Block, Block] = {}
    growth = sites = 0
    for block in function.blocks:
        instructions, block.instructions = block.instructions, []
        blocks.append(block)
        for instruction in instructions:
            callee = None if instruction.token else callees.get(instruction.callee)
            is_wanted = instruction.callee in wanted
            if not (callee and _agrees(function, instruction, callee)) or growth + sizes[callee.name] > (
                _MAX_WANTED_GROWTH if is_wanted else MAX_GROWTH
            ):
                append(blocks[-1], instruction, instruction)
            else:
                growth, sites = growth + sizes[callee.name], sites + 1
                _expand(instruction, callee, blocks, f"{callee.name}#{sites}", keeps_places=is_wanted)
        last_part[block] = blocks[-1]
    for block in function.blocks:
        rename_predecessors(block, last_part)
    function.blocks = blocks


def _agrees(caller: Function, call: Instruction, callee: Function) -> bool:
    """Whether the call has the callee's convention and ranges, and the caller its float mode."""
    # Where both state a range, the call's attributes hold only the call's.
    declared = [callee.return_attributes, *(argument.attributes for argument in callee.arguments)]
    for own, merged in zip(declared, [call.attributes, *call.operand_attributes], strict=False):
        if "range" in own and own["range"] != merged.get("range"):
            return False
    conventions = _PLAIN_CONVENTIONS & call.attributes.keys()
    modes = [key for key in (*caller.attributes, *callee.attributes) if key.startswith(FLOAT_MODES)]
    same_modes = all(caller.attributes.get(key) == callee.attributes.get(key) for key in modes)
    return conventions == {callee.convention} - {""} and (same_modes or not _may_use_floats(callee))


def _may_use_floats(function: Function) -> bool:
    values = (value for i in function.instructions() for value in (i, *i.operands))
    return any(leaf.kind == "float" for value in values for leaf in value.type.leaves or ()) or any(
        i.opcode == "unmodelled" or (i.opcode == "call" and not i.is_intrinsic)
        for i in function.instructions()
    )


def _expand(
    call: Instruction, callee: Function, blocks: list[Block], site: str, *, keeps_places: bool
) -> None:
    """Continue the last of `blocks` with the callee's body, and leave the last one open again."""
    passed: dict[Value, Value] = {}
    for parameter, value in zip(callee.arguments, call.operands, strict=True):
        attributes = call.operand_attributes[parameter.index] if call.operand_attributes else NO_ATTRIBUTES
        copy = Instruction(
            parameter.type, f"%{site}/{parameter.name[1:]}", "copy", [value], attributes=attributes
        )
        passed[parameter] = append(blocks[-1], copy, call)
    body = copy_blocks(callee.blocks, passed)
    for block in body:
        block.name = f"{site}/{block.name}"
        for instruction in block.instructions:
            instruction.name = instruction.name and f"%{site}/{instruction.name[1:]}"
            if not keeps_places:
                instruction.span, instruction.debug = call.span, call.debug

    returns = {block: block.instructions.pop() for block in body if block.terminator.opcode == "ret"}
    results = [value for ending in returns.values() for value in ending.operands]
    if len(body) == 1:
        for instruction in body[0].instructions:
            append(blocks[-1], instruction, instruction)
    else:
        after = Block(f"{site}#return")
        append(blocks[-1], jump(body[0]), call)
        for block in returns:
            append(block, jump(after), call)
        if len(results) > 1:
            phi = Instruction(call.type, f"%{site}#result", "phi", results, blocks=tuple(returns))
            results = [append(after, phi, call)]
        blocks += [*body, after]
    if results:
        call.opcode, call.operands, call.operand_attributes = "copy", results, ()
        call.callee = call.predicate = ""
        append(blocks[-1], call, call)
    elif call.attributes:
        # Its attributes are promises, which `verify` must still see.
        nothing = Constant(integer(1), (0,))
        marker = Instruction(nothing.type, "", "copy", [nothing], predicate=site, attributes=call.attributes)
        append(blocks[-1], marker, call)
