"""From LLVM IR to the kernels of a linked code object."""

import io
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile
from tinygrad.runtime.autogen.amdgpu_kd import llvm_amdhsa_kernel_descriptor_t as Descriptor

from machine.errors import MachineError
from machine.gpus import Gpu

PROGRAMS = ("opt-22", "llc-22", "ld.lld-22")

# For a baseline: with its usual flags, llc makes some wrong folds by itself.
PLAIN = ("-O1", "-amdgpu-enable-uniform-intrinsic-combine=false")


class Kernel(NamedTuple):
    gpu: Gpu
    image: bytes  # the whole code object, as it lies in memory
    entry: int
    descriptor: Descriptor


def optimise(text, gpu):
    return _run("opt-22", "-O3", "-S", *_target(gpu), stdin=text.encode()).decode()


def compile_module(text, gpu, flags=PLAIN):
    """Each kernel by its name. The flags go to llc."""
    with tempfile.TemporaryDirectory() as folder:
        relocatable, linked = Path(folder, "k.o"), Path(folder, "k.hsaco")
        _run("llc-22", *flags, *_target(gpu), "-filetype=obj", "-o", relocatable, stdin=text.encode())
        _run("ld.lld-22", "-shared", "--no-undefined", "--threads=1", relocatable, "-o", linked)
        return _kernels(ELFFile(io.BytesIO(linked.read_bytes())), gpu)


def _target(gpu):
    return "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={gpu.cpu}", f"-mattr=+wavefrontsize{gpu.wave}"


def _run(*command, stdin=b""):
    done = subprocess.run(command, input=stdin, capture_output=True)
    if done.returncode:
        raise MachineError(f"{command[0]} failed: {done.stderr.decode(errors='replace')[:2000]}")
    return done.stdout


def _kernels(elf, gpu):
    if any(elf.iter_sections("SHT_RELA")):
        raise MachineError("the code object has relocations")
    image = b""
    for segment in elf.iter_segments("PT_LOAD"):
        image = image.ljust(segment["p_vaddr"], b"\0") + segment.data().ljust(segment["p_memsz"], b"\0")
    kernels = {}
    for symbol in elf.get_section_by_name(".dynsym").iter_symbols():
        if symbol.name.endswith(".kd"):
            descriptor = Descriptor.from_buffer_copy(image, symbol["st_value"])
            entry = symbol["st_value"] + descriptor.kernel_code_entry_byte_offset
            kernels[symbol.name.removesuffix(".kd")] = Kernel(gpu, image, entry, descriptor)
    return kernels
