"""What HIP, CUDA and OpenCL provide: the launch, integer functions and limits."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from uniprove.errors import InputError
from uniprove.frontend.c.arithmetic import Arithmetic
from uniprove.frontend.c.builder import Builder, Operand, constant
from uniprove.frontend.c.types import BOOL, INT, LONG, SIGNED, UINT, ULONG, UNSIGNED, CType, common_type

AXES = ("x", "y", "z")
VECTORS = ("threadIdx", "blockIdx", "blockDim", "gridDim")


class LaunchValues:
    """Reads each quantity of the launch once, in the entry block.

    `refused` maps the quantities and functions that have no meaning here to the reason.
    """

    def __init__(self, builder: Builder, refused: Mapping[str, str], block_size: str = "local_size") -> None:
        self.builder = builder
        self.refused = refused
        self._queries = {"blockDim": block_size, "gridDim": "num_groups", "globalOffset": "global_offset"}
        self._read: dict[tuple[str, int], Operand] = {}

    def get(self, quantity: str, axis: int = 0) -> Operand:
        """One of `VECTORS` or `globalOffset` along an axis; or `warpSize`, or `lane`."""
        if quantity in self.refused:
            raise InputError(self.refused[quantity])
        if (quantity, axis) not in self._read:
            with self.builder.at_entry():
                value = self.read(quantity, axis)
            is_size = quantity in ("blockDim", "gridDim", "warpSize")
            self._read[quantity, axis] = replace(value, positive=is_size and value.constant is None)
        return self._read[quantity, axis]

    def read(self, quantity: str, axis: int) -> Operand:
        call, name = self.builder.call, f"{quantity}.{AXES[axis]}"
        if quantity == "warpSize":
            return call(INT, "llvm.amdgcn.wavefrontsize", stem="warp.size")
        if quantity == "lane":
            low = call(UINT, "llvm.amdgcn.mbcnt.lo", constant(UINT, -1), constant(UINT, 0), stem="lane.low")
            return call(UINT, "llvm.amdgcn.mbcnt.hi", constant(UINT, -1), low, stem="lane.id")
        if quantity in ("threadIdx", "blockIdx"):
            unit = "workitem" if quantity == "threadIdx" else "workgroup"
            return call(UINT, f"llvm.amdgcn.{unit}.id.{AXES[axis]}", stem=name)
        wide = call(ULONG, f"__ockl_get_{self._queries[quantity]}", constant(UINT, axis), stem=f"{name}.wide")
        return (
            wide
            if quantity == "globalOffset"
            else self.builder.compute(UINT, f"trunc {wide.typed} to i32", name)
        )


_VARIABLES = {
    **dict.fromkeys(("warpSize", "__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__"), ("warpSize", 0)),
    **{f"hip{v[0].upper()}{v[1:]}_{name}": (v, axis) for v in VECTORS for axis, name in enumerate(AXES)},
}
_NULLARY = {
    **dict.fromkeys(("__builtin_amdgcn_wavefrontsize", "get_max_sub_group_size"), ("warpSize", 0)),
    **dict.fromkeys(("__lane_id", "get_sub_group_local_id"), ("lane", 0)),
    **{f"__builtin_amdgcn_workitem_id_{name}": ("threadIdx", axis) for axis, name in enumerate(AXES)},
    **{f"__builtin_amdgcn_workgroup_id_{name}": ("blockIdx", axis) for axis, name in enumerate(AXES)},
}
_BY_AXIS = {
    "get_local_id": "threadIdx",
    "get_group_id": "blockIdx",
    "get_local_size": "blockDim",
    "get_enqueued_local_size": "blockDim",
    "get_num_groups": "gridDim",
    "get_global_offset": "globalOffset",
}
_COUNTS: dict[str, Callable[[int, int], int]] = {
    "ctpop": lambda number, _: number.bit_count(),
    "ctlz": lambda number, bits: bits - number.bit_length(),
    "cttz": lambda number, bits: (number & -number).bit_length() - 1 if number else bits,
}
_NEVER_POISON = constant(BOOL, 0)


def _limit(ctype: CType, which: str) -> Operand:
    highest = (1 << (ctype.bits - ctype.signed)) - 1
    return constant(ctype, highest if which == "max" else -(highest + 1) * ctype.signed)


_LIMITED = {
    "INT": INT,
    "UINT": UINT,
    "LONG": LONG,
    "ULONG": ULONG,
    "LLONG": LONG,
    "ULLONG": ULONG,
    "SIZE": ULONG,
}
_LIMITED |= {f"INT{bits}": ctype for bits, ctype in SIGNED.items()}
_LIMITED |= {f"UINT{bits}": ctype for bits, ctype in UNSIGNED.items()}
_CONSTANTS = {
    f"{name}_{which.upper()}": replace(_limit(ctype, which), type=ctype.promoted)
    for name, ctype in _LIMITED.items()
    for which in (("min", "max") if ctype.signed else ("max",))
}
VARIABLE_NAMES = (*VECTORS, *_VARIABLES, *_CONSTANTS)


class Builtins:
    def __init__(self, arithmetic: Arithmetic, launch: LaunchValues) -> None:
        self.arithmetic = arithmetic
        self.launch = launch
        # Each with its number of arguments.
        self.functions: dict[str, tuple[int, Callable[..., Operand]]] = {
            **{name: (0, partial(self._unsigned, *source)) for name, source in _NULLARY.items()},
            **{name: (1, partial(self._along, quantity)) for name, quantity in _BY_AXIS.items()},
            "get_global_id": (1, self._global_id),
            "get_global_size": (1, self._global_size),
            "get_local_linear_id": (0, self._local_linear_id),
            **{
                f"{std}{name}": (2, partial(self._extreme, name))
                for name in ("min", "max")
                for std in ("", "std::")
            },
            **dict.fromkeys(("abs", "std::abs"), (1, self._absolute)),
            **dict.fromkeys(("__popc", "__builtin_popcount"), (1, partial(self._count, "ctpop", UINT))),
            **dict.fromkeys(("__popcll", "__builtin_popcountll"), (1, partial(self._count, "ctpop", ULONG))),
            "__clz": (1, partial(self._count, "ctlz", UINT)),
            "__clzll": (1, partial(self._count, "ctlz", ULONG)),
            **dict.fromkeys(("__ffs", "__builtin_ffs"), (1, partial(self._first_set, UINT))),
            **dict.fromkeys(("__ffsll", "__builtin_ffsll"), (1, partial(self._first_set, ULONG))),
            "__mul24": (2, partial(self._multiply_24, INT)),
            "__umul24": (2, partial(self._multiply_24, UINT)),
            "__mulhi": (2, partial(self._multiply_high, INT, LONG)),
            "__umulhi": (2, partial(self._multiply_high, UINT, ULONG)),
        }

    def variable(self, name: str) -> Operand | None:
        if name in VECTORS:
            raise InputError(f"`{name}` needs a component: `.x`, `.y` or `.z`")
        return self.launch.get(*_VARIABLES[name]) if name in _VARIABLES else _CONSTANTS.get(name)

    def call(self, name: str, template: CType | None, arguments: Sequence[Operand]) -> Operand | None:
        if name in self.launch.refused:
            raise InputError(self.launch.refused[name])
        count, function = self.functions.get(name, (0, None))
        if template and template.bits and not template.is_float:
            arguments = [self.arithmetic.convert(argument, template) for argument in arguments]
            if name == "static_cast":
                count, function = 1, lambda converted: converted
            elif name in ("std::numeric_limits::min", "std::numeric_limits::max"):
                function = partial(_limit, template, name[-3:])
        elif template:
            raise InputError(f"`{name}` needs an integer type")
        if function and len(arguments) != count:
            raise InputError(f"`{name}` takes {count} argument{'s' * (count != 1)}, not {len(arguments)}")
        result = function(*arguments) if function else None
        # The templates return their operands' type, where the overloaded functions promote it.
        if (
            result
            and (template or name in ("std::min", "std::max"))
            and len({a.type for a in arguments}) == 1
        ):
            return self.arithmetic.convert(result, arguments[0].type)
        return result

    def _unsigned(self, quantity: str, axis: int) -> Operand:
        return self.arithmetic.convert(self.launch.get(quantity, axis), UINT)

    def _along(self, quantity: str, axis: Operand) -> Operand:
        if axis.constant is None or axis.constant not in (0, 1, 2):
            raise InputError("the dimension must be the constant 0, 1 or 2")
        return self.arithmetic.convert(self.launch.get(quantity, axis.constant), ULONG)

    def _global_id(self, axis: Operand) -> Operand:
        binary = self.arithmetic.binary
        start = binary("*", self._along("blockIdx", axis), self._along("blockDim", axis))
        return binary(
            "+", binary("+", start, self._along("threadIdx", axis)), self._along("globalOffset", axis)
        )

    def _global_size(self, axis: Operand) -> Operand:
        return self.arithmetic.binary("*", self._along("gridDim", axis), self._along("blockDim", axis))

    def _local_linear_id(self) -> Operand:
        binary, get = self.arithmetic.binary, self.launch.get
        linear = get("threadIdx", 2)
        for axis in (1, 0):
            linear = binary("+", binary("*", linear, get("blockDim", axis)), get("threadIdx", axis))
        return self.arithmetic.convert(linear, ULONG)

    def _extreme(self, which: str, a: Operand, b: Operand) -> Operand:
        a, b = self.arithmetic.unary("+", a), self.arithmetic.unary("+", b)
        ctype = common_type(a.type, b.type)
        a, b = self.arithmetic.convert(a, ctype), self.arithmetic.convert(b, ctype)
        if a.constant is not None and b.constant is not None:
            return constant(ctype, (min if which == "min" else max)(a.constant, b.constant))
        return self.arithmetic.builder.call(
            ctype, f"llvm.{'s' if ctype.signed else 'u'}{which}.{ctype.ir}", a, b
        )

    def _absolute(self, value: Operand) -> Operand:
        value = self.arithmetic.unary("+", value)
        if not value.type.signed:
            raise InputError("`abs` of an unsigned value is ambiguous in C++; cast it to a signed type")
        if value.constant is not None:
            return constant(value.type, abs(value.constant))
        return self.arithmetic.builder.call(value.type, f"llvm.abs.{value.type.ir}", value, _NEVER_POISON)

    def _count(self, intrinsic: str, ctype: CType, value: Operand) -> Operand:
        value = self.arithmetic.convert(value, ctype)
        if value.constant is not None:
            return constant(INT, _COUNTS[intrinsic](value.constant, ctype.bits))
        flags = () if intrinsic == "ctpop" else (_NEVER_POISON,)
        count = self.arithmetic.builder.call(ctype, f"llvm.{intrinsic}.{ctype.ir}", value, *flags)
        return self.arithmetic.convert(count, INT)

    def _first_set(self, ctype: CType, value: Operand) -> Operand:
        value = self.arithmetic.convert(value, ctype)
        position = self.arithmetic.binary("+", self._count("cttz", ctype, value), constant(INT, 1))
        return self.arithmetic.select(self.arithmetic.unary("!", value), constant(INT, 0), position)

    def _multiply_24(self, ctype: CType, *factors: Operand) -> Operand:
        binary, unused = self.arithmetic.binary, constant(INT, 8)
        a, b = (
            binary(">>", binary("<<", self.arithmetic.convert(f, ctype), unused), unused) for f in factors
        )
        return binary("*", a, b)

    def _multiply_high(self, ctype: CType, wide: CType, *factors: Operand) -> Operand:
        binary, convert = self.arithmetic.binary, self.arithmetic.convert
        a, b = (convert(convert(factor, ctype), wide) for factor in factors)
        return convert(binary(">>", binary("*", a, b), constant(INT, 32)), ctype)
