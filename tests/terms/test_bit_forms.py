"""Bits with one name have one value, and regrouping a fold does not change its form."""

import operator
from functools import reduce
from itertools import product
from random import Random

import numpy as np
import pytest

from uniprove.semantics.integers import EXTREMES
from uniprove.terms.arrays import Array, constant
from uniprove.terms.bit_forms import Forms
from uniprove.terms.term import Terms, subterms

WIDTH = 4
FOLDS = {name: getattr(operator, name) for name in ("add", "mul", "and_", "or_", "xor")} | EXTREMES
STEPS = [
    *FOLDS.values(),
    operator.add,
    operator.sub,
    lambda a, b: a + b + a,
    lambda a, b: a.extract(2, 2).concat(b.low(2)),
    lambda a, b: (a.extract(2, 2).zext(WIDTH) << 2) + b,
    lambda a, b: a.low(2).zext(WIDTH) + b,
    lambda a, b: (a.low(3) + b.low(3)).sext(WIDTH),
    lambda a, b: (a.zext(6) + b.zext(6)).extract(1, WIDTH),
    lambda a, b: a.ashr(b),
    lambda a, b: a << b,
    lambda a, b: a >> b,
    lambda a, b: a // b,
    lambda a, b: a.eq(b).sext(WIDTH),
    lambda a, b: a.slt(b).choose(a, ~b),
    lambda a, b: (~a).ult(b).choose(b, a),
    lambda a, b: ~a,
]


def forms_of(roots):
    forms, found = Forms(), {}
    for term in subterms(roots):
        found[term] = forms.of(term, [found[arg] for arg in term.args])
    return [found[root] for root in roots]


@pytest.mark.parametrize("seed", range(20))
def test_bits_with_one_name_are_equal_for_every_input(seed):
    random, terms = Random(seed), Terms(lane_bits=1)
    inputs = np.array(list(product(range(1 << WIDTH), repeat=3)), np.uint64)
    pool = [(terms.fresh(name, WIDTH), Array(inputs[:, n, None], WIDTH)) for n, name in enumerate("xyz")]
    numbers = [(terms.constant(n, WIDTH), constant(n, WIDTH)) for n in range(1 << WIDTH)]
    for _ in range(400):
        step, near = random.choice(STEPS), pool[: random.choice([3, 8, 30, 400])]
        operands = random.choice(near), random.choice(numbers if random.random() < 0.2 else near)
        with np.errstate(all="ignore"):
            pool.append(tuple(map(step, *operands)))
    columns, repeats = {0: np.zeros((len(inputs), 1), np.uint64)}, 0
    for form, (_, values) in zip(forms_of([term for term, _ in pool]), pool, strict=True):
        for position, bit in enumerate(form):
            column = values.data.astype(np.uint64) >> np.uint64(position) & np.uint64(1) ^ np.uint64(bit & 1)
            repeats += bit > 1 and bit & ~1 in columns
            assert (columns.setdefault(bit & ~1, column) == column).all()
    assert repeats > 100


@pytest.mark.parametrize("name", FOLDS)
def test_a_fold_has_one_form_in_any_order(name):
    terms, fold = Terms(lane_bits=1), FOLDS[name]
    a, b, c, d, e = (terms.fresh(letter, 64) for letter in "abcde")
    ab = fold(a, b)
    rejoined = (ab >> 32).low(32).zext(64) << 32 | ab.low(32).zext(64)
    first, *others, different = forms_of(
        [
            reduce(fold, [a, b, c, d]),
            fold(fold(d, b), fold(c, a)),
            fold(fold(c, d), rejoined),
            fold(ab, fold(c, e)),
        ]
    )
    assert others == [first, first] and different != first
