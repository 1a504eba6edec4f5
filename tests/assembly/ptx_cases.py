"""Statements of PTX, and the inputs on which a GPU has run them. It imports nothing of uniprove's."""

import hashlib
import re
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

RECORDED = Path(__file__).with_name("recorded.txt")
WARPS = 64  # each is a block
WIDTHS = {"h": 16, "r": 32, "l": 64}


class Case(NamedTuple):
    text: str  # its result is %0, and its inputs follow
    kinds: tuple[str, ...]  # the PTX type of each of those

    @property
    def codes(self):
        """The constraints' letters."""
        return [next(code for code, width in WIDTHS.items() if width >= _bits(kind)) for kind in self.kinds]

    @property
    def inputs(self):
        """By operand, warp and lane."""
        return np.array([_numbers(kind, n) for n, kind in enumerate(self.kinds[1:])], np.uint64)

    @property
    def specified(self):
        """By warp and lane. The start and length of a 64-bit field must each fit a byte."""
        if re.match(r"bf[ei]\..64", self.text):
            return (self.inputs[-2:] < 256).all(axis=0)
        return np.ones((WARPS, 32), bool)

    def digest(self, results):
        return hashlib.sha256(results[self.specified].astype("<u8")).hexdigest()[:12]


def _bits(kind):
    return 32 if kind.endswith("x2") else int(re.search(r"\d+", kind)[0])


def _noise(name, shape=(WARPS, 32)):
    """Unlike a generator's, it is the same with every release of NumPy."""
    return np.frombuffer(hashlib.shake_128(name.encode()).digest(8 * shape[0] * shape[1]), "<u8").reshape(
        shape
    )


def _numbers(kind, position):
    width = max(_bits(kind), 16)
    anything, choice, other = (_noise(f"{position} {n}") for n in range(3))
    if kind.endswith("x2"):
        return _numbers(kind[:-2], position) << np.uint64(16) | _numbers(kind[:-2], position + 4)
    if "f" in kind:
        corners = np.array(
            [0, -0.0, 1, -1, 0.5, 1.5, 2.5, np.inf, -np.inf, np.nan, 1e-40, 65520, 2.0**31, 3e-6]
        )
        plain = (anything % 4001).astype(float) / 16 - 125
        size = 4 if kind == "bf16" else width // 8
        with np.errstate(over="ignore"):
            pools = [
                pool.astype(f"f{size}").view(f"u{size}").astype(np.uint64) >> np.uint64(8 * size - width)
                for pool in (corners[other % len(corners)], plain, plain / 77)
            ]
    else:
        edges = [0, 1, 2**64 - 1, 2 ** (width - 1), 2 ** (width - 1) - 1, width, width - 1, 256, 257, 2**23]
        pools = [np.array(edges, np.uint64)[other % len(edges)], anything % 72, anything % 4]
    numbers = np.choose((choice % 4).astype(int), [anything, *pools])
    # The first warps hold one number each, or two.
    numbers[:8], numbers[8:16] = numbers[:8, :1], numbers[8:16, :2].repeat(16, axis=1)
    return numbers & np.uint64(2**width - 1)


def _each(mnemonics, types, operands):
    """In `operands`, T is the instruction's type and W is twice as wide."""
    for mnemonic, kind in product(mnemonics.split(), types.split()):
        kinds = tuple({"T": kind, "W": f"{kind[0]}{2 * _bits(kind)}"}.get(it, it) for it in operands.split())
        yield Case(f"{mnemonic}.{kind} {', '.join(f'%{n}' for n in range(len(kinds)))};", kinds)


def _block(body, kinds):
    return Case(f"{{ .reg .pred p, q; .reg .b32 t, m; {body} }}", tuple(kinds.split()))


_INTEGERS, _BITS, _WORDS = "u16 s16 u32 s32 u64 s64", "b16 b32 b64", "u32 s32 u64 s64"
_BOTH = "selp.u32 t, 2, 0, q; selp.u32 %0, 1, 0, p; or.b32 %0, %0, t;"


def _integers():
    yield from _each("add sub min max mul.lo mul.hi", _INTEGERS, "T T T")
    yield from _each("add.sat sub.sat", "s32", "T T T")
    yield from _each("mad.lo mad.hi sad", _INTEGERS, "T T T T")
    yield from _each("mul.wide", "u16 s16 u32 s32", "W T T")
    yield from _each("mad.wide", "u16 s16 u32 s32", "W T T W")
    yield from _each("mul24.lo mul24.hi", "u32 s32", "T T T")
    yield from _each("mad24.lo mad24.hi", "u32 s32", "T T T T")
    yield from _each("neg abs", "s16 s32 s64", "T T")
    yield from _each("dp4a.u32 dp4a.s32", "u32 s32", "T T T T")
    for name, kind in product(("div", "rem"), _INTEGERS.split()):
        nonzero = f".reg .{kind} n; setp.eq.{kind} p, %2, 0; setp.eq.or.{kind} p, %2, -1, p;"
        yield _block(f"{nonzero} selp.{kind} n, -7, %2, p; {name}.{kind} %0, %1, n;", f"{kind} " * 3)
    for name, kind in product(("add", "sub"), _WORDS.split()):
        chain = f"{name}.cc.{kind} n, %1, %2; {name}c.cc.{kind} n, %2, %3; {name}c.{kind} %0, n, %1;"
        yield _block(f".reg .{kind} n; {chain}", f"{kind} " * 4)
    for kind in ("u32", "s32"):
        chain = f"mad.lo.cc.{kind} t, %1, %2, %3; madc.hi.cc.{kind} t, %1, %2, t; addc.{kind} %0, t, 0;"
        yield _block(chain, f"{kind} " * 4)


