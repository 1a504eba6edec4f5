"""The interpreter's memory: arbitrary contents that are computed on demand, under a table of stores.

Each wave has its own. A store that the table has had to forget makes later loads doubtful, never wrong.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np

from uniprove.ir.types import PRIVATE, Type
from uniprove.semantics.arrays import Array, Data, either
from uniprove.semantics.pointers import APERTURES
from uniprove.semantics.wave import Scalar

_U64 = np.uint64
_POISON, _DOUBT = 1, 2
_REGIONS = 128
_GOLDEN = _U64(0x9E3779B97F4A7C15)

# A region's first reader decides what it looks like, so that indices are small and floats are ordinary.
# Each look has four variants, and each variant is `(keep, set)` for even words and then for odd ones.
_LOOKS = {
    "bytes": [(2**32 - 1, 0) * 2, (0x03030303, 0) * 2, (2**32 - 1, 0) * 2, (0x01010101, 0) * 2],
    "i32": [(3, 0) * 2, (63, 0) * 2, (2**32 - 1, 0) * 2, (1023, 0) * 2],
    "i64": [(3, 0, 0, 0), (63, 0, 0, 0), (2**32 - 1, 0) * 2, (1023, 0, 0, 0)],
    "ptr": [(0xFF00, 0, 0xF0, 0x1000)] * 4,
    "half": [(0x8FFF8FFF, 0x30003000) * 2] * 4,
    "float": [(0x01FFFFFF, 0x3E000000) * 2, (0x87FFFFFF, 0x38000000) * 2,
              (0x00FFFFFF, 0x3E800000) * 2, (0x83FFFFFF, 0x40000000) * 2],
    "double": [(2**32 - 1, 0, 0x803FFFFF, 0x3FC00000)] * 4,
}  # fmt: skip
_LOOK_NUMBERS = {name: number for number, name in enumerate(_LOOKS, 1)}
_KEEP, _SET = np.array([_LOOKS["bytes"], *_LOOKS.values()], dtype=_U64).reshape(-1, 2).T.copy()


def _look(leaf: Type) -> int:
    return _LOOK_NUMBERS.get("ptr" if leaf.kind == "pointer" and leaf.bits == 64 else leaf.text, 1)


def _variant(look: int, seeds: Data) -> Data:
    """An index into `_KEEP` and `_SET` for even words; the next is for odd ones."""
    return look * 8 + (seeds & _U64(3)).view(np.intp) * 2


def arbitrary(noise: Data, leaf: Type, seeds: Data) -> Array:
    """A value such as memory would hold for this type."""
    index = _variant(_look(leaf), seeds)
    low = noise >> _U64(32) & _KEEP[index] | _SET[index]
    if leaf.bits <= 32:
        return Array(low, 32).low(leaf.bits)
    return Array((noise & _KEEP[index + 1] | _SET[index + 1]) << _U64(32) | low, 64).resize(leaf.bits)


def flat_address(address: Array, space: int, lane: Array) -> Array:
    """One number for each byte, whichever address space names it and whichever lane owns it."""
    if space in APERTURES:
        address = address.low(32).zext(64) | APERTURES[space]
    elif address.width != 64:
        address = address.resize(64)
    if space == PRIVATE or (space == 0 and np.any(is_private(address.data))):
        owned = address | lane.zext(64) << 32
        return Array(is_private(address.data), 1).choose(owned, address)
    return address


def is_private(address: Data) -> Data:
    return address >> _U64(48) == _U64(APERTURES[PRIVATE] >> 48)


def unread_regions(waves: int) -> Data:
    return np.zeros(waves * _REGIONS, np.intp)


class Memory:
    def __init__(self, seeds: Data, looks: Data, favourites: Sequence[int]) -> None:
        self._seeds = seeds
        self._rows = np.arange(len(seeds))[:, None]
        self._cells = 1 << min(16, max(10, 19 - len(seeds).bit_length()))
        self._looks = looks
        self._favourites = np.array(favourites, _U64)

    @cached_property
    def _table(self) -> tuple[Data, Data, Data, Data]:
        """For each cell: the word that it holds (plus one), its bits, their state, and if it forgot one."""
        size = len(self._seeds) * self._cells
        return (
            np.zeros(size, _U64),
            np.zeros(size, np.uint32),
            np.zeros(size, np.uint32),
            np.zeros(size, bool),
        )

    def load(
        self, start: Data, leaf: Type, mask: Data, *, stored: bool = True
    ) -> tuple[Array, Data | None, Data | None]:
        """The bits at some addresses, and where they are poison or in doubt. `start` may have a leading axis.

        Unless `stored`, the caller knows that nothing has been stored to this kind of memory.
        """
        size = -(-leaf.bits // 8)
        step = 4 if size % 4 == 0 and not np.count_nonzero(start & _U64(3)) else 1
        pieces, states = [], None
        for offset in range(0, size, step):
            byte = start + _U64(offset) if offset else start
            bits, state = self._read(byte >> _U64(2), _look(leaf), mask, stored=stored)
            if step == 1:
                shift = (byte & _U64(3)) << _U64(3)
                bits, state = bits >> shift & _U64(255), None if state is None else state >> shift & _U64(255)
            pieces.append(Array(bits, 8 * step))
            states = either(states, state)

        def marked(state: int) -> Data | None:
            lanes = None if states is None else states & 0x01010101 * state != 0
            return lanes if lanes is not None and np.count_nonzero(lanes & mask) else None

        word = reduce(lambda low, high: high.concat(low), pieces).low(leaf.bits)
        return word, marked(_POISON), marked(_DOUBT)

    def store(self, address: Array, element: Scalar[Array], mask: Data) -> None:
        """`mask` has a row for each wave and a column for each lane."""
        bits, poison = element
        size, rows = -(-bits.width // 8), np.nonzero(mask)[0]

        def chosen(data: Data) -> Data:
            return np.broadcast_to(data, mask.shape)[mask]

        state = np.zeros(len(rows), np.uint32)
        if poison is not None:
            state |= chosen(poison.data)
        if (doubt := either(bits.doubt, poison.doubt if poison else None)) is not None:
            state |= chosen(doubt) * np.uint32(_DOUBT)
        start, bits = chosen(address.data), bits.zext(8 * size)
        step = 4 if size % 4 == 0 and not np.count_nonzero(start & _U64(3)) else 1
        _, data, states, _ = self._table
        for offset in range(0, size, step):
            byte, piece = start + _U64(offset), chosen(bits.extract(8 * offset, 8 * step).data)
            cells = self._claim(byte >> _U64(2), rows, keep=step == 1)
            mine = self._table[0][cells] == (byte >> _U64(2)) + _U64(1)
            if step == 4:
                data[cells[mine]], states[cells[mine]] = piece[mine], state[mine] * 0x01010101
            else:
                places = (cells * 4 + (byte & _U64(3)).astype(np.intp))[mine]
                data.view(np.uint8)[places], states.view(np.uint8)[places] = piece[mine], state[mine]

    def _cell(self, word: Data, rows: Data) -> Data:
        spread = word + ((word >> _U64(9)) * _GOLDEN >> _U64(40))
        return (spread & _U64(self._cells - 1)).view(np.intp) + rows * self._cells

    def _claim(self, word: Data, rows: Data, *, keep: bool) -> Data:
        tags, data, states, forgot = self._table
        cells, tag = self._cell(word, rows), word + _U64(1)
        before = tags[cells]
        lost_earlier = forgot[cells]
        tags[cells] = tag
        mine = tags[cells] == tag
        forgot[cells[(before != tag) & (before != 0) | ~mine]] = True
        if keep:
            new = mine & (before != tag)
            data[cells[new]] = self._initial(
                word[new], rows[new], self._seeds[rows[new], 0], _LOOK_NUMBERS["bytes"], new[new]
            )
            states[cells[new]] = lost_earlier[new] * np.uint32(0x01010101 * _DOUBT)
        return cells

    def _initial(self, word: Data, rows: Data, seeds: Data, look: int, readers: Data) -> Data:
        region = ((word >> _U64(14)) * _GOLDEN >> _U64(57)).view(np.intp) + rows * _REGIONS
        index = self._looks[region]
        if not index.all():
            first = (index == 0) & (
                readers if readers.shape[-1] == index.shape[-1] else readers.any(axis=1, keepdims=True)
            )
            self._looks[region[first]] = np.broadcast_to(_variant(look, seeds), first.shape)[first]
            index = self._looks[region]
        noise = (word ^ seeds) * _GOLDEN
        noise = (noise ^ noise >> _U64(32)) * _GOLDEN
        index = index + (word & _U64(1)).view(np.intp)
        bits = noise >> _U64(32) & _KEEP[index] | _SET[index]
        if not len(self._favourites):
            return bits
        favoured = (index >> 3 == _LOOK_NUMBERS["i32"]) & (noise >> _U64(62) < seeds >> _U64(62))
        return np.where(favoured, self._favourites[(noise >> _U64(40)) % _U64(len(self._favourites))], bits)

    def _read(self, word: Data, look: int, mask: Data, *, stored: bool) -> tuple[Data, Data | None]:
        bits = self._initial(word, self._rows, self._seeds, look, mask)
        if not stored:
            return bits, None
        tags, data, states, forgot = self._table
        cells = self._cell(word, self._rows)
        found = tags[cells] == word + _U64(1)
        state = np.where(found, states[cells], forgot[cells] * np.uint32(0x01010101 * _DOUBT))
        return np.where(found, data[cells], bits), state if np.count_nonzero(state) else None
