"""Which lane each lane reads under DPP and ds_swizzle. The pseudocode leaves that out."""

import numpy as np

from machine.errors import MachineError
from machine.values import where

NO_LANE = -1


def _dpp_source(gpu, control, lane):
    row, column, count = lane // 16 * 16, lane % 16, control % 16
    if control < 0x100:
        return lane // 4 * 4 + (control >> lane % 4 * 2) % 4
    in_row = {0x140: 15 - column, 0x141: column // 8 * 8 + 7 - column % 8, 0x150 + count: count}
    if count:
        in_row |= {0x100 + count: column + count, 0x110 + count: column - count}
        in_row |= {0x120 + count: (column - count) % 16}
    in_wave = {}
    if gpu.isa == "cdna":
        in_wave |= {0x130: lane + 1, 0x134: (lane + 1) % 64, 0x138: lane - 1, 0x13C: (lane - 1) % 64}
        in_wave |= {0x142: row - 1, 0x143: 31 if lane > 31 else NO_LANE}
    else:
        in_row[0x160 + count] = column ^ count
    if control in in_row:
        return row + in_row[control] if 0 <= in_row[control] < 16 else NO_LANE
    if control in in_wave:
        return in_wave[control] if 0 <= in_wave[control] < 64 else NO_LANE
    raise MachineError(f"the DPP control {control:#x}")


def dpp_sources(gpu, control):
    return np.array([_dpp_source(gpu, control, lane) for lane in range(gpu.wave)])


def dpp_enabled(gpu, row_mask, bank_mask):
    return np.array(
        [row_mask >> lane // 16 & bank_mask >> lane // 4 % 4 & 1 for lane in range(gpu.wave)], bool
    )


def swizzle_sources(gpu, offset):
    if offset >= 0xC000:
        raise MachineError("the rotating and FFT swizzles")
    if offset >= 0x8000:
        return dpp_sources(gpu, offset % 256)
    lanes = np.arange(gpu.wave)
    and_mask, or_mask, xor_mask = (offset >> shift & 31 for shift in (0, 5, 10))
    return lanes // 32 * 32 + ((lanes & and_mask | or_mask) ^ xor_mask)


def reachable(wave, sources, *, fetch_inactive=False):
    return (sources != NO_LANE) & (wave.active[sources] | bool(fetch_inactive))


def fetched(wave, data, sources, *, fetch_inactive=False):
    """What each lane reads, or zero."""
    return where(reachable(wave, sources, fetch_inactive=fetch_inactive), data[sources], 0)
