"""All that these tests know of uniprove's internals. The oracle itself imports none of it."""

from functools import cache

import numpy as np

from uniprove import Facts, Source
from uniprove.frontend.facts import gather_facts, launch_for
from uniprove.frontend.load import read_module
from uniprove.frontend.mir.reader import read_mir
from uniprove.frontend.run_lines import RunTarget
from uniprove.interpreter.runs import Run
from uniprove.interpreter.samples import Cell, Sample
from uniprove.ir.model import Argument, Instruction
from uniprove.rewrite.backend import Backend
from uniprove.semantics import table
from uniprove.semantics.machine.arithmetic import EXACT
from uniprove.semantics.machine.floats import FLOATS
from uniprove.semantics.program import Program
from uniprove.transforms.lift.function import Purpose
from uniprove.transforms.lift.module import lift_module
from uniprove.transforms.prepare import prepare

_backend = cache(Backend)


def share_one_backend(monkeypatch):
    """Starting LLVM takes `patch` longer than most kernels do."""
    monkeypatch.setattr("uniprove.api.patch.Backend", _backend)


def rows():
    """The names in the table of meanings."""
    return list(table.TABLE)


class Meaning:
    """What the table says of a module's only function, which takes and returns scalars."""

    def __init__(self, text):
        module = read_module(Source("row.ll", text))
        [function] = module.definitions
        self._program = Program(
            prepare(function, module), launch_for(module, function, gather_facts(Facts()))
        )

    def uniform_given(self):
        """The names of the arguments whose uniformity makes the result uniform, or None if nothing does."""
        found, pending = set(), [self._program.flow.order[-1].terminator]
        while pending:
            value = pending.pop()
            if isinstance(value, Argument):
                found.add(value.name)
            elif isinstance(value, Instruction):
                if (operands := self._program.follows(value)) is None:
                    return None
                pending += operands
        return found

    def results(self, launch, arguments, active):
        """By wave and lane: the result's bits, and whether they are defined.

        `arguments` is by wave, argument and lane. `active` is by wave and lane.
        """
        samples = [
            Sample(
                len(lanes),
                launch.shape,
                own,
                block=launch.block,
                full_blocks=launch.full_blocks,
                remainder=launch.remainder,
                wave_index=index,
                lanes=sum(1 << int(lane) for lane in np.flatnonzero(lanes)),
                permutes_in_halves=self._program.launch.permutes_in_halves,
            )
            for index, (own, lanes) in enumerate(zip(arguments, active, strict=True))
        ]
        run = Run(self._program, samples, exact=True, strict_floats=True, doubts_choices=True)
        assert run.finished.all()
        [(word, poison)] = run.returned
        defined = active.copy()
        for flags in (word.doubt, *((poison.data, poison.doubt) if poison else ())):
            defined &= True if flags is None else ~flags
        return np.broadcast_to(word.data, active.shape).astype(np.uint64), defined


def exact_opcodes():
    """Each with the letters of its sources and results."""
    return {name: (row.sources, row.results) for name, row in EXACT.items()}


def float_opcodes():
    """The stems of those that a run computes exactly, with the letters of their sources."""
    return {name: row.sources for name, row in FLOATS.items() if row.is_exact}


def lifted_stores(text, threads, inputs, number, size):
    """What the lift of `mir.kernel(...)` leaves in its output buffer, and which dwords of that are sure."""
    user, out, table = gather_facts(Facts()), 1 << 40, 2 << 40
    module = lift_module(read_mir(Source("k.mir", text)), user, RunTarget(), Purpose.PROOF)
    [function] = module.definitions
    assert not function.refusal, function.refusal
    program = Program(prepare(function, module), launch_for(module, function, user))
    [wave] = program.launch.waves
    arguments = np.repeat(np.array([[out], [table], [number]], np.uint64), wave, axis=1)
    cells = tuple(
        Cell(lane=0, space=1, address=table + 4 * n, width=32, value=int(word), poison=False)
        for n, word in enumerate(inputs)
    )
    run = Run(program, [Sample(wave, (threads, 1, 1), arguments, memory=cells)], exact=True)
    assert not run.wave.faults
    stored, is_sure = np.zeros(4 * size, np.uint8), np.full(size, run.finished.all())
    for event in run.wave.events:
        (address, _), (value, _) = event.operands
        for lane in np.flatnonzero(event.mask[0]):
            if 0 <= (start := address.cell(0, lane) - out) < len(stored):
                count = value.width // 8
                stored[start : start + count] = list(value.cell(0, lane).to_bytes(count, "little"))
                is_sure[start // 4] &= not value.doubtful(0, lane)
    return stored.view(np.uint32), is_sure
