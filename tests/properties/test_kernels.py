"""What `analyze` proves of random kernels holds when the oracle runs them lane by lane.

For a long run, set UNIPROVE_KERNELS to the number of kernels and UNIPROVE_SEED to the first one's seed.
UNIPROVE_BUDGET and UNIPROVE_LAUNCHES set the prover's effort and how often the oracle runs each kernel.
"""

import os
import random
from collections import Counter

from oracle import parse, random_kernel, run, violation
from oracle.rewrites import without_call
from oracle.tangles import random_tangle

import uniprove

COUNT = int(os.environ.get("UNIPROVE_KERNELS", "12"))
FIRST = int(os.environ.get("UNIPROVE_SEED", "0"))
LAUNCHES = int(os.environ.get("UNIPROVE_LAUNCHES", "10"))
EFFORT = uniprove.Effort(budget=float(os.environ.get("UNIPROVE_BUDGET", "1")))


def faults_of(seed, seen, generate=random_kernel):
    kernel = generate(seed)
    report = uniprove.analyze(uniprove.Source(f"kernel{seed}.ll", kernel.text), effort=EFFORT)
    assert not report.errors, seed
    [result] = report.results
    assert not result.failure, seed
    uniform = {value.name: value for value in result.values if value.verdict == "uniform"}
    safe = [read.site.name for read in result.lane_reads if read.verdict == "safe"]
    seen.update(value.verdict for value in result.values)
    seen.update(f"{read.verdict} read" for read in result.lane_reads)
    seen.update(roots=len(result.roots), kernels_with_roots=bool(result.roots))

    function = parse(kernel.text)["k"]
    stripped = {name: parse(without_call(kernel.text, name))["k"] for name in safe}
    for number, (wave, arguments) in enumerate(kernel.launches(random.Random(seed), LAUNCHES)):
        wrapping = run(function, wave, arguments, flags=False, seed=number)
        if not wrapping.finished:
            continue
        seen.update(finished_runs=1)
        where = f"seed {seed}, launch {number}"
        for name in wrapping.differing & uniform.keys():
            yield f"{where}: {name} is not uniform"
        for name, user in wrapping.differing_uses:
            if name in uniform and user not in uniform[name].divergent_uses:
                yield f"{where}: {name} is not uniform at {user}"
        exact = run(function, wave, arguments, seed=number) if safe else None
        for name, changed in stripped.items():
            if problem := violation(exact, run(changed, wave, arguments, seed=number)):
                yield f"{where}: {name} is not safe: {problem}"


def test_no_run_contradicts_a_proof():
    seen = Counter()
    faults = [fault for seed in range(FIRST, FIRST + COUNT) for fault in faults_of(seed, seen)]
    print(dict(seen))
    assert not faults, "\n".join(faults)
    # A prover that proves nothing, or kernels that never run to their end, would pass the check above.
    assert seen["finished_runs"] >= COUNT * LAUNCHES / 2
    assert seen["kernels_with_roots"] >= COUNT / 2
    assert min(seen["safe read"], seen["unsafe read"]) >= COUNT / 10
    assert seen["unknown"] <= (seen["uniform"] + seen["divergent"]) / (5 if EFFORT.budget >= 1 else 2)


def test_no_run_contradicts_a_proof_about_tangled_control_flow():
    seen, seeds = Counter(), range(FIRST, FIRST + COUNT // 2)
    faults = [fault for seed in seeds for fault in faults_of(seed, seen, random_tangle)]
    print(dict(seen))
    assert not faults, "\n".join(faults)
    assert seen["finished_runs"] >= len(seeds) * LAUNCHES / 2
    assert min(seen["uniform"], seen["divergent"]) >= 2 * len(seeds)
