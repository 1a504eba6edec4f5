"""States the user's block shape in the IR: as an exact flat size, and as what each thread id can be.

Never as `reqd_work_group_size`. With that, LLVM calls `threadIdx.x & mask` uniform even if the mask differs
by lane, and the optimiser makes such masks where the input has none.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from math import prod

from uniprove.ir.launch import Launch, Shape, show_shape
from uniprove.ir.model import Function, Instruction
from uniprove.results import Edit
from uniprove.rewrite.changes import Change, Splice
from uniprove.rewrite.text import ModuleText
from uniprove.semantics.launch_reads import WORK_ITEM_IDS
from uniprove.semantics.table import row_of

REQUIRED_SIZE = "!reqd_work_group_size"
FLAT_SIZE = "amdgpu-flat-work-group-size"

_AXES = {row: axis for axis, row in enumerate(WORK_ITEM_IDS)}
_RANGE_FROM_ZERO = re.compile(r"i32 0, (?:i32 )?([1-9][0-9]*)")


def metadata_change(text: ModuleText, kernel: Function, launch: Launch, *, overloaded: bool) -> Change | str:
    """The change, or why there is none; that is "" if there is nothing to state."""
    if not (kernel.is_kernel and launch.packed) or REQUIRED_SIZE in kernel.attributes:
        return ""
    if launch.blocks is None or len(launch.blocks) != 1:
        return ""
    [shape] = launch.blocks
    splices = tuple(_bounding_ids(text, kernel, shape, overloaded))
    if not splices and kernel.attributes.get(FLAT_SIZE) == flat_size(shape):
        return ""
    if launch.edges != "none":
        return "the block shape is not stated, since there may be partial blocks (see --no-partial-blocks)"
    description = f"state the block shape {show_shape(shape)} as a flat size and bounds on the thread ids"
    return Change(Edit(description), splices, shape=shape)


def flat_size(shape: Shape) -> str:
    return f"{prod(shape)},{prod(shape)}"


def _bounding_ids(text: ModuleText, kernel: Function, shape: Shape, overloaded: bool) -> Iterator[Splice]:
    """Not those of a callee, which a kernel of another shape may call too."""
    for call in kernel.instructions():
        if row_of(call) in _AXES and _is_narrowed_by(call, size := shape[_AXES[row_of(call)]]):
            location = f", !dbg {call.debug}" if call.debug else ""
            yield Splice(*text.operation(call), _bounded(call, size, overloaded) + location)


def _is_narrowed_by(call: Instruction, size: int) -> bool:
    stated = (call.attributes[key] for key in ("range", "!range") if key in call.attributes)
    ends = (_RANGE_FROM_ZERO.fullmatch(bounds) for bounds in stated)
    return size == 1 or all(end and int(end[1]) > size for end in ends)


def _bounded(call: Instruction, size: int, overloaded: bool) -> str:
    if size == 1:
        return "bitcast i32 0 to i32"  # the value keeps its name
    defined = "noundef " if "noundef" in call.attributes else ""
    if overloaded:  # the `range` attribute came in the same release as overloaded lane reads
        return f"call {defined}range(i32 0, {size}) i32 @{call.callee}()"
    return f"call {defined}i32 @{call.callee}(), !range !{{i32 0, i32 {size}}}"