def _bit_fields():
    yield from _each("and or xor", _BITS, "T T T")
    yield from _each("not cnot", _BITS, "T T")
    yield from _each("popc clz", "b32 b64", "u32 T")
    yield from _each("brev", "b32 b64", "T T")
    yield from _each("bfind bfind.shiftamt", _WORDS, "u32 T")
    yield from _each("shl", _BITS, "T T u32")
    yield from _each("shr", f"{_BITS} {_INTEGERS}", "T T u32")
    yield from _each("bfe", _WORDS, "T T u32 u32")
    yield from _each("bfi", "b32 b64", "T T T u32 u32")
    yield from _each("prmt shf.l.clamp shf.r.clamp shf.l.wrap shf.r.wrap", "b32", "T T T T")
    yield from _each("bmsk.clamp bmsk.wrap", "b32", "T T T")
    for table in ("0xE8", "0xCA", "0x6A", "1"):
        yield Case(f"lop3.b32 %0, %1, %2, %3, {table};", ("b32",) * 4)
    yield _block("and.b32 t, %2, 31; rem.u32 m, %3, 13; sub.u32 m, m, 6; fns.b32 %0, %1, t, m;", "b32 " * 4)
    for name, amount in product(("shl.b32", "shr.s32", "shr.u32"), (31, 32, 33)):
        yield Case(f"{name} %0, %1, {amount};", ("b32", "b32"))


def _moves():
    yield Case("mov.b32 %0, {%1, %2};", ("b32", "b16", "b16"))
    yield Case("mov.b32 %0, {0, %1};", ("b32", "b16"))
    yield Case("mov.b64 %0, {%1, %2, %3, %4};", ("b64", *["b16"] * 4))
    yield Case("mov.b64 {_, %0}, %1;", ("b32", "b64"))
    for literal in ("010", "0b101", "0x1FU", "-3", "~5", "WARP_SZ", "0x100000003"):
        yield Case(f"add.u32 %0, %1, {literal};", ("u32", "u32"))
    for literal in ("0f3FC00000", "0.1", "-2.5e3"):
        yield _block(f"mov.f32 t, {literal}; xor.b32 %0, %1, t;", "b32 b32")
    for register in (
        "laneid",
        "tid.x",
        "ntid.x",
        *(f"lanemask_{it}" for it in ("eq", "lt", "le", "gt", "ge")),
    ):
        yield _block(f"mov.u32 t, %{register}; add.u32 %0, t, %1;", "u32 u32")
    for new, old in product(f"u8 s8 {_INTEGERS}".split(), repeat=2):
        yield from _each(f"cvt.{new}", old, f"{new} T")
        fits = _bits(new) > _bits(old) and (new[0], old[0]) != ("u", "s")
        yield from _each(f"cvt.sat.{new}", old, f"{new} T") if new != old and not fits else ()
    for name in ("s8.s16", "u16.s8", "s16.u8", "sat.s8.u16", "rn.f16.s16"):  # in wider registers
        yield _block(f"cvt.{name} %0, %1;", "b32 b32")


def _predicates():
    for test, kind in product(("eq", "ne", "lt", "le", "gt", "ge"), ("u32", "s32", "s16", "u64")):
        yield _block(f"setp.{test}.{kind} p|q, %1, %2; {_BOTH}", f"u32 {kind} {kind}")
    yield from _each("set.lo.u32 set.ls.s32 set.hi.f32 set.hs.u32", "u32", "b32 T T")
    for operator in ("and", "or", "xor"):
        yield _block(f"setp.lt.s32 p, %3, 2; setp.lt.{operator}.s32 p|q, %1, %2, !p; {_BOTH}", "s32 " * 4)
        yield _block(f"setp.lt.s32 p, %3, 2; set.gt.{operator}.u32.s32 %0, %1, %2, p;", "s32 " * 4)
        tests = "setp.lt.s32 p, %1, 2; setp.lt.s32 q, %2, 2;"
        yield _block(f"{tests} {operator}.pred p, p, q; not.pred q, q; {_BOTH}", "s32 " * 3)
    yield from _each("slct.u32 slct.f32", "s32", "b32 b32 b32 T")
    yield _block("setp.lt.u32 p, %1, %2; @p mov.b32 %0, %1; @!p add.u32 %0, %2, 1;", "u32 " * 3)
    yield _block("mov.b32 t, %1; { .reg .b32 t; mov.b32 t, %2; mov.b32 m, t; } sub.u32 %0, t, m;", "u32 " * 3)
    yield _block(
        "mov.b32 t, %1; setp.lt.u32 p, t, 9; @p setp.lt.u32 p, t, 2; @p not.b32 t, t; mov.b32 %0, t;",
        "u32 u32",
    )


