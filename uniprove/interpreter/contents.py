"""Arbitrary numbers, in pools that each suit one type: its look.

A pool comes in several variants, and a wave's seed picks one, so that the numbers of one wave are alike.
"""

from __future__ import annotations

from functools import cache

import numpy as np

from uniprove.ir.types import Type
from uniprove.terms.arrays import Array, Data, scramble, u64
from uniprove.terms.word import joined

_U64 = np.uint64
VARIANTS = 8
INDEX_BITS = 10
_SIZE, _TO_INDEX = 1 << INDEX_BITS, u64(64 - INDEX_BITS)

CORNER_FLOATS = np.array(
    [0.0, -0.0, np.nan, np.inf, -np.inf, 2.0**31, -(2.0**31), 2.0**32, 2.0**63, 65504.0, -1.5, 0.1]
)

# Look 0 marks memory that nobody has read. A 64-bit type has a look for each half.
_LOOKS = {"bytes": 1, "i32": 2, "half": 3, "float": 4, "i64": 5, "ptr": 7, "double": 9}
_STARTS = np.arange(256) << INDEX_BITS  # of each numbered pool
ANY_BYTES, INTEGERS = _LOOKS["bytes"], _LOOKS["i32"]


def look_of(leaf: Type, offset: int = 0) -> int:
    """For the word at a byte offset within a value."""
    name = "ptr" if leaf.kind == "pointer" and leaf.bits == 64 else leaf.text
    return _LOOKS.get(name, ANY_BYTES) + (name in ("i64", "ptr", "double") and offset >= 4)


def blend(random: np.random.Generator, *parts: tuple[float, Data]) -> Data:
    """A pool in which each part has its share."""
    return random.permutation(
        np.concatenate([random.choice(part, int(share * _SIZE) + 1) for share, part in parts])
    )[:_SIZE]


@cache
def reals() -> Data:
    """By variant."""
    random = np.random.default_rng(54010)
    unit, sign = random.random(_SIZE), random.choice([1.0, 1.0, -1.0], _SIZE)
    plain = np.array([0.0, 0.0, 1.0, 1.0, 0.5, 2.0, -1.0])
    scaled, huge = sign * 10 ** (unit * 11 - 8), sign * 10 ** (unit * 8)
    return np.array(
        [
            blend(random, (0.95, unit), (0.05, plain)),
            blend(random, (0.85, unit * 3 - 0.7), (0.15, plain)),
            blend(random, (0.8, sign * unit * 130), (0.2, unit)),
            blend(random, (0.7, scaled), (0.3, plain)),
            blend(random, (0.8, unit * 1.4), (0.1, plain), (0.1, scaled)),
            blend(random, (0.5, unit * 2), (0.4, huge), (0.1, plain)),
            blend(random, (0.5, plain), (0.5, unit * 2 - 0.5)),
            blend(random, (0.6, unit * 2 - 0.5), (0.15, scaled), (0.25, CORNER_FLOATS)),
        ]
    )


@cache
def pools() -> Data:
    """32-bit words, flat, by look, variant and index."""
    random = np.random.default_rng(54011)
    noise = random.integers(0, 2**32, _SIZE, _U64)
    zero, scaled = np.zeros(1, _U64), noise >> random.integers(18, 32, _SIZE, _U64)
    integers = np.array(
        [
            blend(random, (0.8, noise & 3), (0.2, zero)),
            blend(random, (0.8, noise & 63), (0.2, zero)),
            blend(random, (0.8, noise), (0.2, zero)),
            blend(random, (1, noise & 1023)),
            blend(random, (0.7, scaled), (0.3, zero)),
            blend(random, (1, noise & 1)),
            blend(random, (0.4, noise & 7), (0.4, noise & 8191), (0.1, ~(noise & 3)), (0.1, noise)),
            blend(random, (1, noise & 15)),
        ]
    )
    with np.errstate(over="ignore"):
        halves = reals().astype(np.float16).view(np.uint16).astype(_U64)
    singles, doubles = reals().astype(np.float32).view(np.uint32), reals().view(_U64)
    masks = np.resize(np.array([[2**32 - 1], [0x03030303], [2**32 - 1], [0x01010101]], _U64), (VARIANTS, 1))
    is_wide = (np.arange(VARIANTS) == 2)[:, None]
    by_look = [
        *(zero, noise & masks, integers, halves << 16 | halves[:, ::-1], singles),
        *(integers, noise * is_wide),
        *(noise & 0xFF00, noise >> 16 & 0xF0 | 0x1000),
        *(doubles, doubles >> 32),
    ]
    return np.array(
        [np.broadcast_to(words, (VARIANTS, _SIZE)).astype(np.uint32) for words in by_look]
    ).ravel()


def as_factors(seeds: Data) -> Data:
    """A column of odd numbers, by which hashes multiply. A seed's lowest bits stay: they pick the pools."""
    seeds = seeds[:, None]
    return scramble(seeds + _U64(1)) << 7 | (seeds & 63) << 1 | 1


def pool_number(look: int, seeds: Data) -> Data:
    return seeds.astype(np.uint8) >> 1 & VARIANTS - 1 | look * VARIANTS


def drawn(pool: Data, noise: Data) -> Data:
    """The word that the high bits of `noise` pick from a numbered pool."""
    return pools().take((noise >> _TO_INDEX).view(np.intp) + _STARTS.take(pool))


class Outside:
    """The values that images and atomics give, with another variant than the wave's memory has."""

    def __init__(self, seeds: Data) -> None:
        self._variants = pool_number(0, seeds >> 3).astype(np.intp)

    def value(self, noise: Data, leaf: Type) -> Array:
        offsets = (0, 4) if leaf.bits > 32 else (0,)
        words = (Array(drawn(self._variants + look_of(leaf, at) * VARIANTS, noise), 32) for at in offsets)
        return joined(words).resize(leaf.bits)
