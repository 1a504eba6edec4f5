"""Floating point. To a solver each operation is an unknown function of its operands' bits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from uniprove.ir.model import Constant, Instruction, Value
from uniprove.ir.types import Type, integer
from uniprove.semantics.geometry import W
from uniprove.semantics.operation import Operation, Step, in_each_lane, lanewise, maybe
from uniprove.semantics.wave import Elements, Scalar, UnmodelledError, Wave
from uniprove.terms import arrays
from uniprove.terms.arrays import Array, Data
from uniprove.terms.word import ones

# By LLVM's numbers, in which bits 0 to 3 stand for equal, greater, less and unordered.
PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"),
)

# Flags that let a compiler pick among results.
LOOSE_FLAGS = frozenset({"reassoc", "nsz", "arcp", "contract", "afn"})

ROUNDING = "fadd", "fsub", "fmul", "fdiv"

_FRACTION_BITS = {"half": 10, "bfloat": 7, "float": 23, "double": 52, "fp128": 112}
_FORMATS = {
    "half": (np.float16, np.uint16),
    "float": (np.float32, np.uint32),
    "double": (np.float64, np.uint64),
}


def least(a: Data, b: Data) -> Data:
    """Unlike NumPy's, it puts -0 below +0, so that the order of its operands cannot show."""
    return np.where(a == b, np.where(np.signbit(a), a, b), np.fmin(a, b))


def greatest(a: Data, b: Data) -> Data:
    return -least(-a, -b)


def _median(a: Data, b: Data, c: Data) -> Data:
    middle = greatest(least(a, b), least(greatest(a, b), c))
    return np.where(np.isnan(a) | np.isnan(b) | np.isnan(c), least(least(a, b), c), middle)


def _fraction(a: Data) -> Data:
    """It stays below one, even just under an integer."""
    rest = a - np.floor(a)
    return np.where(rest >= 1, rest - np.finfo(a.dtype).epsneg, rest)


_CORRECTLY_ROUNDED: dict[str, Callable[..., Data]] = {
    "fadd": np.add,
    "fmul": np.multiply,
    "fdiv": np.divide,
    "frem": np.fmod,
    "fpext": np.positive,
    "fptrunc": np.positive,
    "llvm.sqrt": np.sqrt,
    "llvm.floor": np.floor,
    "llvm.ceil": np.ceil,
    "llvm.trunc": np.trunc,
    **dict.fromkeys(("llvm.rint", "llvm.nearbyint", "llvm.roundeven"), np.rint),
}
_OVER_THE_RATIONALS: dict[str, Callable[..., Fraction]] = {
    "fadd": Fraction.__add__,
    "fmul": Fraction.__mul__,
    "fpext": Fraction,
    "fptrunc": Fraction,
}
_APPROXIMATE: dict[str, Callable[..., Data]] = {
    **dict.fromkeys(("llvm.fma", "llvm.fmuladd"), lambda a, b, c: a * b + c),
    **dict.fromkeys(("llvm.minnum", "llvm.minimumnum"), least),
    **dict.fromkeys(("llvm.maxnum", "llvm.maximumnum"), greatest),
    "llvm.minimum": lambda a, b: np.where(np.isnan(a) | np.isnan(b), a + b, least(a, b)),
    "llvm.maximum": lambda a, b: np.where(np.isnan(a) | np.isnan(b), a + b, greatest(a, b)),
    **dict.fromkeys(("llvm.exp2", "llvm.amdgcn.exp2"), np.exp2),
    **dict.fromkeys(("llvm.log2", "llvm.amdgcn.log"), np.log2),
    **{f"llvm.{name}": getattr(np, name) for name in ("exp", "log", "log10")},
    **{f"llvm.{name}": getattr(np, name) for name in ("sin", "cos", "tan", "tanh")},
    "llvm.pow": np.power,
    "llvm.round": lambda a: np.trunc(a + np.copysign(0.5 - np.finfo(a.dtype).epsneg / 2, a)),
    "llvm.canonicalize": np.positive,
    "llvm.ldexp": lambda a, n: np.ldexp(a, np.clip(n, -4096, 4096).astype(np.int32)),
    "llvm.amdgcn.rcp": np.reciprocal,
    "llvm.amdgcn.sqrt": np.sqrt,
    "llvm.amdgcn.rsq": lambda a: np.reciprocal(np.sqrt(a)),
    "llvm.amdgcn.fract": _fraction,
    "llvm.amdgcn.fmed3": _median,
}


