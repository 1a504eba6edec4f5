"""What the proof of an atomic takes for granted about counts and folds, and about its hints."""

import random
from itertools import permutations

import pytest
import z3
from atomics.optimizer import OPERATIONS, one_atomic
from atomics.test_by_hand import SOURCE, TARGET

from uniprove import Facts, Source
from uniprove.frontend.facts import gather_facts, launch_for
from uniprove.frontend.load import read_module
from uniprove.interpreter.orders import _may_line_up
from uniprove.interpreter.shapes import cases
from uniprove.interpreter.solo import Turns
from uniprove.options import Effort
from uniprove.prover.atomics.contraction import Contraction
from uniprove.prover.atomics.folds import Fold
from uniprove.prover.atomics.region import Aggregation
from uniprove.prover.atomics.wave import MaskedWave
from uniprove.prover.refinement.rewrite import Rewrite, Undecided
from uniprove.prover.symbolic_launch import SymbolicLaunch
from uniprove.search.baseline import Baseline
from uniprove.semantics.atomics import updated
from uniprove.semantics.cross_lane import FOLDS
from uniprove.semantics.program import Program
from uniprove.semantics.wave import Scalar
from uniprove.smt.smtlib import Script
from uniprove.terms.term import evaluate


def program_of(text, launch=None):
    module = read_module(Source("f.ll", text))
    [function] = module.definitions
    return Program(function, launch or launch_for(module, function, gather_facts(Facts())))


def wave_of(gpu, operation="add"):
    program = program_of(one_atomic(gpu, operation, type_="i8"))
    wave = MaskedWave(SymbolicLaunch(program.launch, cases(program.launch)[0]), program)
    return wave, program.flow.order[0].instructions[0]


def always(condition):
    script, solver = Script(), z3.Solver()
    script.require([~condition])
    solver.from_string(script.commands())
    return solver.check() == z3.unsat


@pytest.mark.parametrize("operation", OPERATIONS)
def test_operands_can_be_combined_in_any_order(operation):
    wave, atomic = wave_of("gfx90a", operation)
    combine, neutral = FOLDS["add" if operation == "sub" else operation]
    a, b, c = (wave.terms.fresh(name, 8) for name in "abc")
    assert always(updated(atomic, updated(atomic, a, b), c).eq(updated(atomic, a, combine(b, c))))
    assert always(combine(a, b).eq(combine(b, a)) & combine(a, a.like(neutral(8))).eq(a))


@pytest.mark.parametrize("name", FOLDS)
def test_the_fold_of_a_uniform_operand_by_induction(name):
    wave, _ = wave_of("gfx90a")
    fold = Fold(wave, name, Scalar(wave.terms.fresh("v", 8), wave.terms.fresh("poison", 1)))
    times = wave.terms.fresh("times", 6).zext(7)
    none, next_ = fold.repeated(times.like(0)), fold.combined(fold.repeated(times), fold.operand)
    assert always(none.bits.eq(fold.identity) & ~none.poison)
    assert all(always(a.eq(b)) for a, b in zip(fold.repeated(times + 1), next_, strict=True))


@pytest.mark.parametrize("gpu", ["gfx90a", "gfx1100-wave32"])
def test_the_facts_of_a_rank(gpu):
    """They tell only whether a run of lanes is empty, so masks of a few runs will do."""
    wave, _ = wave_of(gpu)
    size, draw = wave.geometry.size, random.Random(0)
    rank, lane = wave.terms.fresh("rank", wave.rank.width), wave.terms.fresh("lane", wave.terms.lane.width)
    facts = wave.at(wave.terms.all(wave.facts_of_rank(rank)), lane)
    for _ in range(200):
        low, high = sorted(draw.randrange(size + 1) for _ in range(2))
        mask = ((1 << high) - (1 << low)) & draw.choice([-1, draw.getrandbits(size)])
        own = draw.choice([low, high - 1, draw.randrange(size)]) % size
        assert evaluate(facts, {wave.mask: mask, lane: own, rank: (mask % (1 << own)).bit_count()})


@pytest.mark.parametrize("operation", ["add", "xor", "umax"])
def test_lanes_line_up_just_if_some_order_suits_them(operation):
    (_, atomic), draw = wave_of("gfx90a", operation), random.Random(0)
    for _ in range(50):
        turns = Turns(atomic, 1, 0, 0, draw.randrange(2), {lane: draw.randrange(3) for lane in range(4)})
        suited = {held: {lane for lane in range(4) if draw.random() < 0.5} for held in range(10)}

        def suits(order, held=turns.start, turns=turns, suited=suited):
            return not order or (order[0] in suited[held] and suits(order[1:], turns.after(held, order[0])))

        assert _may_line_up(turns, suited) == any(map(suits, permutations(range(4))))


def test_of_all_hints_only_the_right_one_is_taken():
    source = program_of(SOURCE)
    target, one = program_of(TARGET, source.launch), source.flow.order[0].instructions[0].operands[1]
    rewrite = Rewrite(Baseline(source, Effort()).prover, target, source.launch, {})
    named = {value.name: value for value in (*target.function.arguments, *target.operations)}
    hints = [(one, result) for result in (None, *target.operations)]
    hints += [(named[name], named["%old"]) for name in ("%v", "%cell", "%count", "%rank", "%base", "%old")]
    taken = []
    for operand, result in hints:
        try:
            Contraction(rewrite).contract(Aggregation(named["%base"], operand, result))
            taken.append((operand, result))
        except Undecided:
            continue
    assert taken == [(one, named["%old"])]
