"""Fixed patterns of data movement: DPP, as AMD's GCN and RDNA manuals define it, and `ds.swizzle`."""

from __future__ import annotations

from uniprove.ir.model import Instruction
from uniprove.semantics.cross_lane import crossing, fetch, immediate, read
from uniprove.semantics.effects import Scope
from uniprove.semantics.geometry import W
from uniprove.semantics.operation import Operation
from uniprove.semantics.wave import Elements, Scalar, UnmodelledError, Wave, choose

_ROW_BROADCAST_15, _ROW_BROADCAST_31 = 0x142, 0x143


def _quad_source(lane: W, selectors: int) -> W:
    chosen = lane.constant(selectors, 8) >> ((lane & 3).zext(8) << 1)
    return lane & ~3 | chosen.low(2).zext(lane.width)


def dpp_source(lane: W, control: int) -> tuple[W, W]:
    """The lane to read, and whether the pattern has one."""
    row, column, amount, always = lane & ~15, lane & 15, control & 15, lane.constant(1, 1)
    if control <= 0xFF:
        return _quad_source(lane, control), always
    match control >> 4, amount:
        case 0x10, n if n:  # row_shl
            return lane + n, column.ult(16 - n)
        case 0x11, n if n:  # row_shr
            return lane - n, ~column.ult(n)
        case 0x12, n if n:  # row_ror
            return row | lane - n & 15, always
        case 0x14, 0 | 1:  # row_mirror, row_half_mirror
            return lane ^ (7 if amount else 15), always
        case 0x15, n:  # row_share, row_newbcast
            return row | n, always
        case 0x16, n:  # row_xmask
            return lane ^ n, always
        case 0x13, 0 | 4 if lane.width == 6:  # wave_shl, wave_rol
            return lane + 1, always if amount else lane.ne(63)
        case 0x13, 8 | 12 if lane.width == 6:  # wave_shr, wave_ror
            return lane - 1, always if amount == 12 else lane.ne(0)
        case 0x14, 2 | 3 if lane.width == 6:  # row_bcast
            return row - 1 if control == _ROW_BROADCAST_15 else lane.like(31), always
    raise UnmodelledError(f"the DPP pattern {control:#x} on wave{1 << lane.width}")


def dpp_enables(lane: W, rows: int, banks: int) -> W:
    return lane.constant(rows, 8).bit(lane >> 4) & lane.constant(banks, 8).bit(lane >> 2 & 3)


def _update_dpp(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    control, rows, banks, zero_fill = map(immediate, operands[2:6])
    own = wave.geometry.lane
    source, in_range = dpp_source(own, control)
    present = in_range & wave.at(wave.active, source)
    enabled = dpp_enables(own, rows, banks)
    first_reader = {_ROW_BROADCAST_15: 16, _ROW_BROADCAST_31: 32}.get(control, 0)
    result = []
    for old, new in zip(operands[0], operands[1], strict=True):
        moved = choose(present, fetch(wave, new, source), Scalar(old.bits.like(0)) if zero_fill else old)
        if first_reader:
            # The manuals do not say what the rows before the broadcast receive.
            never = wave.constant(0, 1)
            key = [own, old.bits, new.bits, old.poison or never, new.poison or never]
            name = f"dpp {control:#x} {zero_fill} i{old.bits.width}"
            unsaid = Scalar(
                wave.function(name, old.bits.width, key, None), wave.function(f"{name}!", 1, key, None)
            )
            moved = choose(own.ult(first_reader), unsaid, moved)
        result.append(choose(enabled, moved, old))
    return result


def _move_dpp(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    old = [Scalar(element.bits, wave.constant(1, 1)) for element in operands[0]]
    return _update_dpp(wave, instruction, [old, *operands])


def swizzle_source(lane: W, pattern: int) -> W:
    if pattern >> 8 == 0x80:
        return _quad_source(lane, pattern)
    if pattern >> 15:
        raise UnmodelledError(f"the swizzle pattern {pattern:#x}")
    keep, fill, flip = pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31
    return (lane & (keep | 32) | fill) ^ flip


def _swizzle(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return read(wave, operands[0], swizzle_source(wave.geometry.lane, immediate(operands[1])), None)


OPERATIONS: dict[str, Operation] = {
    "llvm.amdgcn.update.dpp": crossing(_update_dpp, Scope.LANE),
    "llvm.amdgcn.mov.dpp": crossing(_move_dpp, Scope.LANE),
    "llvm.amdgcn.ds.swizzle": crossing(_swizzle, Scope.LANE),
}