def decode(word: Array, kind: Type) -> Data:
    if kind.kind != "float":
        return word.sext(64).data.view(np.int64)
    real, bits = _FORMATS[kind.text]
    return word.data.astype(bits, copy=False).view(real)


def computable(*kinds: Type) -> bool:
    return all(kind.text in _FORMATS if kind.kind == "float" else kind.bits <= 64 for kind in kinds)


def encode(numbers: Data, kind: Type, doubt: Data | None = None) -> Array:
    if kind.kind != "float":
        return Array(numbers, 1, doubt) if numbers.dtype == bool else Array.wrap(numbers, kind.bits, doubt)
    real, bits = _FORMATS[kind.text]
    data = numbers.astype(real, copy=False).view(bits)
    return Array(data.astype(np.uint64) if kind.bits == 16 else data, kind.bits, doubt)


class FloatFunction:
    """One float operation on one set of types."""

    def __init__(
        self,
        name: str,
        on_numbers: Callable[..., Data] | None,
        instruction: Instruction,
        arity: int,
        gives: Type,
    ) -> None:
        self.gives, self.on_numbers = gives, on_numbers
        self.kinds = [operand.type.scalar for operand in instruction.operands[:arity]]
        latitude = [*sorted(instruction.flags & LOOSE_FLAGS), instruction.attributes.get("!fpmath", "")]
        self.name = " ".join([name, *(kind.text for kind in [*self.kinds, gives]), *latitude]).strip()
        self.is_computable = on_numbers is not None and computable(gives, *self.kinds)
        self._is_loose = name in _APPROXIMATE or any(latitude)
        self._operation, self._any_zero = name, "nsz" in latitude

    def folded(self, operands: Sequence[int]) -> int | None:
        """The result for constants, if every GPU gives the same: no NaN, denormal or latitude bears on it."""
        if not self.is_computable or self._operation in _APPROXIMATE:
            return None
        words = [
            Array.wrap(np.array([[n]], np.uint64), kind.bits)
            for n, kind in zip(operands, self.kinds, strict=True)
        ]
        with np.errstate(all="ignore"):
            result = self.compute(*words)
        typed = zip([*words, result], [*self.kinds, self.gives], strict=True)
        numbers = [decode(word, kind).flat[0] for word, kind in typed if kind.kind == "float"]
        if not all(np.isfinite(n) and (n == 0 or abs(n) >= np.finfo(type(n)).tiny) for n in numbers):
            return None
        if self._is_loose and self.gives.kind == "float":
            *given, found = (Fraction(float(n)) for n in numbers)
            exactly = _OVER_THE_RATIONALS.get(self._operation)
            if not exactly or exactly(*given) != found or (self._any_zero and not found):
                return None
        return int(result.data.flat[0])

    def compute(self, *operands: Array) -> Array:
        assert self.on_numbers
        doubt = None
        for operand in operands:
            if operand.doubt is not None:
                doubt = arrays.either(doubt, operand.doubt)
        return encode(self.on_numbers(*map(decode, operands, self.kinds)), self.gives, doubt)

    def compute_with_one_nan(self, *operands: Array) -> Array:
        """Which operand's payload a NaN takes is the machine's choice, and so no difference."""
        word = self.compute(*operands)
        if self.gives.kind != "float":
            return word
        numbers = decode(word, self.gives)
        return encode(np.where(np.isnan(numbers), np.nan, numbers), self.gives, word.doubt)

    def compute_strictly(self, *operands: Array, may_flush: bool) -> Array:
        word = self.compute(*operands)
        is_float = self.gives.kind == "float"
        unsure = np.True_ if self._is_loose else np.isnan(decode(word, self.gives)) if is_float else None
        for each, kind in zip([*operands, word], [*self.kinds, self.gives], strict=True):
            if kind.kind == "float":
                size = np.abs(decode(each, kind))
                if may_flush:
                    unsure = arrays.either(unsure, (size > 0) & (size < np.finfo(size.dtype).tiny))
                if self._operation == "frexp 1":  # LLVM leaves the exponent of an infinity or a NaN open
                    unsure = arrays.either(unsure, ~np.isfinite(size))
        return Array(word.data, word.width, arrays.either(word.doubt, unsure))


_FUNCTIONS: dict[object, FloatFunction] = {}


