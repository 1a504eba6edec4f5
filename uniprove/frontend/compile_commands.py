"""Finds the GPU translation units of a `compile_commands.json`. The listed commands are never run."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.clang import SOURCE_SUFFIXES, Compiler, language_flag
from uniprove.frontend.files import as_printed
from uniprove.frontend.source.clang_flags import sort_clang_flags
from uniprove.frontend.source.gpus import is_gpu_flag, named_gpus
from uniprove.frontend.source.nvcc_flags import translate_nvcc_flags
from uniprove.frontend.source.response_files import expand_response_files

_STRING = r'("(?:[^"\\]++|\\.)*+")'
_COMMENT = re.compile(rf"{_STRING}|(?://|#)[^\n]*")
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")
_NO_BREAK = "\N{NO-BREAK SPACE}"
_LAUNCHER = re.compile(r"s?ccache|distcc|icecc|env|time|\w+=.*", re.DOTALL)
_HIP_COMPILER = re.compile(r"hipcc(\.\w+)?")
_NVCC = re.compile(r"nvcc(\.exe|_wrapper)?")
_HOST_COMPILER = re.compile(r"(.+-)?(gcc|g\+\+|cc|gfortran)(-[0-9.]+)?")


@dataclass(frozen=True)
class Entry:
    """How a build compiles one file. Its flags serve the host side as well as each GPU."""

    number: int  # from 1
    path: str
    compiler: Compiler
    dropped: tuple[str, ...]  # the flags that are left out, and not known to be harmless


def read_compile_commands(source: Source, base: Compiler) -> list[Entry | InputError]:
    """Each distinct entry for a GPU source file, with `base` and the flags that the build gives it."""
    try:
        items = json.loads(_as_json(source))
    except json.JSONDecodeError as error:
        raise InputError(f"it is not JSON: {error.msg}", source.place(error.pos)) from None
    except (RecursionError, ValueError):
        raise InputError("it is nested too deeply or holds too long a number", Place(source.name)) from None
    if not isinstance(items, list):
        raise InputError("expected a list of compile commands", Place(source.name))
    found: dict[object, Entry | InputError] = {}
    for number, item in enumerate(items, 1):
        try:
            folder, file, words = _fields(item)
        except ValueError as error:
            raise InputError(f"entry {number}: {error}", Place(source.name)) from None
        directory = os.path.normpath(os.path.join(os.path.dirname(os.path.abspath(source.name)), folder))
        path = os.path.normpath(os.path.join(directory, file))
        try:
            if entry := _entry(number, path, words, replace(base, directory=directory)):
                found.setdefault(replace(entry, number=0), entry)
        except InputError as error:
            cause = f"{error.place}: {error.cause}" if error.place else error.cause
            found[number] = InputError(f"entry {number}: {cause}", Place(source.name))
    if not found:
        raise InputError("it lists no HIP, CUDA or OpenCL file", Place(source.name))
    return list(found.values())


def listed_files(source: Source) -> list[str]:
    """Those of every entry, for the host or for a GPU."""
    base = os.path.dirname(os.path.abspath(source.name))
    try:
        return [
            os.path.normpath(os.path.join(base, *_fields(item)[:2])) for item in json.loads(_as_json(source))
        ]
    except (RecursionError, TypeError, ValueError) as error:
        raise InputError(f"expected a list of compile commands: {error}", Place(source.name)) from None


def _as_json(source: Source) -> str:
    """With spaces for comments, and for the comma that clang's `-MJ` writes after the last entry too."""
    text = as_printed(source).text
    for extra in (_COMMENT, _LAST_COMMA):
        text = extra.sub(lambda found: found[1] or " " * len(found[0]), text)
    return text


def _fields(item: object) -> tuple[str, str, list[str]]:
    if not isinstance(item, dict):
        raise ValueError("expected an object")
    folder, file, command = item.get("directory", "."), item.get("file"), item.get("command")
    if isinstance(command, str) and _NO_BREAK not in f"{folder}{file}":  # it comes with text from a web page
        command = command.replace(_NO_BREAK, " ")
    words = item.get("arguments") or (shlex.split(command) if isinstance(command, str) else None)
    if not (isinstance(folder, str) and isinstance(file, str)):
        raise ValueError("expected `directory` and `file` to be strings")
    if not (words and isinstance(words, list) and all(isinstance(word, str) for word in words)):
        raise ValueError("expected `command` or a list of `arguments`")
    if any("\0" in text for text in (folder, file, *words)):
        raise ValueError("it holds a zero byte")
    try:
        os.fsencode("".join((folder, file, *words)))
    except UnicodeEncodeError:
        raise ValueError("this locale cannot spell it; use a UTF-8 locale") from None
    return folder, file, words


def _entry(number: int, path: str, words: Sequence[str], base: Compiler) -> Entry | None:
    """None for a file of the host alone."""
    directory = base.directory or ""
    launchers = list(takewhile(_is_launcher, words[:-1]))
    program, *arguments = words[len(launchers) :]
    name = os.path.basename(program)
    if _HOST_COMPILER.fullmatch(name) and not (language_flag(arguments) or path.endswith(SOURCE_SUFFIXES)):
        return None  # its response files need not exist
    arguments = list(expand_response_files(arguments, directory))
    inputs = [at for at, word in enumerate(arguments) if _is_same(os.path.join(directory, word), path)]
    # To clang, `-x` is about the files after it.
    language = language_flag(arguments[: inputs[-1]] if inputs else []) or language_flag(arguments)
    if language is None and _HIP_COMPILER.fullmatch(name) and not path.endswith((".c", ".cl")):
        language = "hip"
    if not (language in ("hip", "cuda", "cl") if language else path.lower().endswith(SOURCE_SUFFIXES)):
        return None
    arguments = [word for at, word in enumerate(arguments) if at not in inputs[-1:] and word != "--"]
    is_nvcc = bool(_NVCC.fullmatch(name))
    flags = (translate_nvcc_flags if is_nvcc else sort_clang_flags)(arguments, directory)
    kept = [*(["-x", language] if language else []), *_own_toolkit(program, directory), *flags.kept]
    if named_gpus(base.flags):  # the user's take the place of the build's
        kept = [flag for flag in kept if not is_gpu_flag(flag)]
    dropped = (*(word for word in launchers if "=" in word), *flags.dropped)
    return Entry(number, path, replace(base, flags=(*kept, *base.flags), like_nvcc=is_nvcc), dropped)


def _is_launcher(word: str) -> bool:
    return any(_LAUNCHER.fullmatch(text) for text in (word, os.path.basename(word)))


def _is_same(path: str, other: str) -> bool:
    is_namesake = os.path.basename(path) == os.path.basename(other)
    return is_namesake and os.path.realpath(path) == os.path.realpath(other)


def _own_toolkit(program: str, directory: str) -> list[str]:
    """The build's compiler lies in the toolkit whose headers it uses."""
    root = os.path.dirname(os.path.dirname(os.path.join(directory, program)))
    name = os.path.basename(program)
    if name != program and _NVCC.fullmatch(name) and os.path.isfile(f"{root}/include/cuda_runtime.h"):
        return [f"--cuda-path={root}"]
    if name != program and _HIP_COMPILER.fullmatch(name) and os.path.isdir(f"{root}/include/hip"):
        return [f"--rocm-path={root}"]
    return []
