"""Writing files: never over the user's own, and so that a reader sees all of the new contents or none."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import stat
from pathlib import Path

from uniprove.errors import InputError, Place

PathName = str | os.PathLike[str]
_Identity = tuple[int, int] | str  # the device and inode of a file that exists, or else its real path

# Source, specs and launch files, which are worth keeping even if this run does not read them.
_WRITTEN_BY_HAND = re.compile(r".*\.(hip|cu|cl|c|cc|cpp|cxx|h|hh|hpp|cuh|ya?ml)|compile_commands\.json")
_OUR_HEADING = re.compile(rb"^(?://|#) Written by `?uniprove\b", re.MULTILINE)
_HEADING_BYTES = 2**16


class Outputs:
    """The files of one run. Each clash is refused when it shows, and until `write` nothing is written."""

    def __init__(self) -> None:
        self._inputs: dict[_Identity, str] = {}
        self._outputs: dict[_Identity, tuple[str, str]] = {}  # the option, and the path that it gave
        self._contents: dict[str, str | bytes] = {}

    def protect(self, *inputs: PathName | None) -> None:
        """`-` is standard input, which may come from a file."""
        for path in (os.fspath(name) for name in inputs if name):
            if identity := _identity("/dev/stdin" if path == "-" else path):
                self._inputs[identity] = "standard input" if path == "-" else path
                self._refuse_if_input(identity)

    def reserve(self, option: str, path: PathName | None, *, replaces_own: bool = False) -> None:
        """With `replaces_own`, it writes source or YAML, and may replace what an earlier run wrote."""
        if path is None or not (identity := _identity(name := os.fspath(path))):
            return
        if other := self._outputs.get(identity):
            raise InputError(f"`{other[0]}` and `{option}` name the same file", Place(name))
        self._outputs[identity] = option, name
        self._refuse_if_input(identity)
        if _is_written_by_hand(name, unless_ours=replaces_own):
            cause = f"`{option}` would replace source, a spec or a launch file"
            raise InputError(f"{cause}; name another file, or remove this one first", Place(name))

    def add(self, path: PathName, contents: str | bytes) -> None:
        """For a path that is reserved."""
        self._contents[os.fspath(path)] = contents

    def write(self) -> None:
        for path, contents in self._contents.items():
            write_file(path, contents)

    def _refuse_if_input(self, identity: _Identity) -> None:
        if identity in self._inputs and identity in self._outputs:
            option, name = self._outputs[identity]
            cause = f"`{option}` would replace {self._inputs[identity]}, which this run reads"
            raise InputError(f"{cause}; name another file", Place(name))


def _identity(path: str) -> _Identity | None:
    """None for a device or a pipe, which is written to and not replaced."""
    try:
        real = os.path.realpath(path)  # as `write_file` does: it passes `missing/../k.hip`
    except ValueError:
        raise InputError(f"{path!r} is not a file name") from None
    for spelling in (path, real):
        with contextlib.suppress(OSError):
            status = os.stat(spelling)
            is_stored = stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
            return (status.st_dev, status.st_ino) if is_stored else None
    return real


def _is_written_by_hand(path: str, *, unless_ours: bool) -> bool:
    real = Path(os.path.realpath(path))
    names = real.name.lower(), os.path.basename(path).lower()
    if not (any(map(_WRITTEN_BY_HAND.fullmatch, names)) and os.path.isfile(real)):
        return False
    try:
        with real.open("rb") as file:
            heading = file.read(_HEADING_BYTES)
    except OSError:
        return True
    return bool(heading) and not (unless_ours and _OUR_HEADING.search(heading))


def write_file(path: PathName, contents: str | bytes) -> None:
    """Replace a file in one step, making its folder if need be. A failure leaves the old file as it was."""
    data = contents if isinstance(contents, bytes) else contents.encode(errors="backslashreplace")
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)  # a device or a pipe must not be replaced by a file
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror or error}", Place(os.fspath(path))) from None


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".uniprove-{os.urandom(8).hex()}.tmp")
    try:
        draft.write_bytes(data)
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
