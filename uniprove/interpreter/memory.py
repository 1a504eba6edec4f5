"""The interpreter's memory: a table of stores, over what `Unwritten` gives.

Each wave has its own. A store that the table has had to forget makes later loads doubtful, never wrong.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np

from uniprove.interpreter.contents import ANY_BYTES, look_of
from uniprove.interpreter.unwritten import GOLDEN, Unwritten
from uniprove.ir.types import PRIVATE, Type
from uniprove.semantics.pointers import APERTURES
from uniprove.semantics.wave import Elements, Scalar
from uniprove.terms.arrays import Array, Data, by_wave, either, u64
from uniprove.terms.word import joined

_U64 = np.uint64
_POISON, _DOUBT = 1, 2  # the state of a byte
_ALL_IN_DOUBT = np.uint32(0x01010101 * _DOUBT)
_ONE, _TO_WORD, _WITHIN_WORD = u64(1), u64(2), u64(3)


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


def is_near(address: Data, start: int) -> Data:
    """Whether a flat address is in the object at `start`, or just before it, in any lane."""
    shared = np.where(is_private(address), address & ~_U64(63 << 32), address)
    return shared - _U64(start - 64) < _U64(1 << 16)


class Memory:
    def __init__(self, unwritten: Unwritten, waves: int, lanes: int) -> None:
        self._unwritten, self._waves = unwritten, waves
        self._blank: list[int] = []  # where the cleared objects start, in the first lane
        self._cells = max(32 * lanes, 1 << min(16, 19 - waves.bit_length()))

    @cached_property
    def _table(self) -> tuple[Data, Data, Data, Data]:
        """For each cell: the word that it holds (plus one), its bits, their state, and if it forgot one."""
        size = self._waves * self._cells
        return (
            np.zeros(size, _U64),
            np.zeros(size, np.uint32),
            np.zeros(size, np.uint32),
            np.zeros(size, bool),
        )

    def gather(
        self, start: Array, offsets: Sequence[int], leaf: Type, mask: Data, *, stored: bool
    ) -> Elements[Array]:
        """What the lanes of a mask read at each offset from their addresses."""
        if start.data.shape[1:] != mask.shape[1:]:
            mask = by_wave(mask)[:, None] != 0  # one lane reads for all
        readers = mask.ravel().nonzero()[0]
        places = start.data.take(readers if start.data.shape == mask.shape else readers % start.data.size)
        if any(offsets):
            places = places + np.array(offsets, _U64)[:, None]
        bits, poison, unsure = self.load(
            places, leaf, readers >> mask.shape[1].bit_length() - 1, stored=stored
        )

        def spread(data: Data | None) -> Sequence[Data]:
            if data is None:
                return [None] * len(offsets)
            whole = np.zeros((len(offsets), mask.size), data.dtype)
            for row, part in zip(whole, data.reshape(len(offsets), -1), strict=True):
                row[readers] = part
            return list(whole.reshape(-1, *mask.shape))

        elements = []
        for data, spoilt, own in zip(spread(bits.data), spread(poison), spread(unsure), strict=True):
            doubt = either(start.doubt, own)
            elements.append(
                Scalar(Array(data, bits.width, doubt), None if spoilt is None else Array(spoilt, 1, doubt))
            )
        return elements

    def load(
        self, start: Data, leaf: Type, rows: Data, *, stored: bool = True
    ) -> tuple[Array, Data | None, Data | None]:
        """The bits at some addresses, and where they are poison or in doubt.

        `rows` gives the wave for each address along the last axis. Unless `stored`, the caller knows that
        nothing has been stored to this kind of memory.
        """
        size = -(-leaf.bits // 8)
        step = 4 if size % 4 == 0 and not np.count_nonzero(start & _WITHIN_WORD) else 1
        pieces, states = [], None
        for offset in range(0, size, step):
            byte = start + _U64(offset) if offset else start
            bits, state = self._read(byte >> _TO_WORD, rows, look_of(leaf, offset), stored=stored)
            if step == 1:
                shift = (byte & _WITHIN_WORD) << _U64(3)
                bits, state = bits >> shift & _U64(255), None if state is None else state >> shift & _U64(255)
            pieces.append(Array(bits, 8 * step))
            states = either(states, state)

        def marked(state: int) -> Data | None:
            lanes = None if states is None else states & 0x01010101 * state != 0
            return lanes if lanes is not None and np.count_nonzero(lanes) else None

        return joined(pieces).low(leaf.bits), marked(_POISON), marked(_DOUBT)

    def store(self, address: Array, element: Scalar[Array], mask: Data) -> None:
        """`mask` has a row for each wave and a column for each lane."""
        bits, poison = element
        size, lanes = -(-bits.width // 8), mask.ravel().nonzero()[0]
        rows = lanes // mask.shape[1]

        def chosen(data: Data) -> Data:
            return (data if data.shape == mask.shape else np.broadcast_to(data, mask.shape)).take(lanes)

        state = np.zeros(len(rows), np.uint32)
        if poison is not None:
            state |= chosen(poison.data)
        if (doubt := either(bits.doubt, poison.doubt if poison else None)) is not None:
            state |= chosen(doubt) * np.uint32(_DOUBT)
        start, bits = chosen(address.data), bits.zext(8 * size)
        step = 4 if size % 4 == 0 and not np.count_nonzero(start & _WITHIN_WORD) else 1
        _, data, states, _ = self._table
        for offset in range(0, size, step):
            byte, piece = start + _U64(offset), chosen(bits.extract(8 * offset, 8 * step).data)
            cells, mine = self._claim(byte >> _TO_WORD, rows, keep=step == 1)
            if step == 4:
                data[cells[mine]], states[cells[mine]] = piece[mine], state[mine] * 0x01010101
            else:
                places = (cells * 4 + (byte & _WITHIN_WORD).astype(np.intp))[mine]
                data.view(np.uint8)[places], states.view(np.uint8)[places] = piece[mine], state[mine]

    def clear(self, start: int) -> None:
        """Put a new object's bytes in doubt until they are written, whatever a solver's model has there."""
        self._blank.append(start)
        tags, _, states, _ = self._table
        used = tags.nonzero()[0]
        states[used[is_near(tags[used] - _ONE << _TO_WORD, start)]] = _ALL_IN_DOUBT

    def _is_blank(self, word: Data) -> Data:
        return reduce(np.logical_or, (is_near(word << _TO_WORD, start) for start in self._blank), np.False_)

    def _cell(self, word: Data, rows: Data) -> Data:
        """Neighbouring words lie in neighbouring cells, so that a small array never collides with itself."""
        spread = word + ((word >> 9) * GOLDEN >> 40)
        return (spread.view(np.intp) & self._cells - 1) + rows * self._cells

    def _claim(self, word: Data, rows: Data, *, keep: bool) -> tuple[Data, Data]:
        """Each word's cell, and which words got theirs. With `keep`, a new cell starts as memory was."""
        tags, data, states, forgot = self._table
        cells, tag = self._cell(word, rows), word + _ONE
        before, lost_earlier = tags.take(cells), forgot.take(cells)
        tags[cells] = tag
        mine, new = tags.take(cells) == tag, before != tag
        forgot[cells[new & (before != 0) | ~mine]] = True
        if keep and np.count_nonzero(new := new & mine):
            data[cells[new]] = self._unwritten.words(word[new], rows[new], ANY_BYTES)
            states[cells[new]] = (lost_earlier[new] | self._is_blank(word[new])) * _ALL_IN_DOUBT
        return cells, mine

    def _read(self, word: Data, rows: Data, look: int, *, stored: bool) -> tuple[Data, Data | None]:
        if not (stored or self._blank):
            return self._unwritten.words(word, rows, look), None
        tags, data, states, forgot = self._table
        cells = self._cell(word, rows)
        found = tags.take(cells) == word + _ONE
        bits, state = data.take(cells), states.take(cells)
        if np.count_nonzero(found) < found.size:
            bits = np.where(found, bits, self._unwritten.words(word, rows, look))
            state = np.where(found, state, (forgot.take(cells) | self._is_blank(word)) * _ALL_IN_DOUBT)
        for inside, contents in self._unwritten.constants_at(word):
            bits[inside], state[inside] = contents, 0  # whatever a solver's model has put there
        return bits, state if np.count_nonzero(state) else None
