"""Sums and products in polynomial normal form, reduced by the equation that packs threads into lanes.

Solvers cannot see that `(z*Y + y)*X + x` and `z*Y*X + y*X + x` are the linear id. Here both become it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from uniprove.terms.lemmas import Lemma
from uniprove.terms.term import Term, subterms
from uniprove.terms.word import ones

Monomial = tuple[Term, ...]  # its factors, by rank
Polynomial = dict[Monomial, int]

_MAX_MONOMIALS = 48
_MAX_DEGREE = 10


@dataclass(frozen=True)
class Packing:
    """For one lane: `linear` is `ids[0] + sizes[0] * (ids[1] + sizes[1] * ids[2])`, with no wrapping."""

    ids: tuple[Term, ...]
    sizes: tuple[Term, ...]
    linear: Term

    def excess(self) -> Polynomial:
        """A polynomial that is zero."""
        x, y, z = map(_atom, self.ids)
        rows = _sum(y, _product(_atom(self.sizes[1]), z))
        return _sum(_sum(x, _product(_atom(self.sizes[0]), rows)), _atom(self.linear), -1)


@dataclass(frozen=True)
class _Form:
    """A term is its polynomial modulo 2^width or, if `exact`, over the integers."""

    polynomial: Polynomial
    exact: bool
    atoms: frozenset[Term]


def normalise(roots: Sequence[Term], packings: Sequence[Packing]) -> tuple[list[Term], list[Lemma]]:
    rewriter = _Rewriter(packings)
    for term in subterms(roots):
        rewriter.visit(term)
    return [rewriter.finished(root) for root in roots], rewriter.lemmas


class _Rewriter:
    def __init__(self, packings: Sequence[Packing]) -> None:
        self.lemmas: list[Lemma] = []
        self._excess = {_core(packing.ids[0]): packing.excess() for packing in packings}
        self._plain: dict[Term, Term] = {}  # with its operands rewritten, but not itself
        self._forms: dict[Term, _Form] = {}
        self._finished: dict[Term, Term] = {}

    def visit(self, term: Term) -> None:
        form = self._ring_form(term)
        if form is None:
            args = [self.finished(arg) for arg in term.args]
            self._finished[term] = self._plain[term] = new = term.rebuilt(args)
            form = _Form(_atom(new), True, frozenset({_core(new)}))
        else:
            self._plain[term] = term.rebuilt([self._plain[arg] for arg in term.args])
        self._forms[term] = form

    def finished(self, term: Term) -> Term:
        """Only a whole sum is rewritten: when something other than a sum or product asks for it."""
        if term not in self._finished:
            self._finished[term] = self._rewritten(self._plain[term], self._forms[term])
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

    def _rewritten(self, plain: Term, form: _Form) -> Term:
        polynomial, used = _wrapped(form.polynomial, plain.width), []
        for monomial, coefficient in list(polynomial.items()):
            for position, factor in enumerate(monomial):
                if excess := self._excess.get(factor):
                    multiple = {monomial[:position] + monomial[position + 1 :]: coefficient}
                    reduced = _wrapped(_sum(polynomial, _product(excess, multiple), -1), plain.width)
                    if len(reduced) < len(polynomial):
                        polynomial = reduced
                        used.append(excess)
        if not used and all(len(monomial) < 2 for monomial in polynomial):
            return plain
        new = _build(polynomial, plain)
        if new is not plain:
            packed = [_build(excess, plain).eq(0) for excess in used]
            atoms = form.atoms.union(*(monomial for excess in used for monomial in excess))
            statement = plain.terms.all(packed).implies(plain.eq(new))
            title = "a polynomial in normal form" + (", given linear packing" if used else "")
            self.lemmas.append(Lemma(title, statement, atoms))
        return new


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