def _warps():
    eights = "mov.u32 m, %laneid; and.b32 m, m, 24; shl.b32 m, 255, m;"
    for mode in ("up", "down", "bfly", "idx"):
        yield Case(f"shfl.sync.{mode}.b32 %0, %1, %2, %3, -1;", ("b32",) * 4)
        for clamp in (0, 31, 0x1800, 0x181F):
            shuffle = f"shfl.sync.{mode}.b32 t|p, %1, %2, {clamp}, 0xffffffff;"
            yield _block(f"{shuffle} @p add.u32 t, t, 1; mov.b32 %0, t;", "b32 " * 3)
    for masks in ("mov.b32 m, -1;", eights):
        start = f"{masks} setp.gt.u32 p, %1, 1;"
        yield _block(f"{start} vote.sync.ballot.b32 %0, !p, m;", "b32 b32")
        for mode in ("all", "any", "uni"):
            yield _block(f"{start} vote.sync.{mode}.pred q, p, m; {_BOTH}", "b32 b32")
        for kind in ("b32", "b64"):
            yield _block(f"{masks} match.any.sync.{kind} %0, %1, m;", f"b32 {kind}")
            yield _block(f"{masks} match.all.sync.{kind} %0|p, %1, m; @p not.b32 %0, %0;", f"b32 {kind}")
        for name in (
            "add.u32",
            "add.s32",
            "min.u32",
            "min.s32",
            "max.u32",
            "max.s32",
            "and.b32",
            "or.b32",
            "xor.b32",
        ):
            yield _block(f"{masks} redux.sync.{name} %0, %1, m;", "b32 b32")
        yield _block(f"{masks} elect.sync t|p, m; selp.b32 %0, %1, t, p;", "b32 b32")
    some = "setp.gt.u32 p, %1, 1; vote.sync.ballot.b32 m, p, -1; mov.b32 t, 7;"
    yield _block(f"{some} @p redux.sync.add.u32 t, %2, m; mov.b32 %0, t;", "b32 " * 3)
    for spelling, count in product(("bar", "barrier.cta"), ("", "32, ")):
        yield _block(f"setp.gt.u32 p, %1, 1; {spelling}.red.popc.u32 %0, 1, {count}p;", "b32 b32")
        for name in ("and", "or"):
            yield _block(
                f"setp.gt.u32 p, %1, 1; {spelling}.red.{name}.pred q, 1, {count}!p; {_BOTH}", "b32 b32"
            )


def _floats():
    """No proof rests on these bits, but a counterexample does."""
    yield from _each("add.rn mul.rn sub.rn min max", "f32 f16 f16x2 bf16 bf16x2", "T T T")
    yield from _each("div.rn mul.rz mul.rp add.rn.ftz add.rn.sat min.NaN copysign", "f32", "T T T")
    yield from _each("fma.rn fma.rn.relu", "f16", "T T T T")
    yield from _each("sqrt.rn rcp.rn", "f32", "T T")
    yield from _each("cvt.rn.f16 cvt.rz.f16 cvt.rm.f16 cvt.rn.bf16 cvt.rn.relu.f16", "f32", "b16 T")
    yield from _each("cvt.rn.f16x2 cvt.rn.bf16x2", "f32", "b32 T T")
    yield from _each("cvt.f32", "f16", "b32 T")
    yield from _each("cvt.rni.f32 cvt.rzi.f32 cvt.rmi.f32 cvt.sat.f32", "f32", "T T")
    yield from _each("cvt.rni.s32 cvt.rzi.s32 cvt.rpi.u32 cvt.rzi.s8", "f16 f32 f64", "b32 T")
    yield from _each("cvt.rzi.s64 cvt.rzi.u64", "f32 f64", "b64 T")
    yield from _each("cvt.rn.f32 cvt.rz.f32", "u32 s32", "b32 T")
    for test, kind in product(("lt", "ne", "neu", "geu", "nan"), ("f16", "f32", "f64")):
        yield _block(f"setp.{test}.{kind} p, %1, %2; selp.u32 %0, 1, 0, p;", f"u32 {kind} {kind}")
    yield from _each("set.lt.u32 set.lt.f32", "f32", "b32 T T")
    yield from _each("set.lt.u32 set.lt.f16x2", "f16x2", "b32 T T")


CASES = [*_integers(), *_bit_fields(), *_moves(), *_predicates(), *_warps(), *_floats()]
