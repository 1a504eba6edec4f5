"""Every way in which IR reads its launch: intrinsics, library calls, and the two blocks of constant bytes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from uniprove.ir.launch import Launch
from uniprove.ir.model import Function, Instruction, number_of
from uniprove.semantics.effects import NONE, Scope
from uniprove.semantics.geometry import W
from uniprove.semantics.operation import Operation, ScopeRule, never
from uniprove.semantics.wave import Elements, Scalar, UnmodelledError, Wave
from uniprove.terms.word import joined

DISPATCH_PACKET, IMPLICIT_ARGUMENTS = "llvm.amdgcn.dispatch.ptr", "llvm.amdgcn.implicitarg.ptr"
BLOCK_SIZES = {DISPATCH_PACKET: 64, IMPLICIT_ARGUMENTS: 256}  # in bytes

_Read = Callable[[Wave[Any], int], Any]


def _global_id(wave: Wave[W], dimension: int) -> W:
    axis, thread = wave.geometry.axes[dimension], wave.geometry.thread[dimension]
    if wave.launch.counts_work_items:  # 32 bits hold it, and the solver's multiplier is half as wide
        return (axis.first_item + thread).zext(64) + axis.offset
    return axis.block.zext(64) * axis.enqueued.zext(64) + thread.zext(64) + axis.offset


_BY_DIMENSION: dict[str, tuple[_Read, int]] = {  # with the value for a dimension past the third
    "local_id": (lambda wave, d: wave.geometry.thread[d], 0),
    "group_id": (lambda wave, d: wave.geometry.axes[d].block, 0),
    "local_size": (lambda wave, d: wave.geometry.axes[d].actual, 1),
    "enqueued_local_size": (lambda wave, d: wave.geometry.axes[d].enqueued, 1),
    "num_groups": (lambda wave, d: wave.geometry.axes[d].blocks, 1),
    "global_size": (lambda wave, d: wave.geometry.axes[d].work_items, 1),
    "global_offset": (lambda wave, d: wave.geometry.axes[d].offset, 0),
    "global_id": (_global_id, 0),
}
_PER_LANE = ("local_id", "global_id")


def _dimensions(wave: Wave[W]) -> W:
    count = wave.shared("grid dimensions", 2)
    return count.eq(0).choose(count.like(3), count)


def launch_bytes(wave: Wave[W], block: str, offset: int, size: int) -> W:
    """Little-endian bytes of the dispatch packet or the implicit arguments."""
    fields: dict[int, W] = {}
    for d, axis in enumerate(wave.geometry.axes):
        if block == DISPATCH_PACKET:
            fields |= {4 + 2 * d: axis.enqueued, 12 + 4 * d: axis.work_items.low(32)}
        elif wave.launch.code_object < 5:
            fields[8 * d] = axis.offset
        else:
            fields |= {4 * d: axis.full_blocks, 12 + 2 * d: axis.enqueued, 18 + 2 * d: axis.remainder}
            fields[40 + 8 * d] = axis.offset
    if block == IMPLICIT_ARGUMENTS and wave.launch.code_object >= 5 and offset + size > 64:
        fields[64] = _dimensions(wave).zext(16)
    pieces, end = [], offset + size
    while offset < end:
        start = next((s for s in fields if s <= offset < s + fields[s].width // 8), offset)
        field = fields.get(start) or wave.shared(f"{block}[{offset}]", 8)
        count = min(end, start + field.width // 8) - offset
        pieces.append(field.extract(8 * (offset - start), 8 * count))
        offset += count
    return joined(pieces)


def _reading(read: Callable[[Wave[Any], Instruction], Any], scope: ScopeRule) -> Operation:
    def run(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
        if operands or instruction.type.kind not in ("int", "pointer"):
            raise UnmodelledError(f"@{instruction.callee} with this signature")
        return [Scalar(read(wave, instruction).resize(instruction.type.bits))]

    return Operation(run, NONE, scope, makes_poison=never)


def _within_the_grid(least: int, count: int) -> Operation:
    """A register of which nothing is known but the range that LLVM relies on."""

    def read(wave: Wave[W], instruction: Instruction) -> W:
        bits = wave.shared(instruction.callee, count.bit_length())
        return bits.eq(count).choose(bits.like(0), bits).zext(32) + least

    return _reading(read, Scope.BLOCK)


def _register(name: str, dimension: int) -> Operation:
    def scope(instruction: Instruction, function: Function, launch: Launch) -> Scope:
        always_zero = launch.blocks is not None and all(shape[dimension] == 1 for shape in launch.blocks)
        return Scope.BLOCK if name not in _PER_LANE or always_zero else Scope.LANE

    return _reading(lambda wave, _: _BY_DIMENSION[name][0](wave, dimension), scope)


def _library_call(name: str) -> Operation:
    read, beyond = _BY_DIMENSION[name]

    def run(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
        types = [operand.type.text for operand in instruction.operands]
        if types != ["i32"] or instruction.type.kind != "int":
            raise UnmodelledError(f"@{instruction.callee} with this signature")
        (dimension, poison), width = operands[0][0], instruction.type.bits
        result = wave.constant(beyond, width)
        for d in range(3):
            if dimension.value in (None, d):
                result = dimension.eq(d).choose(read(wave, d).resize(width), result)
        return [Scalar(result, poison)]

    return Operation(run, NONE, Scope.LANE if name in _PER_LANE else Scope.BLOCK, makes_poison=never)


def _lane_mask(compare: Callable[[Any], Any]) -> Operation:
    return _reading(lambda wave, _: compare(wave.constant(1, 32) << wave.geometry.lane.zext(32)), Scope.LANE)


_LINEAR_ID = _reading(lambda wave, _: wave.geometry.enqueued_linear_id, Scope.LANE)
_LANE = _reading(lambda wave, _: wave.geometry.lane, Scope.LANE)
_WAVE_SIZE = _reading(lambda wave, _: wave.constant(wave.geometry.size, 32), Scope.BLOCK)
_NVVM = "llvm.nvvm.read.ptx.sreg"
_REGISTERS = {
    "llvm.amdgcn.workitem.id": "local_id",
    "llvm.amdgcn.workgroup.id": "group_id",
    f"{_NVVM}.tid": "local_id",
    f"{_NVVM}.ctaid": "group_id",
    f"{_NVVM}.ntid": "local_size",
    f"{_NVVM}.nctaid": "num_groups",
}
_POINTERS = (DISPATCH_PACKET, IMPLICIT_ARGUMENTS, "llvm.amdgcn.kernarg.segment.ptr", "llvm.amdgcn.queue.ptr")
_OF_A_CLUSTER = {"clusterid": 0, "nclusterid": 1, "cluster.ctaid": 0, "cluster.nctaid": 1}  # their least
_FIXED_REGISTERS = (
    *("gridid", "cluster.ctarank", "cluster.nctarank", "dynamic_smem_size", "total_smem_size"),
    *("envreg1", "envreg2", "reserved_smem_offset_1"),  # where cooperative groups keep their state
)
_FIXED = (
    *("llvm.amdgcn.dispatch.id", "llvm.amdgcn.groupstaticsize"),
    *(f"{_NVVM}.{name}" for name in _FIXED_REGISTERS),
)
_DIMENSIONS = ("__ockl_get_work_dim", "_Z12get_work_dimv")

OPERATIONS: dict[str, Operation] = {
    **{
        f"{stem}.{axis}": _register(name, d)
        for stem, name in _REGISTERS.items()
        for d, axis in enumerate("xyz")
    },
    **{f"__ockl_get_{name}": _library_call(name) for name in _BY_DIMENSION},
    **{f"_Z{len(name) + 4}get_{name}j": _library_call(name) for name in _BY_DIMENSION},
    **dict.fromkeys(("__ockl_get_local_linear_id", "_Z19get_local_linear_idv"), _LINEAR_ID),
    **dict.fromkeys(("_Z22get_sub_group_local_idv", "__ockl_lane_u32", f"{_NVVM}.laneid"), _LANE),
    **dict.fromkeys(("llvm.amdgcn.wavefrontsize", f"{_NVVM}.warpsize"), _WAVE_SIZE),
    "_Z16get_sub_group_idv": _reading(
        lambda wave, _: wave.geometry.enqueued_linear_id // wave.geometry.size, Scope.LANE
    ),
    f"{_NVVM}.lanemask.eq": _lane_mask(lambda bit: bit),
    f"{_NVVM}.lanemask.lt": _lane_mask(lambda bit: bit - 1),
    f"{_NVVM}.lanemask.le": _lane_mask(lambda bit: bit | bit - 1),
    f"{_NVVM}.lanemask.ge": _lane_mask(lambda bit: -bit),
    f"{_NVVM}.lanemask.gt": _lane_mask(lambda bit: -bit ^ bit),
    **{name: _reading(lambda wave, i: wave.address(i.callee, i.type), Scope.BLOCK) for name in _POINTERS},
    "llvm.amdgcn.wave.id": _reading(lambda wave, i: wave.shared(i.callee, i.type.bits), Scope.WAVE),
    **dict.fromkeys(_FIXED, _reading(lambda wave, i: wave.shared(i.callee, i.type.bits), Scope.BLOCK)),
    **{
        f"{_NVVM}.{name}.{axis}": _within_the_grid(least, count)
        for name, least in _OF_A_CLUSTER.items()
        for axis, count in zip("xyz", (2**31 - 1, 65535, 65535), strict=True)
    },
    **dict.fromkeys(_DIMENSIONS, _reading(lambda wave, _: _dimensions(wave), Scope.BLOCK)),
}

LAUNCH_READS = frozenset(OPERATIONS.values())
WORK_ITEM_IDS = tuple(OPERATIONS[f"llvm.amdgcn.workitem.id.{axis}"] for axis in "xyz")
KERNEL_ARGUMENTS = OPERATIONS["llvm.amdgcn.kernarg.segment.ptr"]
LAUNCH_BLOCKS = tuple(OPERATIONS[name] for name in BLOCK_SIZES)
SHAPE_READS = (_WAVE_SIZE, OPERATIONS["__ockl_get_enqueued_local_size"], OPERATIONS["__ockl_get_local_size"])


def sees_the_wave(callee: str) -> bool:
    """Whether a call gives the lane, the wave or its size."""
    return any(word in callee for word in ("lane", "wave", "warp", "sub_group", "mbcnt"))


def thread_axes(call: Instruction) -> tuple[int, ...]:
    """The dimension of the thread's index that a call reads, if it plainly reads one."""
    if call.callee.startswith(("llvm.amdgcn.workitem.id.", f"{_NVVM}.tid.")) and call.callee[-1] in "xyz":
        return ("xyz".index(call.callee[-1]),)
    is_index = any(f"get_{name}" in call.callee for name in _PER_LANE) and len(call.operands) == 1
    return tuple(d for d in range(3) if is_index and number_of(call.operands[0]) == d)
