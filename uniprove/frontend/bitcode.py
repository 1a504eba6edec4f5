"""Turns LLVM bitcode into text."""

from __future__ import annotations

import sys

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.files import decode
from uniprove.tools import find_tool, run_tool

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


def is_bitcode(data: bytes) -> bool:
    return data.startswith(_MAGIC)


def disassemble(name: str, data: bytes) -> Source:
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
