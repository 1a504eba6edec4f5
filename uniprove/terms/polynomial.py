"""Sums and products in polynomial normal form, reduced by the equation that packs threads into lanes.

Solvers cannot see that `(z*Y + y)*X + x` and `z*Y*X + y*X + x` are the linear id. Here both become it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

from uniprove.terms.lemmas import Justification, Lemma, RingIdentity
from uniprove.terms.spelling import spelled
from uniprove.terms.term import Term, Terms, subterms
from uniprove.terms.word import ones

Monomial = tuple[Term, ...]  # its factors, by rank
Polynomial = dict[Monomial, int]

_MAX_MONOMIALS = 48
_MAX_DEGREE = 10


class Packing(NamedTuple):
    """For one lane: `linear` is `ids[0] + sizes[0] * (ids[1] + sizes[1] * ids[2])`, with no wrapping."""

    ids: tuple[Term, ...]
    sizes: tuple[Term, ...]
    linear: Term

    def excess(self) -> Polynomial:
        """A polynomial that is zero."""
        x, y, z = map(_atom, self.ids)
        rows = _sum(y, _product(_atom(self.sizes[1]), z))
        return _sum(_sum(x, _product(_atom(self.sizes[0]), rows)), _atom(self.linear), -1)


class _Form(NamedTuple):
    """A term is its polynomial modulo 2^width or, if `exact`, over the integers."""

    polynomial: Polynomial
    exact: bool
    atoms: frozenset[Term]


def normalise(roots: Sequence[Term], packings: Sequence[Packing]) -> tuple[list[Term], list[Justification]]:
    rewriter = _Rewriter(packings)
    for term in subterms(roots):
        rewriter.visit(term)
    return [rewriter.finished(root) for root in roots], rewriter.justifications


class _Rewriter:
    def __init__(self, packings: Sequence[Packing]) -> None:
        self.justifications: list[Justification] = []
        self._excess = {_core(packing.ids[0]): packing.excess() for packing in packings}
        self._plain: dict[Term, Term] = {}  # with its operands rewritten, but not itself
        self._forms: dict[Term, _Form] = {}
        self._finished: dict[Term, Term] = {}
        self._leaves: set[Term] = set()  # those that stand for themselves in a polynomial

    def visit(self, term: Term) -> None:
        form = self._ring_form(term)
        if form is None:
            args = [self.finished(arg) for arg in term.args]
            self._finished[term] = self._plain[term] = new = term.rebuilt(args)
            form = _Form(_atom(new), True, frozenset({_core(new)}))
            self._leaves.add(term)
        else:
            self._plain[term] = term.rebuilt([self._plain[arg] for arg in term.args])
        self._forms[term] = form

    def finished(self, term: Term) -> Term:
        """Only a whole sum is rewritten: when something other than a sum or product asks for it."""
        if term not in self._finished:
            self._finished[term] = self._rewritten(term)
        return self._finished[term]

    def _ring_form(self, term: Term) -> _Form | None:
        if term.op not in ("add", "sub", "mul", "shl", "zext", "extract"):
            return None
        first, last = self._forms[term.args[0]], self._forms[term.args[-1]]
        if term.op == "zext":
            return first if first.exact else None
        if term.op == "extract":
            fits = first.exact and term.args[0].upper <= ones(term.width)
            is_sum = len(first.polynomial) > 1 or any(len(monomial) > 1 for monomial in first.polynomial)
            return _Form(first.polynomial, fits, first.atoms) if term.detail == 0 and is_sum else None
        if term.op == "shl":
            amount = term.args[1].value
            if amount is None or amount >= term.width:
                return None
            polynomial = _product(first.polynomial, {(): 1 << amount})
        elif term.op == "mul":
            polynomial = _product(first.polynomial, last.polynomial)
        else:
            polynomial = _sum(first.polynomial, last.polynomial, 1 if term.op == "add" else -1)
        atoms = first.atoms | last.atoms
        if max(len(polynomial), len(atoms)) > _MAX_MONOMIALS or any(len(m) > _MAX_DEGREE for m in polynomial):
            return None
        # A bound below the largest word shows that nothing wrapped.
        exact = first.exact and last.exact and term.upper < ones(term.width)
        return _Form(polynomial if exact else _wrapped(polynomial, term.width), exact, atoms)

    def _rewritten(self, term: Term) -> Term:
        plain = self._plain[term]
        polynomial, used = _wrapped(self._forms[term].polynomial, plain.width), []
        for monomial, coefficient in list(polynomial.items()):
            for position, factor in enumerate(monomial):
                if excess := self._excess.get(factor):
                    multiple = {monomial[:position] + monomial[position + 1 :]: coefficient}
                    reduced = _wrapped(_sum(polynomial, _product(excess, multiple), -1), plain.width)
                    # A tie pays beside other monomials: the rest of the sum is then a multiple of a plane.
                    if len(reduced) < len(polynomial) or len(reduced) == len(polynomial) > 2:
                        polynomial = reduced
                        used.append((multiple, excess))
        if not used and all(len(monomial) < 2 for monomial in polynomial):
            return plain
        new = _build(polynomial, plain)
        if new is not plain:
            self.justifications.append(partial(self._lemmas, term, polynomial, used))
        return new

    def _lemmas(
        self, root: Term, normal: Polynomial, used: Sequence[tuple[Polynomial, Polynomial]]
    ) -> Iterator[Lemma | RingIdentity]:
        """Bring each operation to the root's width; then `root = normal + multiple * excess + ...` always."""
        terms, width = Terms(lane_bits=1), root.width
        zero = terms.constant(0, width)
        variables: dict[Term, Term] = {}

        def restated(polynomial: Polynomial) -> Term:
            for atom in (atom for monomial in polynomial for atom in monomial if atom not in variables):
                variables[atom] = terms.fresh(spelled(atom), width)
            renamed = {tuple(variables[atom] for atom in monomial): c for monomial, c in polynomial.items()}
            return _build(renamed, zero)

        images: dict[Term, Term] = {}
        for term in subterms([root], leaf=self._leaves.__contains__):
            if term in self._leaves:
                images[term] = restated(self._forms[term].polynomial)
            elif term.op in ("zext", "extract"):
                images[term] = images[term.args[0]]
            else:
                images[term] = _ring_operation(term, *(images[arg] for arg in term.args))
                if term.width != width:
                    yield _resizing_lemma(term, width)
        total = sum((restated(multiple) * restated(excess) for multiple, excess in used), restated(normal))
        title = "a sum equals its normal form"
        if used:
            title += ", plus a multiple of x + X * (y + Y * z) - linear id, which is zero"
        yield RingIdentity(title, images[root], total)


