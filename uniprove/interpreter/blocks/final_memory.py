"""What a block leaves in global memory, in waves of two sizes."""

from __future__ import annotations

from collections.abc import Iterator
from math import isclose, isfinite, prod
from typing import NamedTuple

import numpy as np

from uniprove.interpreter.blocks.runs import BlockRun, Visit
from uniprove.interpreter.blocks.stores import visible
from uniprove.interpreter.blocks.violations import Violation, violation
from uniprove.interpreter.counterexamples import show
from uniprove.results import Level
from uniprove.semantics.floats import computable, decode
from uniprove.terms.word import signed

_ROUNDING = 1e-3  # relative


class _Write(NamedTuple):
    visit: Visit
    thread: int
    row: int
    lane: int

    @property
    def address(self) -> int:
        return self.visit.operands[0][0].bits.cell(self.row, self.lane)

    @property
    def words(self) -> list[int | None]:
        """None for one in doubt."""
        place = self.row, self.lane
        return [
            None if bits.doubtful(*place) or (poison and poison.cell(*place)) else bits.cell(*place)
            for bits, poison in self.visit.operands[1]
        ]

    @property
    def reals(self) -> list[float]:
        """Empty unless it surely writes floats."""
        kind = self.visit.instruction.operands[self.visit.instruction.opcode != "store"].type.scalar
        words, like = self.words, self.visit.operands[1][0].bits
        if kind.kind != "float" or not computable(kind) or None in words:
            return []
        return [float(decode(like.constant(word or 0, kind.bits), kind).item()) for word in words]

    def __str__(self) -> str:
        return str(show(self.visit.operands[1], self.visit.instruction.operands[0].type, self.row, self.lane))


def differing_store(run: BlockRun, other: BlockRun, block: int) -> tuple[Visit, Violation] | None:
    """For two runs of the same launches. An error comes before a warning."""
    if not all(
        it.finished[block] and it.intended[block] and _knows_addresses(it, block) for it in (run, other)
    ):
        return None
    best = None
    for one, write, level, summary in _differences(run, other, block):
        if not best or level == "error":
            best = (
                write.visit,
                violation(one, block, write.visit, level, summary, (write.thread, "stores it")),
            )
        if level == "error":
            break
    return best


def _differences(run: BlockRun, other: BlockRun, block: int) -> Iterator[tuple[BlockRun, _Write, Level, str]]:
    def both(verb: str, one: object, another: object) -> str:
        size, its_size = run.wave.shape[1], other.wave.shape[1]
        return f"It {verb} {one} in waves of {size}, and {another} in waves of {its_size}."

    ours, theirs = _final_bytes(run, block), _final_bytes(other, block)
    for address, (byte, write) in ours.items():
        if byte is not None and address in theirs and theirs[address][0] not in (byte, None):
            rival = theirs[address][1]
            summary = both("stores", write, rival)
            if _are_close(write.reals, rival.reals):
                yield run, write, "warning", f"{summary} That may be only rounding."
            else:
                yield run, write, "error", summary
    if prod(run.wave.blocks[block].grid) > 1:
        return  # work that is dealt out by the wave may have gone to another block
    for one, own, rest in ((run, ours, theirs), (other, theirs, ours)):
        for _, write in (own[address] for address in own.keys() - rest.keys()):
            yield (
                one,
                write,
                "error",
                f"It stores to an address in waves of {one.wave.shape[1]}, and not in the others.",
            )
    additions, rivals = _additions(run, block), _additions(other, block)
    for address in sorted(additions.keys() & rivals.keys()):
        if totals := _differing_totals(additions[address], rivals[address]):
            yield run, additions[address][0], "error", both("adds a total of", *totals)


def _are_close(ours: list[float], theirs: list[float]) -> bool:
    pairs = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) > 0 and all(
        isclose(a, b, rel_tol=_ROUNDING) or not isfinite(a - b) for a, b in pairs
    )


def _knows_addresses(run: BlockRun, block: int) -> bool:
    doubts = ((it.operands[0][0].bits.doubt, it.active) for it in run.writes)
    return not any(doubt is not None and run.wave.threads(doubt & active, block) for doubt, active in doubts)


def _writes(run: BlockRun, block: int) -> Iterator[_Write]:
    rows, size = run.wave.rows(block), run.wave.shape[1]
    for visit in run.writes:
        for thread in np.flatnonzero(visible(visit)[rows]).tolist():
            yield _Write(visit, thread, rows.start + thread // size, thread % size)


def _final_bytes(run: BlockRun, block: int) -> dict[int, tuple[int | None, _Write]]:
    """By address: the byte, unless it is in doubt, and who wrote it last."""
    found: dict[int, tuple[int | None, _Write]] = {}
    for write in _writes(run, block):
        place, store = write.address, write.visit.instruction
        is_plain = store.opcode == "store" and not store.operands[0].type.has_padding
        for word, (bits, _) in zip(write.words, write.visit.operands[1], strict=True):
            for byte in (word or 0).to_bytes(-(-bits.width // 8), "little"):
                races = place in found and found[place][1].visit is write.visit and found[place][0] != byte
                found[place] = (byte if is_plain and word is not None and not races else None, write)
                place += 1
    return found


def _additions(run: BlockRun, block: int) -> dict[int, list[_Write]]:
    """By address, where all writes are atomic additions of known numbers, whose order does not matter."""
    found: dict[int, list[_Write]] = {}
    for write in _writes(run, block):
        found.setdefault(write.address, []).append(write)

    def adds(write: _Write) -> bool:
        atomic = write.visit.instruction
        is_sum = atomic.opcode == "atomicrmw" and atomic.predicate in ("add", "fadd")
        return is_sum and not atomic.type.count and None not in write.words

    return {address: writes for address, writes in found.items() if all(map(adds, writes))}


def _differing_totals(ours: list[_Write], theirs: list[_Write]) -> tuple[float, float] | None:
    kind, *others = {it.visit.instruction.type for it in (*ours, *theirs)}
    if others:
        return None
    if kind.kind == "int":
        a, b = (
            signed(sum(it.words[0] or 0 for it in side) % 2**kind.bits, kind.bits) for side in (ours, theirs)
        )
        return (a, b) if a != b else None
    own, rest = ([real for it in side for real in it.reals] for side in (ours, theirs))
    # Beside the size of the terms, since they may cancel.
    is_apart = abs(sum(own) - sum(rest)) > _ROUNDING * sum(map(abs, [*own, *rest]))
    return (sum(own), sum(rest)) if is_apart else None
