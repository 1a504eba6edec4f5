"""Memory as a wave finds it: constants' bytes, and elsewhere words that are hashed from their addresses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from uniprove.interpreter.contents import INDEX_BITS, INTEGERS, VARIANTS, drawn, pool_number
from uniprove.terms.arrays import Data, u64
from uniprove.terms.word import ones

GOLDEN = u64(0x9E3779B97F4A7C15)

# The hash repeats at this distance in bytes, eight times, so that unlike pointers can read alike.
PERIOD = 1 << 28
IN_PERIOD = u64(ones(64) & ~(7 * PERIOD >> 2))

# A region's first reader decides its look, so that indices are small and floats are ordinary.
# It is every sixteenth word of 64 KB, which lets the fields of a struct differ in that.
OF_REGION = u64(ones(64) & ~0x3FF0)
REGION_BITS = 11
_TO_REGION = u64(64 - REGION_BITS)

FAVOURITES = 64
SHARE_OF_FAVOURITES = u64(3 << 62)  # these bits of a seed give it, in quarters


def favourite_words(favourites: Sequence[int]) -> Data:
    return np.resize(np.array(favourites, np.uint32), FAVOURITES)


class Unwritten:
    """`favourites` are words that it holds more often than chance would have it."""

    def __init__(self, seeds: Data, favourites: Sequence[int], like: Unwritten | None = None) -> None:
        self._seeds = seeds
        self._favourites = favourite_words(favourites) if favourites else None
        self._pools: Data = (
            like._pools if like else np.zeros(len(seeds) << REGION_BITS, np.uint8)
        )  # by region
        self._constants: dict[int, Data] = {}  # by their first word

    def hold(self, address: int, contents: bytes) -> None:
        self._constants[address >> 2] = np.frombuffer(contents + bytes(-len(contents) % 4), "<u4")

    def words(self, word: Data, rows: Data, look: int) -> Data:
        """`word` is an address in words, and `rows` gives the wave along its last axis."""
        bits = self._hashed(word, rows, look)
        for inside, contents in self.constants_at(word):
            bits[inside] = contents
        return bits

    def constants_at(self, word: Data) -> Iterator[tuple[Data, Data]]:
        """For each constant that some of the addresses lie in: which do, and the words there."""
        for first, contents in self._constants.items():
            index = word - u64(first)
            if np.count_nonzero(inside := index < len(contents)):
                yield inside, contents[index[inside]]

    def _hashed(self, word: Data, rows: Data, look: int) -> Data:
        seeds = self._seeds.take(rows)
        region = ((word & OF_REGION) * GOLDEN >> _TO_REGION).view(np.intp) + (rows << REGION_BITS)
        pool = self._pools.take(region)
        if (known := np.count_nonzero(pool)) < pool.size:
            fresh = pool_number(look, seeds)
            self._pools[region] = pool = np.where(pool, pool, fresh) if known else fresh
        noise = (word & IN_PERIOD) * seeds
        bits = drawn(pool, noise)
        if self._favourites is None or not np.count_nonzero(are_integers := pool // VARIANTS == INTEGERS):
            return bits
        favoured = are_integers & (noise << INDEX_BITS < seeds & SHARE_OF_FAVOURITES)
        return np.where(favoured, self._favourites.take((noise >> 46 & FAVOURITES - 1).view(np.intp)), bits)
