"""Integer arithmetic, comparisons and casts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from uniprove.ir.model import Constant, Instruction
from uniprove.semantics.effects import TRAPS
from uniprove.semantics.geometry import W
from uniprove.semantics.operation import Operation, Step, in_each_lane, lanewise, maybe
from uniprove.semantics.wave import Elements, Scalar, UnmodelledError, Wave, either
from uniprove.terms.word import ON_NUMBERS, ones

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {  # in the order of LLVM's numbers, from 32
    "eq": lambda a, b: a.eq(b),
    "ne": lambda a, b: a.ne(b),
    "ugt": lambda a, b: b.ult(a),
    "uge": lambda a, b: ~a.ult(b),
    "ult": lambda a, b: a.ult(b),
    "ule": lambda a, b: ~b.ult(a),
    "sgt": lambda a, b: b.slt(a),
    "sge": lambda a, b: ~a.slt(b),
    "slt": lambda a, b: a.slt(b),
    "sle": lambda a, b: ~b.slt(a),
}

EXTREMES: dict[str, Callable[[Any, Any], Any]] = {
    "umin": lambda a, b: a.ult(b).choose(a, b),
    "umax": lambda a, b: a.ult(b).choose(b, a),
    "smin": lambda a, b: a.slt(b).choose(a, b),
    "smax": lambda a, b: a.slt(b).choose(b, a),
}


def overflows(op: str, a: W, b: W, *, signed: bool) -> W:
    """Whether add, sub or mul gives another number than it would with no limit of width."""
    width, result = a.width, a.binary(op, b)
    if op != "sub" and ON_NUMBERS[op](a.upper, b.upper, width) <= ones(width - signed):
        return a.constant(0, 1)
    if op == "mul":
        if signed:
            return (a.sext(2 * width) * b.sext(2 * width)).ne(result.sext(2 * width))
        return (a.zext(2 * width) * b.zext(2 * width)).extract(width, width).ne(0)
    if not signed:
        return result.ult(a) if op == "add" else a.ult(b)
    return (a.negative ^ result.negative) & ((b if op == "add" else ~b).negative ^ result.negative)


def _wrapping(op: str) -> Operation:
    def meaning(step: Step[W], a: W, b: W) -> W:
        for flag in ("nuw", "nsw"):
            if step.has(flag):
                step.poison_if(overflows(op, a, b, signed=flag == "nsw"))
        return a.binary(op, b)

    return lanewise(meaning)


def _dividing(*, signed: bool, quotient: bool) -> Operation:
    def meaning(step: Step[W], a: W, b: W) -> W:
        wave = step.wave
        wave.must_be_defined(step.operands[1], "division by poison")
        wave.undefined_if(b.eq(0), "division by zero")
        if signed and wave.checks_every_fault:
            lowest = either(step.operands[0].poison if wave.exact else None, a.eq(1 << (a.width - 1)))
            wave.undefined_if(b.eq(-1) & (lowest or a.constant(0, 1)), "signed division overflows")
        if step.has("exact"):
            step.poison_if((a.srem(b) if signed else a % b).ne(0))
        if quotient:
            return a.sdiv(b) if signed else a // b
        return a.srem(b) if signed else a % b

    return replace(lanewise(meaning), effects=TRAPS, traps_on_poison=(1,))


def _shifting(op: str) -> Operation:
    def meaning(step: Step[W], a: W, b: W) -> W:
        result = a.binary(op, b)
        step.poison_if(~b.ult(a.width))
        if step.has("exact"):
            step.poison_if((result << b).ne(a))
        largest = a.upper << min(b.upper, a.width)
        if step.has("nuw") and largest > ones(a.width):
            step.poison_if((result >> b).ne(a))
        if step.has("nsw") and largest > ones(a.width - 1):
            step.poison_if(result.ashr(b).ne(a))
        return result

    def may_overshift(instruction: Instruction) -> bool:
        amount, width = instruction.operands[1], instruction.type.scalar.bits
        return not (
            isinstance(amount, Constant) and all(isinstance(n, int) and n < width for n in amount.elements)
        )

    return lanewise(meaning, may_overshift)


def _or(step: Step[W], a: W, b: W) -> W:
    if step.has("disjoint"):
        step.poison_if((a & b).ne(0))
    return a | b


def _icmp(step: Step[W], a: W, b: W) -> W:
    if a.width > 64 and step.instruction.operands[0].type.scalar.kind == "pointer":
        raise UnmodelledError("a comparison of buffer pointers")  # LLVM's manual and its backend disagree
    if step.has("samesign"):
        step.poison_if(a.negative ^ b.negative)
    result: W = COMPARISONS[step.instruction.predicate](a, b)
    return result


def _trunc(step: Step[W], a: W) -> W:
    result = a.low(step.width)
    if step.has("nuw"):
        step.poison_if(~a.ule(ones(step.width)))
    if step.has("nsw"):
        step.poison_if(result.sext(a.width).ne(a))
    return result


def _zext(step: Step[W], a: W) -> W:
    if step.has("nneg"):
        step.poison_if(a.negative)
    return a.zext(step.width)


def _abs(step: Step[W], a: W, lowest_is_poison: W) -> W:
    if step.wave.exact:
        step.poison_if(lowest_is_poison & a.eq(1 << (a.width - 1)))
    return a.abs()


def leading_zeros(a: W) -> W:
    for power in range((a.width - 1).bit_length()):
        a |= a >> (1 << power)
    return (~a).count_ones()


def _counting_zeros(*, leading: bool) -> Operation:
    def meaning(step: Step[W], a: W, zero_is_poison: W) -> W:
        step.poison_if(zero_is_poison & a.eq(0))
        return leading_zeros(a) if leading else (~a & (a - 1)).count_ones()

    return lanewise(meaning, maybe)


def _reversing(unit: int) -> Operation:
    def meaning(step: Step[W], a: W) -> W:
        result = a.low(unit)
        for low in range(unit, a.width, unit):
            result = result.concat(a.extract(low, unit))
        return result

    return lanewise(meaning)


def _funnel(*, left: bool) -> Operation:
    def meaning(step: Step[W], high: W, low: W, amount: W) -> W:
        amount %= high.width
        rest = -amount + high.width
        return high << amount | low >> rest if left else high << rest | low >> amount

    return lanewise(meaning)


def _saturating(op: str, *, signed: bool) -> Operation:
    def meaning(step: Step[W], a: W, b: W) -> W:
        highest = a.like(ones(a.width - 1))
        limit = a.negative.choose(~highest, highest) if signed else a.like(-(op == "add"))
        return overflows(op, a, b, signed=signed).choose(limit, a.binary(op, b))

    return lanewise(meaning)


def _with_overflow(op: str, *, signed: bool) -> Operation:
    def run(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
        pairs = [(a.bits, b.bits, either(a.poison, b.poison)) for a, b in zip(*operands, strict=True)]
        results = [Scalar(a.binary(op, b), poison) for a, b, poison in pairs]
        return results + [Scalar(overflows(op, a, b, signed=signed), poison) for a, b, poison in pairs]

    return in_each_lane(run)


def _extreme(name: str) -> Operation:
    return lanewise(lambda step, a, b: EXTREMES[name](a, b))


OPERATIONS: dict[str, Operation] = {
    **{op: _wrapping(op) for op in ("add", "sub", "mul")},
    **{op: _shifting(op) for op in ("shl", "lshr", "ashr")},
    "udiv": _dividing(signed=False, quotient=True),
    "urem": _dividing(signed=False, quotient=False),
    "sdiv": _dividing(signed=True, quotient=True),
    "srem": _dividing(signed=True, quotient=False),
    "and": lanewise(lambda step, a, b: a & b),
    "or": lanewise(_or),
    "xor": lanewise(lambda step, a, b: a ^ b),
    "icmp": lanewise(_icmp),
    "trunc": lanewise(_trunc),
    "zext": lanewise(_zext),
    "sext": lanewise(lambda step, a: a.sext(step.width)),
    **{op: lanewise(lambda step, a: a.resize(step.width)) for op in ("ptrtoint", "ptrtoaddr", "inttoptr")},
    **{f"llvm.{name}": _extreme(name) for name in EXTREMES},
    "llvm.abs": lanewise(_abs),
    "llvm.ctpop": lanewise(lambda step, a: a.count_ones()),
    "llvm.ctlz": _counting_zeros(leading=True),
    "llvm.cttz": _counting_zeros(leading=False),
    "llvm.bswap": _reversing(8),
    "llvm.bitreverse": _reversing(1),
    "llvm.fshl": _funnel(left=True),
    "llvm.fshr": _funnel(left=False),
    "llvm.expect": lanewise(lambda step, a, *hints: a),
    "llvm.ptrmask": lanewise(lambda step, a, mask: a & ~(~mask).resize(a.width)),
    "llvm.amdgcn.mul.u24": lanewise(
        lambda step, a, b: a.low(24).zext(step.width) * b.low(24).zext(step.width)
    ),
    "llvm.amdgcn.mul.i24": lanewise(
        lambda step, a, b: a.low(24).sext(step.width) * b.low(24).sext(step.width)
    ),
    **{f"llvm.{s}{op}.sat": _saturating(op, signed=s == "s") for s in "su" for op in ("add", "sub")},
    **{
        f"llvm.{s}{op}.with.overflow": _with_overflow(op, signed=s == "s")
        for s in "su"
        for op in ("add", "sub", "mul")
    },
}
