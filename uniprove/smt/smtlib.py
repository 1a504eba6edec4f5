"""Terms as standard SMT-LIB 2. The solver and the certificates get the same commands."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from uniprove.terms.lemmas import Lemma, RingIdentity, is_application
from uniprove.terms.spelling import spelled
from uniprove.terms.term import Term, subterms
from uniprove.terms.word import ones

_ON_TRUTH_VALUES = {"and": "and", "or": "or", "xor": "xor", "eq": "="}
_SPELLING = {"eq": "=", "distinct": "distinct", "concat": "concat", "product": "bvmul"}
_ON_INTEGERS = {"add": "+", "sub": "-", "mul": "*"}


class Script:
    """Declarations and definitions for some terms. An `opaque` term is a variable within its range."""

    def __init__(self, opaque: Callable[[Term], bool] = is_application) -> None:
        self.variables: dict[Term, str] = {}
        self._opaque = opaque
        self._names: dict[Term, str] = {}
        self._taken: set[str] = set()
        self._lines: list[str] = []

    def require(self, conditions: Sequence[Term]) -> None:
        self.define(conditions)
        self._lines += (f"(assert {self._names[condition]})" for condition in conditions)

    def name_bits(self, name: str, term: Term) -> None:
        self.define([term])
        self._lines.append(f"(declare-const {name} (_ BitVec {term.width}))")
        self._lines.append(f"(assert (= {name} {self._bits(term)}))")

    def define(self, roots: Sequence[Term]) -> None:
        for term in subterms(roots, skip=self._names, leaf=self._opaque):
            sort = "Bool" if term.width == 1 else f"(_ BitVec {term.width})"
            if term.value is not None:
                truth = "true" if term.value else "false"
                self._names[term] = truth if term.width == 1 else f"(_ bv{term.value} {term.width})"
            elif is_application(term) or self._opaque(term):
                self._names[term] = name = f"|{self._new_variable(term)}|"
                self._lines.append(f"(declare-const {name} {sort})")
                if term.upper < ones(term.width):
                    self._lines.append(f"(assert (bvule {name} (_ bv{term.upper} {term.width})))")
            else:
                self._names[term] = name = f"t!{len(self._names)}"
                self._lines.append(f"(define-fun {name} () {sort} {self._expression(term)})")

    def commands(self) -> str:
        return "\n".join(self._lines)

    def standalone(self) -> str:
        """For a person too: each opaque operation is named after what it computes."""
        taken = set(self._taken)
        names = {
            name: _unique(spelled(term), taken)
            for term, name in self.variables.items()
            if not is_application(term)
        }
        commands = re.sub(r"\|(.*?)\|", lambda name: f"|{names.get(name[1], name[1])}|", self.commands())
        return f"(set-logic QF_BV)\n{commands}\n(check-sat)\n"

    def _new_variable(self, term: Term) -> str:
        stem = term.symbol.name if is_application(term) else f"some {term.op}"
        if is_application(term) and term.args:
            stem += f"({', '.join(map(_brief, term.args))})"
        self.variables[term] = name = _unique(stem, self._taken)
        return name

    def _bits(self, term: Term) -> str:
        return f"(ite {self._names[term]} #b1 #b0)" if term.width == 1 else self._names[term]

    def _expression(self, term: Term) -> str:
        if term.op == "ite" or (term.op in _ON_TRUTH_VALUES and term.args[0].width == 1):
            if term.op == "xor" and term.args[1].value == 1:
                return f"(not {self._names[term.args[0]]})"
            return f"({_ON_TRUTH_VALUES.get(term.op, 'ite')} {' '.join(self._names[a] for a in term.args)})"
        if term.op == "extract":
            assert isinstance(term.detail, int)
            head = f"(_ extract {term.detail + term.width - 1} {term.detail})"
        elif term.op == "zext":
            head = f"(_ zero_extend {term.width - term.args[0].width})"
        else:
            head = _SPELLING.get(term.op, f"bv{term.op}")
        text = f"({head} {' '.join(map(self._bits, term.args))})"
        return f"(= {text} #b1)" if term.width == 1 and term.op not in ("eq", "distinct", "ult") else text


def _unique(stem: str, taken: set[str]) -> str:
    # A space or a dot keeps a name clear of the reserved words and of the definitions.
    stem = re.sub(r"[^\w.,%()\[\] +*/&<>=-]", "_", stem, flags=re.ASCII).lstrip(".")[:80]
    stem = stem if re.search("[. (%]", stem) else f"%{stem}"
    name = stem if stem not in taken else f"{stem} #{len(taken)}"
    taken.add(name)
    return name


def _brief(term: Term) -> str:
    if term.value is not None:
        return str(term.value)
    return term.symbol.name if is_application(term) else "_"


def lemma_script(lemma: Lemma | RingIdentity) -> str:
    if isinstance(lemma, RingIdentity):
        return _over_integers(lemma.left, lemma.right)
    script = Script(lambda term: term in lemma.atoms or is_application(term))
    script.require([~lemma.statement])
    return script.standalone()


def _over_integers(left: Term, right: Term) -> str:
    """Equality modulo 2^width. On bit-vectors, solvers make `x * 64` a shift and lose the polynomial."""
    names: dict[Term, str] = {}
    taken: set[str] = set()
    lines = ["(set-logic QF_NIA)"]
    for term in subterms([left, right]):
        if term.value is not None:
            names[term] = str(term.value)
        elif is_application(term):
            names[term] = f"|{_unique(term.symbol.name, taken)}|"
            lines.append(f"(declare-const {names[term]} Int)")
        else:
            names[term] = f"t!{len(names)}"
            a, b = (names[arg] for arg in term.args)
            lines.append(f"(define-fun {names[term]} () Int ({_ON_INTEGERS[term.op]} {a} {b}))")
    lines.append(f"(assert (distinct (mod (- {names[left]} {names[right]}) {1 << left.width}) 0))")
    return "\n".join([*lines, "(check-sat)", ""])
