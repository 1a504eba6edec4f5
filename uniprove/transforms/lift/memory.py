"""Lifts loads and stores, a dword at a time."""

from __future__ import annotations

import re

from uniprove.ir.flow import Flow
from uniprove.ir.machine import MachineInstruction, Operand, Register, units_of
from uniprove.ir.model import Value, number_of
from uniprove.ir.types import CONSTANT, FLAT, GLOBAL, SHARED, VOID, integer
from uniprove.semantics.machine.accesses import Access, offsets_of
from uniprove.semantics.machine.builder import Bits, constant, pointer
from uniprove.terms.word import signed
from uniprove.transforms.lift.inputs import Inputs
from uniprove.transforms.lift.instructions import Instructions, is_ordered, misshapen, results_of

_UNCHANGING = re.compile(r"\((?:[a-z-]+ )*invariant |, addrspace 4\)")
_BITS_ONLY = {"!noundef": "!{}"}


class Memory:
    def __init__(self, instructions: Instructions, inputs: Inputs, flow: Flow, gpu: str) -> None:
        self._flow, self._gpu, self._has_stored = flow, gpu, False
        self._instructions, self._registers, self._inputs = instructions, instructions.registers, inputs

    def access(self, instruction: MachineInstruction, access: Access) -> None:
        results, registers = results_of(instruction), self._registers
        if (
            len(instruction.operands) != len(access.operands)
            or len(results) == access.is_store
            or results[1:]
        ):
            raise misshapen(instruction)
        parts = list(zip(access.operands, instruction.operands, strict=True))
        self._has_stored |= access.is_store and access.space in (GLOBAL, FLAT)
        fits = all(
            it in offsets_of(access, self._gpu) for letter, it in parts if letter == "i" and type(it) is int
        )
        is_plain = fits and all(self._is_plain(*part) for part in parts)
        if is_ordered(instruction) or not is_plain or (access.is_scalar and self._may_be_stale(instruction)):
            return self._instructions.outside(instruction, "effect")
        if not access.is_scalar:
            registers.need_exec(instruction.opcode)
        scalars = [it for it in (*results, *instruction.operands) if isinstance(it, Register)]
        if any(
            registers.class_of(it).is_scalar != access.is_scalar
            for it in (scalars if access.is_scalar else results)
        ):
            raise misshapen(instruction)
        base, offset = self._address(access, parts)
        starts = [
            offset + (it & 0xFF) * access.bits // 8
            for letter, it in parts
            if letter == "k" and isinstance(it, int)
        ]
        offsets = [start + 4 * n for start in starts or [offset] for n in range(-(-access.bits // 32))]
        if not access.is_store:
            is_constant = access.space == GLOBAL and _UNCHANGING.search(instruction.memory)
            space = CONSTANT if is_constant else access.space
            return registers.write_values(results[0], [self._load(access, space, base, it) for it in offsets])
        data = [word for letter, operand in parts if letter == "x" for word in registers.words(operand)]
        if len(data) != len(offsets):
            raise misshapen(instruction)
        for word, start in zip(data, offsets, strict=True):
            stored = (Bits(base.builder, word) >> access.skipped).resize(min(access.bits, 32))
            base.builder.emit(VOID, "store", [stored.value, _pointer(base + start, access.space)])
        return None

    def _may_be_stale(self, load: MachineInstruction) -> bool:
        """The scalar cache does not see vector stores."""
        is_unchanged = _UNCHANGING.search(load.memory) or "amdgpu-noclobber" in load.memory
        return not is_unchanged and (self._has_stored or self._registers.block in self._flow.loop_of)

    def _is_plain(self, letter: str, operand: Operand) -> bool:
        if letter == "r":
            return (
                isinstance(operand, Register) and units_of(operand.name) == self._registers.stack_descriptor
            )
        return operand == 0 if letter == "0" else letter not in "ik" or isinstance(operand, int)

    def _address(self, access: Access, parts: list[tuple[str, Operand]]) -> tuple[Bits, int]:
        """What is not constant of it, and what is."""
        builder, bits = self._instructions.builder, pointer(access.space).bits
        base, offset = Bits(builder, constant(0, bits)), 0
        for letter, operand in sorted(parts, key=lambda part: part[0]):
            if letter == "i" and isinstance(operand, int):
                offset += operand & 0xFFFF if access.space == SHARED else operand
            elif letter in "dw":
                part = Bits(builder, self._registers.number(operand, 64 if letter == "d" else 32)).resize(
                    bits
                )
                if (number := number_of(part.value)) is None:
                    base += part
                else:
                    offset += signed(number, bits)
        return base, offset

    def _load(self, access: Access, space: int, base: Bits, offset: int) -> Value:
        if given := self._inputs.constant_at(base.value, offset) if access.is_scalar else None:
            return given
        address = base + offset & ~3 if access.is_scalar else base + offset  # the scalar cache holds dwords
        kind, builder = integer(min(access.bits, 32)), base.builder
        loaded = builder.emit(kind, "load", [_pointer(address, space)], attributes=_BITS_ONLY)
        return builder.resize(loaded, 32, is_signed=access.is_signed)


def _pointer(address: Bits, space: int) -> Value:
    return address.builder.pure(pointer(space), "inttoptr", address.value)
