"""PTX's integer instructions that LLVM has no opcode for. None makes poison or undefined behaviour.

A row's name is a mnemonic, with `s` or `u` for its type. Its operands give the width.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from uniprove.semantics.geometry import W
from uniprove.semantics.integers import leading_zeros
from uniprove.semantics.operation import Operation, Step, lanewise
from uniprove.terms.word import joined


def _extended(a: W, width: int, signed: bool) -> W:
    return a.sext(width) if signed else a.zext(width)


def _at_most(amount: W, limit: int, like: W) -> W:
    return amount.ult(limit).choose(amount, amount.like(limit)).resize(like.width)


def _low_bits(count: W, like: W) -> W:
    return ~(like.like(-1) << _at_most(count, like.width, like))


def _shift_right(signed: bool, a: W, amount: W) -> W:
    return a.binary("ashr" if signed else "lshr", _at_most(amount, a.width, a))


def _product(signed: bool, a: W, b: W) -> W:
    return _extended(a, 2 * a.width, signed) * _extended(b, 2 * a.width, signed)


def _extract_field(signed: bool, a: W, start: W, length: W) -> W:
    shifted, mask = _shift_right(signed, a, start & 255), _low_bits(length & 255, a)
    if not signed:
        return shifted & mask
    return (shifted & (mask ^ mask >> 1)).ne(0).choose(shifted | ~mask, shifted & mask)


def _insert_field(field: W, a: W, start: W, length: W) -> W:
    start = _at_most(start & 255, a.width, a)
    mask = _low_bits(length & 255, a) << start
    return field << start & mask | a & ~mask


def _highest_bit(signed: bool, a: W, as_shift: W) -> W:
    a = a ^ a.ashr(a.width - 1) if signed else a
    zeros = leading_zeros(a).resize(32)
    return a.eq(0).choose(zeros.like(-1), as_shift.choose(zeros, -zeros + (a.width - 1)))


def _nth_set_bit(mask: W, base: W, offset: W) -> W:
    """Counting from `base`, up or down by the sign of `offset`."""
    mask &= offset.eq(0).choose(mask.like(1) << base, mask.like(-1))
    rank, found = offset.eq(0).choose(offset.like(1), offset.abs()), mask.like(-1)
    upwards, downwards = mask & mask.like(-1) << base, mask & _low_bits(base + 1, mask)
    below, seen = downwards.count_ones(), mask.like(0)
    candidates = offset.negative.choose(downwards, upwards)
    wanted = offset.negative.choose(below - rank + 1, rank)
    for position in range(32):
        is_set = candidates.extract(position, 1)
        seen += is_set.zext(32)
        found = (is_set & seen.eq(wanted)).choose(found.like(position), found)
    return found


def _permute_bytes(low: W, high: W, selectors: W) -> W:
    def byte(selector: W) -> W:
        chosen = (high.concat(low) >> (selector.low(3).zext(64) << 3)).low(8)
        return selector.negative.choose(chosen.ashr(7), chosen)

    return joined(byte(selectors.extract(4 * n, 4)) for n in range(4))


def _look_up(a: W, b: W, c: W, table: W) -> W:
    result = a.like(0)
    for row in range(8):
        term = (a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c)
        result |= table.extract(row, 1).choose(term, term.like(0))
    return result


def _distance(signed: bool, a: W, b: W, c: W) -> W:
    return (a.slt(b) if signed else a.ult(b)).choose(b - a, a - b) + c


def _dot_product(kinds: str) -> Callable[..., Any]:
    def meaning(a: W, b: W, total: W) -> W:
        for low in range(0, 32, 8):
            x, y = (_extended(it.extract(low, 8), 32, s == "s") for it, s in zip((a, b), kinds, strict=True))
            total += x * y
        return total

    return meaning


def _dividing(name: str, signed: bool) -> Operation:
    def meaning(step: Step[W], a: W, b: W) -> W:
        exact = (a.sdiv(b) if signed else a // b) if name == "div" else a.srem(b) if signed else a % b
        unspecified = b.eq(0) | a.eq(1 << a.width - 1) & b.eq(-1) if signed else b.eq(0)
        return unspecified.choose(step.wave.function(f"{name} {signed}", a.width, [a, b], None), exact)

    return lanewise(meaning)


_OF_EITHER_SIGN: dict[str, Callable[..., Any]] = {
    "shr": _shift_right,
    "mul.hi": lambda signed, a, b: _product(signed, a, b).extract(a.width, a.width),
    "mul.wide": _product,
    "mul24.lo": lambda signed, a, b: _product(signed, a.low(24), b.low(24)).low(32),
    "mul24.hi": lambda signed, a, b: _product(signed, a.low(24), b.low(24)).extract(16, 32),
    "bfind": _highest_bit,
    "sad": _distance,
}
_OF_BITS: dict[str, Callable[..., Any]] = {
    "shl": lambda a, amount: a << _at_most(amount, a.width, a),
    "shf.l.clamp": lambda low, high, n: (high.concat(low) << _at_most(n, 32, n).zext(64)).extract(32, 32),
    "shf.r.clamp": lambda low, high, n: (high.concat(low) >> _at_most(n, 32, n).zext(64)).low(32),
    "shf.l.wrap": lambda low, high, n: (high.concat(low) << (n & 31).zext(64)).extract(32, 32),
    "shf.r.wrap": lambda low, high, n: (high.concat(low) >> (n & 31).zext(64)).low(32),
    "bmsk.clamp": lambda start, length: _low_bits(length, start) << start,
    "bmsk.wrap": lambda start, length: _low_bits(length & 31, start) << (start & 31),
    "prmt": _permute_bytes,
    "lop3": _look_up,
    **{f"dp4a.{a}.{b}": _dot_product(a + b) for a in "su" for b in "su"},
}


def _row(meaning: Callable[..., Any], *given: object) -> Operation:
    return lanewise(lambda step, *words: meaning(*given, *words))


def _of_a_field(name: str, meaning: Callable[..., Any], *given: object) -> Operation:
    """Its last operands are a start and a length. Only of 32 bits does hardware take their low bytes."""

    def checked(step: Step[W], *words: W) -> W:
        exact: W = meaning(*given, *words)
        if step.width == 32:
            return exact
        fits = (words[-2] | words[-1]).ult(256)
        return fits.choose(exact, step.wave.function(name, step.width, words, None))

    return lanewise(checked)


def _find_nth(step: Step[W], mask: W, base: W, offset: W) -> W:
    unspecified = step.wave.function("fns", 32, [mask, base, offset], None)
    return base.ult(32).choose(_nth_set_bit(mask, base, offset), unspecified)


def _instructions() -> Iterator[tuple[str, Operation]]:
    yield "fns", lanewise(_find_nth)
    yield from ((name, _row(meaning)) for name, meaning in _OF_BITS.items())
    yield "bfi", _of_a_field("bfi", _insert_field)
    for sign in "su":
        yield f"bfe.{sign}", _of_a_field(f"bfe.{sign}", _extract_field, sign == "s")
        yield from ((f"{name}.{sign}", _row(it, sign == "s")) for name, it in _OF_EITHER_SIGN.items())
        yield from ((f"{name}.{sign}", _dividing(name, sign == "s")) for name in ("div", "rem"))


_ROWS = dict(_instructions())
_SIGNS = {"s": "s", "i": "s", "ll": "s", "us": "u", "ui": "u", "ull": "u"}  # of LLVM's suffixes
_INTRINSICS = {
    **{name: name for name in ("prmt", "fns", "bmsk.clamp", "bmsk.wrap")},
    **{f"mulhi.{suffix}": f"mul.hi.{sign}" for suffix, sign in _SIGNS.items()},
    **{f"sad.{suffix}": f"sad.{sign}" for suffix, sign in _SIGNS.items()},
    **{f"mul24.{suffix}": f"mul24.lo.{_SIGNS[suffix]}" for suffix in ("i", "ui")},
    **{f"flo.{sign}": f"bfind.{sign}" for sign in "su"},
    **{f"idp4a.{a}.{b}": f"dp4a.{a}.{b}" for a in "su" for b in "su"},
}

OPERATIONS: dict[str, Operation] = {
    **{f"ptx.{name}": row for name, row in _ROWS.items()},
    **{f"llvm.nvvm.{name}": _ROWS[mnemonic] for name, mnemonic in _INTRINSICS.items()},
}
