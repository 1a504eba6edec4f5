"""A wave's memory on the machine: a table of stored words, over the same hash as `Unwritten` has.

A cell belongs to the wave whose serial number it bears, so no table is ever cleared.
"""

from __future__ import annotations

from collections.abc import Callable

from uniprove.interpreter import unwritten
from uniprove.interpreter.contents import ANY_BYTES, INDEX_BITS, INTEGERS, VARIANTS, look_of, pools
from uniprove.interpreter.native.machine import FIXED, TABLES, UntraceableError
from uniprove.interpreter.native.trace import Register, Trace
from uniprove.ir.types import FLAT, PRIVATE, Type
from uniprove.semantics.pointers import APERTURES
from uniprove.terms.word import joined, ones

SEED, SERIAL = FIXED.take(), FIXED.take()
MARK = FIXED.take()  # the serial number, above a byte that holds the variant of its pools

_CELLS = 1 << 13
POOLS, FAVOURITES = TABLES.take(len(pools())), TABLES.take(unwritten.FAVOURITES)
CONTENTS = TABLES.part(1 << 18)  # of constants
_REGIONS = TABLES.take(1 << unwritten.REGION_BITS)
_OWNERS, _TAGS, _STORED = (TABLES.take(_CELLS) for _ in range(3))  # an odd owner has had to forget a word


def gather(table: int, index: Register, width: int = 64) -> Register:
    return index.trace.gather(table, index, width)


def drawn(pool: Register, noise: Register) -> Register:
    return gather(POOLS, pool << INDEX_BITS | noise >> 64 - INDEX_BITS, 32)


def pool_number(look: int, seed: Register) -> Register:
    return seed >> 1 & VARIANTS - 1 | look * VARIANTS


def flat_address(address: Register, space: int, lane: Register) -> Register:
    flat = address.low(32).zext(64) | APERTURES[space] if space in APERTURES else address.resize(64)
    if space not in (FLAT, PRIVATE):
        return flat
    return (flat >> 48).eq(APERTURES[PRIVATE] >> 48).choose(flat | lane.zext(64) << 32, flat)


class Memory:
    def __init__(self, trace: Trace, active: Register, *, has_favourites: bool) -> None:
        self._trace, self._active, self._has_favourites = trace, active, has_favourites
        self._seed, self._serial = trace.fixed(SEED, 64), trace.fixed(SERIAL, 64)
        self._mark = trace.fixed(MARK, 64)

    def load(self, address: Register, leaf: Type, alignment: int, *, stored: bool) -> Register:
        def read(word: Register, offset: int) -> Register:
            found = self._unwritten(word, look_of(leaf, offset))
            return self._written(word, found) if stored else found

        return _assembled(address, leaf, alignment, read)

    def load_constant(self, offset: Register, leaf: Type, alignment: int, table: int, size: int) -> Register:
        """Within contents of `size` words."""
        return _assembled(
            offset, leaf, alignment, lambda word, _: gather(table, word, 32).doubted_if(~word.ult(size))
        )

    def store(self, address: Register, bits: Register, alignment: int, lanes: Register) -> None:
        size = -(-bits.width // 8)
        step, bits = _piece_size(size, alignment), bits.zext(8 * size)
        for offset in range(0, size, step):
            byte, piece = address + offset, bits.extract(8 * offset, 8 * step)
            if step == 4:
                self._put(byte >> 2, piece, lanes)
            else:
                self._put_part(byte, piece, lanes)

    def _put_part(self, byte: Register, piece: Register, lanes: Register) -> None:
        """One place within a word at a time, since lanes may share the word."""
        word = byte >> 2
        unwritten = self._unwritten(word, ANY_BYTES)
        for low in range(0, 32, piece.width):
            kept = self._written(word, unwritten) & ~(ones(piece.width) << low)
            self._put(word, kept | piece.zext(32) << low, lanes & (byte & 3).eq(low // 8))

    def _unwritten(self, word: Register, look: int) -> Register:
        seed = self._seed
        region = (word & int(unwritten.OF_REGION)) * int(unwritten.GOLDEN) >> 64 - unwritten.REGION_BITS
        known = gather(_REGIONS, region)
        marked = known.ult(self._mark).choose(self._mark + look * VARIANTS, known)
        self._trace.scatter(_REGIONS, region, marked, self._active)
        pool, noise = marked & 255, (word & int(unwritten.IN_PERIOD)) * seed
        bits = drawn(pool, noise)
        if not self._has_favourites:
            return bits
        is_lucky = (noise << INDEX_BITS).ult(seed & int(unwritten.SHARE_OF_FAVOURITES))
        favourite = gather(FAVOURITES, noise >> 46 & unwritten.FAVOURITES - 1, 32)
        return ((pool >> VARIANTS.bit_length() - 1).eq(INTEGERS) & is_lucky).choose(favourite, bits)

    def _written(self, word: Register, otherwise: Register) -> Register:
        cell = _cell(word)
        owner = gather(_OWNERS, cell)
        held = (
            gather(_TAGS, cell).eq(word).choose(gather(_STORED, cell, 32), otherwise.doubted_if(owner.low(1)))
        )
        return (owner >> 1).eq(self._serial).choose(held, otherwise)

    def _put(self, word: Register, bits: Register, lanes: Register) -> None:
        cell = _cell(word)
        owner = gather(_OWNERS, cell)
        forgets = (owner >> 1).eq(self._serial) & (owner.low(1) | gather(_TAGS, cell).ne(word))
        self._trace.scatter(_TAGS, cell, word, lanes)
        self._trace.scatter(_STORED, cell, bits, lanes)
        self._trace.scatter(_OWNERS, cell, self._serial << 1, lanes)
        self._trace.scatter(
            _OWNERS, cell, self._serial << 1 | 1, lanes & (forgets | gather(_TAGS, cell).ne(word))
        )


def _cell(word: Register) -> Register:
    return word + ((word >> 9) * int(unwritten.GOLDEN) >> 40) & _CELLS - 1


def _piece_size(size: int, alignment: int) -> int:
    """In bytes. No piece lies across two words."""
    return next(step for step in (4, 2, 1) if size % step == 0 and alignment >= step)


def _assembled(
    address: Register, leaf: Type, alignment: int, read: Callable[[Register, int], Register]
) -> Register:
    """A value, from the words that `read` gives for their addresses and their offsets in it."""
    size = -(-leaf.bits // 8)
    if size > 8:
        raise UntraceableError
    step, pieces = _piece_size(size, alignment), []
    for offset in range(0, size, step):
        byte = address + offset
        bits = read(byte >> 2, offset)
        pieces.append(bits if step == 4 else (bits >> ((byte & 3) << 3).low(32)).low(8 * step))
    return joined(pieces).low(leaf.bits)
