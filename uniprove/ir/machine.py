"""AMDGPU machine IR in SSA form, as it is written. `transforms/lift` turns it into a `Function`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from uniprove.errors import Source
from uniprove.ir.model import Module

_CLASS = re.compile(r"(?:ccr_|gfx_ccr_)?(vgpr|agpr|vreg|areg|av|sreg|sgpr)_(\d+)(?:_\w+)?")
_NUMBERED = re.compile(r"\$([sva]gpr|ttmp)\d+(?:_\1\d+)*")
_SPECIAL = {
    "$vcc": ("$vcc_lo", "$vcc_hi"),
    "$exec": ("$exec_lo", "$exec_hi"),
    **{name: (name,) for name in ("$vcc_lo", "$vcc_hi", "$exec_lo", "$exec_hi", "$scc", "$m0")},
    **{name: (name,) for name in ("$sp_reg", "$fp_reg")},
    **{name: (f"{name}_lo", f"{name}_hi") for name in ("$src_shared_base", "$src_private_base")},
    "$private_rsrc_reg": tuple(f"$private_rsrc_reg{n}" for n in range(4)),
}


class UnliftableError(Exception):
    """A function has something that is not modelled, and that may bear on any of its lanes."""


class Register(NamedTuple):
    name: str  # `%5`, `%sum` or `$vgpr0`
    subregister: str = ""  # `sub0_sub1`
    is_undef: bool = False

    @property
    def is_virtual(self) -> bool:
        return self.name[0] == "%"


class Label(NamedTuple):
    block: str  # `bb.3`


class Symbol(NamedTuple):
    """Any other operand: a global, a stack object, a subregister index, a register mask."""

    text: str


Operand = Register | Label | Symbol | int


class RegisterClass(NamedTuple):
    is_scalar: bool
    bits: int

    @property
    def dwords(self) -> int:
        return -(-self.bits // 32)


@cache
def register_class(name: str) -> RegisterClass | None:
    match = _CLASS.fullmatch(name)
    if not match or (int(match[2]) % 32 and name[:7] != "vgpr_16"):
        return None
    return RegisterClass(match[1][0] == "s", int(match[2]))


@cache
def units_of(physical: str) -> tuple[str, ...] | None:
    """The 32-bit registers in one such as `$sgpr4_sgpr5`."""
    if _NUMBERED.fullmatch(physical):
        return tuple(f"${unit}" for unit in physical[1:].split("_"))
    return _SPECIAL.get(physical)


def is_vector_unit(unit: str) -> bool:
    return unit.startswith(("$vgpr", "$agpr"))


@dataclass(eq=False, slots=True)
class MachineInstruction:
    opcode: str
    results: tuple[Register, ...]
    operands: tuple[Operand, ...]
    implicit_defs: tuple[Register, ...]
    implicit_uses: tuple[Register, ...]
    memory: str  # its memory operands, as written after `::`
    span: tuple[int, int]


@dataclass(eq=False)
class MachineBlock:
    name: str
    instructions: list[MachineInstruction] = field(default_factory=list)
    successors: tuple[str, ...] | None = None  # None if they are left to be inferred


@dataclass(eq=False)
class MachineFunction:
    name: str
    span: tuple[int, int]
    blocks: list[MachineBlock] = field(default_factory=list)
    classes: dict[str, str] = field(default_factory=dict)  # by virtual register
    info: Mapping[str, Any] = field(default_factory=dict)  # `machineFunctionInfo`; every leaf is a string
    stack: dict[str, str] = field(default_factory=dict)  # the size and place of `%stack.0` and its kin

    def instructions(self) -> Iterator[MachineInstruction]:
        return chain.from_iterable(block.instructions for block in self.blocks)


@dataclass(eq=False)
class MachineModule:
    source: Source
    ir: Module | None  # the embedded one
    functions: dict[str, MachineFunction]
