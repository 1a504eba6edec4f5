"""What blocks leave in global memory: with other junk in absent lanes, and in waves of another size."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from uniprove.interpreter.blocks.runs import JUNK, NO_JUNK, BlockRun, Visit
from uniprove.interpreter.blocks.schedule import lowest
from uniprove.interpreter.blocks.violations import Violation, violation
from uniprove.interpreter.counterexamples import show
from uniprove.interpreter.samples import Sample
from uniprove.ir.types import PRIVATE, SHARED
from uniprove.semantics.pointers import APERTURES
from uniprove.semantics.program import Program
from uniprove.semantics.requirements import Requirement
from uniprove.terms.arrays import Data

_ON_CHIP = [APERTURES[space] >> 48 for space in (SHARED, PRIVATE)]


def junk_that_matters(
    program: Program,
    requirements: Sequence[Requirement],
    suspects: Sequence[tuple[Requirement, Sample]],
    fuel: int,
) -> Iterator[tuple[int, Violation]]:
    """Runs each block again, with each kind of junk in one read's absent lanes, and compares the writes."""
    kinds = (NO_JUNK, *JUNK)
    junk = {
        read.instruction: [word if it is read else NO_JUNK for it, _ in suspects for word in kinds]
        for read, _ in suspects
    }
    run = BlockRun(program, requirements, [it for _, it in suspects for _ in kinds], fuel=fuel, junk=junk)
    wave, intended, seen = run.wave, run.intended, [(it, _visible(run, it)) for it in run.writes]
    for number, (read, _) in enumerate(suspects):
        plain = number * len(kinds)
        visits = (it for it in run.visits if it.instruction is read.instruction and it.absent is not None)
        visit = next((it for it in visits if wave.threads(it.absent, plain)), None)
        twins = (it for it in range(plain + 1, plain + len(kinds)) if intended[it] and intended[plain])
        found = next(filter(None, (_first_difference(run, seen, plain, twin) for twin in twins)), None)
        if visit and visit.sources is not None and found:
            size, (writer, does) = wave.shape[1], found
            readers = wave.threads(visit.absent, plain)
            reader = (
                writer
                if readers >> writer & 1
                else lowest(readers >> writer - writer % size) + writer - writer % size
            )
            reader = reader if readers >> max(reader, 0) & 1 else lowest(readers)
            row = wave.rows(plain).start + reader // size
            lane = int(visit.sources[row, reader % size])
            state = "is not in the mask" if visit.active[row, lane] else "is not here"
            threads = [(reader, f"reads lane {lane}")]
            if wave.existing.data[row, lane]:
                threads.append((reader - reader % size + lane, state))
            else:
                state = "does not exist"
            summary = f"Lane {reader % size} reads lane {lane}, which {state}. With other bits there, {does}."
            yield number, violation(run, plain, visit, "error", summary, *threads)


def _visible(run: BlockRun, write: Visit) -> Data:
    """The lanes that write to global memory, at an address that is not in doubt."""
    address = write.operands[0][0].bits
    flags = write.active & ~np.isin(address.data >> np.uint64(48), _ON_CHIP)
    return flags if address.doubt is None else flags & ~address.doubt


def _first_difference(
    run: BlockRun, seen: Sequence[tuple[Visit, Data]], plain: int, twin: int
) -> tuple[int, str] | None:
    wave = run.wave
    ours, theirs, both_end = wave.rows(plain), wave.rows(twin), run.finished[plain] and run.finished[twin]
    for write, flags in seen:
        differs = (flags[ours] != flags[theirs]) & both_end
        for bits, poison in (element for operand in write.operands for element in operand):
            sure = (
                flags
                & (True if bits.doubt is None else ~bits.doubt)
                & (True if poison is None else ~poison.data)
            )
            data = wave.everywhere(bits.data)
            differs |= sure[ours] & sure[theirs] & (data[ours] != data[theirs])
        if np.count_nonzero(differs):
            number = int(differs.argmax())
            return number, f"thread {number} of the block writes something else"
    return None


def differing_store(run: BlockRun, other: BlockRun, block: int) -> tuple[Visit, Violation] | None:
    """For two runs of the same launches, in waves of different sizes."""
    if not all(it.finished[block] and it.intended[block] for it in (run, other)):
        return None
    ours, theirs = _final_bytes(run, block), _final_bytes(other, block)
    if ours is None or theirs is None:
        return None
    for address, (byte, write, thread) in ours.items():
        if byte is not None and address in theirs and theirs[address][0] not in (byte, None):
            _, rival, its_thread = theirs[address]
            summary = (
                f"It stores {_stored(run, block, write, thread)} in waves of {run.wave.shape[1]}, "
                f"and {_stored(other, block, rival, its_thread)} in waves of {other.wave.shape[1]}."
            )
            return write, violation(run, block, write, "error", summary, (thread, "stores it"))
    for one, own, rest in ((run, ours, theirs), (other, theirs, ours)):
        for _, write, thread in (own[address] for address in own.keys() - rest.keys()):
            summary = f"It stores to an address in waves of {one.wave.shape[1]}, and not in the others."
            return write, violation(one, block, write, "error", summary, (thread, "stores it"))
    return None


def _stored(run: BlockRun, block: int, write: Visit, thread: int) -> object:
    row, lane = divmod(thread, run.wave.shape[1])
    return show(write.operands[1], write.instruction.operands[0].type, run.wave.rows(block).start + row, lane)


def _final_bytes(run: BlockRun, block: int) -> dict[int, tuple[int | None, Visit, int]] | None:
    """By address: the byte, unless it is in doubt, and who wrote it last. None if an address is in doubt."""
    wave, found = run.wave, dict[int, tuple[int | None, Visit, int]]()
    for write in run.writes:
        address = write.operands[0][0].bits
        if address.doubt is not None and wave.threads(address.doubt & write.active, block):
            return None
        for thread in np.flatnonzero(_visible(run, write)[wave.rows(block)]).tolist():
            row, lane = wave.rows(block).start + thread // wave.shape[1], thread % wave.shape[1]
            place = address.cell(row, lane)
            is_plain = (
                write.instruction.opcode == "store" and not write.instruction.operands[0].type.has_padding
            )
            for bits, poison in write.operands[1]:
                is_sure = (
                    is_plain and not bits.doubtful(row, lane) and not (poison and poison.cell(row, lane))
                )
                for byte in bits.cell(row, lane).to_bytes(-(-bits.width // 8), "little"):
                    races = place in found and found[place][1] is write and found[place][0] != byte
                    found[place] = (byte if is_sure and not races else None, write, thread)
                    place += 1
    return found
