"""PTX's moves, comparisons, conversions and arithmetic."""

from __future__ import annotations

import re
from collections.abc import Callable

from uniprove.assembly.builder import number
from uniprove.assembly.constraints import UnreadableError
from uniprove.assembly.ptx.operands import Reader, Step, bits_of, elements
from uniprove.ir.model import Value
from uniprove.ir.types import integer

_INTEGER = r"([us](?:16|32|64))"
_ANY_INTEGER = r"([bus](?:16|32|64))"
_FLOAT = r"(b?f16(?:x2)?|f32|f64)"
_CONVERTED = r"([us](?:8|16|32|64)|b?f16(?:x2)?|f32|f64|tf32|e4m3x2|e5m2x2)"
_FLOAT_MODIFIERS = r"(?:\.(?:r[nzmp]i?|rna|ftz|sat|satfinite|relu|NaN|xorsign|abs|approx|full))*"
_FLOAT_TEST = r"(?:eq|ne|[lg][te])u?|num|nan"
_UNSIGNED_TESTS = {"lo": "ult", "ls": "ule", "hi": "ugt", "hs": "uge"}
_SELECTED = re.compile(r"(-?)(.+?)(\.[bh]\d+)?")  # an operand of a video instruction


def _sign(kind: str) -> str:
    return "s" if kind[0] == "s" else "u"


def _applying(name: str, *kinds: str) -> Reader:
    """In `kinds`, an empty one is the instruction's type. In `name`, `{}` is `s` or `u`."""

    def read(step: Step, kind: str) -> None:
        step.give(step.builder.apply(name.format(_sign(kind)), *step.sources(*(it or kind for it in kinds))))

    return read


def _move(step: Step, kind: str) -> None:
    destinations, sources = map(elements, step.operands(2))
    if {len(destinations), len(sources)} - {1, 2, 4} or (bits_of(kind) % (8 * len(sources)) and sources[1:]):
        raise step.unreadable()
    part = f"b{bits_of(kind) // len(sources)}" if sources[1:] else kind
    value = step.builder.join([step.read(source, part) for source in sources])
    if value.type.bits < len(destinations):
        raise step.unreadable()
    for destination, piece in zip(destinations, step.builder.split(value, len(destinations)), strict=True):
        step.write(destination, piece)


def _unary(step: Step, name: str, kind: str) -> None:
    builder, (a,), no = step.builder, step.sources(kind), number(0, 1)
    results: dict[str, Callable[[], Value]] = {
        "not": lambda: builder.apply("xor", a, -1),
        "cnot": lambda: builder.resize(builder.compare("eq", a, number(0, a.type.bits)), a.type.bits),
        "neg": lambda: builder.apply("sub", 0, a),
        "abs": lambda: builder.apply("llvm.abs", a, no),
        "brev": lambda: builder.apply("llvm.bitreverse", a),
        "popc": lambda: builder.resize(builder.apply("llvm.ctpop", a), 32),
        "clz": lambda: builder.resize(builder.apply("llvm.ctlz", a, no), 32),
    }
    step.give(results[name]())


def _copy_sign(step: Step, kind: str) -> None:
    builder, (signed, magnitude), sign = step.builder, step.sources(kind, kind), 1 << bits_of(kind) - 1
    step.give(builder.apply("or", builder.apply("and", signed, sign), builder.apply("and", magnitude, ~sign)))


def _find_bit(step: Step, as_shift: str, kind: str) -> None:
    operands = *step.sources(kind), number(bool(as_shift), 1)
    step.give(step.builder.emit(integer(32), f"ptx.bfind.{_sign(kind)}", *operands))


def _shift(step: Step, direction: str, kind: str) -> None:
    opcode = "shl" if direction == "l" else "ashr" if kind[0] == "s" else "lshr"
    step.give(step.builder.shift(opcode, *step.sources(kind, "u32")))


def _product(step: Step, name: str, kind: str, a: Value, b: Value) -> Value:
    if name == "mul.lo":
        return step.builder.apply("mul", a, b)
    width = a.type.bits * (2 if name == "mul.wide" else 1)
    return step.builder.emit(integer(width), f"ptx.{name}.{_sign(kind)}", a, b)


def _multiply(step: Step, name: str, kind: str) -> None:
    step.give(_product(step, name, kind, *step.sources(kind, kind)))


def _multiply_add(step: Step, variant: str, half: str, sets_carry: str, kind: str) -> None:
    a, b, c = step.sources(kind, kind, f"u{2 * bits_of(kind)}" if half == "wide" else kind)
    product = _product(step, f"mul{variant.strip('c')}.{half}", kind, a, b)
    _give_sum(step, "add", product, c, takes_carry=variant == "c", sets_carry=bool(sets_carry))


