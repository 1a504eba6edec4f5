"""Which lane each lane reads, in the operations that move values between them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, NamedTuple

from uniprove.ir.model import Instruction
from uniprove.semantics.amdgpu.dpp import dpp_enables, dpp_source, swizzle_source
from uniprove.semantics.amdgpu.lanes import permute_source, row_source
from uniprove.semantics.cross_lane import immediate
from uniprove.semantics.geometry import Geometry, W
from uniprove.semantics.nvptx.warps import shuffle_source
from uniprove.semantics.requirements import name_of_operation
from uniprove.semantics.wave import Elements, UnmodelledError


class LaneSource(NamedTuple, Generic[W]):
    lane: W
    reads: W  # false where the pattern gives a lane nothing to read
    members: W | None = None  # the mask that must name the lane


def lane_source(
    geometry: Geometry[W], read: Instruction, operand: Callable[[int], Elements[W]]
) -> LaneSource[W]:
    """For a requirement of the kind `LANE_READ`. Raises `UnmodelledError` for a pattern that is not known."""
    name, own = name_of_operation(read).split(".", 2)[2], geometry.lane
    always = own.constant(1, 1)

    def word(position: int) -> W:
        return operand(position)[0].bits

    if name.startswith("shfl.sync."):
        lane, _ = shuffle_source(name.removeprefix("shfl.sync."), own, word(2), word(3))
        return LaneSource(lane, always, word(0))
    if name.endswith("dpp"):
        control, rows, banks = (immediate(operand(len(read.operands) - n)) for n in (4, 3, 2))
        lane, in_range = dpp_source(own, control)
        # With no fallback, a source beyond the row is as absent as a lane that no mask names.
        return LaneSource(lane, dpp_enables(own, rows, banks), in_range.sext(geometry.size))
    match name:
        case "readlane" | "wave.shuffle":
            return LaneSource(word(1).low(own.width), always)
        case "ds.bpermute":
            return LaneSource(permute_source(geometry, word(0)), always)
        case "ds.swizzle":
            return LaneSource(swizzle_source(own, immediate(operand(1))), always)
        case "permlane16" | "permlanex16":
            return LaneSource(row_source(own, word(3).concat(word(2)), across="x" in name), always)
        case "permlane64" if geometry.size == 64:
            return LaneSource(own ^ 32, always)
    raise UnmodelledError(f"@{read.callee} on wave{geometry.size}")
