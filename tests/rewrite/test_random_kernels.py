"""Original and patched random kernels give equal results when the oracle runs them lane by lane.

For a long run, set UNIPROVE_KERNELS to the number of kernels and UNIPROVE_SEED to the first one's seed.
"""

import os
import random
import re
from collections import Counter

from oracle import parse, random_kernel, run, violation

import uniprove

COUNT = int(os.environ.get("UNIPROVE_KERNELS", "6"))
FIRST = int(os.environ.get("UNIPROVE_SEED", "0"))
LAUNCHES = 10


def faults_of(seed, seen):
    kernel = random_kernel(seed)
    report = uniprove.patch(uniprove.Source(f"kernel{seed}.ll", kernel.text), everything=True)
    assert not (report.errors or report.notes), seed
    [result] = report.results
    seen.update(patched=bool(result.diff), edits=len(result.kernels[0].edits))
    # The oracle has no `bitcast`, and a patch uses it here only to give a value a second name.
    spelled = re.sub(r"bitcast (\w+) (\S+) to \1$", r"or \1 \2, 0", result.patched, flags=re.MULTILINE)
    original, patched = parse(kernel.text)["k"], parse(spelled)["k"]
    for number, (wave, arguments) in enumerate(kernel.launches(random.Random(seed), LAUNCHES)):
        before = run(original, wave, arguments, seed=number)
        seen.update(compared=bool(result.diff and before.finished and not before.chose))
        if problem := violation(before, run(patched, wave, arguments, seed=number)):
            yield f"seed {seed}, launch {number}: {problem}"


def test_patched_kernels_compute_the_same():
    seen = Counter()
    faults = [fault for seed in range(FIRST, FIRST + COUNT) for fault in faults_of(seed, seen)]
    print(dict(seen))
    assert faults == []
    # Patches that change nothing, or kernels that never run to their end, would pass the check above.
    assert seen["patched"] >= COUNT / 2
    assert seen["compared"] >= COUNT * LAUNCHES / 4
