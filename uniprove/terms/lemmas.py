"""Facts that stand in for what a solver is slow at: uninterpreted functions, wide products and divisions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from uniprove.terms.term import Term, Terms, subterms

_CHEAP_BITS = 12  # a multiplier or divider this narrow is left to the solver
_MAX_PAIRS = 600  # for one function; leaving facts out is always sound


@dataclass(frozen=True)
class Lemma:
    """`statement` holds whatever values its variables and its `atoms` take, within their ranges."""

    title: str
    statement: Term
    atoms: frozenset[Term] = frozenset()


@dataclass(frozen=True)
class RingIdentity:
    """A lemma that two terms, made of variables and constants by `+`, `-` and `*` alone, are always equal."""

    title: str
    left: Term
    right: Term


# Why a step is right. It is worked out only for a certificate, and in terms of its own, so that asking for
# a certificate cannot change the order of the prover's terms, nor with it any verdict.
Justification = Callable[[], Iterable[Lemma | RingIdentity]]


def is_application(term: Term) -> bool:
    return term.op == "apply"


def is_costly(term: Term) -> bool:
    if term.op == "mul":
        narrow, wide = sorted(arg.upper.bit_length() for arg in term.args)
        return term.args[1].value is None and narrow > 2 and wide > _CHEAP_BITS
    return term.op in ("udiv", "urem") and term.width > _CHEAP_BITS


def supporting_facts(roots: Sequence[Term], lane_bits: int) -> tuple[list[Term], list[Justification]]:
    """Equal arguments give equal results, and what else is known of costly operations."""
    facts: list[Term] = []
    rules: dict[Justification, None] = {}
    kinds: dict[object, list[Term]] = {}
    for term in subterms(roots):
        if is_costly(term) or (is_application(term) and term.args):
            kinds.setdefault((term.op, term.detail, term.width), []).append(term)
    for kind in kinds.values():
        op, width = kind[0].op, kind[0].width
        for left, right in islice(_pairs(kind), _MAX_PAIRS):
            facts.append(_congruence(left, right))
            if op in ("udiv", "urem") and (divisor := left.args[1]) is right.args[1]:
                shift = (divisor.value & -divisor.value).bit_length() - 1 if divisor.value else lane_bits
                if shift:
                    division = DivisionRule(op, width, shift)
                    facts.append(division.instance(left.args[0], right.args[0], divisor))
                    rules[division] = None
        if op == "mul":
            product = ProductRule(width)
            facts += (product.instance(*term.args) for term in kind)
            rules[product] = None
    return [fact for fact in facts if fact.value != 1], list(rules)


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


def _variables(width: int, *names: str) -> list[Term]:
    terms = Terms(lane_bits=1)
    return [terms.fresh(name, width) for name in names]


@dataclass(frozen=True)
class ProductRule:
    width: int

    def instance(self, a: Term, b: Term) -> Term:
        return (a * b & (~a & (a - 1) | ~b & (b - 1))).eq(0)

    def __call__(self) -> Iterator[Lemma]:
        title = f"a product keeps the trailing zeros of its factors ({self.width} bits)"
        yield Lemma(title, self.instance(*_variables(self.width, "a", "b")))


@dataclass(frozen=True)
class DivisionRule:
    """Dividing by a multiple of 2^shift ignores the low bits. Its lemmas cover every such divisor."""

    op: str
    width: int
    shift: int

    def instance(self, a: Term, b: Term, divisor: Term) -> Term:
        shift, rest = self.shift, self.width - self.shift
        alike = divisor.low(shift).eq(0) & a.extract(shift, rest).eq(b.extract(shift, rest))
        if self.op == "udiv":
            return alike.implies((a // divisor).eq(b // divisor))
        return alike.implies((a - a % divisor).eq(b - b % divisor))

    def __call__(self) -> Iterator[Lemma]:
        """No solver compares two wide dividers in good time, so the rule follows from steps about one."""
        a, b, divisor = _variables(self.width, "a", "b", "divisor")
        shift, bits = self.shift, f"({self.width} bits)"

        def shifted(x: Term) -> Term:
            return divisor.low(shift).eq(0).implies((x // divisor).eq((x >> shift) // (divisor >> shift)))

        def remainder(x: Term) -> Term:
            return (x - x % divisor).eq(x // divisor * divisor)

        steps = {f"a factor of 2^{shift} in a divisor can be shifted out of both operands": shifted}
        if self.op == "urem":
            steps["a remainder is what the quotient leaves"] = remainder
        yield from (Lemma(f"{title} {bits}", step(a)) for title, step in steps.items())

        given = [step(x) for step in steps.values() for x in (a, b)]
        costly = [term for term in subterms(given) if is_costly(term)]
        given += (_congruence(x, y) for x, y in combinations(costly, 2) if x.op == y.op)
        yield Lemma(
            f"hence {self.op} by a multiple of 2^{shift} ignores the low bits {bits}",
            a.terms.all(given).implies(self.instance(a, b, divisor)),
            frozenset(costly),
        )
