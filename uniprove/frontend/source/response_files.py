"""Reads the files in which a build keeps further flags."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable, Iterator

from uniprove.errors import InputError, Place
from uniprove.frontend.files import read_source

_NVCC_OPTIONS = ("--options-file", "-optf")


def expand_response_files(
    words: Iterable[str], directory: str, enclosing: tuple[str, ...] = ()
) -> Iterator[str]:
    """With the words of each `@FILE` and `--options-file FILE,...` in its place."""
    rest = iter(words)
    for word in rest:
        option, equals, joined = word.partition("=")
        if word.startswith("@"):
            names = [word[1:]]
        elif option in _NVCC_OPTIONS:
            names = (joined if equals else next(rest, "")).split(",")
        else:
            yield word
            continue
        for name in names:
            path = os.path.normpath(os.path.join(directory, name))
            if os.path.realpath(path) in enclosing:
                raise InputError("this response file includes itself", Place(path))
            yield from expand_response_files(_words(path), directory, (*enclosing, os.path.realpath(path)))


def _words(path: str) -> list[str]:
    if not os.path.isfile(path):
        raise InputError("there is no such response file; configure the build again", Place(path))
    text = read_source(path).text.replace("\\\r\n", "").replace("\\\n", "")
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InputError(f"cannot split this response file: {str(error).lower()}", Place(path)) from None
