"""Gives a GPU module from IR text or bitcode."""

from __future__ import annotations

import re

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.bitcode import disassemble, is_bitcode
from uniprove.frontend.files import decode
from uniprove.frontend.llvm import parse_module
from uniprove.frontend.run_lines import run_line_target
from uniprove.ir.model import Module
from uniprove.ir.targets import family_of

_TRIPLE_LINE = re.compile(r"^[ \t]*target\s+triple", re.MULTILINE)


def load_module(name: str, data: bytes, triple: str | None = None) -> Module:
    """From text or bitcode, whatever its name: the IR of `kernel.hip` is still called that.

    A module that states no triple gets `triple`, or that of its RUN line, or the one its contents suggest.
    """
    return read_module(disassemble(name, data) if is_bitcode(data) else decode(name, data), triple)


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