def _ring_operation(term: Term, a: Term, b: Term) -> Term:
    """What a term does, at the width of other operands. A shift is by a constant, which is its own bound."""
    return a * (1 << term.args[1].upper) if term.op == "shl" else a.binary(term.op, b)


def _resizing_lemma(term: Term, width: int) -> Lemma:
    """Any operation commutes with truncation; with extension, only if its operands' bounds keep it exact."""
    terms, extends = Terms(lane_bits=1), width > term.width
    a, b = (
        terms.fresh(name, term.width, upper=arg.upper if extends else None)
        for name, arg in zip("ab", term.args, strict=True)
    )
    before = a << term.args[1].upper if term.op == "shl" else a.binary(term.op, b)
    after = _ring_operation(term, a.resize(width), b.resize(width))
    title = f"{term.op} commutes with {'extension, within these bounds' if extends else 'truncation'}"
    return Lemma(f"{title} ({term.width} to {width} bits)", ~before.resize(width).differs(after))


def _rank(atom: Term) -> tuple[bool, int]:
    """What lanes share comes first, so that it is one term in both lanes' sums and products."""
    return atom.names_lane, atom.id


def _core(term: Term) -> Term:
    return term.args[0] if term.op == "zext" else term


def _atom(term: Term) -> Polynomial:
    if term.value is None:
        return {(_core(term),): 1}
    return {(): term.value} if term.value else {}


def _sum(left: Polynomial, right: Polynomial, sign: int = 1) -> Polynomial:
    total = dict(left)
    for monomial, coefficient in right.items():
        total[monomial] = total.get(monomial, 0) + sign * coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def _product(left: Polynomial, right: Polynomial) -> Polynomial:
    total: Polynomial = {}
    for a, a_coefficient in left.items():
        for b, b_coefficient in right.items():
            monomial = tuple(sorted(a + b, key=_rank))
            total[monomial] = total.get(monomial, 0) + a_coefficient * b_coefficient
    return total


def _wrapped(polynomial: Polynomial, width: int) -> Polynomial:
    return {monomial: c & ones(width) for monomial, c in polynomial.items() if c & ones(width)}


def _build(polynomial: Polynomial, like: Term) -> Term:
    total = like.like(0)
    for monomial in sorted(polynomial, key=lambda monomial: [_rank(factor) for factor in reversed(monomial)]):
        factors = (factor.resize(like.width) for factor in monomial)
        product = reduce(Term.__mul__, factors, like.like(1))
        coefficient = like.like(polynomial[monomial])
        total = (
            total - product * -coefficient if coefficient.negative.value else total + product * coefficient
        )
    return total
