"""Facts that stand in for what a solver is slow at: uninterpreted functions, wide products and divisions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from uniprove.terms.term import Term, subterms

_CHEAP_BITS = 12  # a multiplier or divider this narrow is left to the solver
_MAX_PAIRS = 600  # for one function; leaving facts out is always sound


@dataclass(frozen=True)
class Lemma:
    """`statement` holds whatever values its `atoms` take, within their ranges."""

    title: str
    statement: Term
    atoms: frozenset[Term] = frozenset()


def is_application(term: Term) -> bool:
    return term.op == "apply"


def is_costly(term: Term) -> bool:
    if term.op == "mul":
        narrow, wide = sorted(arg.upper.bit_length() for arg in term.args)
        return term.args[1].value is None and narrow > 2 and wide > _CHEAP_BITS
    return term.op in ("udiv", "urem") and term.width > _CHEAP_BITS


def supporting_facts(roots: Sequence[Term], lane_bits: int) -> tuple[list[Term], list[Lemma]]:
    """Equal arguments give equal results, and what else is known of costly operations; with its lemmas."""
    facts: list[Term] = []
    lemmas: dict[str, Lemma] = {}

    def state(title: str, rule: Callable[..., Term], *args: Term) -> None:
        facts.append(rule(*args))
        title = f"{title} ({args[0].width} bits)"
        if title not in lemmas:
            variables = (arg.terms.fresh(name, arg.width) for name, arg in zip("abc", args, strict=False))
            lemmas[title] = Lemma(title, rule(*variables))

    kinds: dict[object, list[Term]] = {}
    for term in subterms(roots):
        if is_costly(term) or (is_application(term) and term.args):
            kinds.setdefault((term.op, term.detail, term.width), []).append(term)
    for kind in kinds.values():
        op = kind[0].op
        for left, right in islice(_pairs(kind), _MAX_PAIRS):
            facts.append(_congruence(left, right))
            if op in ("udiv", "urem") and (divisor := left.args[1]) is right.args[1]:
                shift = (divisor.value & -divisor.value).bit_length() - 1 if divisor.value else lane_bits
                title = f"{op} by a multiple of 2^{shift} ignores the low bits"
                state(title, _division_rule(op, shift), left.args[0], right.args[0], divisor)
        if op == "mul":
            for term in kind:
                state("a product keeps the trailing zeros of its factors", _trailing_zeros_rule, *term.args)
    return [fact for fact in facts if fact.value != 1], list(lemmas.values())


def _pairs(kind: list[Term]) -> Iterator[tuple[Term, Term]]:
    """Those that may have equal arguments."""
    fixed = [term for term in kind if all(arg.value is not None for arg in term.args)]
    loose = [term for term in kind if any(arg.value is None for arg in term.args)]
    yield from combinations(loose, 2)
    yield from ((a, b) for a in loose for b in fixed)


def _congruence(left: Term, right: Term) -> Term:
    same = left.terms.all(map(Term.eq, left.args, right.args))
    if left.op == "mul":
        same |= left.terms.all(map(Term.eq, left.args, reversed(right.args)))
    return same.implies(left.eq(right))


def _division_rule(op: str, shift: int) -> Callable[[Term, Term, Term], Term]:
    def rule(a: Term, b: Term, divisor: Term) -> Term:
        if not shift:
            return a.terms.true
        alike = divisor.low(shift).eq(0) & a.extract(shift, a.width - shift).eq(
            b.extract(shift, b.width - shift)
        )
        if op == "udiv":
            return alike.implies((a // divisor).eq(b // divisor))
        return alike.implies((a - a % divisor).eq(b - b % divisor))

    return rule


def _trailing_zeros_rule(a: Term, b: Term) -> Term:
    return (a * b & (~a & (a - 1) | ~b & (b - 1))).eq(0)
