"""Edited copies of source files, which clang reads under the names of the originals."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from uniprove.errors import Place
from uniprove.frontend.files import decode, read_bytes


@dataclass(frozen=True, order=True)
class Replacement:
    start: int
    end: int
    text: bytes


class Overlay:
    """The user's files are never written, and no edit moves a line."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._texts: dict[str, bytes] = {}
        self._edited: dict[str, Path] = {}

    def read(self, path: str) -> bytes:
        path = os.path.realpath(path)
        if path not in self._texts:
            self._texts[path] = data = read_bytes(path)
            if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # clang refuses these
                self._write(path, decode(path, data).text.encode())
        return self._texts[path]

    def substitute(self, path: str, text: bytes) -> None:
        self._write(os.path.realpath(path), text)

    def offset(self, place: Place) -> int:
        lines = self.read(place.file).splitlines(keepends=True)
        return sum(map(len, lines[: place.line - 1])) + place.column - 1

    def edit(self, path: str, replacements: Iterable[Replacement]) -> bool:
        """Whether anything changed. Of replacements that overlap, the first and widest is made."""
        old = self.read(path)
        parts, position = [], 0
        for change in sorted(set(replacements), key=lambda change: (change.start, -change.end, change.text)):
            if change.start >= position:
                replaced = old[change.start : change.end]
                line_ends = b"".join(line[len(line.rstrip(b"\r\n")) :] for line in replaced.splitlines(True))
                filler = line_ends or b" " * (len(replaced) - len(change.text))
                parts += [old[position : change.start], change.text, filler]
                position = change.end
        new = b"".join([*parts, old[position:]])
        if new != old:
            self._write(os.path.realpath(path), new)
        return new != old

    def flags(self) -> list[str]:
        pairs = (f"{path};{copy}" for path, copy in self._edited.items())
        return [word for pair in pairs for word in ("-Xclang", "-remap-file", "-Xclang", pair)]

    def _write(self, path: str, text: bytes) -> None:
        self._texts[path] = text
        self._edited.setdefault(path, Path(self._folder, f"{len(self._edited)}.source")).write_bytes(text)
