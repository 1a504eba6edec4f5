"""Bytes: shared by the wave except in the private aperture, and pseudo-random until they are written."""

import functools
import random

DISPATCH_PACKET = 0xD << 56
IMPLICIT_ARGUMENTS = 0xE << 56
PRIVATE_APERTURE = 0xF << 56  # a private pointer, cast to flat, is this plus its 32 bits


class Memory:
    def __init__(self, wave, seed):
        self.seed = seed
        self.cells = dict(enumerate(wave.dispatch_packet, DISPATCH_PACKET))
        self.cells.update(enumerate(wave.implicit_arguments, IMPLICIT_ARGUMENTS))

    def load(self, lane, address, size):
        data = [self._byte(lane, address + offset) for offset in range(size)]
        return None if None in data else int.from_bytes(bytes(data), "little")

    def store(self, lane, address, size, value):
        for offset in range(size):
            self.cells[_key(lane, address + offset)] = None if value is None else value >> 8 * offset & 255

    def _byte(self, lane, address):
        key = _key(lane, address)
        if key in self.cells:
            return self.cells[key]
        owner = lane if is_private(address) else None
        return _initial_word(self.seed, owner, address // 4) >> 8 * (address % 4) & 255


def is_private(address):
    return address >> 32 == PRIVATE_APERTURE >> 32


def _key(lane, address):
    return (lane, address) if is_private(address) else address


@functools.lru_cache(maxsize=4096)
def _initial_word(seed, owner, index):
    rng = random.Random(f"{seed} {owner} {index}")
    return rng.getrandbits(rng.choice((1, 3, 8, 32)))
