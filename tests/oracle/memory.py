"""Bytes: shared by the wave except in the private aperture, and pseudo-random until they are written."""

import functools
import random
import zlib
from collections import defaultdict

from oracle.integers import Undefined

DISPATCH_PACKET = 0xD << 56
IMPLICIT_ARGUMENTS = 0xE << 56
PRIVATE_APERTURE = 0xF << 56  # a private pointer, cast to flat, is this plus its 32 bits
_RESOURCES = 0xC << 56  # images and buffers
_GLOBAL_SPACING = 1 << 12


class Memory:
    def __init__(self, wave, seed, variables, overwritten):
        """`overwritten` names the global variables that no longer hold their initialisers."""
        self.seed = seed
        self.cells = dict(enumerate(wave.dispatch_packet, DISPATCH_PACKET))
        self.cells.update(enumerate(wave.implicit_arguments, IMPLICIT_ARGUMENTS))
        self.variables = {global_address(name): variable for name, variable in variables.items()}
        for name, variable in variables.items():
            if variable.data and (variable.constant or name not in overwritten):
                self.cells.update(enumerate(variable.data, global_address(name)))
        self.written = set()  # addresses, private ones aside
        self.changed = set()  # those that have held more than one value
        self.invariant = set()  # those that a load has promised never change
        self.raced = False
        self._accesses = defaultdict(set)  # since the last barrier: (lane, kind), by word

    def load(self, lane, address, size):
        data = [self.byte(lane, address + offset) for offset in range(size)]
        return None if None in data else int.from_bytes(bytes(data), "little")

    def store(self, lane, address, size, value):
        if self.is_constant(address):
            raise Undefined("a store to a constant")
        for offset, at in enumerate(range(address, address + size)):
            byte = None if value is None else value >> 8 * offset & 255
            if not is_private(at):
                self.written.add(at)
                if byte != self.byte(lane, at):
                    self.changed.add(at)
            self.cells[_key(lane, at)] = byte

    def byte(self, lane, address):
        key = _key(lane, address)
        if key in self.cells:
            return self.cells[key]
        owner = lane if is_private(address) else None
        return _initial_word(self.seed, owner, address // 4) >> 8 * (address % 4) & 255

    def is_constant(self, address):
        variable = self.variables.get(address - address % _GLOBAL_SPACING)
        return address >> 56 in (0xD, 0xE) or bool(variable and variable.constant)

    def check_bounds(self, address, size):
        variable = self.variables.get(address - address % _GLOBAL_SPACING)
        if address < _GLOBAL_SPACING or (variable and address % _GLOBAL_SPACING + size > variable.size):
            raise Undefined("an access out of bounds")

    def note_access(self, lane, address, kind):
        """Two lanes race unless both read, or both make one kind of update whose order cannot show."""
        if is_private(address) or self.is_constant(address):
            return
        earlier = self._accesses[address // 4]
        if any(other != lane and (kind == "write" or kind != theirs) for other, theirs in earlier):
            self.raced = True
        earlier.add((lane, kind))

    def synchronise(self, lanes):
        """Every lane that still runs is in `lanes`, and has met the others at a barrier."""
        for earlier in self._accesses.values():
            earlier -= {access for access in earlier if access[0] in lanes}


def global_address(name):
    """It follows from the name alone, so that two modules agree on it, and fits a 32-bit pointer."""
    return (1 + zlib.crc32(name.encode()) % 0x7FFFF) * _GLOBAL_SPACING


def resource_address(descriptor, offset):
    if None in (descriptor, offset):
        return None
    return _RESOURCES + (descriptor % 65521 << 36) + offset


def allocation(address):
    """A launch puts each pointer argument at a multiple of 2^40, which no 32-bit index can leave."""
    return (address + (1 << 39)) >> 40


def is_private(address):
    return address >> 32 == PRIVATE_APERTURE >> 32


def _key(lane, address):
    return (lane, address) if is_private(address) else address


@functools.lru_cache(maxsize=4096)
def _initial_word(seed, owner, index):
    rng = random.Random(f"{seed} {owner} {index}")
    return rng.getrandbits(rng.choice((1, 3, 8, 32)))
