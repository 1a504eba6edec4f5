"""Fetches, decodes and runs a wave's instructions."""

import re
from functools import lru_cache

from machine.accesses import global_step, lds_step, scalar_load_step
from machine.errors import MachineError, OutOfFuelError
from machine.manuals import LONGEST, decode
from machine.scalar import scalar_step
from machine.vector import vector_step

_FORMATS = {
    "SOP": scalar_step,
    "VOP": vector_step,
    "SMEM": scalar_load_step,
    "GLOBAL": global_step,
    "DS": lds_step,
}
# Memory is updated at once and waves take turns, so there is nothing to wait for, and no cache.
_NO_EFFECT = re.compile(
    r"s_(nop|waitcnt.*|delay_alu|clause|sleep|setprio|set_inst_prefetch_distance)|buffer_gl[01]_inv|v_nop_e32"
)


def run_wave(gpu, wave, fuel):
    """Until it ends or meets a barrier. Gives the fuel that is left."""
    while wave.state == "running":
        if not fuel:
            raise OutOfFuelError("the kernel does not end")
        fuel -= 1
        name, size, step = _prepared(gpu, wave.memory.contents(wave.pc, LONGEST))
        wave.next_pc = wave.pc + size
        try:
            step(wave)
        except MachineError as error:
            raise MachineError(f"{name}: {error}") from None
        wave.pc = wave.next_pc
    return fuel


@lru_cache(maxsize=2**14)
def _prepared(gpu, code):
    if len(code) < LONGEST:
        raise MachineError("a jump out of the code")
    instruction, text = decode(gpu.isa, code)
    format_ = type(instruction).__name__
    name = instruction.op_name.lower() if hasattr(instruction, "op") else format_
    if _NO_EFFECT.fullmatch(name):
        return name, instruction.size(), lambda wave: None
    try:
        for prefix, prepare in _FORMATS.items():
            if format_.startswith(prefix):
                return name, instruction.size(), prepare(gpu, instruction, text)
        raise MachineError(f"the format {format_}")
    except MachineError as error:
        raise MachineError(f"cannot run {name} on {gpu}: {error}") from None
