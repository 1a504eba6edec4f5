"""Finds the GPU translation units of a `compile_commands.json`.

The listed commands are never run. Only options that say how to read the source are passed on to clang.
"""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.clang import SOURCE_SUFFIXES, Compiler, language_flag

_WITH_VALUE = frozenset({"-I", "-D", "-U", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"})
_PASSED_ON = frozenset(
    {"-Xclang", "-mllvm", "-Xcompiler", "-Xlinker", "-Xptxas", "-Xarch_host", "-o", "-MF", "-MT"}
)
_KEPT = re.compile(
    r"""-[IDU].+ | -isystem[^=].* | -std=.+ | -cl-[-\w=.]+ | -O[0-3sz]? | -nogpu(inc|lib)
      | -m(no-)?(wavefrontsize64|cumode) | -mcode-object-version=[0-9]+ | -mcpu=gfx.+
      | --(offload-arch|cuda-gpu-arch|amdgpu-target|gpu-max-threads-per-block)=.+
      | --(rocm-path|rocm-device-lib-path|cuda-path)=.+
      | -f(no-)?(fast-math|gpu-rdc|offload-uniform-block|exceptions|rtti|strict-aliasing|wrapv)
      | -f(un)?signed-char
    """,
    re.VERBOSE,
)
_NVCC_ARCH = re.compile(r"(?:^|arch=)(?:sm|compute)_([0-9]+[af]?)(?:,|$)")
_HIP_COMPILERS = re.compile(r"hipcc(\.\w+)?")


def read_compile_commands(source: Source, base: Compiler) -> list[tuple[str, Compiler]]:
    """Each GPU source file, once, with `base` and the options that the build gives it."""
    try:
        entries = json.loads(source.text)
    except json.JSONDecodeError as error:
        raise InputError(f"it is not JSON: {error.msg}", source.place(error.pos)) from None
    except (RecursionError, ValueError):
        raise InputError("it is nested too deeply or holds too long a number", Place(source.name)) from None
    if not isinstance(entries, list):
        raise InputError("expected a list of compile commands", Place(source.name))
    units: dict[str, Compiler] = {}
    for number, entry in enumerate(entries, 1):
        try:
            folder, file, words = _fields(entry)
        except ValueError as error:
            raise InputError(f"entry {number}: {error}", Place(source.name)) from None
        directory = os.path.join(os.path.dirname(os.path.abspath(source.name)), folder)
        language = language_flag(tuple(words)) or (
            "hip" if _is_hip(words) and not file.endswith(".c") else None
        )
        if language or file.endswith(SOURCE_SUFFIXES):
            flags = (*(("-x", language) if language else ()), *_kept(words[1:]), *base.flags)
            path = os.path.normpath(os.path.join(directory, file))
            units.setdefault(path, replace(base, flags=flags, directory=directory))
    if not units:
        raise InputError("it lists no HIP, CUDA or OpenCL file", Place(source.name))
    return list(units.items())


def _fields(entry: object) -> tuple[str, str, list[str]]:
    if not isinstance(entry, dict):
        raise ValueError("expected an object")
    folder, file, command = entry.get("directory", "."), entry.get("file"), entry.get("command")
    words = entry.get("arguments") or (shlex.split(command) if isinstance(command, str) else None)
    if not (isinstance(folder, str) and isinstance(file, str)):
        raise ValueError("expected `directory` and `file` to be strings")
    if not (words and isinstance(words, list) and all(isinstance(word, str) for word in words)):
        raise ValueError("expected `command` or a list of `arguments`")
    return folder, file, words


def _is_hip(words: list[str]) -> bool:
    """hipcc takes any C++ file for HIP. A launcher such as ccache may come before it."""
    return any(_HIP_COMPILERS.fullmatch(os.path.basename(word)) for word in words[:2])


def _kept(words: list[str]) -> Iterator[str]:
    rest = iter(words)
    for word in rest:
        if word in _PASSED_ON:
            next(rest, None)
        elif word in _WITH_VALUE:
            # clang would read further options from a file that a word starting with `@` names.
            if (value := next(rest, "")) and not value.startswith("@"):
                yield from (word, value)
        elif word.startswith("-isystem="):  # nvcc's spelling
            yield "-isystem" + word.removeprefix("-isystem=")
        elif _KEPT.fullmatch(word):
            yield word
        elif match := _NVCC_ARCH.search(word):
            yield f"--offload-arch=sm_{match[1]}"
