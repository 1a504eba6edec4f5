"""Source positions, from a module's debug information."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from uniprove.errors import InputError, Place
from uniprove.frontend.files import read_source
from uniprove.frontend.llvm.tokens import unescape
from uniprove.ir.model import Function, Instruction, Module

_FIELD = re.compile(r'(\w+):\s*("[^"]*"|[^,)\s]+)')
_RUNTIME_HEADER = re.compile(
    r"(^|/)(uniprove_\w+\.h$|__clang_\w+\.h$|opencl-c[-\w]*\.h$|include/(hip|crt|c\+\+)/"
    r"|(cuda[-.0-9]*/(.*/)?|nvidia/cu\w+/|targets/\w+-linux/)include/)"
)
_INSTALLED = re.compile(
    r"^/usr/(local/)?(include|lib\w*)/|^/opt/rocm|/lib/clang/[0-9.]+/include/|/(site|dist)-packages/"
)
_MAX_INLINING = 1000  # damaged metadata may form a cycle


def source_place(module: Module, item: Instruction | Function) -> Place | None:
    """Where the user wrote something: for code inlined from a runtime header, the call that led there."""
    for file, path, line, column in _frames(module, item.debug):
        if line and not _RUNTIME_HEADER.search(path):
            lines = _lines(path, _modified(path))
            return Place(file, line, column, lines[line - 1] if line <= len(lines) else "")
    return None


def is_library_header(path: str) -> bool:
    """Whether it comes with the system, the compiler or a toolkit, and so is not the user's to change."""
    return any(
        _RUNTIME_HEADER.search(name) or _INSTALLED.search(name) for name in (path, os.path.realpath(path))
    )


def _frames(module: Module, reference: str) -> Iterator[tuple[str, str, int, int]]:
    """The file's name and path, the line and the column of a location and each one that it is inlined at."""
    for _ in range(_MAX_INLINING):
        location = _node(module, reference)
        if not location:
            return
        holder = location if "file" in location else _node(module, location.get("scope", ""))
        file = _node(module, holder.get("file", ""))
        if name := _string(file.get("filename", "")):
            path = os.path.normpath(os.path.join(_string(file.get("directory", "")), name))
            shown = name if os.path.abspath(name) == path or not os.path.isfile(path) else path
            yield shown, path, _number(location.get("line", "")), _number(location.get("column", ""))
        reference = location.get("inlinedAt", "")


def _node(module: Module, reference: str) -> dict[str, str]:
    return dict(_FIELD.findall(module.metadata.get(reference, reference)))


def _string(quoted: str) -> str:
    return unescape(quoted.strip('"')).decode(errors="replace").replace("\0", "")


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) <= 10 else 0


def _modified(path: str) -> float | None:
    """None unless it is a plain file: reading a pipe or a device might never end."""
    return os.path.getmtime(path) if os.path.isfile(path) else None


@lru_cache(maxsize=64)
def _lines(path: str, modified: float | None) -> list[str]:
    try:
        return re.split(r"\r?\n", read_source(os.path.abspath(path)).text) if modified is not None else []
    except InputError:
        return []
