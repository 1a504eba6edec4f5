"""No edit that `verify` calls valid changes what the oracle computes, and no right one is called invalid.

For a long run, set UNIPROVE_REWRITES to the number of rewrites and UNIPROVE_SEED to the first one's seed.
"""

import os
import random
from collections import Counter

import pytest
from oracle import parse, random_kernel, run, violation
from oracle.rewrites import random_callee
from properties.rewrite_fuzzer import EFFORT, OPT, faults_of

import uniprove
from uniprove.hunting.mutator import mutate

COUNT = int(os.environ.get("UNIPROVE_REWRITES", "112"))
FIRST = int(os.environ.get("UNIPROVE_SEED", "0"))
LAUNCHES = 24


@pytest.fixture(scope="module")
def campaign():
    seen = Counter()
    faults = [fault for seed in range(FIRST, FIRST + COUNT) for fault in faults_of(seed, seen)]
    print(dict(seen))
    return faults, seen


def listed(faults, *kinds):
    return "\n".join(str(fault) for fault in faults if fault.kind in kinds)


def test_no_run_contradicts_a_valid_rewrite(campaign):
    faults, seen = campaign
    assert not (found := listed(faults, "wrong valid", "refused")), found
    # Both kinds of edit must occur, and the oracle must be able to tell them apart.
    assert seen["valid, judged"] >= COUNT // 5
    assert seen["invalid, confirmed"] >= COUNT // 16


@pytest.mark.skipif(not OPT, reason="needs opt-22, of the package llvm-22")
def test_no_run_contradicts_a_valid_rewrite_after_opt(campaign):
    faults, seen = campaign
    assert not (found := listed(faults, "wrong valid after opt")), found
    assert seen["valid, judged after opt"] >= COUNT // 6


def test_no_right_rewrite_is_called_invalid(campaign):
    faults, seen = campaign
    assert not (found := listed(faults, "false alarm")), found
    assert seen["right by construction"] >= COUNT // 8


def judge_peephole(program, seed):
    """The verdict on a mutant of a program with more arithmetic, and what the oracle holds against it."""
    rng = random.Random(seed)
    mutant = mutate(program.text, "k", rng, ["peephole", "lanes"]).text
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


@pytest.mark.parametrize(("generate", "count"), [(random_callee, COUNT // 4), (random_kernel, COUNT // 32)])
def test_no_run_contradicts_a_valid_peephole_rewrite(generate, count):
    outcomes = {seed: judge_peephole(generate(seed), seed) for seed in range(FIRST, FIRST + count)}
    seen = Counter((verdict, "contradicted" if problem else "") for verdict, problem in outcomes.values())
    print(dict(seen))
    accepted = {
        seed: problem for seed, (verdict, problem) in outcomes.items() if verdict in ("valid", "refused")
    }
    assert {seed: problem for seed, problem in accepted.items() if problem} == {}
    assert min(seen["valid", ""], seen["invalid", "contradicted"]) >= count // 16
