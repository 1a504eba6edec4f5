from random import Random

import pytest
from terms.polynomials import WIDTHS, Block

from uniprove.terms.polynomial import normalise
from uniprove.terms.term import evaluate


@pytest.mark.parametrize("seed", range(4))
def test_the_normal_form_has_the_same_value_in_every_packed_lane(seed):
    random, rewritten = Random(seed), 0
    for _ in range(250):
        block = Block()
        term = block.expression(random, random.choice(WIDTHS))
        [normal], justifications = normalise([term], [block.packing])
        assert normal is term or justifications
        rewritten += normal is not term
        for _ in range(6):
            values = block.draw_values(random)
            assert evaluate(normal, values) == evaluate(term, values)
    assert rewritten > 100


@pytest.mark.parametrize("width", [16, 32, 64])
def test_only_the_true_spellings_become_the_linear_id(width):
    block = Block()
    normals, _ = normalise(block.spellings(width), [block.packing])
    assert [normal is block.linear.resize(width) for normal in normals] == [True, True, False, False]


def test_without_packing_nothing_is_known_of_the_linear_id():
    block = Block()
    (factored, expanded), _ = normalise(block.spellings(32)[:2], [])
    assert factored is expanded
    assert factored is not block.linear.zext(32)


def test_an_extension_is_looked_through_only_if_nothing_wraps():
    block = Block()
    n, small, _ = block.others
    for a, wraps in ((small, False), (n, True)):
        (late, early), _ = normalise([((a + 1) * small).zext(64), (a.zext(64) + 1) * small.zext(64)], [])
        assert (late is not early) == wraps


def test_a_long_sum_needs_no_recursion():
    block = Block()
    n, small, _ = block.others
    total = sum([n * small] * 3000, n)
    [normal], [justification] = normalise([total], [])
    assert evaluate(normal, {n: 2, small: 3}) == 18002
    assert [lemma.title for lemma in justification()] == ["a sum equals its normal form"]
