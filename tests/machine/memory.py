"""An address space, in which a touch of a byte that was never allocated is an error."""

import numpy as np

from machine.errors import MachineError
from machine.values import per_lane, whole

_ALIGNMENT = 256


class Memory:
    def __init__(self, base):
        self._base = base
        self._bytes, self._mapped = np.zeros(0, np.uint8), np.zeros(0, bool)

    def allocate(self, contents):
        """The address of a copy of some bytes. A gap follows them."""
        address, size = self._base + len(self._bytes), len(contents)
        padded = size + _ALIGNMENT + -size % _ALIGNMENT
        self._bytes = np.append(self._bytes, np.frombuffer(contents.ljust(padded, b"\0"), np.uint8))
        self._mapped = np.append(self._mapped, np.arange(padded) < size)
        return address

    def contents(self, address, size):
        start = address - self._base
        return self._bytes[start : start + size].tobytes() if start >= 0 else b""

    def load(self, address, size, lanes):
        """`lanes` is a flag for each lane, or True for one scalar access."""
        words = self._bytes[self._positions(address, size, lanes)].view(f"<u{size}")[:, 0]
        if not per_lane(lanes):
            return int(words[0])
        result = np.zeros(len(lanes), words.dtype)
        result[lanes] = words
        return whole(result)

    def store(self, address, size, data, lanes):
        words = _chosen(data, lanes).astype(f"<u{size}")
        self._bytes[self._positions(address, size, lanes)] = words[:, None].view(np.uint8)

    def _positions(self, address, size, lanes):
        starts = _chosen(address, lanes) - self._base
        if all(0 <= start <= len(self._bytes) - size for start in starts):
            positions = starts.astype(np.intp)[:, None] + np.arange(size)
            if self._mapped[positions].all():
                return positions
        span = f"{min(starts) + self._base:#x} to {max(starts) + self._base:#x}"
        raise MachineError(f"an access outside every allocation, among {span}")


def _chosen(data, lanes):
    lanes = np.atleast_1d(lanes)
    return np.broadcast_to(np.asarray(data, object), lanes.shape)[lanes]
