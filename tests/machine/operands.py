"""Where an instruction's operands lie, and how its pseudocode is run on them."""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from machine.errors import MachineError
from machine.pseudocode import Frame
from machine.values import Value, bits, ones, per_lane, real, where, whole
from machine.wave import EXEC, VCC

FIRST_VGPR = 256

_LITERAL = 255
_FLOATS = dict(enumerate((0.5, -0.5, 1, -1, 2, -2, 4, -4), start=240))
_APERTURES = {235: 1 << 48, 237: 2 << 48}  # where LDS and scratch appear among flat addresses
_NAME_OF_STATE = re.compile(r"[A-Z][A-Z\d_.]{2,}|[DMS]\d|PC")


class Operand(NamedTuple):
    width: int
    read: Callable  # (wave)
    write: Callable | None = None  # (wave, data, lanes)


def constant(data, width=32):
    data = data & ones(width)
    return Operand(width, lambda wave: data)


def register(gpu, number, width):
    """By its number as a source. An operand of fewer than 32 bits has a whole register."""
    count = math.ceil(width / 32)
    if number >= FIRST_VGPR:
        return _vector(number - FIRST_VGPR, count)
    if number == 124 and gpu.isa != "cdna":  # null
        return constant(0, width)._replace(write=lambda wave, data, lanes: None)
    if number + count > 128:
        raise MachineError(f"the operand {number}")

    def write(wave, data, lanes):
        if per_lane(data):
            raise MachineError("a value for each lane in a scalar register")
        wave.set_scalar(number, count, data)

    return Operand(32 * count, lambda wave: wave.scalar(number, count), write)


def _vector(first, count):
    def read(wave):
        data = wave.vgprs[first]
        for n in range(1, count):
            data = data | wave.vgprs[first + n] << 32 * n
        return data

    def write(wave, data, lanes):
        for n in range(count):
            wave.vgprs[first + n] = where(lanes, data >> 32 * n & ones(32), wave.vgprs[first + n])

    return Operand(32 * count, read, write)


def source(gpu, number, width, format_, literal):
    """A register or a constant. `format_` is the manual's name for its type, such as FMT_NUM_F64."""
    if 128 <= number <= 208:
        return constant(number - 128 if number <= 192 else 192 - number, max(width, 32))
    if number in _FLOATS:
        return constant(bits(real(16 if format_.endswith("F16") else max(width, 32), _FLOATS[number])), 64)
    if number in _APERTURES:
        return constant(_APERTURES[number], width)
    if number == _LITERAL and literal is not None:
        signed = literal - (literal >> 31 << 32)
        return constant({"F64": literal << 32, "I64": signed}.get(format_[-3:], literal), max(width, 32))
    return register(gpu, number, width)


@cache
def lane_numbers(size):
    return whole(np.arange(size))


def lane_mask(gpu, number, *, at_own_bit=True):
    """A scalar register with a bit from each lane. Lanes that do not run write zeros."""
    held, own = register(gpu, number, gpu.wave), lane_numbers(gpu.wave)

    def write(wave, data, lanes):
        flags = data & 1 << own if at_own_bit else (data & 1) << own
        held.write(wave, int(flags[lanes].sum()), lanes)

    return held._replace(write=write)


@cache
def _state(gpu):
    def is_zero(number):
        return Operand(1, lambda wave: int(wave.scalar(number, gpu.wave // 32) == 0))

    return {
        "SCC": Operand(1, lambda wave: wave.scc, lambda wave, data, lanes: setattr(wave, "scc", data)),
        "PC": Operand(64, lambda wave: wave.pc, lambda wave, data, lanes: setattr(wave, "next_pc", data)),
        "EXEC": register(gpu, EXEC, 64),
        "EXEC_LO": register(gpu, EXEC, 32),
        "EXECZ": is_zero(EXEC),
        "VCCZ": is_zero(VCC),
        "WAVE32": constant(gpu.wave == 32, 1),
        "WAVE64": constant(gpu.wave == 64, 1),
        "laneId": constant(lane_numbers(gpu.wave)),
    }


class Bound:
    """A routine, with an operand for each name that it uses."""

    def __init__(self, gpu, routine, operands):
        operands = _state(gpu) | operands
        self._routine = routine
        self._inputs = [(name, operands[name]) for name in routine.names if name in operands]
        self._outputs = []
        for name in sorted(filter(_NAME_OF_STATE.fullmatch, routine.assigned)):
            if name not in operands or not operands[name].write:
                raise MachineError(f"pseudocode that writes {name}")
            self._outputs.append((name, operands[name]))

    def compute(self, wave, lanes=True, memory=None):
        variables = {name: Value("u", operand.width, operand.read(wave)) for name, operand in self._inputs}
        self._routine.run(Frame(variables, wave.vgprs, memory, lanes))
        return variables

    def commit(self, wave, variables, lanes=True):
        for name, operand in self._outputs:
            operand.write(wave, bits(variables[name]) & ones(operand.width), lanes)

    def __call__(self, wave, lanes=True, memory=None):
        self.commit(wave, self.compute(wave, lanes, memory), lanes)
