"""Facts that stand in for what a solver is slow at: uninterpreted functions, wide products and divisions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, permutations
from typing import NamedTuple

from uniprove.terms.term import Term, Terms, subterms
from uniprove.terms.word import ones

_CHEAP_BITS = 12  # a multiplier or divider this narrow is left to the solver
_BLOCK_BITS = 10  # a block's size has no more trailing zeros
_MAX_PAIRS = 600  # for one function; leaving facts out is always sound


class Lemma(NamedTuple):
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


def supporting_facts(
    roots: Sequence[Term], lane_bits: int, *, between_lanes: bool = False
) -> tuple[list[Term], list[Justification]]:
    """Equal arguments give equal results, and what else is known of costly operations.

    With `between_lanes`, results are compared only where both belong to a lane, and a product's zeros are
    followed only as far as a thread's id reaches.
    """
    facts: list[Term] = []
    rules: dict[Justification, None] = {}
    kinds: dict[object, list[Term]] = {}
    for term in subterms(roots):
        if is_costly(term) or (is_application(term) and term.args):
            kinds.setdefault((term.op, term.detail, term.width), []).append(term)
    for kind in kinds.values():
        op, width = kind[0].op, kind[0].width
        compared = [term for term in kind if term.names_lane] if between_lanes else kind
        for left, right in islice(_pairs(compared), _MAX_PAIRS):
            facts.append(_congruence(left, right))
            if op in ("udiv", "urem") and (divisor := left.args[1]) is right.args[1]:
                shift = (divisor.value & -divisor.value).bit_length() - 1 if divisor.value else lane_bits
                if shift:
                    division = DivisionRule(op, width, shift)
                    facts.append(division.instance(left.args[0], right.args[0], divisor))
                    rules[division] = None
        if op == "mul":
            product = ProductRule(width, min(width, _BLOCK_BITS) if between_lanes else width)
            facts += (product.instance(*term.args) for term in kind)
            rules[product] = None
    return [fact for fact in facts if fact.value != 1], list(rules)


def quotient_facts(costly: Sequence[Term]) -> tuple[list[Term], list[Justification]]:
    """What is known of each division of `q * d + r` by `d`. Beside a real divider it only slows a search."""
    facts: list[Term] = []
    rules: dict[Justification, None] = {}
    factors = [pair for term in costly if term.op == "mul" for pair in permutations(term.args)]
    for division in costly:
        if not (parts := _as_quotient_and_rest(division)):
            continue
        op, width, divisor = division.op, division.width, division.args[1]
        by_bounds, by_count = QuotientRule(op, width, divisor.upper), QuotientRule(op, width)
        facts.append(by_bounds.instance(*parts))
        rules[by_bounds] = None
        for size, count in factors:
            if size.width == 2 * width and size is divisor.zext(size.width) and count.upper <= ones(width):
                facts.append(by_count.instance(*parts, count.low(width)))
                rules[by_count] = None
    return facts, list(rules)


def carry_facts(roots: Sequence[Term], lane_bits: int) -> tuple[list[Term], list[Justification]]:
    """For each sum that two lanes compute. A solver would compare their adders bit by bit."""
    facts: list[Term] = []
    rules: dict[Justification, None] = {}
    for left, right in islice(_counterparts(roots), _MAX_PAIRS):
        if left.op == right.op == "add" and left.width > _CHEAP_BITS:
            rule = CarryRule(left.width, lane_bits)
            facts.append(rule.instance(*left.args, *right.args))
            rules[rule] = None
    return facts, list(rules)


def _counterparts(roots: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
    """The two sides of each `distinct`, and the unequal terms at one place in both."""
    pending = [term.args for term in subterms(roots) if term.op == "distinct"]
    seen: set[tuple[Term, Term]] = set()
    while pending:
        left, right = pending.pop()
        if left is not right and left.width == right.width and (left, right) not in seen:
            seen.add((left, right))
            yield left, right
            if left.op == right.op != "apply":
                pending += zip(left.args, right.args, strict=True)


def _as_quotient_and_rest(division: Term) -> tuple[Term, Term, Term] | None:
    total, divisor = division.args
    if division.op in ("udiv", "urem") and total.op == "add" and divisor.value is None:
        for product, rest in permutations(total.args):
            if product.op == "mul" and divisor in product.args:
                return product.args[product.args[0] is divisor], divisor, rest
    return None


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
    most_zeros: int

    def instance(self, a: Term, b: Term) -> Term:
        product, a, b = (term.low(self.most_zeros) for term in (a * b, a, b))
        return (product & (~a & (a - 1) | ~b & (b - 1))).eq(0)

    def __call__(self) -> Iterator[Lemma]:
        zeros = "the" if self.most_zeros == self.width else f"up to {self.most_zeros}"
        title = f"a product keeps {zeros} trailing zeros of its factors ({self.width} bits)"
        yield Lemma(title, self.instance(*_variables(self.width, "a", "b")))


@dataclass(frozen=True)
class CarryRule:
    """If the low `shift` bits of one operand are zero, the high bits of a sum come from high bits alone."""

    width: int
    shift: int

    def instance(self, a: Term, b: Term, other_a: Term, other_b: Term) -> Term:
        def agree(x: Term, y: Term) -> Term:
            rest = self.width - self.shift
            return x.extract(self.shift, rest).eq(y.extract(self.shift, rest))

        def aligned(x: Term, y: Term) -> Term:
            return x.low(self.shift).eq(0) & y.low(self.shift).eq(0)

        no_carry = aligned(a, other_a) | aligned(b, other_b)
        return (no_carry & agree(a, other_a) & agree(b, other_b)).implies(agree(a + b, other_a + other_b))

    def __call__(self) -> Iterator[Lemma]:
        title = f"adding a multiple of 2^{self.shift} carries nothing out of the low bits ({self.width} bits)"
        yield Lemma(title, self.instance(*_variables(self.width, "a", "b", "other.a", "other.b")))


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


@dataclass(frozen=True)
class QuotientRule:
    """Dividing `q * d + r` by `d` gives `q` and leaves `r`, if `r < d` and the sum does not wrap.

    It does not if `q` is below a count whose product with `d` fits. That count is a term of the query, or
    else the largest that fits any divisor up to `largest_divisor`.
    """

    op: str
    width: int
    largest_divisor: int | None = None

    def instance(self, q: Term, d: Term, r: Term, count: Term | None = None) -> Term:
        if count is None:
            assert self.largest_divisor
            fits = d.ule(self.largest_divisor) & q.ule((1 << self.width) // self.largest_divisor - 1)
        else:
            wide = 2 * self.width
            fits = q.ult(count) & (count.zext(wide) * d.zext(wide)).ule(1 << self.width)
        return (fits & r.ult(d)).implies((q * d + r).binary(self.op, d).eq(q if self.op == "udiv" else r))

    def __call__(self) -> Iterator[Lemma]:
        names = ("q", "d", "r") if self.largest_divisor else ("q", "d", "r", "count")
        title = f"{self.op} of q * d + r by d, where r < d and nothing wraps ({self.width} bits)"
        yield Lemma(title, self.instance(*_variables(self.width, *names)))