def _apply(
    step: Step[W],
    name: str,
    words: Sequence[W],
    on_numbers: Callable[..., Data] | None,
    result: Type | None = None,
) -> W:
    instruction = step.instruction
    types = instruction.operands[0].type.text, instruction.operands[-1].type.text, len(instruction.operands)
    key = name, instruction.type.text, types, instruction.flags, instruction.attributes.get("!fpmath")
    function = _FUNCTIONS.get(key)
    if function is None:
        function = _FUNCTIONS[key] = FloatFunction(
            name, on_numbers, instruction, len(words), result or instruction.type.scalar
        )
    compute: Callable[..., Array] = function.compute
    if step.wave.exact:
        known = [word.value for word in words if word.value is not None]
        if len(known) == len(words) and (folded := function.folded(known)) is not None:
            return words[0].constant(folded, function.gives.bits)
        compute = function.compute_with_one_nan
        if step.wave.strict_floats:
            compute = partial(function.compute_strictly, may_flush=step.wave.may_flush)
    return step.wave.float_function(function, words, compute if function.is_computable else None)


def _magnitude(a: W) -> W:
    return a & ones(a.width - 1)


def _infinity(kind: Type) -> int:
    if kind.text not in _FRACTION_BITS:
        raise UnmodelledError(f"the type {kind}")
    return ones(kind.bits - 1) & ~ones(_FRACTION_BITS[kind.text])


def is_nan(a: W, kind: Type) -> W:
    return ~_magnitude(a).ule(_infinity(kind))


def classes_of(a: W, kind: Type) -> list[W]:
    """Whether it is in each class, by LLVM's numbers: from a signalling NaN up to positive infinity."""
    size, infinity, nan = _magnitude(a), _infinity(kind), is_nan(a, kind)
    fraction = _FRACTION_BITS[kind.text]
    quiet, tiny = a.extract(fraction - 1, 1), size.ult(1 << fraction)
    sizes = [size.eq(0), tiny & size.ne(0), ~tiny & size.ult(infinity), size.eq(infinity)]
    negative, positive = ([sign & it for it in sizes] for sign in (a.negative, ~a.negative))
    return [nan & ~quiet, nan & quiet, *reversed(negative), *positive]


def _check_fast_math(step: Step[W], words: Sequence[W], kinds: Sequence[Type]) -> None:
    for word, kind in zip(words, kinds, strict=True):
        if kind.kind == "float" and step.has("nnan"):
            step.poison_if(is_nan(word, kind))
        if kind.kind == "float" and step.has("ninf"):
            step.poison_if(_magnitude(word).eq(_infinity(kind)))


def with_fast_math(meaning: Callable[..., Any]) -> Operation:
    def checked(step: Step[W], *words: W) -> W:
        result: W = meaning(step, *words)
        if step.wave.exact:
            kinds = [value.type.scalar for value in [*step.instruction.operands, step.instruction]]
            _check_fast_math(step, [*words, result], kinds)
        return result

    return lanewise(checked)


def _zero_of_any_sign(step: Step[W], a: W) -> W:
    """Under `nsz`. Like any other float result, the sign is an unknown function of the bits."""
    if not step.has("nsz"):
        return a
    zero = step.wave.function("nsz sign", 1, [a], None if step.wave.strict_floats else lambda a: a.negative)
    return _magnitude(a).eq(0).choose(zero.zext(a.width) << (a.width - 1), a)


def under_fast_math(wave: Wave[W], instruction: Instruction, elements: Elements[W]) -> Elements[W]:
    """The result of an operation that only moves floats, such as a select, given its flags."""
    if not (wave.exact and instruction.flags):
        return elements
    result = []
    for element, leaf in zip(elements, instruction.type.leaves or (), strict=True):
        step = Step(wave, instruction, [element])
        _check_fast_math(step, [element.bits], [leaf])
        bits = _zero_of_any_sign(step, element.bits) if leaf.kind == "float" else element.bits
        result.append(Scalar(bits, step.poison))
    return result


def _copy_sign(step: Step[W], a: W, b: W) -> W:
    sign = _zero_of_any_sign(step, b) & 1 << (b.width - 1)
    return _zero_of_any_sign(step, _magnitude(a) | sign)


def _arithmetic(name: str, on_numbers: Callable[..., Data] | None) -> Operation:
    return with_fast_math(lambda step, *words: _apply(step, name, words, on_numbers))


