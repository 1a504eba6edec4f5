"""What blocks leave in global memory, with other junk in absent lanes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from uniprove.interpreter.blocks.runs import JUNK, NO_JUNK, BlockRun, Visit
from uniprove.interpreter.blocks.schedule import lowest
from uniprove.interpreter.blocks.violations import Violation, violation
from uniprove.interpreter.samples import Sample
from uniprove.ir.types import PRIVATE, SHARED
from uniprove.semantics.pointers import APERTURES
from uniprove.semantics.program import Program
from uniprove.semantics.requirements import Requirement
from uniprove.terms.arrays import Data

_KINDS = (NO_JUNK, *JUNK)
_ON_CHIP = [APERTURES[space] >> 48 for space in (SHARED, PRIVATE)]


def junk_that_matters(
    program: Program,
    requirements: Sequence[Requirement],
    suspects: Sequence[tuple[Requirement, Sample]],
    fuel: int,
) -> Iterator[tuple[Requirement, Violation]]:
    """Runs each block again, with each kind of junk in one read's absent lanes, and compares the writes."""
    # Right code is the common case, and one run with junk in all the reads at once clears a block.
    blocks = list(dict.fromkeys(block for _, block in suspects))
    if 0 < 2 * len(blocks) <= len(suspects):
        everywhere = {read.instruction: _KINDS * len(blocks) for read, _ in suspects}
        run = BlockRun(
            program, requirements, [it for it in blocks for _ in _KINDS], fuel=fuel, junk=everywhere
        )
        doubtful = {blocks[plain // len(_KINDS)] for plain, _ in _first_differences(run)}
        doubtful |= {blocks[n // len(_KINDS)] for n in np.flatnonzero(~run.intended).tolist()}
        suspects = [it for it in suspects if it[1] in doubtful]
    if suspects:
        yield from _read_by_read(program, requirements, suspects, fuel)


def _read_by_read(
    program: Program,
    requirements: Sequence[Requirement],
    suspects: Sequence[tuple[Requirement, Sample]],
    fuel: int,
) -> Iterator[tuple[Requirement, Violation]]:
    junk = {
        read.instruction: [word if it is read else NO_JUNK for it, _ in suspects for word in _KINDS]
        for read, _ in suspects
    }
    run = BlockRun(program, requirements, [it for _, it in suspects for _ in _KINDS], fuel=fuel, junk=junk)
    wave, intended, count = run.wave, run.intended, len(_KINDS)
    writers = _first_differences(run)
    for number, (read, _) in enumerate(suspects):
        plain = number * count
        twins = (it for it in range(plain + 1, plain + count) if intended[it] and intended[plain])
        writer = next((writers[plain, it] for it in twins if (plain, it) in writers), None)
        if writer is None:
            continue
        visits = (it for it in run.visits if it.instruction is read.instruction and it.absent is not None)
        visit = next((it for it in visits if wave.threads(it.absent, plain)), None)
        if visit and visit.sources is not None:
            size, does = wave.shape[1], f"thread {writer} of the block writes something else"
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
            yield read, violation(run, plain, visit, "error", summary, *threads)


def visible(write: Visit) -> Data:
    """The lanes that write to global memory, at an address that is not in doubt."""
    address = write.operands[0][0].bits
    space = address.data >> np.uint64(48)
    flags = write.active & (space != _ON_CHIP[0]) & (space != _ON_CHIP[1])
    return flags if address.doubt is None else flags & ~address.doubt


def _first_differences(run: BlockRun) -> dict[tuple[int, int], int]:
    """For a block with no junk and a copy with some, the first thread to write something else."""
    wave, found, finished = run.wave, dict[tuple[int, int], int](), run.finished
    pairs = [(it - it % len(_KINDS), it) for it in range(len(wave.blocks)) if it % len(_KINDS)]
    rows = np.arange(wave.shape[0])
    ours, theirs = (np.concatenate([rows[wave.rows(pair[n])] for pair in pairs]) for n in (0, 1))
    starts = np.cumsum([0, *(len(rows[wave.rows(plain)]) for plain, _ in pairs)])
    both_end = (finished[wave.owner[ours]] & finished[wave.owner[theirs]])[:, None]
    for write in run.writes:
        flags = visible(write)
        if not np.count_nonzero(flags):
            continue
        differs = (flags[ours] != flags[theirs]) & both_end
        for bits, poison in (element for operand in write.operands for element in operand):
            sure = (
                flags
                & (True if bits.doubt is None else ~bits.doubt)
                & (True if poison is None else ~poison.data)
            )
            data = wave.everywhere(bits.data)
            differs |= sure[ours] & sure[theirs] & (data[ours] != data[theirs])
        for n in np.flatnonzero(np.logical_or.reduceat(differs.any(axis=1), starts[:-1])).tolist():
            found.setdefault(pairs[n], int(differs[starts[n] : starts[n + 1]].argmax()))
    return found
