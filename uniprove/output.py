"""Writing files so that a reader sees all of the new contents or none."""

from __future__ import annotations

import contextlib
import os
import shutil
from pathlib import Path

from uniprove.errors import InputError, Place


def write_file(path: str | os.PathLike[str], contents: str | bytes) -> None:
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
