"""A bit that `LaneBits` calls shared is the same in all lanes."""

from random import Random

import pytest

from uniprove.terms.lane_bits import LaneBits
from uniprove.terms.term import Terms, evaluate

OPERATIONS = ["add", "add", "sub", "mul", "udiv", "urem", "and", "or", "xor", "shl", "lshr", "lshr", "ashr"]


def random_terms(random, terms, inputs):
    pool = [inputs[0].low(5).concat(terms.lane), *inputs, inputs[1] << 3]
    for _ in range(12):
        a, b, c = (random.choice(pool) for _ in range(3))
        b = b if random.random() < 0.5 else a.like(random.choice([1, 2, 3, 4, 7, 8, 12, 24, 248, 128]))
        low = random.randrange(5)
        others = [
            a.ult(b).choose(b, c),
            a.extract(low, 4).zext(8),
            a.low(4).concat(b.low(4)),
            a.eq(b).zext(8),
        ]
        pool.append(
            random.choice(others) if random.random() < 0.3 else a.binary(random.choice(OPERATIONS), b)
        )
    return pool


def test_shared_bits_are_the_same_in_every_lane():
    random, cancelled = Random(0), 0
    for _ in range(400):
        terms, bits = Terms(3), LaneBits()
        inputs = [terms.fresh(name, 8) for name in "uv"]
        for term in random_terms(random, terms, inputs):
            varying = bits.varying(term)
            cancelled += term.varies and not varying
            for _ in range(3 if term.varies and varying != 255 else 0):
                known = {variable: random.choice([0, 255, random.randrange(256)]) for variable in inputs}
                values = {evaluate(terms.at(term, terms.lane.like(n)), known) & ~varying for n in range(8)}
                assert len(values) == 1
    assert cancelled > 100


@pytest.mark.parametrize(("alignment", "shift", "is_shared"), [(6, 6, True), (5, 6, False), (6, 5, False)])
def test_a_wave_id_needs_an_aligned_base_and_a_whole_shift(alignment, shift, is_shared):
    terms = Terms(6)
    wave_id = (terms.fresh("base", 32) << alignment) + terms.lane.zext(32) >> shift
    assert (LaneBits().varying(wave_id) == 0) == is_shared
