"""Instructions that go to global memory or LDS: their addresses and data registers."""

import re

import numpy as np

from machine.errors import MachineError
from machine.lanes import fetched, swizzle_sources
from machine.manuals import routine
from machine.operands import FIRST_VGPR, Bound, Operand, constant, register
from machine.values import integer, ones

_PLAIN = re.compile(r"(DS|GLOBAL)_(LOAD|STORE|READ|WRITE)(2|2ST64)?_")  # as against atomic


def _address(parts, offset, width=64):
    return Operand(width, lambda wave: sum(part.read(wave) for part in parts) + offset & ones(width))


def _registers(gpu, instruction, **names):
    """For each name in the pseudocode, the operand in a field, if the instruction uses that field."""
    if getattr(instruction, "acc", 0):
        raise MachineError("accumulation registers")
    return {
        name: register(gpu, getattr(instruction, field).offset, instruction.operands[field][1])
        for name, field in names.items()
        if field in instruction.operands
    }


def scalar_load_step(gpu, instruction, text):
    if not instruction.op_name.startswith("S_LOAD_"):
        raise MachineError("of scalar memory instructions, only s_load is known")
    parts, offset = [register(gpu, instruction.sbase.offset, 64)], integer("i", 21, instruction.offset).data
    if gpu.isa != "cdna" or instruction.soffset_en:
        parts.append(register(gpu, instruction.soffset.offset, 32))
    elif not instruction.imm:  # the offset names a register
        parts, offset = [*parts, register(gpu, offset, 32)], 0
    address = _address(parts, offset)
    operands = _registers(gpu, instruction, SDATA="sdata")
    operands["ADDR"] = Operand(64, lambda wave: address.read(wave) & ~3)
    bound = Bound(gpu, routine(gpu.isa, text), operands)
    return lambda wave: bound(wave, memory=wave.memory)


def global_step(gpu, instruction, text):
    base, own = instruction.saddr.offset, instruction.addr.offset
    has_base = base != (127 if gpu.isa == "cdna" else 124)
    parts = [register(gpu, base, 64), register(gpu, own, 32)] if has_base else [register(gpu, own, 64)]
    loaded = "data" if "STORE" in instruction.op_name else "vdst"
    operands = _registers(gpu, instruction, VDATA=loaded, DATA="data", RETURN_DATA="vdst")
    if "RETURN_DATA" in operands and not (instruction.sc0 if gpu.isa == "cdna" else instruction.glc):
        operands["RETURN_DATA"] = operands["RETURN_DATA"]._replace(write=lambda wave, data, lanes: None)
    operands["ADDR"] = _address(parts, integer("i", 13, instruction.offset).data)
    return _access(gpu, instruction, routine(gpu.isa, text), operands, "memory")


def lds_step(gpu, instruction, text):
    if instruction.gds:
        raise MachineError("GDS")
    offset = instruction.offset1 << 8 | instruction.offset0
    own, result = register(gpu, instruction.addr.offset, 32), register(gpu, instruction.vdst.offset, 32)
    if instruction.op_name == "DS_SWIZZLE_B32":
        sources = swizzle_sources(gpu, offset)
        return lambda wave: result.write(wave, fetched(wave, own.read(wave), sources), wave.active)
    meaning = routine(gpu.isa, text)
    operands = {"OFFSET": offset, "OFFSET0": instruction.offset0, "OFFSET1": instruction.offset1}
    adds_offset = bool(meaning.names & operands.keys())
    operands = {name: constant(number) for name, number in operands.items()}
    if "VGPR" in meaning.names:  # a permute, which takes registers by their numbers
        for field in ("addr", "data0", "vdst"):
            operands[field.upper()] = constant(getattr(instruction, field).offset - FIRST_VGPR)
        return Bound(gpu, meaning, operands)
    operands |= _registers(gpu, instruction, DATA="data0", DATA2="data1", RETURN_DATA="vdst")
    if "RETURN_DATA" not in operands:
        operands["RETURN_DATA"] = constant(0, 64)._replace(write=lambda wave, data, lanes: None)
    operands["ADDR"] = _address([own], 0 if adds_offset else offset, 32)
    return _access(gpu, instruction, meaning, operands, "lds")


def _access(gpu, instruction, meaning, operands, space):
    bound = Bound(gpu, meaning, operands)
    if _PLAIN.match(instruction.op_name):
        return lambda wave: bound(wave, wave.active, getattr(wave, space))

    def atomic(wave):
        for lane in np.flatnonzero(wave.active):
            bound(wave, np.arange(wave.size) == lane, getattr(wave, space))

    return atomic
