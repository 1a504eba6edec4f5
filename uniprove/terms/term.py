"""Shared terms: equal terms are one object, and building one applies only local identities."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from uniprove.terms.word import ON_NUMBERS, Word, ones, result_width

_COMMUTATIVE = frozenset({"add", "mul", "and", "or", "xor", "eq"})


@dataclass(eq=False)
class Symbol:
    """An uninterpreted function; with no arguments, a variable.

    `axioms(thorough)` gives facts about it in terms of `parameters`. A query instantiates them for each
    application that it holds, and one that still mentions the lane after that is true of every lane.
    """

    name: str
    width: int
    upper: int
    parameters: tuple[Term, ...] = ()
    axioms: Callable[[bool], Iterable[Term]] | None = None
    is_lane: bool = False  # its value names a lane that matters


class Term(Word):
    """`op` is a binary primitive, or const, formal, apply, extract, zext, ite, distinct or product.

    A product is a `mul` that belongs to a launch's constraints, and is neither rewritten nor abstracted.
    """

    __slots__ = ("args", "detail", "free", "id", "names_lane", "op", "terms")

    op: str
    args: tuple[Term, ...]
    detail: int | Symbol  # a constant's value, a formal's number, an extract's low bit, or what is applied
    free: int  # bit n is set if formal n occurs
    names_lane: bool  # it is about one particular lane
    id: int
    terms: Terms

    @property
    def varies(self) -> bool:
        return bool(self.free & 1)

    @property
    def symbol(self) -> Symbol:
        assert isinstance(self.detail, Symbol)
        return self.detail

    def constant(self, value: int, width: int) -> Term:
        return self.terms.constant(value, width)

    def binary(self, op: str, other: Term) -> Term:
        a, b = self, other
        assert a.width == b.width or op == "concat"
        width = result_width(op, a.width, b.width)
        if a.value is not None and b.value is not None:
            return a.constant(ON_NUMBERS[op](a.value, b.value, b.width), width)
        if op in _COMMUTATIVE and b.value is None and (a.value is not None or a.id > b.id):
            a, b = b, a
        return _identity(op, a, b) or a.terms.node(op, width, (a, b), 0, _upper(op, a, b, width))

    def product(self, other: Term) -> Term:
        plain = self * other
        if plain.op != "mul":
            return plain
        return self.terms.node("product", self.width, plain.args, 0, plain.upper)

    def differs(self, other: Term) -> Term:
        """`ne`, but left for the solver to decide, so that a certificate shows both sides."""
        return self.terms.node("distinct", 1, (self, other), 0, 1)

    def extract(self, low: int, width: int) -> Term:
        if width == self.width:
            return self
        if self.value is not None or not self.upper >> low:
            return self.constant(self.upper >> low, width)
        if self.op == "extract":
            assert isinstance(self.detail, int)
            return self.args[0].extract(self.detail + low, width)
        if self.op in ("zext", "concat"):
            inner = self.args[-1]
            if low + width <= inner.width:
                return inner.extract(low, width)
            if self.op == "zext":
                return inner.extract(low, inner.width - low).zext(width)
            if low >= inner.width:
                return self.args[0].extract(low - inner.width, width)
        return self.terms.node("extract", width, (self,), low, min(self.upper >> low, ones(width)))

    def zext(self, width: int) -> Term:
        if width == self.width:
            return self
        if self.value is not None:
            return self.constant(self.value, width)
        return self.terms.node("zext", width, self.args if self.op == "zext" else (self,), 0, self.upper)

    def choose(self, if_true: Term, if_false: Term) -> Term:
        assert self.width == 1 and if_true.width == if_false.width
        if self.value is not None or if_true is if_false:
            return if_false if self.value == 0 else if_true
        if self.op == "xor" and self.args[1].value == 1:
            return self.args[0].choose(if_false, if_true)
        if if_true.width == 1 and if_true.value is not None:
            return self | if_false if if_true.value else ~self & if_false
        if if_true.width == 1 and if_false.value is not None:
            return ~self | if_true if if_false.value else self & if_true
        upper = max(if_true.upper, if_false.upper)
        return self.terms.node("ite", if_true.width, (self, if_true, if_false), 0, upper)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        """The same operation on other arguments."""
        match self.op:
            case "apply":
                return self.terms.apply(self.symbol, *args)
            case "extract":
                assert isinstance(self.detail, int)
                return args[0].extract(self.detail, self.width)
            case "zext":
                return args[0].zext(self.width)
            case "ite":
                return args[0].choose(args[1], args[2])
            case "distinct":
                known = args[0].value is not None and args[1].value is not None
                return args[0].ne(args[1]) if known else args[0].differs(args[1])
            case "product":
                return args[0].product(args[1])
        return args[0].binary(self.op, args[1]) if args else self

    def __repr__(self) -> str:
        return f"<{self.symbol.name if self.op == 'apply' else self.op} {self.id}: i{self.width}>"


def _base(term: Term) -> Term:
    return term.args[0] if term.op == "add" and term.args[1].value is not None else term


def _identity(op: str, a: Term, b: Term) -> Term | None:
    """What `a op b` plainly is. A lone constant is on the right where the order is free."""
    if a is b and op in ("and", "or"):
        return a
    if a is b and op in ("sub", "xor", "eq", "ult"):
        return a.constant(op == "eq", result_width(op, a.width, a.width))
    if op == "sub" and a.op == "add" and b in a.args:
        return a.args[a.args[0] is b]
    if op == "sub" and a.op == "ite" and all(b is arm or b in arm.args for arm in a.args[1:]):
        return a.args[0].choose(a.args[1] - b, a.args[2] - b)
    if op == "eq" and _base(a) is _base(b):
        return a.terms.false  # two offsets from one base
    if op == "ult" and (a, b) in a.terms.below:
        return a.terms.true
    if op == "ult" and a.value is not None and a.value >= b.upper:
        return a.terms.false
    if a.value == 0 and op in ("shl", "lshr", "ashr"):
        return a
    if op == "ashr" and a.negative.value == 0:
        return a >> b
    return None if b.value is None else _identity_with_constant(op, a, b, b.value)


def _identity_with_constant(op: str, a: Term, b: Term, number: int) -> Term | None:
    if number == 0 and op in ("add", "sub", "or", "xor", "shl", "lshr", "ashr"):
        return a
    if (number == 0 and op in ("mul", "and")) or (number == ones(a.width) and op == "or"):
        return b
    if op in ("add", "xor") and a.op == op and a.args[1].value is not None:
        return a.args[0].binary(op, a.args[1].binary(op, b))
    if op == "add" and a.op == "ite" and a.args[1].value is not None and a.args[2].value is not None:
        return a.args[0].choose(a.args[1] + b, a.args[2] + b)
    if op == "and" and not ~number & ones(a.upper.bit_length()):
        return a
    if op == "eq" and a.width == 1:
        return a if number else ~a
    if op in ("eq", "ult") and (number > a.upper or (op == "ult" and number == 0)):
        return a.constant(op == "ult" and number > 0, 1)
    if op == "mul" and number == 1:
        return a
    if op in ("udiv", "urem") and number:
        if number & (number - 1) == 0:
            return a >> (number.bit_length() - 1) if op == "udiv" else a & (number - 1)
        needed = max(a.upper, number).bit_length()
        if needed < a.width:
            return a.low(needed).binary(op, b.low(needed)).zext(a.width)
    return None


def _upper(op: str, a: Term, b: Term, width: int) -> int:
    most = ones(width)
    if op in ("add", "mul", "concat", "shl"):
        return min(ON_NUMBERS[op](a.upper, b.upper, b.width), most)
    if op in ("or", "xor"):
        return ones(max(a.upper, b.upper).bit_length())
    if op == "and":
        return min(a.upper, b.upper)
    if op == "lshr":
        return a.upper >> min(b.value or 0, width)
    if op == "urem":
        return min(a.upper, b.value - 1) if b.value else a.upper
    return a.upper // b.value if op == "udiv" and b.value else most


class TooManyTermsError(Exception):
    """Shuffles of shuffles can make an encoding grow without bound."""


class Terms:
    """Makes and owns terms. Formal 0 is the lane; formal n counts the trips of the loop at depth n."""

    def __init__(self, lane_bits: int) -> None:
        self.limit = 1_000_000
        self._shared: dict[tuple[object, ...], Term] = {}
        self._substituted: dict[tuple[tuple[Term, Term], ...], dict[Term, Term]] = {}
        self.below: set[tuple[Term, Term]] = set()  # pairs that every query asserts to be in this order
        self.true, self.false = self.constant(1, 1), self.constant(0, 1)
        self.lane = self.node("formal", lane_bits, (), 0, ones(lane_bits))

    def __len__(self) -> int:
        return len(self._shared)

    def node(self, op: str, width: int, args: tuple[Term, ...], detail: int | Symbol, upper: int) -> Term:
        if upper == 0 and op != "const":
            return self.constant(0, width)
        key = (op, width, args, detail)
        term = self._shared.get(key)
        if term is None:
            if len(self._shared) > self.limit and op != "const":
                raise TooManyTermsError
            term = self._shared[key] = Term()
            term.op, term.width, term.args, term.detail = op, width, args, detail
            term.upper, term.value = upper, upper if op == "const" else None
            term.id, term.terms = len(self._shared), self
            term.free = 1 << detail if op == "formal" and isinstance(detail, int) else 0
            term.names_lane = isinstance(detail, Symbol) and detail.is_lane
            for arg in args:
                term.free |= arg.free
                term.names_lane |= arg.names_lane
        return term

    def constant(self, value: int, width: int) -> Term:
        value &= ones(width)
        return self.node("const", width, (), value, value)

    def trip(self, depth: int) -> Term:
        return self.node("formal", 64, (), depth, ones(64))

    def apply(self, symbol: Symbol, *args: Term) -> Term:
        return self.node("apply", symbol.width, args, symbol, symbol.upper)

    def fresh(self, name: str, width: int, *parameters: Term, upper: int | None = None) -> Term:
        """A new function of some formals, applied to them."""
        symbol = Symbol(name, width, ones(width) if upper is None else upper, parameters)
        return self.apply(symbol, *parameters)

    def all(self, conditions: Iterable[Term]) -> Term:
        return reduce(Term.__and__, conditions, self.true)

    def any(self, conditions: Iterable[Term]) -> Term:
        return reduce(Term.__or__, conditions, self.false)

    def substitute(self, root: Term, formals: Mapping[Term, Term]) -> Term:
        wanted = sum(formal.free for formal in formals)
        if not root.free & wanted:
            return root
        done = self._substituted.setdefault(tuple(formals.items()), dict(formals))
        stack = [root]
        while stack:
            term = stack[-1]
            if waiting := [arg for arg in term.args if arg.free & wanted and arg not in done]:
                stack += waiting
            elif stack.pop() not in done:
                done[term] = term.rebuilt([done.get(arg, arg) for arg in term.args])
        return done[root]

    def at(self, term: Term, lane: Term) -> Term:
        return self.substitute(term, {self.lane: lane})


def subterms(
    roots: Iterable[Term], *, skip: Container[Term] = (), leaf: Callable[[Term], bool] | None = None
) -> list[Term]:
    """All the terms under `roots`, each after its arguments."""
    found: set[Term] = set()
    stack = list(roots)
    while stack:
        term = stack.pop()
        if term not in found and term not in skip:
            found.add(term)
            if not (leaf and leaf(term)):
                stack += term.args
    return sorted(found, key=lambda term: term.id)


def evaluate(root: Term, known: dict[Term, int]) -> int:
    """A term's value, where `known` gives those of applications (0 by default) and remembers the rest."""
    for term in subterms([root], skip=known, leaf=lambda term: term.op == "apply"):
        if term.op == "apply":
            known[term] = 0
        else:
            folded = term.rebuilt([term.constant(known[arg], arg.width) for arg in term.args])
            assert folded.value is not None
            known[term] = folded.value
    return known[root]
