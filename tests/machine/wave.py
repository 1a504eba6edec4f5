"""The state of one wave."""

from functools import lru_cache

import numpy as np

from machine.values import ones, where, whole

VCC, EXEC = 106, 126  # as scalar registers


def junk(seed, count):
    """What registers and LDS hold before they are written. Zeros would hide a read of them."""
    return np.random.default_rng(seed).integers(2**32, size=count, dtype=np.uint32)


class Vgprs(dict):
    """Each register is an array over lanes, which is replaced and never changed."""

    def __init__(self, size):
        self._size = size

    def __missing__(self, number):
        self[number] = whole(junk(number, self._size))
        return self[number]

    def set_lane(self, number, lane, word):
        self[number] = where(np.arange(self._size) == lane, word, self[number])


class Wave:
    def __init__(self, size, pc, memory, lds):
        self.size, self.pc, self.memory, self.lds = size, pc, memory, lds
        self.sgprs, self.vgprs, self.scc = junk(0, 128).tolist(), Vgprs(size), 0
        self.next_pc = pc
        self.state = "running"  # or "at a barrier", or "ended"

    def scalar(self, number, count):
        return sum(word << 32 * n for n, word in enumerate(self.sgprs[number : number + count]))

    def set_scalar(self, number, count, data):
        self.sgprs[number : number + count] = [data >> 32 * n & ones(32) for n in range(count)]

    @property
    def active(self):
        """A flag for each lane."""
        return _flags(self.scalar(EXEC, 2), self.size)


@lru_cache(maxsize=1024)
def _flags(mask, size):
    return np.array([mask >> lane & 1 for lane in range(size)], bool)
