"""What two runs leave in memory."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from uniprove.interpreter.concrete import Event
from uniprove.interpreter.runs import Run
from uniprove.interpreter.traces import DOUBT, POISON, may_write, number_in, row_in
from uniprove.ir.types import integer
from uniprove.semantics.pointers import is_in_an_alloca
from uniprove.semantics.table import is_understood


@dataclass(frozen=True)
class Clash:
    """A byte that the target leaves and the source cannot, with the store of each side that wrote it."""

    address: int
    lane: int
    old: Event | None
    old_lane: int
    new: Event | None


def final_bytes(run: Run, row: int, *, last_writers: bool) -> dict[int, dict[int, tuple[int, Event]]]:
    """For each address, the byte that each lane last stored there, or that the last store's lanes did."""
    found: dict[int, dict[int, tuple[int, Event]]] = {}
    for event in run.wave.events:
        if not event.is_store:
            if _may_overwrite(run, event, row):
                found = {
                    place: {lane: (DOUBT, by) for lane, (_, by) in at.items()} for place, at in found.items()
                }
            continue
        (address, _), element = event.operands
        touched: set[int] = set()
        for lane in np.flatnonzero(event.mask[row]).tolist():
            start, number = address.cell(row, lane), number_in(element, row, lane)
            for place in range(start, start + -(-element.bits.width // 8)):
                if last_writers and place not in touched:
                    found.pop(place, None)
                    touched.add(place)
                byte = number if number in (POISON, DOUBT) else number >> 8 * (place - start) & 255
                found.setdefault(place, {})[lane] = byte, event
    return found


def first_clash(old: Run, new: Run, row: int) -> Clash | None:
    if stores_somewhere_unknown(old, row) or stores_somewhere_unknown(new, row):
        return None
    # Lanes that store to one address race, so the source may leave any of their bytes.
    ours, theirs = final_bytes(old, row, last_writers=False), final_bytes(new, row, last_writers=True)
    held = _held_bytes(old, row, theirs.keys() - ours.keys()) | _held_bytes(
        new, row, ours.keys() - theirs.keys()
    )
    for place in sorted(ours.keys() | theirs.keys()):
        writers = ours.get(place, {})
        allowed = {byte for byte, _ in writers.values()} or {held[place]}
        left: list[tuple[int, int, Event | None]]
        left = [(lane, *write) for lane, write in theirs.get(place, {}).items()]
        for lane, byte, event in left or [(next(iter(writers)), held[place], None)]:
            if byte != DOUBT and allowed.isdisjoint((byte, POISON, DOUBT)):
                writer = lane if lane in writers else next(iter(writers), lane)
                return Clash(place, lane, writers[writer][1] if writers else None, writer, event)
    return None


def stores_race(run: Run, row: int) -> bool:
    """Whether two lanes of one store write different values to one address."""
    for event in (event for event in run.wave.events if event.is_store):
        (address, _), element = event.operands
        lanes = np.flatnonzero(event.mask[row]).tolist()
        written = {(address.cell(row, lane), number_in(element, row, lane)) for lane in lanes}
        if len(dict(written)) < len(written):
            return True
    return False


def loads_race(run: Run, row: int) -> bool:
    """Whether a lane loads what only others store, with no barrier, atomic or call in between."""
    events = run.wave.events
    orders = [position for position, it in enumerate(events) if not it.is_store and it.mask[row].any()]
    writers: dict[tuple[int, int], set[int]] = {}  # by the stretch between two such events, and the byte
    for position, store in ((position, it) for position, it in enumerate(events) if it.is_store):
        (address, _), (bits, _) = store.operands
        for lane in np.flatnonzero(store.mask[row]).tolist():
            start = address.cell(row, lane)
            for byte in range(start, start + -(-bits.width // 8)):
                writers.setdefault((bisect_left(orders, position), byte), set()).add(lane)
    return any(
        lane not in writers.get((bisect_left(orders, read.after), byte), (lane,))
        for read in (run.wave.reads if writers else ())
        for lane in np.flatnonzero(read.mask[row]).tolist()
        for byte in range(read.addresses.item(row, lane), read.addresses.item(row, lane) + read.size)
    )


def reads_alike(old: Run, new: Run, row: int) -> bool:
    """Whether the same lanes load at the same points of both runs."""
    ours, theirs = (
        [(it.after, it.mask[row].tobytes()) for it in run.wave.reads if it.mask[row].any()]
        for run in (old, new)
    )
    return ours == theirs


def stores_somewhere_unknown(run: Run, row: int) -> bool:
    stores = (event for event in run.wave.events if event.is_store)
    doubts = ((event.operands[0].bits.doubt, event.mask) for event in stores)
    return any(doubt is not None and (doubt & mask)[row].any() for doubt, mask in doubts)


def _may_overwrite(run: Run, event: Event, row: int) -> bool:
    """Whether it writes through a pointer in a way that is not understood, as `memset` does."""
    operation = row_in(run, event)
    if event.is_store or is_understood(operation) or not operation.approximate or not event.mask[row].any():
        return False
    pointers = (
        value for value in event.instruction.operands if value.type.scalar.kind in ("pointer", "opaque")
    )
    return may_write(event.instruction) and not all(map(is_in_an_alloca, pointers))


def held_byte(run: Run, row: int, place: int) -> int:
    return _held_bytes(run, row, [place])[place]


def _held_bytes(run: Run, row: int, places: Collection[int]) -> dict[int, int]:
    if not places or any(_may_overwrite(run, event, row) for event in run.wave.events):
        return dict.fromkeys(places, DOUBT)
    with np.errstate(all="ignore"):
        addresses, rows = np.array(list(places), np.uint64), np.full(len(places), row)
        bits, poison, doubt = run.wave.memory.load(addresses, integer(8), rows)
    found = bits.data.astype(np.int64).ravel()
    for marked, meaning in ((poison, POISON), (doubt, DOUBT)):
        if marked is not None:
            found[marked.ravel()] = meaning
    return dict(zip(places, found.tolist(), strict=True))
