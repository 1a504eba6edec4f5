"""Compiles source in the working directory, and reads what its kernels store."""

import importlib.metadata
import re
from pathlib import Path

import pytest

from uniprove.frontend.clang import Compiler, compile_source


def _has_package(name):
    return any(True for _ in importlib.metadata.distributions(name=name))


needs_cuda = pytest.mark.skipif(
    not _has_package("nvidia-cuda-runtime-cu12"), reason="needs NVIDIA's headers: pip install '.[cuda]'"
)
needs_hip = pytest.mark.skipif(
    not Path("/usr/include/hip/hip_runtime.h").exists(),
    reason="needs AMD's headers: apt install libamdhip64-dev rocm-device-libs",
)


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def compiled(name, text, *flags, gpu=None):
    return compile_source(write(name, text), Compiler("clang-22", flags, gpu))


def stored(compilation):
    """The constants that are stored, in order."""
    return re.findall(r"store (?:volatile )?\w+ ([^%\s]\S*), ptr", compilation.ir.text)


def kernels(compilation):
    return re.findall(r"^define .*_kernel void @(\w+)", compilation.ir.text, re.MULTILINE)
