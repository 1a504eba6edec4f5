"""Random machine IR stores what its lift does, and a move or merge that is `valid` changes nothing.

For a long run, set UNIPROVE_KERNELS to the number of kernels and UNIPROVE_SEED to the first seed.
"""

import os
from collections import Counter
from random import Random

import numpy as np
from programs import needs

import uniprove
from machine import GPUS, PROGRAMS, adapter, mir
from machine.mir_programs import SIZE, Generator, lines_of, mutated

pytestmark = needs(*PROGRAMS)

KERNELS, FIRST_SEED = int(os.environ.get("UNIPROVE_KERNELS", "4")), int(os.environ.get("UNIPROVE_SEED", "0"))
EDITS, LAUNCHES = 3, 4


def launches(seed, gpu):
    """In some, all lanes agree or few run, so that the wave skips branches."""
    random = np.random.default_rng(seed)
    for n in range(LAUNCHES):
        table = random.integers(0, 16, 1 if n == 1 else 64).astype(np.uint32)
        yield (gpu.wave, 9, 3, 2)[n], np.resize(table, 64), int(random.integers(0, 12)), SIZE


def stores(text, gpu, cases):
    code = mir.compiled(text, gpu)
    return np.array([mir.machine_stores(code, *case) for case in cases])


def test_moves_and_merges():
    tally = Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + KERNELS):
        random, gpu = Random(seed), GPUS[seed % len(GPUS)]
        blocks, cases = Generator(random, gpu).blocks, list(launches(seed, gpu))
        source = mir.kernel(gpu, lines_of(blocks))
        expected = stores(source, gpu, cases)
        for case, stored in zip(cases, expected, strict=True):
            lifted, is_sure = adapter.lifted_stores(source, *case)
            assert (lifted == stored)[is_sure].all(), f"the lift of kernel {seed} stores something else"
            tally["launches", "sure" if is_sure.all() else "in doubt"] += 1
        for edit in range(EDITS):
            target = mir.kernel(gpu, lines_of(mutated(random, blocks)))
            sides = uniprove.Source("before.mir", source), uniprove.Source("after.mir", target)
            report = uniprove.verify(*sides, effort=uniprove.Effort(budget=0.02))
            assert not report.errors
            outcome = (
                report.results[0].verdict,
                "same" if (stores(target, gpu, cases) == expected).all() else "differs",
            )
            assert outcome != ("valid", "differs"), f"edit {edit} of kernel {seed}"
            tally[outcome] += 1
    print(dict(tally))
    assert tally["valid", "same"]
    assert tally["invalid", "differs"]