def _add(step: Step, opcode: str, takes_carry: str, sets_carry: str, kind: str) -> None:
    _give_sum(
        step, opcode, *step.sources(kind, kind), takes_carry=bool(takes_carry), sets_carry=bool(sets_carry)
    )


def _give_sum(step: Step, opcode: str, a: Value, b: Value, *, takes_carry: bool, sets_carry: bool) -> None:
    """Hardware keeps a borrow inverted, though the manual does not, so one cannot be read as a carry."""
    builder, registers, width = step.builder, step.registers, a.type.bits
    flag, terms = f"{opcode} flag", [a, b]
    if takes_carry:
        if flag not in registers.values:
            raise UnreadableError(f"a carry into `{step.mnemonic}` from elsewhere")
        terms.append(registers.values[flag])
    total, *rest = (builder.resize(term, width + sets_carry) for term in terms)
    for term in rest:
        total = builder.apply(opcode, total, term)
    step.give(builder.resize(total, width))
    if sets_carry:
        registers.values.pop("sub flag" if opcode == "add" else "add flag", None)
        registers.widths[flag], registers.sets_flags = 1, True
        step.write(flag, builder.resize(builder.apply("lshr", total, width), 1))


def _test(step: Step, test: str, kind: str, modifiers: str) -> Value:
    a, b = (step.read(operand, kind) for operand in step.all_operands[1:3])
    if "f" in kind:
        return step.builder.lanewise(1, f"setp.{test}{modifiers}.{kind}", a, b)
    predicate = test if test in ("eq", "ne") else _UNSIGNED_TESTS.get(test) or _sign(kind) + test
    return step.builder.compare(predicate, a, b)


def _combined(step: Step, operator: str, truth: Value) -> Value:
    return step.builder.apply(operator, truth, step.read(step.all_operands[3], "pred")) if operator else truth


def _set_predicate(step: Step, test: str, operator: str, modifiers: str, kind: str) -> None:
    has_complement = "|" in step.operands(4 if operator else 3)[0]
    truths = [_test(step, test, kind, modifiers)]
    if has_complement:
        truths.append(step.builder.apply("xor", truths[0], 1))
    step.give(*(_combined(step, operator, truth) for truth in truths))


def _set(step: Step, test: str, operator: str, result: str, kind: str) -> None:
    step.operands(4 if operator else 3)
    truth = _combined(step, operator, _test(step, test, kind, ""))
    step.give(step.builder.select(truth, number(0x3F800000 if result == "f32" else -1, 32), number(0, 32)))


def _select(step: Step, kind: str) -> None:
    a, b, condition = step.sources(kind, kind, "pred")
    step.give(step.builder.select(condition, a, b))


def _select_by_sign(step: Step, kind: str) -> None:
    a, b, c = step.sources(kind, kind, "s32")
    step.give(step.builder.select(step.builder.compare("sge", c, number(0, 32)), a, b))


def _convert_integer(step: Step, saturates: str, result: str, kind: str) -> None:
    builder, (destination, source), width = step.builder, step.operands(2), bits_of(result)
    value = step.read(source, kind, may_be_wider=True)
    if saturates:
        value = builder.resize(value, max(width, value.type.bits) + 1, signed=kind[0] == "s")
        limit = 1 << width - (result[0] == "s")
        value = builder.apply(
            "llvm.smax", builder.apply("llvm.smin", value, limit - 1), -limit * (result[0] == "s")
        )
    step.write(destination, builder.resize(value, width, signed=kind[0] == "s"), result)


def _convert(step: Step, result: str, kind: str) -> None:
    destination, *sources = step.operands(2, 3)
    values = (step.read(source, kind, may_be_wider=True) for source in sources)
    step.write(destination, step.builder.lanewise(bits_of(result), step.mnemonic, *values), result)


def _lanewise(step: Step, result: str, kind: str = "") -> None:
    values = (step.read(source, kind or result) for source in step.operands(2, 3, 4)[1:])
    step.give(step.builder.lanewise(bits_of(result), step.mnemonic, *values))


def _video(step: Step) -> None:
    """Its operands may select bytes or halves, and that is a part of what it computes."""
    parts = [match.groups("") for match in map(_SELECTED.fullmatch, step.operands(3, 4)) if match]
    mnemonic = " ".join([step.mnemonic, *(f"{sign}_{selector}" for sign, _, selector in parts)])
    values = (step.read(sign + name if name[0].isdecimal() else name, "b32") for sign, name, _ in parts[1:])
    step.write(parts[0][1], step.builder.lanewise(32, mnemonic, *values))


