"""Starts the waves of one block as the HSA ABI has it (code object 5 and later), and runs them."""

import itertools
import struct
from typing import NamedTuple

import numpy as np
from tinygrad.runtime.autogen import amdgpu_kd as kd

from machine.errors import MachineError
from machine.execution import run_wave
from machine.memory import Memory
from machine.values import ones, where
from machine.wave import EXEC, Wave, junk

FUEL = 30_000  # instructions, for all waves together

_BASE = 0x7F00_0000_0000
_USER_SGPRS = {
    "PRIVATE_SEGMENT_BUFFER": 4,
    "DISPATCH_PTR": 2,
    "QUEUE_PTR": 2,
    "KERNARG_SEGMENT_PTR": 2,
    "DISPATCH_ID": 2,
    "FLAT_SCRATCH_INIT": 2,
    "PRIVATE_SEGMENT_SIZE": 1,
}
_FLOAT_MODE = {
    "FLOAT_ROUND_MODE_32": 0,
    "FLOAT_ROUND_MODE_16_64": 0,
    "FLOAT_DENORM_MODE_32": 3,
    "FLOAT_DENORM_MODE_16_64": 3,
}


class Launch(NamedTuple):
    shape: tuple[int, int, int]  # of a full block
    full_blocks: tuple[int, int, int] = (1, 1, 1)
    remainder: tuple[int, int, int] = (0, 0, 0)  # the size of the edge block
    block: tuple[int, int, int] = (0, 0, 0)  # the one to run

    @property
    def threads(self):
        """The ids in the block, in the order of their lanes. An edge block is packed densely."""
        x, y, z = (
            range(size if block < full else rest) for size, full, rest, block in zip(*self, strict=True)
        )
        return [ids[::-1] for ids in itertools.product(z, y, x)]


def run_block(kernel, arguments, launch, *, fuel=FUEL):
    """Each argument is a NumPy scalar, or an array for a global pointer. Gives the arrays as they end up."""
    _check_modes(kernel)
    memory, lds = Memory(_BASE), Memory(0)
    entry = memory.allocate(kernel.image) + kernel.entry
    lds_size = kernel.descriptor.group_segment_fixed_size
    lds.allocate(junk(1, lds_size).tobytes()[:lds_size])
    words = [np.uint64(memory.allocate(value.tobytes())) if value.ndim else value for value in arguments]
    pointers = {
        "KERNARG_SEGMENT_PTR": memory.allocate(_argument_segment(words, launch)),
        "DISPATCH_PTR": memory.allocate(_dispatch_packet(launch)),
    }
    waves, threads, size = [], launch.threads, kernel.gpu.wave
    for first in range(0, len(threads), size):
        waves.append(Wave(size, entry, memory, lds))
        _start(waves[-1], kernel.descriptor, pointers, launch.block, threads[first : first + size])
    with np.errstate(all="ignore"):
        # Each round takes every wave to its next barrier.
        while waves := [wave for wave in waves if wave.state != "ended"]:
            for wave in waves:
                wave.state = "running"
                fuel = run_wave(kernel.gpu, wave, fuel)
    return [
        np.frombuffer(memory.contents(int(word), value.nbytes), value.dtype).reshape(value.shape)
        for value, word in zip(arguments, words, strict=True)
        if value.ndim
    ]


def _field(word, name):
    return (word & getattr(kd, name)) >> getattr(kd, f"{name}_SHIFT")


def _check_modes(kernel):
    descriptor = kernel.descriptor
    modes = descriptor.compute_pgm_rsrc1
    is_usual = all(_field(modes, f"COMPUTE_PGM_RSRC1_{name}") == mode for name, mode in _FLOAT_MODE.items())
    if not is_usual or not _field(modes, "COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE"):
        raise MachineError("a floating-point mode other than IEEE's")
    is_wave32 = _field(descriptor.kernel_code_properties, "KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32")
    if is_wave32 != (kernel.gpu.wave == 32):
        raise MachineError(f"the kernel is not built for {kernel.gpu}")
    if descriptor.kernarg_preload or descriptor.private_segment_fixed_size:
        raise MachineError("preloaded arguments, or scratch memory")


def _dimensions(launch):
    used = [size * full + rest > 1 for size, full, rest, _ in zip(*launch, strict=True)]
    return 3 if used[2] else 2 if used[1] else 1


def _argument_segment(words, launch):
    segment = b""
    for word in words:
        segment += bytes(-len(segment) % word.nbytes) + word.tobytes()
    implicit = struct.pack(
        "<3I6H40xH", *launch.full_blocks, *launch.shape, *launch.remainder, _dimensions(launch)
    )
    return segment + bytes(-len(segment) % 8) + implicit.ljust(256, b"\0")


def _dispatch_packet(launch):
    grid = (size * full + rest for size, full, rest, _ in zip(*launch, strict=True))
    return struct.pack("<2x4H2x3I40x", _dimensions(launch), *launch.shape, *grid)


def _start(wave, descriptor, pointers, block, threads):
    number, resources = 0, descriptor.compute_pgm_rsrc2
    for name, count in _USER_SGPRS.items():
        if _field(descriptor.kernel_code_properties, f"KERNEL_CODE_PROPERTY_ENABLE_SGPR_{name}"):
            if name in pointers:
                wave.set_scalar(number, count, pointers[name])
            number += count
    number = _field(resources, "COMPUTE_PGM_RSRC2_USER_SGPR_COUNT")
    for axis, index in zip("XYZ", block, strict=True):
        if _field(resources, f"COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_{axis}"):
            wave.set_scalar(number, 1, index)
            number += 1
    wave.set_scalar(EXEC, 2, ones(len(threads)))
    axes = _field(resources, "COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID") + 1
    packed = [sum(id_ << 10 * axis for axis, id_ in enumerate(ids[:axes])) for ids in threads]
    wave.vgprs[0] = where(wave.active, packed + [0] * (wave.size - len(packed)), wave.vgprs[0])
