"""With no search to shield it, the prover still fails on each value that the oracle has seen to differ."""

import os
import random

from oracle import parse, random_kernel, run

from uniprove import Effort, Source
from uniprove.frontend.facts import UserFacts, launch_for
from uniprove.frontend.load import read_module
from uniprove.prover.dataflow import Groundwork
from uniprove.prover.proof import Proof
from uniprove.prover.queries import Queries
from uniprove.prover.theory import Limits, Tactic
from uniprove.prover.uniformity import Prover
from uniprove.semantics.program import Program
from uniprove.transforms.prepare import prepare

COUNT = int(os.environ.get("UNIPROVE_KERNELS", "12"))
FIRST = int(os.environ.get("UNIPROVE_SEED", "0"))


def differing(kernel, seed):
    function, found = parse(kernel.text)["k"], set()
    for number, (wave, arguments) in enumerate(kernel.launches(random.Random(seed), 6)):
        outcome = run(function, wave, arguments, flags=False, seed=number)
        found |= outcome.differing if outcome.finished else set()
    return found


def unrolling_prover(text):
    module = read_module(Source("kernel.ll", text))
    function = module.functions["k"]
    program = Program(prepare(function, module), launch_for(module, function, UserFacts()))
    queries = Queries(Effort(), total=20_000_000, each=300_000)
    return Prover(Groundwork(program, exact=False), queries, limits=Limits(unrolls=True))


def test_no_value_that_differs_is_proved_with_loops_unrolled():
    wrong, asked = [], 0
    for seed in range(FIRST, FIRST + COUNT):
        kernel = random_kernel(seed)
        prover, names = unrolling_prover(kernel.text), differing(kernel, seed)
        flow = prover.program.flow
        carried = prover.program.downstream(
            (p for it in flow.loops for p in it.header.phis()), lambda user: True
        )
        values = [value for value in flow.position if value.name in names and value in carried]
        for value in random.Random(seed).sample(values, min(len(values), 6)):
            outcomes = (
                prover.by_bits(value),
                prover.by_exchange(value),
                prover.by_solver(value, Tactic(depth="guarded")),
            )
            wrong += [(seed, value.name)] * any(isinstance(outcome, Proof) for outcome in outcomes)
            asked += 1
    assert wrong == [] and asked >= COUNT