def _row(step: Step, name: str) -> None:
    """One of words of 32 bits, that has a row of its name."""
    count = {"lop3": 4, "bmsk": 2}.get(name.partition(".")[0], 3)
    step.give(step.builder.apply(f"ptx.{name.replace('32', '')}", *step.sources(*["b32"] * count)))


INSTRUCTIONS: dict[str, Reader] = {
    r"mov\.(pred|[bus](?:16|32|64)|f32|f64|b128)": _move,
    **{rf"{name}\.(pred|b16|b32|b64)": _applying(name, "", "") for name in ("and", "or", "xor")},
    r"(not|cnot|brev|popc|clz)\.(pred|b16|b32|b64)": _unary,
    r"(neg|abs)\.(s16|s32|s64)": _unary,
    rf"(add|sub)(c)?(\.cc)?\.{_INTEGER}": _add,
    **{rf"{name}\.sat\.(s32)": _applying(f"llvm.s{name}.sat", "", "") for name in ("add", "sub")},
    **{rf"{name}\.{_INTEGER}": _applying(f"llvm.{{}}{name}", "", "") for name in ("min", "max")},
    **{rf"{name}\.{_INTEGER}": _applying(f"ptx.{name}.{{}}", "", "") for name in ("div", "rem")},
    rf"(mul\.(?:lo|hi|wide))\.{_INTEGER}": _multiply,
    r"(mul24\.(?:lo|hi))\.([us]32)": _multiply,
    rf"mad(c)?\.(lo|hi|wide)(\.cc)?\.{_INTEGER}": _multiply_add,
    r"mad(24)\.(lo|hi)()\.([us]32)": _multiply_add,
    rf"sad\.{_INTEGER}": _applying("ptx.sad.{}", "", "", ""),
    rf"sh([lr])\.{_ANY_INTEGER}": _shift,
    r"bfe\.([us](?:32|64))": _applying("ptx.bfe.{}", "", "u32", "u32"),
    r"bfi\.(b32|b64)": _applying("ptx.bfi", "", "", "u32", "u32"),
    r"bfind(\.shiftamt)?\.([us](?:32|64))": _find_bit,
    r"(lop3|prmt|fns|(?:shf\.[lr]|bmsk)\.(?:clamp|wrap))\.b32": _row,
    r"(dp4a\.[us]32\.[us]32)": _row,
    rf"setp\.(eq|ne|[lg][te]|lo|ls|hi|hs)(?:\.(and|or|xor))?()\.{_ANY_INTEGER}": _set_predicate,
    rf"setp\.({_FLOAT_TEST})(?:\.(and|or|xor))?(\.ftz)?\.(b?f16|f32|f64)": _set_predicate,
    rf"set\.(eq|ne|[lg][te]|lo|ls|hi|hs)(?:\.(and|or|xor))?\.([usf]32)\.{_ANY_INTEGER}": _set,
    r"copysign\.(f32|f64)": _copy_sign,
    r"selp\.([bus](?:16|32|64)|f32|f64)": _select,
    r"slct\.([bus](?:16|32|64)|f32|f64)\.s32": _select_by_sign,
    r"cvt(\.sat)?\.([us](?:8|16|32|64))\.([us](?:8|16|32|64))": _convert_integer,
    # These are known only to be lane-wise.
    rf"cvt{_FLOAT_MODIFIERS}\.{_CONVERTED}\.{_CONVERTED}": _convert,
    rf"(?:add|sub|mul|div|fma|mad|min|max|neg|abs){_FLOAT_MODIFIERS}\.{_FLOAT}": _lanewise,
    rf"(?:rcp|sqrt|rsqrt|sin|cos|tanh|ex2|lg2){_FLOAT_MODIFIERS}\.{_FLOAT}": _lanewise,
    rf"set\.(?:{_FLOAT_TEST})(?:\.ftz)?\.([us](?:16|32)|b?f16(?:x2)?|f32)\.{_FLOAT}": _lanewise,
    r"testp\.(?:finite|infinite|number|notanumber|normal|subnormal)\.(f32|f64)": (
        lambda step, kind: _lanewise(step, "pred", kind)
    ),
    r"prmt\.(b32)\.(?:f4e|b4e|rc8|ecl|ecr|rc16)": _lanewise,
    r"(?:dp2a\.(?:lo|hi)\.[us]32|szext\.(?:clamp|wrap))\.([us]32)": _lanewise,
    r"v(?:(?:add|sub|absdiff|min|max|avrg|set)[24]?|shl|shr|mad)(?:\.\w+)+": _video,
}
