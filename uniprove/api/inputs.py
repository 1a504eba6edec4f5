"""From the paths that a caller names to contents that a task can carry."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.files import display_name, read_bytes
from uniprove.options import Facts

# A file, a folder, `-` for standard input, or a text that is already in memory.
Input = str | os.PathLike[str] | Source


@dataclass(frozen=True)
class Content:
    name: str
    data: bytes
    on_disk: bool


def find_files(inputs: Sequence[Input], suffixes: tuple[str, ...]) -> list[str | Source | InputError]:
    """Each folder is replaced by the files under it that have one of the suffixes, in order of name."""
    found: list[str | Source | InputError] = [] if inputs else [InputError("no input was given")]
    for item in inputs:
        if isinstance(item, Source):
            found.append(item)
        elif (path := os.fspath(item)) == "-" or not os.path.isdir(path):
            found.append(path)
        else:
            empty = InputError(f"this folder has no {' or '.join(suffixes)} file", Place(path))
            found += list(_walk(path, suffixes)) or [empty]
    return list(dict.fromkeys(found))


def _walk(folder: str, suffixes: tuple[str, ...]) -> Iterator[str | InputError]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield InputError(f"cannot read it: {error.strerror}", Place(folder))
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path, suffixes)
        elif entry.name.lower().endswith(suffixes):
            yield entry.path


def read(item: Input) -> Content:
    if isinstance(item, Source):
        return Content(item.name, item.text.encode(errors="backslashreplace"), on_disk=False)
    path = os.fspath(item)
    return Content(display_name(path), read_bytes(path), on_disk=path != "-" and os.path.isfile(path))


def read_all(inputs: Sequence[Input], suffixes: tuple[str, ...]) -> list[Content | InputError]:
    return [try_to_read(item) for item in find_files(inputs, suffixes)]


def try_to_read(item: str | Source | InputError) -> Content | InputError:
    try:
        return item if isinstance(item, InputError) else read(item)
    except InputError as error:
        return error


def launch_file(facts: Facts) -> list[Content]:
    """As an input of a certificate."""
    return [read(facts.launch_file)] if facts.launch_file and os.path.isfile(facts.launch_file) else []