def _commutative(step: Step[W], name: str, a: W, b: W) -> W:
    if step.wave.exact:
        swap = b.ult(a)
        a, b = swap.choose(b, a), swap.choose(a, b)
    return _apply(step, name, [a, b], _CORRECTLY_ROUNDED[name])


def _one(kind: Type) -> int:
    return _infinity(kind) >> 1 & _infinity(kind)


def _sum(step: Step[W], a: W, b: W) -> W:
    """LLVM writes `x * 2.0` for `x + x`, and the other way round."""
    kind = step.instruction.type.scalar
    if step.wave.exact and a is b and kind.text in _FRACTION_BITS:
        return _commutative(step, "fmul", a, a.like(_one(kind) + (1 << _FRACTION_BITS[kind.text])))
    return _commutative(step, "fadd", a, b)


def _quotient(step: Step[W], a: W, b: W) -> W:
    """By a power of two whose reciprocal is normal too, it is a product."""
    kind = step.instruction.type.scalar
    if step.wave.exact and b.value is not None and kind.text in _FRACTION_BITS:
        size, twice = b.value & ones(b.width - 1), 2 * _one(kind)
        if not size & ones(_FRACTION_BITS[kind.text]) and 0 < size < twice:
            return _commutative(step, "fmul", a, b.like(b.value - size + twice - size))
    return _apply(step, "fdiv", [a, b], np.divide)


def may_pass_on(instruction: Instruction) -> Value | None:
    """The operand that `x * 1.0` and its kin may give as it is. They may also flush or quiet it."""
    kind, opcode = instruction.type.scalar, instruction.opcode
    if opcode not in ROUNDING or kind.text not in _FRACTION_BITS:
        return None
    neutral = {"fadd": 1 << kind.bits - 1, "fsub": 0}.get(opcode, _one(kind))
    orders = [instruction.operands, *[instruction.operands[::-1]] * (opcode in ("fadd", "fmul"))]
    return next((x for x, c in orders if isinstance(c, Constant) and set(c.elements) == {neutral}), None)


def _negated(a: W) -> W:
    return a ^ 1 << (a.width - 1)


def compare(step: Step[W], predicate: int, a: W, b: W) -> W:
    """Order is an unknown function too, since a target may flush denormals first."""
    kind, truth = step.instruction.operands[0].type.scalar, integer(1)
    if predicate & 8:
        return ~compare(step, 15 - predicate, a, b)
    result = a.constant(0, 1)
    if predicate & 1:
        result |= _apply(step, "fcmp oeq", [a, b], np.equal, truth)
    if predicate & 2:
        result |= _apply(step, "fcmp olt", [b, a], np.less, truth)
    if predicate & 4:
        result |= _apply(step, "fcmp olt", [a, b], np.less, truth)
    return ~is_nan(a, kind) & ~is_nan(b, kind) if predicate == 7 else result


def _to_integer(*, signed: bool) -> Operation:
    def meaning(step: Step[W], a: W) -> W:
        low, high = (-(2 ** (step.width - 1)), 2 ** (step.width - 1)) if signed else (0, 2**step.width)

        def misfits(numbers: Data) -> Data:
            whole = np.trunc(numbers.astype(np.float64))
            return ~((whole >= float(low)) & (whole < float(high)))

        name = step.instruction.opcode
        step.poison_if(_apply(step, f"{name} to i{step.width} misfits", [a], misfits, integer(1)))
        return _apply(step, name, [a], lambda numbers: numbers.astype(np.int64 if signed else np.uint64))

    return lanewise(meaning, maybe)


def _from_unsigned(step: Step[W], a: W) -> W:
    if step.has("nneg"):
        step.poison_if(a.negative)
    mask = np.uint64(ones(min(a.width, 64)))
    return _apply(step, "uitofp", [a], lambda numbers: numbers.view(np.uint64) & mask)


