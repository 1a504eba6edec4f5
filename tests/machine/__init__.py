"""Runs llc's machine code for one block, with no GPU. It shares no code with uniprove.

    kernel = compile_module(text, GFX90A)["k"]
    [out] = run_block(kernel, [np.zeros(128, np.uint32), np.uint32(7)], Launch(shape=(64, 2, 1)))

Whatever it cannot run is a MachineError. docs/testing.md says which parts are AMD's, and which are ours.
"""

from machine.block import Launch, run_block
from machine.errors import MachineError, OutOfFuelError
from machine.gpus import GFX90A, GFX1100, GFX1100_WAVE64, GPUS, Gpu
from machine.toolchain import PLAIN, PROGRAMS, compile_module, optimise

__all__ = [
    "GFX90A",
    "GFX1100",
    "GFX1100_WAVE64",
    "GPUS",
    "PLAIN",
    "PROGRAMS",
    "Gpu",
    "Launch",
    "MachineError",
    "OutOfFuelError",
    "compile_module",
    "optimise",
    "run_block",
]
