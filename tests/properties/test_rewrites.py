"""No edit that `verify` calls valid changes what the oracle computes, lane by lane.

For a long run, set UNIPROVE_REWRITES to the number of rewrites and UNIPROVE_SEED to the first one's seed.
"""

import os
import random
from collections import Counter

import pytest
from llvmlite import binding
from oracle import parse, random_kernel, run, violation
from oracle.rewrites import mutated, random_callee

import uniprove

COUNT = int(os.environ.get("UNIPROVE_REWRITES", "32"))
FIRST = int(os.environ.get("UNIPROVE_SEED", "0"))
LAUNCHES = 24
EFFORT = uniprove.Effort(budget=0.1)  # an undecided rewrite is no fault here, so it should cost little


def well_formed_mutant(text, rng):
    while True:
        mutant = mutated(text, rng)
        try:
            binding.parse_assembly(mutant).verify()
        except RuntimeError:
            continue
        return mutant


def judge(program, seed):
    """The verdict on a mutant of the program, and what the oracle holds against the mutant."""
    rng = random.Random(seed)
    mutant = well_formed_mutant(program.text, rng)
    sources = uniprove.Source("src.ll", program.text), uniprove.Source("tgt.ll", mutant)
    report = uniprove.verify(*sources, effort=EFFORT)
    source, target = parse(program.text)["k"], parse(mutant)["k"]
    for number, launch in enumerate(program.launches(rng, LAUNCHES)):
        before = run(source, *launch, seed=number)
        if report.errors and before.finished:
            return "refused", f"launch {number} is well defined, yet: {report.errors[0].cause}"
        if not report.errors and (problem := violation(before, run(target, *launch, seed=number))):
            return report.results[0].verdict, f"launch {number}: {problem}"
    return "refused" if report.errors else report.results[0].verdict, ""


@pytest.mark.parametrize(("generate", "count"), [(random_callee, COUNT), (random_kernel, COUNT // 8)])
def test_no_run_contradicts_a_valid_rewrite(generate, count):
    outcomes = {seed: judge(generate(seed), seed) for seed in range(FIRST, FIRST + count)}
    seen = Counter((verdict, "contradicted" if problem else "") for verdict, problem in outcomes.values())
    print(dict(seen))
    accepted = {
        seed: problem for seed, (verdict, problem) in outcomes.items() if verdict in ("valid", "refused")
    }
    assert {seed: problem for seed, problem in accepted.items() if problem} == {}
    # Both kinds of edit must occur, and the oracle must be able to tell them apart.
    assert min(seen["valid", ""], seen["invalid", "contradicted"]) >= count // 16
