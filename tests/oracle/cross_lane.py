"""AMDGPU operations that see other lanes. Each operand, and the result, maps the active lanes to values."""

import functools
import operator

from oracle import integers

_PREDICATES = ("eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle")  # numbered from 32
_FOLDS = {"add": operator.add, "and": operator.and_, "or": operator.or_, "xor": operator.xor}


def apply(name, wave, lanes, widths, operands):
    """`name` follows `llvm.amdgcn.`, and `widths` are those of the result and then of the operands."""
    kind = name.split(".")
    match kind, operands:
        case ["readfirstlane", *_], [value]:
            return dict.fromkeys(lanes, value[min(lanes)])
        case ["readlane", *_], [value, index]:
            return dict.fromkeys(lanes, _read(value, _scalar(index), wave.size))
        case ["wave", "shuffle", *_], [value, index]:
            return {lane: _read(value, index[lane], wave.size) for lane in lanes}
        case ["writelane", *_], [value, index, old]:
            target = _scalar(index)
            if target is None:
                return dict.fromkeys(lanes)
            return {lane: _scalar(value) if lane == target % wave.size else old[lane] for lane in lanes}
        case ["permlane64", *_], [value]:
            return {lane: value.get(lane ^ 32) for lane in lanes}
        case ["ballot", *_], [condition]:
            return _ballot(condition)
        case ["icmp", *_], [a, b, number]:
            predicate = _PREDICATES[_scalar(number) - 32]
            return _ballot({n: integers.compare(predicate, (), widths[1], a[n], b[n]) for n in lanes})
        case ["inverse", "ballot", *_], [mask]:
            bits = _scalar(mask)
            return {lane: None if bits is None else bits >> lane & 1 for lane in lanes}
        case ["mbcnt", half], [mask, base]:
            return {lane: _bits_below(half, lane, mask[lane], base[lane]) for lane in lanes}
        case ["wave", "reduce", operation, *_], [value, _]:
            return dict.fromkeys(lanes, _reduce(operation, widths[0], list(value.values())))
        case ["ds", "bpermute"], [address, value]:
            return {lane: _bpermute(wave, lane, address[lane], value) for lane in lanes}
        case ["update", "dpp", *_], [old, value, *controls]:
            return {lane: _dpp(wave.size, lane, old[lane], value, *map(_scalar, controls)) for lane in lanes}
    raise NotImplementedError(name)


def _scalar(operand):
    """An operand that must be uniform. If it is not, nothing is promised, which poison stands for."""
    values = set(operand.values())
    return values.pop() if len(values) == 1 else None


def _read(value, index, size):
    return None if index is None else value.get(index % size)


def _ballot(condition):
    bits = None if None in condition.values() else sum(bit << lane for lane, bit in condition.items())
    return dict.fromkeys(condition, bits)


def _bits_below(half, lane, mask, base):
    if mask is None or base is None:
        return None
    below = ((1 << lane) - 1) >> (32 if half == "hi" else 0)
    return (base + (mask & below).bit_count()) % 2**32


def _reduce(operation, width, values):
    if None in values:
        return None
    if operation in _FOLDS:
        return functools.reduce(_FOLDS[operation], values) % (1 << width)
    if operation == "sub":
        return -sum(values) % (1 << width)
    return integers.extreme(operation if operation[0] == "u" else f"s{operation}", width, values)


def _bpermute(wave, lane, address, value):
    if address is None:
        return None
    if wave.split_permute:
        return value.get(lane & 32 | address // 4 % 32)
    return value.get(address // 4 % wave.size)


def _dpp(size, lane, old, value, control, rows, banks, zero_fill):
    if not (rows >> lane // 16 & 1 and banks >> lane // 4 % 4 & 1):
        return old
    return value.get(_dpp_source(size, lane, control), 0 if zero_fill else old)


def _dpp_source(size, lane, control):
    """The lane that is read, which may be out of range, or None."""
    row, column, count = lane & ~15, lane & 15, control & 15
    if control < 0x100:
        return lane & ~3 | control >> 2 * (lane & 3) & 3
    counted = {
        0x100: lane + count if column + count < 16 else None,  # row_shl
        0x110: lane - count if column >= count else None,  # row_shr
        0x120: row + (column - count) % 16,  # row_ror
        0x150: row + count,  # row_share
        0x160: lane ^ count,  # row_xmask
    }
    fixed = {
        0x130: lane + 1,  # wave_shl
        0x134: (lane + 1) % size,  # wave_rol
        0x138: lane - 1,  # wave_shr
        0x13C: (lane - 1) % size,  # wave_ror
        0x140: lane ^ 15,  # row_mirror
        0x141: lane ^ 7,  # row_half_mirror
    }
    return fixed[control] if control in fixed else counted[control - count]
