"""The folder that a hunt writes its findings into. No file in it is ever replaced."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from uniprove.api.proofs import slug
from uniprove.errors import InputError, Place
from uniprove.hunting.causes import Cause, Kind
from uniprove.output import PathName, write_file

_SUBFOLDERS: dict[Kind, str] = {"miscompiles": "", "by_own_rules": "own-rules", "crashes": "crashes"}


class FindingFolder:
    def __init__(self, path: PathName) -> None:
        """Makes it now, and not when the first finding has nowhere to go."""
        self._path, place = path, Place(os.fspath(path))
        try:
            os.makedirs(path, exist_ok=True)
        except (OSError, ValueError) as error:
            why = "this is a file" if os.path.isfile(path) else getattr(error, "strerror", error)
            raise InputError(f"`--out` needs a folder: {why}", place) from None
        if not os.access(path, os.W_OK | os.X_OK):
            raise InputError("`--out` needs a folder that can be written to", place)

    def write(self, cause: Cause, passes: str) -> str:
        """Gives the file's path. One that an earlier hunt wrote just so is taken as it is."""
        fold, data = cause.members[0].fold, cause.members[0].reproducer.text.encode(errors="backslashreplace")
        changed = sorted(fold.removed or fold.added, key=lambda name: ("." not in name, name))
        operation = changed[0].split(".", 2)[-1] if changed else "fault"
        stem = f"{slug(fold.pass_name or passes)}.{slug(operation)}.{hashlib.sha256(data).hexdigest()[:6]}"
        endings = chain([""], (f"-{n}" for n in count(2)))
        paths = (Path(self._path, _SUBFOLDERS[cause.kind], f"{stem}{ending}.ll") for ending in endings)
        path = next(it for it in paths if not os.path.lexists(it) or _holds(it, data))
        if not path.exists():
            write_file(path, data)
        return str(path)


def _holds(path: Path, data: bytes) -> bool:
    with suppress(OSError):
        return path.is_file() and path.read_bytes() == data
    return False
