"""Gives a GPU module from IR text or bitcode."""

from __future__ import annotations

import re
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.dumps import last_dump
from uniprove.frontend.files import as_printed, decode, is_bitcode, is_mir
from uniprove.frontend.llvm.module import parse_module
from uniprove.frontend.run_lines import run_line_target
from uniprove.ir.model import Module
from uniprove.ir.targets import USUAL_TRIPLES, Family, family_of
from uniprove.tools import find_tool, run_tool

_TRIPLE_LINE = re.compile(r"^[ \t]*target\s+triple", re.MULTILINE)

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


def load_module(name: str, data: bytes, triple: str | None = None, *, family: Family | None = None) -> Module:
    """From text or bitcode, whatever its name: the IR of `kernel.hip` is still called that.

    A module that states no triple gets `triple`, or that of its RUN line, or the one its contents suggest,
    or the usual one of the `family` of GPU that the user names.
    """
    if is_mir(name, data):
        raise InputError("this is machine IR, where LLVM IR is needed", Place(name))
    source = _disassemble(name, data) if is_bitcode(data) else decode(name, data)
    return read_module(source, triple, family=family)


def read_module(source: Source, triple: str | None = None, *, family: Family | None = None) -> Module:
    """Like `load_module`, for IR that is already text."""
    dump, given = last_dump(as_printed(source)), triple or run_line_target(source).triple
    read = partial(parse_module, dump.source, excerpt=dump.is_excerpt or None)
    module = read(given)
    if module.triple and not (given or module.states_triple):
        module.notes.insert(
            0, f"{source.name} is missing its target triple; its code suggests {module.triple}"
        )
    elif family and not module.triple:
        module = read(USUAL_TRIPLES[family])
    module.notes[:0] = dump.notes
    if not (module.triple or module.functions):
        raise InputError("it holds no LLVM IR functions", Place(source.name))
    if not module.triple:
        line = f'target triple = "{USUAL_TRIPLES["amd"]}"'
        cause = f"nothing shows which GPU this is for; give --mcpu, or add a line such as: {line}"
        raise InputError(cause, Place(source.name))
    if family_of(module.triple) is None:
        stated = _TRIPLE_LINE.search(module.source.text)
        cause = f"the target is {module.triple}, not AMDGPU or NVPTX; pass the device side of the program"
        raise InputError(
            cause, module.source.place(stated.end() - len("triple")) if stated else Place(source.name)
        )
    return module


def load_whole_module(name: str, data: bytes) -> Module:
    """For a command that edits a file, and compiles the result."""
    module = load_module(name, data)
    source = module.source if is_bitcode(data) else decode(name, data)
    if source == module.source and not module.is_excerpt:
        return module
    with suppress(InputError):  # LLVM takes a banner as a comment, and a missing group as empty
        return replace(parse_module(source, module.triple), notes=module.notes)
    cause = "this is a dump or an excerpt, and a patch needs a whole module, as `-S -emit-llvm` writes it"
    raise InputError(cause, Place(name))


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
