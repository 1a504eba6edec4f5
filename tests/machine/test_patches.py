"""Random kernels, patched and then optimised at -O3, store what their originals store, as machine code.

For a long run, set UNIPROVE_KERNELS to the number of patched kernels and UNIPROVE_SEED to the first seed.
"""

import os
from collections import Counter
from functools import cache
from itertools import islice

import numpy as np
import pytest
from programs import needs

import uniprove
from machine import PROGRAMS, MachineError, OutOfFuelError, adapter, compile_module, optimise, run_block
from machine.kernels import random_kernel

pytestmark = needs(*PROGRAMS)

COUNT = int(os.environ.get("UNIPROVE_KERNELS", "6"))
FIRST = int(os.environ.get("UNIPROVE_SEED", "0"))


@pytest.fixture(autouse=True)
def one_backend(monkeypatch):
    adapter.share_one_backend(monkeypatch)


def stores(kernel, module):
    try:
        _, out = run_block(module["k"], kernel.arguments, kernel.launch)
    except MachineError as error:
        error.add_note(f"seed {kernel.seed}")
        raise
    return out


@cache
def patched(seed):
    """The patched text, its number of edits, and what the original stores. None if there is no patch."""
    kernel = random_kernel(seed)
    facts = uniprove.Facts(block="x".join(map(str, kernel.launch.shape)))
    source = uniprove.Source(f"kernel{seed}.ll", kernel.text)
    # Every other kernel also gets the edits that do not pay, which must be as safe.
    report = uniprove.patch(source, facts=facts, everything=seed % 2 == 0)
    assert not report.errors, seed
    assert not any("no answer" in note for note in report.notes), seed
    [result] = report.results
    if not result.diff:
        return None
    return (
        result.patched,
        len(result.kernels[0].edits),
        stores(kernel, compile_module(kernel.text, kernel.gpu)),
    )


def compare(alter=lambda text, kernel: text):
    """Of the first COUNT kernels that get a patch: the seeds that store something else, or never end."""
    seen, differing, endless = Counter(), [], []
    for seed in islice(filter(patched, range(FIRST, FIRST + 3 * COUNT)), COUNT):
        kernel, (text, edits, expected) = random_kernel(seed), patched(seed)
        module = compile_module(optimise(alter(text, kernel), kernel.gpu), kernel.gpu, ["-O3"])
        seen.update(
            {"patched": 1, str(kernel.gpu): 1, "edits": edits, "with reads": int("readfirstlane" in text)}
        )
        try:
            if not np.array_equal(stores(kernel, module), expected):
                differing.append(seed)
        except OutOfFuelError:
            endless.append(seed)
    print(dict(seen), f"up to seed {seed}; {len(differing)} differ, {len(endless)} do not end")
    # Patches that only state the block shape would test little.
    assert seen["patched"] == COUNT
    assert seen["with reads"] >= COUNT / 2
    return differing, endless


def test_patched_kernels_store_the_same():
    assert compare() == ([], [])


def with_required_size(text, kernel):
    before, heading, after = text.partition("define amdgpu_kernel")
    sizes = ", ".join(f"i32 {size}" for size in kernel.launch.shape)
    return before + heading + after.replace(" {\n", f" !reqd_work_group_size !{{{sizes}}} {{\n", 1)


def test_with_reqd_work_group_size_they_do_not():
    """That metadata switches on LLVM's faulty `and` rule, so this shows that the test above can fail."""
    differing, _ = compare(with_required_size)
    assert differing
