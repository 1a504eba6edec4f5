"""Folded terms, their bounds, their SMT-LIB and NumPy's words all mean what Z3 says the operations mean."""

from random import Random

import numpy as np
import pytest
import z3
from terms.recipes import as_terms, draw_values, follow, in_z3, recipe

from uniprove.smt.smtlib import Script
from uniprove.terms.arrays import Array, constant
from uniprove.terms.term import Terms, evaluate


def values_by_z3(steps, values):
    results = in_z3(steps, lambda index, step: z3.BitVecVal(values[index], step.width))
    return [z3.simplify(result).as_long() for result in results]


def values_of_terms(terms, values):
    known = {terms[index]: value for index, value in values.items()}
    return [evaluate(term, known) for term in terms]


def z3_variable(index, step):
    if step.width == 1:
        return z3.If(z3.Bool(f"v.{index}"), z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))
    return z3.BitVec(f"v.{index}", step.width)


@pytest.mark.parametrize("width", [1, 2, 3, 4, 5])
def test_narrow_terms_are_right_and_bounded_for_every_input(width):
    random = Random(width)
    for _ in range(40):
        steps = recipe(random, width)
        script, solver, wrong = Script(), z3.SolverFor("QF_BV"), []
        pairs = zip(as_terms(steps, Terms(6)), in_z3(steps, z3_variable), strict=True)
        for index, (term, unfolded) in enumerate(pairs):
            script.name_bits(f"folded.{index}", term)
            wrong += [z3.BitVec(f"folded.{index}", term.width) != unfolded, z3.UGT(unfolded, term.upper)]
            if steps[index].op == "variable":
                solver.add(z3.ULE(unfolded, steps[index].numbers[0]))
        solver.from_string(script.commands())
        assert solver.check(z3.Or(wrong)) == z3.unsat, steps


@pytest.mark.parametrize("width", [8, 32, 64, 65, 128])
def test_wide_terms_are_right_and_bounded_on_awkward_inputs(width):
    random = Random(width)
    for _ in range(40):
        steps = recipe(random, width)
        terms, values = as_terms(steps, Terms(6)), draw_values(random, steps)
        expected = values_by_z3(steps, values)
        assert values_of_terms(terms, values) == expected, (steps, values)
        assert all(value <= term.upper for value, term in zip(expected, terms, strict=True)), steps


def as_arrays(steps, lanes):
    def variable(index, step):
        return Array.wrap(np.array([[values[index] for values in lanes]], dtype=object), step.width)

    with np.errstate(all="ignore"):
        return follow(steps, variable, constant)


def test_arrays_agree_with_terms_at_every_width():
    random = Random(0)
    for width in [*range(1, 161), *[1, 32, 63, 64, 65] * 8] * 2:
        steps = recipe(random, width)
        terms, lanes = as_terms(steps, Terms(6)), [draw_values(random, steps) for _ in range(4)]
        arrays = as_arrays(steps, lanes)
        for lane, values in enumerate(lanes):
            assert [array.cell(0, lane) for array in arrays] == values_of_terms(terms, values), steps


def test_a_comparison_of_equal_terms_can_be_left_for_the_solver():
    x = Terms(6).fresh("x", 32)
    assert x.ne(x).value == 0
    assert x.differs(x).value is None


def test_substitution_folds_what_becomes_constant():
    terms = Terms(6)
    row = terms.lane.zext(32) // 24 + 1
    assert [terms.at(row, terms.constant(lane, 6)).value for lane in (0, 23, 24, 63)] == [1, 1, 2, 3]
