"""States the user's block shape in the IR, where LLVM draws only true conclusions from it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import permutations

from uniprove.ir.launch import Shape
from uniprove.ir.model import Constant, Function, Instruction, Value
from uniprove.results import Edit
from uniprove.rewrite.call_graph import CallGraph
from uniprove.rewrite.changes import Change
from uniprove.rewrite.draft import calls
from uniprove.rewrite.knowledge import WORK_ITEM_ID, Knowledge
from uniprove.transforms import irreducible
from uniprove.transforms.prepare import prepare

REQUIRED_SIZE = "!reqd_work_group_size"

# The library's calls become the intrinsic once it is linked in, and casts fold away.
_MAY_BE_X = re.compile(rf"{WORK_ITEM_ID}\.x|__ockl_get_local_id|_Z12get_local_idj")
_TRANSPARENT = ("copy", "zext", "sext", "trunc", "freeze")
_BOUNDS = ("and", "urem")  # with a constant, which the shape may show to change nothing
_MAX_SUMS = 3


def metadata_change(knowledge: Knowledge, graph: CallGraph) -> Change | str:
    """The change, or why there is none; that is "" if there is no shape to state."""
    kernel, launch = knowledge.draft.function, knowledge.program.launch
    if not (kernel.is_kernel and launch.packed) or REQUIRED_SIZE in kernel.attributes:
        return ""
    if launch.blocks is None or len(launch.blocks) != 1:
        return ""
    [shape] = launch.blocks
    refusal = "the block shape is not stated as reqd_work_group_size"
    if launch.edges != "none":
        return f"{refusal}: LLVM would then ignore partial blocks (see --no-partial-blocks)"
    for value in _called_uniform(knowledge, shape):
        if value in knowledge.proved.divergent:
            return f"{refusal}: LLVM might then take {value.name} for uniform, which is not proved"
    if _has_irreducible_cycle(knowledge) and _masks_x(kernel):
        return f"{refusal}: in an irreducible cycle, LLVM might take a masked thread id for uniform"
    for callee in graph.with_callees(kernel)[1:]:
        # Preparing it shows what goes through its variables, but hides what is in an irreducible cycle.
        if _masks_x(callee) or _masks_x(prepare(callee, knowledge.draft.module)):
            return f"{refusal}: with @{callee.name} inlined, LLVM might take a masked thread id for uniform"
    return Change(
        Edit(f"state the block shape {'x'.join(map(str, shape))} as reqd_work_group_size"), shape=shape
    )


def _called_uniform(knowledge: Knowledge, shape: Shape) -> Iterator[Instruction]:
    """What LLVM's special rules for a known shape may call uniform. All else follows by data flow."""
    (x, y, z), wave = shape, min(knowledge.program.launch.waves)
    is_row, is_power = y == z == 1, x & (x - 1) == 0
    for value in knowledge.program.flow.position:
        assert value.block
        if calls(value, f"{WORK_ITEM_ID}.y", f"{WORK_ITEM_ID}.z"):
            if (is_power and x >= wave) or shape["xyz".index(value.callee[-1])] == 1:
                yield value
        elif not (is_row or is_power):
            continue
        elif value.opcode in ("lshr", "ashr") and calls(value.operands[0], f"{WORK_ITEM_ID}.x"):
            if (_number(value.operands[1]) or 0) >= wave.bit_length() - 1:
                yield value
        elif value.opcode == "and":
            for thread, mask in (value.operands, value.operands[::-1]):
                if (bits := _number(mask)) is not None:
                    if bits % wave == 0 and calls(thread, f"{WORK_ITEM_ID}.x"):
                        yield value
                # LLVM asks only whether the mask's low bits are zero, not whether it is uniform.
                elif not knowledge.is_proved(mask, value.block) and _may_mask_x(thread, mask):
                    yield value


def _may_mask_x(thread: Value, mask: Value) -> bool:
    """With the shape known, the optimiser can also reduce a linear id to x."""
    mask = _uncast(mask)
    is_shifted = isinstance(mask, Instruction) and mask.opcode in ("shl", "mul")
    return _may_be_x(thread, sums=_MAX_SUMS if is_shifted else 0)


def _has_irreducible_cycle(knowledge: Knowledge) -> bool:
    return any(i.predicate == irreducible.REASON for i in knowledge.program.flow.position)


def _masks_x(function: Function) -> bool:
    """Whether it may mask the thread id, which may come as an argument, with a variable."""
    return any(
        i.opcode == "and"
        and not any(isinstance(operand, Constant) for operand in i.operands)
        and any(_may_mask_x(a, b) or _uncast(a) in function.arguments for a, b in permutations(i.operands))
        and i.type.bits > 1
        for i in function.instructions()
    )


def _may_be_x(value: Value, *, sums: int = 0) -> bool:
    value = _uncast(value)
    while isinstance(value, Instruction) and value.opcode in _BOUNDS and _number(value.operands[1]):
        value = _uncast(value.operands[0])
    if not isinstance(value, Instruction):
        return False
    if sums and value.opcode in ("add", "or"):
        return any(_may_be_x(operand, sums=sums - 1) for operand in value.operands)
    return _MAY_BE_X.fullmatch(value.callee) is not None


def _uncast(value: Value) -> Value:
    while isinstance(value, Instruction) and value.opcode in _TRANSPARENT:
        value = value.operands[0]
    return value


def _number(value: Value) -> int | None:
    element = value.elements[0] if isinstance(value, Constant) and value.type.kind == "int" else None
    return element if isinstance(element, int) else None
