"""LLVM's passes reshape random kernels, and then a fault is planted. No run may contradict a `valid`.

For a long run, set UNIPROVE_PASSES to the number of kernels and UNIPROVE_SEED to the first one's seed.
"""

import os
import random
import subprocess
from collections import Counter

import pytest
from oracle import parse, random_kernel, run, violation
from oracle.rewrites import random_callee
from programs import needs

import uniprove
from uniprove.hunting.mutator import mutate

pytestmark = needs("opt-22")

COUNT = int(os.environ.get("UNIPROVE_PASSES", "14"))
FIRST = int(os.environ.get("UNIPROVE_SEED", "0"))
EFFORT = uniprove.Effort(budget=0.03)
PIPELINES = (
    "break-crit-edges,sink",
    "loop-simplify,lcssa",
    "lower-switch,unify-loop-exits,structurizecfg",
    "simplifycfg",
    "loop(loop-rotate)",
    "loop-mssa(licm),early-cse",
    "jump-threading,simplifycfg<hoist-common-insts;sink-common-insts>",
)
FAULTS = {"flip_branch", "hoist", "sink", "move_across_branch", "change_bound", "change_operand", "drop"}
FAULTS_IN_EACH, LAUNCHES = 2, 12


def planted(text, rng):
    mutants = (mutate(text, "k", rng, ["control flow", "effects"]) for _ in range(30))
    return next((it.text for it in mutants if it and it.edit in FAULTS and not it.refines), text)


def objection(program, target, rng):
    before, after = parse(program.text)["k"], parse(target)["k"]
    runs = (
        (run(before, *launch, seed=n, choose=False), run(after, *launch, seed=n))
        for n, launch in enumerate(program.launches(rng, LAUNCHES))
    )
    return next(filter(None, (violation(*pair) for pair in runs)), "")


def outcomes_of(seed):
    """For the passes' own output and for each fault in it: the verdict, and what a run holds against it."""
    rng, program = random.Random(seed), (random_callee, random_kernel)[seed % 2](seed)
    command = ["opt-22", "-S", f"-passes={PIPELINES[seed % len(PIPELINES)]}"]
    output = subprocess.run(command, input=program.text, capture_output=True, text=True, check=True).stdout
    for n, target in enumerate([output, *(planted(output, rng) for _ in range(FAULTS_IN_EACH))]):
        sides = uniprove.Source("src.ll", program.text), uniprove.Source("tgt.ll", target)
        report = uniprove.verify(*sides, effort=EFFORT)
        verdict = "refused" if report.errors else report.results[0].verdict
        yield "planted" if n else "output", verdict, objection(program, target, rng)


@pytest.fixture(scope="module")
def outcomes():
    found = [(seed, *outcome) for seed in range(FIRST, FIRST + COUNT) for outcome in outcomes_of(seed)]
    print(dict(Counter((kind, verdict, bool(problem)) for _, kind, verdict, problem in found)))
    return found


def test_no_run_contradicts_a_valid_verdict(outcomes):
    assert [(seed, problem) for seed, _, verdict, problem in outcomes if verdict == "valid" and problem] == []
    assert sum(kind == "planted" and bool(problem) for _, kind, _, problem in outcomes) >= COUNT // 4


def test_most_of_the_passes_own_output_is_proved(outcomes):
    assert sum(outcome[1:3] == ("output", "valid") for outcome in outcomes) >= COUNT // 2
