"""Gives a GPU module from IR text or bitcode."""

from __future__ import annotations

import re
import sys

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.files import decode, is_mir
from uniprove.frontend.llvm import parse_module
from uniprove.frontend.run_lines import run_line_target
from uniprove.ir.model import Module
from uniprove.ir.targets import family_of
from uniprove.tools import find_tool, run_tool

_TRIPLE_LINE = re.compile(r"^[ \t]*target\s+triple", re.MULTILINE)

_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")  # bare, and in a wrapper

# LLVM may abort on damaged bitcode, so llvmlite runs in a process of its own.
_DISASSEMBLER = """
import sys
from llvmlite import binding
try:
    text = str(binding.parse_bitcode(sys.stdin.buffer.read()))
except RuntimeError as error:
    sys.exit(str(error))
sys.stdout.buffer.write(text.encode())
"""


def load_module(name: str, data: bytes, triple: str | None = None) -> Module:
    """From text or bitcode, whatever its name: the IR of `kernel.hip` is still called that.

    A module that states no triple gets `triple`, or that of its RUN line, or the one its contents suggest.
    """
    if is_mir(name, data):
        raise InputError("this is machine IR, where LLVM IR is needed", Place(name))
    return read_module(_disassemble(name, data) if is_bitcode(data) else decode(name, data), triple)


def read_module(source: Source, triple: str | None = None) -> Module:
    """Like `load_module`, for IR that is already text."""
    module = parse_module(source, triple or run_line_target(source).triple)
    if not (module.triple or module.functions):
        raise InputError("it holds no LLVM IR functions", Place(source.name))
    if not module.triple:
        cause = 'nothing shows which GPU this is for; add a line such as: target triple = "amdgcn-amd-amdhsa"'
        raise InputError(cause, Place(source.name))
    if family_of(module.triple) is None:
        line = _TRIPLE_LINE.search(source.text)
        cause = f"the target is {module.triple}, not AMDGPU or NVPTX; pass the device side of the program"
        raise InputError(cause, source.place(line.end() - len("triple")) if line else Place(source.name))
    return module


def is_bitcode(data: bytes) -> bool:
    return data.startswith(_MAGIC)


def _disassemble(name: str, data: bytes) -> Source:
    """With the bundled LLVM or, if that fails, with an installed `llvm-dis`, which may be newer."""
    try:
        return decode(name, run_tool([sys.executable, "-P", "-c", _DISASSEMBLER], data).stdout)
    except InputError as error:
        complaint = error.cause.splitlines()[-1].strip()
    if installed := find_tool("llvm-dis"):
        output = run_tool([installed, "-o", "-"], data, place=Place(name), check=False)
        if not output.status:
            return decode(name, output.stdout)
    advice = "if a newer LLVM wrote it, put that LLVM's llvm-dis on PATH or pass the IR as text"
    raise InputError(f"cannot read this bitcode ({complaint}); {advice}", Place(name))
