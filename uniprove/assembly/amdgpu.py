"""Reads the AMD instructions that libraries write by hand. Their operands must be the statement's own."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable
from contextlib import suppress

from uniprove.assembly.builder import BOOL, I32, Builder, number, value_of
from uniprove.assembly.constraints import UnreadableError, quoted
from uniprove.assembly.registers import Registers
from uniprove.ir.model import Literal, Value
from uniprove.ir.types import VOID, Type, integer

_AMD = "llvm.amdgcn"
_COMMENT = re.compile(r"/\*[\s\S]*?\*/|(?:;|//).*")
_LINE = re.compile(r"(\S+)\s*((?:[^\s,]+\s*,\s*)*[^\s,]*)(.*)")
_INTEGER = re.compile(r"-?(?:0x[0-9a-fA-F]{1,8}|0|[1-9]\d{0,9})")
_DECIMAL = re.compile(r"-?\d+\.\d+")


def _shift(builder: Builder, opcode: str, value: Value, amount: Value) -> Value:
    known = value_of(amount)
    wrapped = builder.apply("and", amount, 31) if known is None else number(known & 31, 32)
    return builder.shift(opcode, value, wrapped)


def _field(builder: Builder, sign: str, value: Value, start: Value, length: Value) -> Value:
    return builder.apply(f"ptx.bfe.{sign}", value, *(builder.apply("and", it, 31) for it in (start, length)))


def _applying(name: str) -> Callable[..., Value]:
    return lambda builder, *words: builder.apply(name, *words)


def _then(first: Callable[..., Value], second: str) -> Callable[..., Value]:
    return lambda builder, a, b, c: builder.apply(second, first(builder, a, b), c)


_SHIFTS = {"lshl": "shl", "lshr": "lshr", "ashr": "ashr"}
_EXTREMES = {
    f"{name}_{kind}32": f"llvm.{sign}{name}" for name in ("min", "max") for kind, sign in ("uu", "is")
}
_OF_BOTH_UNITS = {
    **{f"{name}_b32": name for name in ("and", "or", "xor")},
    **{f"{name}_{kind}32": name for name in ("add", "sub") for kind in "ui"},
    **{"mul_hi_u32": "ptx.mul.hi.u", "mul_hi_i32": "ptx.mul.hi.s"},
    **_EXTREMES,
}
_SHIFTED = {
    name: lambda builder, a, n, opcode=opcode: _shift(builder, opcode, a, n)
    for name, opcode in _SHIFTS.items()
}
_SUFFIXES = {"lshl": "b32", "lshr": "b32", "ashr": "i32"}

# Of 32-bit words, by their number of sources.
_EXACT: dict[int, dict[str, Callable[..., Value]]] = {
    1: {
        **{f"{unit}_mov_b32": lambda builder, a: a for unit in "sv"},
        **{f"{unit}_not_b32": lambda builder, a: builder.apply("xor", a, -1) for unit in "sv"},
        "v_readfirstlane_b32": _applying(f"{_AMD}.readfirstlane"),
    },
    2: {
        **{f"{unit}_{name}": _applying(it) for name, it in _OF_BOTH_UNITS.items() for unit in "sv"},
        **{f"v_{name}_nc_u32": _applying(name) for name in ("add", "sub")},
        **{f"s_{name}_{_SUFFIXES[name]}": shifted for name, shifted in _SHIFTED.items()},
        **{
            f"v_{name}rev_{_SUFFIXES[name]}": lambda builder, n, a, shifted=shifted: shifted(builder, a, n)
            for name, shifted in _SHIFTED.items()
        },
        **dict.fromkeys(("s_mul_i32", "v_mul_lo_u32"), _applying("mul")),
        **{f"v_mul_{kind}32_{kind}24": _applying(f"{_AMD}.mul.{kind}24") for kind in "ui"},
        **{f"v_mbcnt_{half}_u32_b32": _applying(f"{_AMD}.mbcnt.{half}") for half in ("lo", "hi")},
        "v_readlane_b32": _applying(f"{_AMD}.readlane"),
    },
    3: {
        "v_add3_u32": _then(_applying("add"), "add"),
        "v_or3_b32": _then(_applying("or"), "or"),
        "v_and_or_b32": _then(_applying("and"), "or"),
        "v_lshl_or_b32": _then(_SHIFTED["lshl"], "or"),
        "v_lshl_add_u32": _then(_SHIFTED["lshl"], "add"),
        **{f"v_mad_{kind}32_{kind}24": _then(_applying(f"{_AMD}.mul.{kind}24"), "add") for kind in "ui"},
        "v_bfe_u32": lambda builder, *words: _field(builder, "u", *words),
        "v_bfi_b32": lambda builder, *words: builder.apply("ptx.lop3", *words, 0xCA),
        "v_sad_u32": _applying("ptx.sad.u"),
        "v_perm_b32": _applying(f"{_AMD}.perm"),
    },
}

# Known only to be lane-wise: the widths of the result and of the sources. One that writes a part of a
# register, or reads more than an operand has, would show bits that differ by lane.
_LANEWISE = {
    r"v_(add|sub|mul|min|max|fma|mad|min3|max3|med3|rcp|rsq|sqrt|exp|log|fmac|mac)_f32": (32, 32),
    r"v_(add|sub|mul|min|max|fma)_f16": (16, 16),
    r"v_(add|mul|min|max|fma)_f64|v_pk_(add|mul|fma)_f32": (64, 64),
    r"v_pk_(add|sub|mul|mul_lo|fma|mad|min|max)_[fiu]16": (32, 32),
    r"v_dot(2c?_f32_b?f16|[48]c?_[iu]32_[iu][48])": (32, 32),
    r"v_cvt_(f32_([iu]32|ubyte[0-3]|fp8|bf8)|[iu]32_f32|pkrtz_f16_f32|pk_b?f16_f32)": (32, 32),
    r"v_cvt_f32_f16": (32, 16),
    r"v_cvt_f16_f32": (16, 32),
}
_ACCUMULATES = re.compile(r"v_(f?mac|dot\dc)_")
_LANEWISE_MODIFIER = re.compile(r"clamp|(op_sel|op_sel_hi|neg_lo|neg_hi):\[[01,]+\]")

# Each DPP pattern's number, and the arguments that may be added to it.
_DPP_PATTERNS = {
    **{name: (0x100 + 16 * n, range(1, 16)) for n, name in enumerate(("row_shl", "row_shr", "row_ror"))},
    **{
        name: (0x12F + 4 * n, (1,)) for n, name in enumerate(("wave_shl", "wave_rol", "wave_shr", "wave_ror"))
    },
    **{"row_mirror": (0x140, (0,)), "row_half_mirror": (0x141, (0,))},
    **{"row_share": (0x150, range(16)), "row_newbcast": (0x150, range(16)), "row_xmask": (0x160, range(16))},
}
_WAITS = re.compile(r"s_(waitcnt(_\w+)?|wait_\w+|nop|sleep|setprio)")
_PERMUTES = {"ds_bpermute_b32": "ds.bpermute", "ds_swizzle_b32": "ds.swizzle"}


def read(text: str, registers: Registers, cpu: str) -> None:
    _Reader(registers, cpu).read(text)


class _Reader:
    def __init__(self, registers: Registers, cpu: str) -> None:
        self.registers, self.builder, self._cpu = registers, registers.builder, cpu
        self._awaited: set[str] = set()  # registers that a permute has yet to write
        for name, operand in registers.operands.items():
            if operand.code not in ("s", "v") or registers.widths[name] < 16:
                raise UnreadableError(f"the constraint `{operand.code}` on {operand.type}")
            if operand.code == "s" and name in registers.values and value_of(registers.values[name]) is None:
                registers.values[name] = self.builder.apply("asm.scalar", registers.values[name])

    def read(self, text: str) -> None:
        for line in _COMMENT.sub(" ", text).splitlines():
            if match := _LINE.fullmatch(line.strip()):
                operands = "".join(match[2].split()).split(",") if match[2] else []
                modifiers = re.sub(r"\s+(?=[^[]*\])|(?<=:)\s+", "", match[3]).split()
                self._instruction(match[1], operands, modifiers)
        if self._awaited:
            raise UnreadableError("a result that it does not wait for")

    def _instruction(self, mnemonic: str, operands: list[str], modifiers: list[str]) -> None:
        builder, name = self.builder, re.sub(r"_(e32|e64|dpp)$", "", mnemonic)
        if _WAITS.fullmatch(name):
            return self._wait(" ".join([name, *operands, *modifiers]))
        if name == "s_barrier" and not operands:
            builder.call(VOID, f"{_AMD}.s.barrier")
            return None
        if len(operands) < 2 or not (name[:2] == "v_" or name[:2] == "s_" or name in _PERMUTES):
            raise UnreadableError(quoted(mnemonic))
        destination, *sources = operands
        if name in _PERMUTES:
            value = self._permute(name, sources, modifiers)
        elif any(re.match(r"row_|wave_|quad_perm", modifier) for modifier in modifiers):
            value = self._through_dpp(name, destination, sources, modifiers)
        else:
            value = self._compute(name, destination, sources, modifiers)
        is_scalar = name[0] == "s" or name.startswith(("v_read", "v_cmp_"))
        if self._is_scalar(destination) != is_scalar or destination in self._awaited:
            raise UnreadableError(f"these operands of {quoted(mnemonic)}")
        self.registers.write(destination, value)
        self.registers.sets_flags |= name[0] == "s" and not name.startswith("s_mov")
        self._awaited |= {destination} if name in _PERMUTES else set()
        return None

    def _wait(self, line: str) -> None:
        if re.fullmatch(r"s_waitcnt (0|.*lgkmcnt\(0\).*)|s_wait_dscnt 0", line):
            self._awaited.clear()
        operands = (self._source(name, 32) for name in self.registers.operands if name in line.split())
        self.builder.emit(VOID, "asm.marker", *operands, predicate=f"`{line}`")

    def _compute(
        self,
        name: str,
        destination: str,
        sources: list[str],
        modifiers: list[str],
        first: Value | None = None,
    ) -> Value:
        """`first` takes the place of the first source."""

        def words(width: int) -> list[Value]:
            found = [self._source(source, width, of_floats="f32" in name[-3:]) for source in sources]
            return [first or found[0], *found[1:]]

        widths = next((it for pattern, it in _LANEWISE.items() if re.fullmatch(pattern, name)), None)
        allowed = _LANEWISE_MODIFIER if name.startswith(("v_pk_", "v_dot")) else re.compile("clamp")
        if widths and all(map(allowed.fullmatch, modifiers)):
            old = [self._source(destination, widths[0])] if _ACCUMULATES.match(name) else []
            # A literal is not a register with its bits: it may serve both halves, or the high one.
            places = ("_" if source in self.registers.operands else source for source in sources)
            spelling = " ".join([name, *places, *modifiers])
            return self.builder.lanewise(widths[0], spelling, *words(widths[1]), *old)
        if not modifiers and (meaning := _EXACT.get(len(sources), {}).get(name)):
            return meaning(self.builder, *words(32))
        if not (modifiers or first) and (value := self._of_masks(name, destination, sources)):
            return value
        raise UnreadableError(quoted(" ".join([name, *modifiers])))

    def _of_masks(self, name: str, destination: str, sources: list[str]) -> Value | None:
        """The instructions with an operand that is not a word."""
        builder, count = self.builder, len(sources)
        if name == "s_mov_b64" and sources == ["exec"]:
            read = builder.call(
                integer(64), "llvm.read_register", Literal(Type("metadata", "opaque"), '"exec"')
            )
            read.attributes = {"convergent": ""}
            return read
        if name in ("s_mov_b64", "v_mov_b64") and count == 1:
            return self._source(sources[0], 64)
        if name == "v_writelane_b32" and count == 2:
            return builder.apply(
                f"{_AMD}.writelane", *(self._source(it, 32) for it in [*sources, destination])
            )
        if (match := re.fullmatch(r"v_cmp_(eq|ne|[lg][te])_([ui])32", name)) and count == 2:
            predicate = match[1] if match[1] in ("eq", "ne") else match[2].replace("i", "s") + match[1]
            vote = builder.compare(predicate, *(self._source(source, 32) for source in sources))
            return builder.emit(integer(self.registers.width(destination)), "asm.mask", vote)
        if name == "v_cndmask_b32" and count == 3:
            mask = self._source(sources[2], self.registers.width(sources[2]))
            chosen = builder.call(BOOL, f"{_AMD}.inverse.ballot", mask)
            return builder.select(chosen, self._source(sources[1], 32), self._source(sources[0], 32))
        return None

    def _permute(self, name: str, sources: list[str], modifiers: list[str]) -> Value:
        match = re.fullmatch(r"(?:offset:(0x[0-9a-fA-F]{1,4}|0|[1-9]\d{0,4}))?", "".join(modifiers))
        words = [self._source(source, 32) for source in sources]
        if not match or len(words) != (1 if name == "ds_swizzle_b32" else 2):
            raise UnreadableError(quoted(" ".join([name, *modifiers])))
        offset = number(int(match[1] or "0", 0), 32)
        operands = (
            [self.builder.apply("add", words[0], offset), words[1]] if words[1:] else [words[0], offset]
        )
        return self.builder.call(I32, f"{_AMD}.{_PERMUTES[name]}", *operands)

    def _through_dpp(self, name: str, destination: str, sources: list[str], modifiers: list[str]) -> Value:
        """A lane that is masked off, or that has no source, keeps what its destination held."""
        builder, fields = self.builder, _dpp_fields(modifiers, self._cpu)

        def moved(old: Value, new: Value) -> Value:
            return builder.call(I32, f"{_AMD}.update.dpp", old, new, *fields)

        source = self._source(sources[0], 32)
        old = self.registers.define(destination)
        if old.type.bits != 32 or name.startswith("v_read") or not name.endswith("32"):
            raise UnreadableError(f"DPP on {quoted(name)}")
        if name == "v_mov_b32" and len(sources) == 1:
            return moved(old, source)
        # With `bound_ctrl` a missing source gives 0, so 1 is left only where nothing is written.
        is_skipped = builder.compare("eq", moved(number(1, 32), number(0, 32)), number(1, 32))
        value = self._compute(name, destination, sources, [], moved(number(0, 32), source))
        if value.type != old.type:
            raise UnreadableError(f"DPP on {quoted(name)}")
        return builder.select(is_skipped, old, value)

    def _is_scalar(self, name: str) -> bool:
        self.registers.width(name)
        return self.registers.operands[name].code == "s"

    def _source(self, text: str, width: int, *, of_floats: bool = False) -> Value:
        if _INTEGER.fullmatch(text) and (width == 32 or -16 <= int(text, 0) <= 64):
            return number(int(text, 0), width)
        if of_floats and _DECIMAL.fullmatch(text) and width == 32:
            with suppress(OverflowError):
                return number(int.from_bytes(struct.pack(">f", float(text))), 32)
        value = self.registers.read(text)
        if text in self._awaited or not width <= value.type.bits <= max(width, 32):
            raise UnreadableError(f"{width} bits read from {quoted(text)}")
        return self.builder.resize(value, width)


def _fills_with_zero(bound_control: str | None, cpu: str) -> bool:
    """LLVM's assembler takes `bound_ctrl:0` to set it before gfx11, and to clear it from then on."""
    generation = re.match(r"gfx([89]|1\d)(?:\w\w\b|-)", cpu)
    if bound_control == "0" and generation:
        return int(generation[1]) < 11
    if bound_control not in (None, "1"):
        raise UnreadableError(f"`bound_ctrl:{bound_control}`, whose meaning depends on the GPU")
    return bound_control == "1"


def _dpp_fields(modifiers: list[str], cpu: str) -> list[Value]:
    """The last four operands of `update.dpp`."""
    given = {"row_mask": "15", "bank_mask": "15"} | dict(it.partition(":")[::2] for it in modifiers)
    masks = [given.pop(name) for name in ("row_mask", "bank_mask")]
    zero_fill = _fills_with_zero(given.pop("bound_ctrl", None), cpu)
    (name, argument), *others = given.items() or [("", "")]
    base, allowed = _DPP_PATTERNS.get(name, (0, ()))
    control = base + int(argument or 0) if (argument or "0") in map(str, allowed) else None
    if name == "quad_perm" and re.fullmatch(r"\[[0-3](,[0-3]){3}\]", argument):
        control = int(argument[-2:0:-2], 4)
    elif name == "row_bcast":
        control = {"15": 0x142, "31": 0x143}.get(argument)
    if control is None or others or not all(re.fullmatch(r"0x[0-9a-fA-F]|1[0-5]|\d", it) for it in masks):
        raise UnreadableError(quoted(" ".join(modifiers)))
    return [*(number(field, 32) for field in (control, *(int(it, 0) for it in masks))), number(zero_fill, 1)]
