import re

import pytest

import uniprove
from uniprove.smt.smtlib import Script
from uniprove.smt.solver import Solver
from uniprove.terms.lemmas import is_costly, supporting_facts
from uniprove.terms.polynomial import normalise
from uniprove.terms.term import Terms


def solve(*conditions, budget=1e8, limit=1e8, timeout=60, **options):
    script = Script()
    script.require(conditions)
    return Solver(budget, limit, timeout).solve(script, **options)


def distributivity_fails():
    """Unsatisfiable, and far too hard for bit-blasting."""
    terms = Terms(6)
    a, b, c = (terms.fresh(name, 64) for name in "abc")
    return (a * (b | c)).ne(a * b + a * (c & ~b))


def test_a_model_is_made_small_in_the_order_asked():
    terms = Terms(6)
    x, y = terms.fresh("x", 32), terms.fresh("y", 32, upper=900)
    assert solve((x + y).eq(1000), minimise=[x, y]).model == {x: 100, y: 900}


def test_names_that_read_alike_stay_apart():
    terms = Terms(6)
    names = ["a|b", "a\\b", "a_b", "a_b", "t!0", "true", "é", "x" * 200, "x" * 201]
    wanted = {terms.fresh(name, 8): number for number, name in enumerate(names)}
    assert solve(*(variable.eq(number) for variable, number in wanted.items())).model == wanted


@pytest.mark.parametrize(
    ("limits", "status"),
    [
        ({"budget": 0}, "budget"),
        ({"budget": 1e5}, "budget"),
        ({"limit": 1e5}, "budget"),
        ({"timeout": 0.01}, "timeout"),
    ],
)
def test_a_limit_is_never_taken_for_an_answer(limits, status):
    assert solve(distributivity_fails(), **limits).status == status


@pytest.mark.parametrize("op", ["udiv", "urem"])
@pytest.mark.parametrize(("divisor", "known"), [(192, True), (448, True), (96, False), (65, False)])
def test_an_abstract_division_ignores_just_the_bits_that_its_divisor_allows(op, divisor, known):
    terms = Terms(6)
    wave = terms.fresh("wave", 26)
    a, b = (wave.concat(terms.fresh(name, 6)) for name in "ab")
    goal = (a // divisor).ne(b // divisor) if op == "udiv" else (a - a % divisor).ne(b - b % divisor)
    facts, _ = supporting_facts([goal], lane_bits=6)
    script = Script(is_costly)
    script.require([goal, *facts])
    assert Solver(1e8, 1e8, 60).solve(script).status == ("unsat" if known else "sat")


SPEC = """
wave: 64
block: any
assume:
  - blockDim.x * blockDim.y * blockDim.z % 64 == 0
code: |
  unsigned ltid = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned gtid = blockIdx.x * (blockDim.x * blockDim.y * blockDim.z) + ltid;
claims:
  - uniform: CLAIM
"""


def prove(claim, *, budget=1.0, proofs=None):
    source = uniprove.Source("spec.yaml", SPEC.replace("CLAIM", claim))
    [result] = uniprove.prove(source, effort=uniprove.Effort(budget=budget), proofs=proofs).results
    return result


@pytest.mark.parametrize("budget", [1e-9, 1e-4])
def test_an_exhausted_budget_gives_unknown(budget):
    result = prove("gtid / 448", budget=budget)
    assert (result.verdict, result.reason[:6]) == ("unknown", "budget")


def test_a_divisor_that_wraps_is_not_split():
    # With k = 2^26 + 1 the divisor is 64, and (64 >> 6) / k is 0 where 64 / 64 is 1.
    terms = Terms(6)
    a, k = terms.fresh("a", 32), terms.fresh("k", 32)
    goals = [k.eq(2**26 + 1), a.eq(64), (a // (k * 64)).ne((a >> 6) // k)]
    goals, _ = normalise(goals, [])
    facts, _ = supporting_facts(goals, lane_bits=6)
    assert solve(*goals, *facts).model == {a: 64, k: 2**26 + 1}


@pytest.mark.parametrize("claim", ["gtid / 448", "gtid - gtid % 192"])
def test_a_certificate_shows_its_rewrites_and_a_query_that_is_not_yet_folded(claim, tmp_path):
    pytest.importorskip("cvc5")
    *lemmas, query = prove(claim, proofs=tmp_path).certificate.obligations
    assert any("normal form" in lemma.title for lemma in lemmas)
    assert any("ignores the low bits" in lemma.title for lemma in lemmas)
    assert re.search(r"\|[^|]*blockDim\.x \* [^|]*\|", query.script)
    assert "(assert false)" not in query.script
    assert [result.verdict for result in uniprove.check(tmp_path).results] == ["confirmed"]


def test_a_case_that_folding_decides_is_listed_as_trusted(tmp_path):
    spec = "{wave: 64, blocks: [[16, 8], [128, 3]], claims: [{uniform: threadIdx.x / 64}]}"
    [result] = uniprove.prove(uniprove.Source("spec.yaml", spec), proofs=tmp_path).results
    [query] = result.certificate.obligations
    assert "128" in query.title
    assert re.fullmatch("folding .* two lanes differ .* block 16.*", result.certificate.trusted[-1])
