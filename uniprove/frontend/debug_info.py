"""Source positions, from a module's debug information."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from uniprove.errors import InputError, Place
from uniprove.frontend.files import read_source
from uniprove.frontend.llvm.names import unescape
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


class Frame(NamedTuple):
    file: str  # as it is shown
    path: str
    line: int
    column: int
    function: str


def source_place(module: Module, item: Instruction | Function) -> Place | None:
    """Where the user wrote something: for code inlined from a header, the call that led there."""
    return next(source_places(module, item), None)


def source_places(module: Module, item: Instruction | Function) -> Iterator[Place]:
    """Its own place and each call through which it was inlined: first those in the function's own file."""
    written = [frame for frame in frames(module, item) if not _RUNTIME_HEADER.search(frame.path)]
    own = [frame for frame in written if not is_library_header(frame.path)]
    near = (frame for frame in own if frame.path == own[-1].path)
    for frame in dict.fromkeys(frame for frame in (*near, *own, *written) if frame.line):
        yield Place(frame.file, frame.line, frame.column, line_of(frame.path, frame.line))


def own_places(module: Module, item: Instruction) -> list[Place]:
    """Its innermost line that is the user's own, and then each call through which that was inlined."""
    own = (frame for frame in frames(module, item) if frame.line and not is_library_header(frame.path))
    return [Place(it.file, it.line, it.column, line_of(it.path, it.line)) for it in own]


def line_of(path: str, line: int) -> str:
    """As the file has it now. Empty if that cannot be read."""
    lines = _lines(os.path.abspath(path), _modified(path))
    return lines[line - 1] if 0 < line <= len(lines) else ""


@lru_cache(maxsize=4096)
def is_library_header(path: str) -> bool:
    """Whether it comes with the system, the compiler or a toolkit, and so is not the user's to change."""
    return any(
        _RUNTIME_HEADER.search(name) or _INSTALLED.search(name) for name in (path, os.path.realpath(path))
    )


def frames(module: Module, item: Instruction | Function) -> Iterator[Frame]:
    """Its location, and then each one that it is inlined at."""
    reference = item.debug
    for _ in range(_MAX_INLINING):
        location = _node(module, reference)
        if not location:
            return
        holder = location if "file" in location else _node(module, location.get("scope", ""))
        file = _node(module, holder.get("file", ""))
        if name := _string(file.get("filename", "")):
            path = os.path.normpath(os.path.join(_string(file.get("directory", "")), name))
            shown = name if os.path.abspath(name) == path or not os.path.isfile(path) else path
            line, column = (_number(location.get(key, "")) for key in ("line", "column"))
            function = holder if "name" in holder else _node(module, holder.get("scope", ""))
            yield Frame(shown, path, line, column, _string(function.get("name", "")))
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
