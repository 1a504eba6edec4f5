"""Words as tuples of named bits, in a form that forgets how sums, extremes and the like were grouped.

Equal forms have equal values. Cutting a word into pieces and joining them again gives the same form.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from uniprove.terms.term import Term
from uniprove.terms.word import ON_NUMBERS, ones, result_width

Bit = int  # 0 and 1 stand for themselves, and `bit ^ 1` is the opposite of any
Form = tuple[Bit, ...]  # the lowest first
_Sum = dict[Bit, int]  # each bit's weight, modulo 2^width

_MAX_PARTS = 256  # an operand with more is not taken apart, which keeps long chains linear


@lru_cache(maxsize=4096)
def constant(value: int, width: int) -> Form:
    return tuple(value >> position & 1 for position in range(width))


@lru_cache(maxsize=4096)
def value_of(form: Form) -> int | None:
    return sum(bit << position for position, bit in enumerate(form)) if max(form) < 2 else None


class Forms:
    def __init__(self) -> None:
        self._next: Bit = 2
        self._named: dict[Hashable, Form] = {}
        self._results: dict[tuple[str, Form, Form], Form] = {}
        self._parts: dict[tuple[str, Form], frozenset[Form]] = {}  # of an extreme, an `and` or an `xor`
        self._factors: dict[Form, Counter[Form]] = {}
        self._sums: dict[Bit, tuple[Form, _Sum]] = {}  # by the lowest bit that is not known
        self._compared: dict[Bit, tuple[Form, Form]] = {}  # the first is below the second

    def named(self, name: Hashable, width: int) -> Form:
        """New bits, or those that this name had before."""
        if (name, width) not in self._named:
            self._named[name, width] = tuple(range(self._next, self._next + 2 * width, 2))
            self._next += 2 * width
        return self._named[name, width]

    def of(self, term: Term, args: Sequence[Form]) -> Form:
        """What a term's operation makes of other operands."""
        match term.op, term.detail:
            case "const", int(value):
                return constant(value, term.width)
            case "extract", int(low):
                return args[0][low : low + term.width]
            case "zext", _:
                return args[0] + constant(0, term.width - len(args[0]))
            case "ite", _:
                return self._choice(args[0][0], args[1], args[2])
            case "apply", symbol:
                return self.named((symbol, *args), term.width)
        key = "mul" if term.op == "product" else term.op, args[0], args[1]
        if key not in self._results:
            self._results[key] = self._binary(*key)
        return self._results[key]

    def _binary(self, op: str, a: Form, b: Form) -> Form:
        width, x, y = len(a), value_of(a), value_of(b)
        if x is not None and y is not None and op in ON_NUMBERS:
            return constant(ON_NUMBERS[op](x, y, len(b)), result_width(op, width, len(b)))
        match op:
            case "concat":
                return b + a
            case "shl" if y is not None:
                return (constant(0, min(y, width)) + a)[:width]
            case "lshr" | "ashr" if y is not None:
                return a[y:] + (a[-1] if op == "ashr" else 0,) * min(y, width)
            case "and":
                return tuple(map(self._both, a, b))
            case "or":
                return tuple(self._both(p ^ 1, q ^ 1) ^ 1 for p, q in zip(a, b, strict=True))
            case "xor":
                return tuple(map(self._parity, a, b))
            case "add" | "sub":
                return self._sum(width, (a, 1), (b, 1 if op == "add" else -1))
            case "mul" if y is not None:
                return self._sum(width, (a, y))
            case "mul" if x is not None:
                return self._sum(width, (b, x))
            case "mul":
                return self._product(a, b)
            case "eq":
                return (1,) if a == b else self.named((op, frozenset({a, b})), 1)
            case "ult":
                result = self.named((op, a, b), 1)
                self._compared[result[0]] = a, b
                return result
        return self.named((op, a, b), 1 if op == "distinct" else width)

    def _parts_of(self, op: str, form: Form) -> frozenset[Form]:
        return self._parts.get((op, form)) or frozenset({form})

    def _whole(self, op: str, parts: frozenset[Form]) -> Form:
        first, *others = parts
        result = self.named((op, parts), len(first)) if others else first
        if others and len(parts) <= _MAX_PARTS:
            self._parts[op, result] = parts
        return result

    def _both(self, p: Bit, q: Bit) -> Bit:
        if min(p, q) < 2:
            return max(p, q) if min(p, q) else 0
        return self._whole("and", self._parts_of("and", (p,)) | self._parts_of("and", (q,)))[0]

    def _parity(self, p: Bit, q: Bit) -> Bit:
        if min(p, q) < 2:
            return p ^ q
        parts = self._parts_of("xor", (p & ~1,)) ^ self._parts_of("xor", (q & ~1,))
        return (self._whole("xor", parts)[0] if parts else 0) ^ (p ^ q) & 1

    def _choice(self, condition: Bit, if_true: Form, if_false: Form) -> Form:
        if condition & 1:
            condition, if_true, if_false = condition ^ 1, if_false, if_true
        if condition == 0:
            return if_false
        compared = self._compared.get(condition)
        for kind, a, b in ("u", if_true, if_false), ("s", _biased(if_true), _biased(if_false)):
            if compared in ((a, b), (b, a)):
                op = kind + ("min" if compared == (a, b) else "max")
                return self._whole(op, self._parts_of(op, if_true) | self._parts_of(op, if_false))
        return tuple(
            p if p == q else condition ^ q if max(p, q) < 2 else self.named(("ite", condition, p, q), 1)[0]
            for p, q in zip(if_true, if_false, strict=True)
        )

    def _product(self, a: Form, b: Form) -> Form:
        factors = self._factors.get(a, Counter([a])) + self._factors.get(b, Counter([b]))
        result = self.named(("mul", frozenset(factors.items())), len(a))
        if len(factors) <= _MAX_PARTS:
            self._factors[result] = factors
        return result

    def _sum(self, width: int, *addends: tuple[Form, int]) -> Form:
        total: _Sum = {}
        for form, factor in addends:
            _add(total, _weights(form), factor, width)
        for bit in [bit for bit in total if bit in self._sums]:
            self._take_apart(total, bit, width)
        weights = [weight for bit, weight in total.items() if bit > 1]
        known = min(((weight & -weight).bit_length() - 1 for weight in weights), default=width)
        result = constant(total.get(1, 0), known) + self.named(
            ("add", width, frozenset(total.items())), width - known
        )
        if 0 < len(weights) <= _MAX_PARTS * width:
            self._sums[result[known]] = result, total
        return result

    def _take_apart(self, total: _Sum, lowest: Bit, width: int) -> None:
        """Put an earlier sum's addends in its place, if all its bits are there, as a multiple of it."""
        form, addends = self._sums[lowest]
        factor = total.get(lowest, 0) >> form.index(lowest)
        unknown = ((bit, weight) for bit, weight in _weights(form) if bit > 1)
        if len(form) == width and all(total.get(bit, 0) == factor * it & ones(width) for bit, it in unknown):
            _add(total, _weights(form), -factor, width)
            _add(total, addends.items(), factor, width)


def _biased(form: Form) -> Form:
    """With the sign flipped, as a signed comparison has its operands."""
    return (*form[:-1], form[-1] ^ 1)


def _weights(form: Form) -> Iterable[tuple[Bit, int]]:
    return ((bit, 1 << position) for position, bit in enumerate(form) if bit)


def _add(total: _Sum, addends: Iterable[tuple[Bit, int]], factor: int, width: int) -> None:
    mask = ones(width)
    for bit, weight in addends:
        if found := (total.pop(bit, 0) + factor * weight) & mask:
            total[bit] = found