def _frexp(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    def part(index: int, element: Scalar[W]) -> Scalar[W]:
        step, gives = Step(wave, instruction, [element]), instruction.type.members[index].scalar
        bits = _apply(step, f"frexp {index}", [element.bits], lambda a: np.frexp(a)[index], gives)
        return Scalar(bits, element.poison)

    parts = [part(index, element) for index in (0, 1) for element in operands[0]]
    return under_fast_math(wave, instruction, parts)


def _unknown_function(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    # Whether it passes poison on, or makes some, is unknown too.
    never = wave.constant(0, 1)
    words = [word for operand in operands for bits, poison in operand for word in (bits, poison or never)]
    types = (operand.type.text for operand in instruction.operands)
    name = " ".join([instruction.callee, *types, *sorted(instruction.flags)])
    return [
        Scalar(
            wave.function(f"{name} {n}", leaf.bits, words, None),
            wave.function(f"{name} {n}!", 1, words, None),
        )
        for n, leaf in enumerate(instruction.type.leaves or ())
    ]


_LANEWISE_ONLY = """
    llvm.exp10 llvm.powi llvm.asin llvm.acos llvm.atan llvm.atan2 llvm.sinh llvm.cosh llvm.lround llvm.llround
    llvm.lrint llvm.llrint llvm.is.fpclass llvm.fptosi.sat llvm.fptoui.sat llvm.scmp llvm.ucmp llvm.ushl.sat
    llvm.sshl.sat llvm.vector.reduce llvm.modf llvm.sincos llvm.amdgcn.sin llvm.amdgcn.cos llvm.amdgcn.class
    llvm.amdgcn.ldexp llvm.amdgcn.frexp llvm.amdgcn.div.scale llvm.amdgcn.div.fmas llvm.amdgcn.div.fixup
    llvm.amdgcn.trig.preop llvm.amdgcn.fmul.legacy llvm.amdgcn.fma.legacy llvm.amdgcn.fmad.ftz
    llvm.amdgcn.rcp.legacy llvm.amdgcn.rsq.legacy llvm.amdgcn.rsq.clamp llvm.amdgcn.log.clamp
    llvm.amdgcn.ubfe llvm.amdgcn.sbfe llvm.amdgcn.perm llvm.amdgcn.alignbyte llvm.amdgcn.sffbh
    llvm.amdgcn.lerp llvm.amdgcn.mulhi.u24 llvm.amdgcn.sad llvm.amdgcn.fdot2 llvm.amdgcn.sdot2
    llvm.amdgcn.sdot4 llvm.amdgcn.sdot8 llvm.amdgcn.udot2 llvm.amdgcn.udot4 llvm.amdgcn.udot8
    llvm.amdgcn.cvt.pkrtz llvm.amdgcn.cvt.pk llvm.amdgcn.cvt.pknorm llvm.amdgcn.cvt.f32 llvm.amdgcn.is.shared
    llvm.amdgcn.is.private llvm.amdgcn.make.buffer.rsrc llvm.nvvm.prmt llvm.nvvm.idp2a llvm.nvvm.isspacep
    llvm.nvvm.mapa llvm.nvvm.getctarank llvm.nvvm.f2h llvm.nvvm.f2f16 llvm.nvvm.f2bf16 llvm.nvvm.f2tf32
    llvm.nvvm.ff2f16x2 llvm.nvvm.ff2bf16x2
"""

OPERATIONS: dict[str, Operation] = {
    **{
        f"{name}.*": replace(in_each_lane(_unknown_function), approximate=True)
        for name in _LANEWISE_ONLY.split()
    },
    **{name: _arithmetic(name, compute) for name, compute in (_CORRECTLY_ROUNDED | _APPROXIMATE).items()},
    "fadd": with_fast_math(_sum),
    "fdiv": with_fast_math(_quotient),
    "fsub": with_fast_math(lambda step, a, b: _commutative(step, "fadd", a, _negated(b))),
    "fmul": with_fast_math(lambda step, a, b: _commutative(step, "fmul", a, b)),
    "fneg": with_fast_math(lambda step, a: _zero_of_any_sign(step, _negated(a))),
    "llvm.fabs": with_fast_math(lambda step, a: _zero_of_any_sign(step, _magnitude(a))),
    "llvm.copysign": with_fast_math(_copy_sign),
    "fcmp": with_fast_math(
        lambda step, a, b: compare(step, PREDICATES.index(step.instruction.predicate), a, b)
    ),
    "fptosi": _to_integer(signed=True),
    "fptoui": _to_integer(signed=False),
    "sitofp": _arithmetic("sitofp", np.positive),
    "uitofp": with_fast_math(_from_unsigned),
    "llvm.frexp": in_each_lane(_frexp),
}

# Those that terms know only as unknown functions, and never write as another.
UNRELATED_CALLS = frozenset(OPERATIONS[name] for name in _CORRECTLY_ROUNDED | _APPROXIMATE if "." in name)
