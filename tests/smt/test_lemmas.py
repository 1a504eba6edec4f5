"""cvc5 confirms each lemma, and refutes its nearest wrong version."""

from random import Random

import pytest
from terms.polynomials import WIDTHS, Block

from uniprove.smt.cvc5_replay import replay
from uniprove.smt.smtlib import lemma_script
from uniprove.terms.lemmas import CarryRule, DivisionRule, Lemma, ProductRule, QuotientRule, RingIdentity
from uniprove.terms.packing import WholeWavesRule
from uniprove.terms.polynomial import normalise
from uniprove.terms.term import Terms

pytest.importorskip("cvc5")


def answer(lemma):
    script = lemma_script(lemma)
    assert "(assert false)" not in script, "a lemma must leave something to check"
    return replay(script, 20)


def variables(width, names):
    terms = Terms(6)
    return [terms.fresh(name, width) for name in names]


@pytest.mark.parametrize(
    "rule",
    [
        ProductRule(16, 16),
        ProductRule(32, 32),
        ProductRule(32, 10),
        DivisionRule("udiv", 13, 1),
        DivisionRule("udiv", 32, 6),
        DivisionRule("urem", 32, 6),
        DivisionRule("urem", 64, 5),
        QuotientRule("udiv", 32, 1024),
        QuotientRule("udiv", 32),
        QuotientRule("urem", 64, 1000),
        QuotientRule("urem", 32),
        CarryRule(32, 6),
        CarryRule(64, 5),
        WholeWavesRule(axes=1, lane_bits=5, most=1024, narrow=11),
        WholeWavesRule(axes=2, lane_bits=6, most=1024, narrow=11),
        WholeWavesRule(axes=2, lane_bits=5, most=100, narrow=7),
    ],
    ids=repr,
)
def test_the_lemmas_of_a_rule_are_valid(rule):
    assert {answer(lemma) for lemma in rule()} == {"unsat"}


@pytest.mark.parametrize("op", ["udiv", "urem"])
@pytest.mark.parametrize("shift", [1, 3, 5])
def test_the_division_rule_needs_no_steps_when_narrow(op, shift):
    assert answer(Lemma("whole", DivisionRule(op, 6, shift).instance(*variables(6, "abd")))) == "unsat"


WRONG = {
    "a rest as large as the divisor": lambda q, r, d: (q.ult(64) & d.ult(64) & r.ule(d) & d.ne(0)).implies(
        ((q * d + r) // d).eq(q)
    ),
    "a quotient one too large for its divisor": lambda q, r, d: (q.ule(64) & d.ule(1024) & r.ult(d)).implies(
        ((q * d + r) // d).eq(q)
    ),
    "a product that fits without its rest": lambda q, r, d: (
        (q.zext(32) * d.zext(32)).ult(1 << 16) & r.ult(d)
    ).implies(((q * d + r) // d).eq(q)),
    "a signed quotient": lambda a, b, d: (d.low(6).eq(0) & (a >> 6).eq(b >> 6)).implies(
        a.sdiv(d).eq(b.sdiv(d))
    ),
    "a divisor that is only large": lambda a, b, d: (~d.ult(64) & (a >> 6).eq(b >> 6)).implies(
        (a // d).eq(b // d)
    ),
    "a multiple of half as much": lambda a, b, d: (d.low(5).eq(0) & (a >> 6).eq(b >> 6)).implies(
        (a // d).eq(b // d)
    ),
    "equal remainders": lambda a, b, d: (d.low(6).eq(0) & (a >> 6).eq(b >> 6)).implies((a % d).eq(b % d)),
    "a shift of any divisor": lambda a, b, d: a.eq(b).implies((a // d).eq((b >> 6) // (d >> 6))),
    "a factor that wraps": lambda a, _, k: k.ne(0).implies((a // (k * 64)).eq((a >> 6) // k)),
    "one more trailing zero": lambda a, b, _: (a * b & (a ^ (a - 1))).eq(0),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_near_miss_is_refuted(name):
    assert answer(Lemma(name, WRONG[name](*variables(16, "abd")))) == "sat"


def lemmas_for(term, block):
    _, justifications = normalise([term], [block.packing])
    return [lemma for justification in justifications for lemma in justification()]


@pytest.mark.parametrize("seed", range(3))
def test_the_lemmas_of_random_polynomials_are_valid(seed):
    random, checked = Random(seed), 0
    for _ in range(60):
        block = Block()
        for lemma in lemmas_for(block.expression(random, random.choice(WIDTHS)), block):
            assert answer(lemma) == "unsat", lemma_script(lemma)
            checked += 1
    assert checked > 15


def test_an_identity_is_checked_at_its_own_width():
    narrow, wide = (variables(width, "a")[0] for width in (8, 9))
    assert answer(RingIdentity("wraps", narrow * 128 * 2, narrow.like(0))) == "unsat"
    assert answer(RingIdentity("does not wrap", wide * 128 * 2, wide.like(0))) == "sat"


def test_a_lemma_about_extension_fails_without_its_bounds():
    block = Block()
    small = block.others[1]
    extension = lemmas_for(((small + 1) * small).zext(64), block)[0]
    assert extension.title.startswith("add commutes with extension")
    lines = lemma_script(extension).splitlines()
    assert replay("\n".join(line for line in lines if "bvule" not in line), 30) == "sat"


def test_lemmas_add_no_terms_to_the_provers():
    block = Block()
    lemmas = lemmas_for(block.spellings(32)[0], block)
    assert lemmas
    assert all(lemma.left.terms is not block.terms for lemma in lemmas)
