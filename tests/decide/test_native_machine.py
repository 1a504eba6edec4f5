"""The native machine computes what the interpreter proper does, for every function among the rules."""

from functools import reduce
from operator import or_

import numpy as np
import pytest
from rules.expectations import RULES, SPECS

from uniprove.errors import Source
from uniprove.frontend.facts import UserFacts, launch_for
from uniprove.frontend.load import read_module
from uniprove.interpreter.native.machine import UntraceableError
from uniprove.interpreter.native.runs import NativeRuns
from uniprove.interpreter.runs import Pace, Run
from uniprove.search.sampling import Sampler
from uniprove.semantics.program import Program
from uniprove.transforms.prepare import prepare

WAVES, FUEL = 6, 2000
FILES = [*sorted(RULES.glob("*/*.ll")), *sorted(SPECS.glob("*.ll"))]


def programs_of(path):
    module = read_module(Source(path.name, path.read_text()))
    for function in module.definitions:
        program = Program(prepare(function, module), launch_for(module, function, UserFacts()))
        if not (program.refusal or function.name.startswith("tgt")):
            yield program


def spreads_on_the_machine(program, batch):
    """By wave and value: the bits in which lanes surely differ."""
    values = {i for i in program.operations if i.name}
    runs = NativeRuns(program, batch.size, program.flow.position, values, values)
    runs.load(batch)
    for row in range(len(batch)):
        outcome = runs.run(np.array([row]), np.array([FUEL]), np.ones(len(values), bool)[: len(runs.watched)])
        yield {} if outcome.faulted else dict(zip(runs.watched, outcome.spreads.tolist(), strict=True))


def spreads_in_the_interpreter(program, sample):
    found = {}

    def observe(run, instruction, elements):
        for bits, _ in elements:
            if bits.width <= 64 and (lanes := run.wave.everywhere(bits.data)[run.counted].tolist()):
                found[instruction] = reduce(or_, (it ^ lanes[0] for it in lanes), found.get(instruction, 0))

    Run(program, [sample], observer=observe, fuel=2 * FUEL, pace=Pace.PATIENT)
    return found


def disagreements(path):
    for program in programs_of(path):
        batch = Sampler(program).draw(program.launch.waves[-1], WAVES)
        try:
            native = list(spreads_on_the_machine(program, batch))
        except UntraceableError:
            continue
        for row, spreads in enumerate(native):
            proper = spreads_in_the_interpreter(program, batch[row]) if any(spreads.values()) else {}
            for value, bits in spreads.items():
                if bits:
                    yield program.function.name, value.name, row, bits & ~proper.get(value, 0)


@pytest.mark.parametrize("start", range(4))
def test_lanes_differ_only_in_bits_in_which_they_do_in_the_interpreter(start):
    compared = [(path.name, *found) for path in FILES[start::4] for found in disagreements(path)]
    assert len(compared) > 500
    assert [found for found in compared if found[-1]] == []
