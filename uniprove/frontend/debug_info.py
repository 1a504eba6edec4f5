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
_MAX_INLINING = 1000  # damaged metadata may form a cycle


def source_place(module: Module, item: Instruction | Function) -> Place | None:
    """Where the user wrote something: for code inlined from a runtime header, the call that led there."""
    return next(source_places(module, item), None)


def source_places(module: Module, item: Instruction | Function) -> Iterator[Place]:
    """Its own place, and then each call through which it was inlined."""
    for file, path, line, column in _frames(module, item.debug):
        if line and not _RUNTIME_HEADER.search(path):
            yield Place(file, line, column, line_of(path, line))


def line_of(path: str, line: int) -> str:
    """As the file has it now. Empty if that cannot be read."""
    lines = _lines(os.path.abspath(path), _modified(path))
    return lines[line - 1] if 0 < line <= len(lines) else ""


def runtime_functions(module: Module, instruction: Instruction) -> Iterator[str]:
    """The names of the functions of a runtime header from which it was inlined."""
    reference = instruction.debug
    for _ in range(_MAX_INLINING):
        scope = _node(module, _node(module, reference).get("scope", ""))
        if not scope:
            return
        if _RUNTIME_HEADER.search(_string(_node(module, scope.get("file", "")).get("filename", ""))):
            yield _string(scope.get("name", ""))
        reference = _node(module, reference).get("inlinedAt", "")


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
