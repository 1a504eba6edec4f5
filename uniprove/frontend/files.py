"""Reading input files and standard input."""

from __future__ import annotations

import json
import re
import sys

from uniprove.errors import InputError, Place, Source

MAX_FILE_BYTES = 512 * 2**20

_FIRST_DOCUMENT = re.compile(r"(?:[ \t]*(?:#.*|```\w*)?\r?\n)*+---\s")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_FENCED = re.compile(r"(\s*+)```\w*+(.*\n)```\s*+", re.DOTALL)
_GLANCE = 1 << 16
_BITCODE_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")  # bare, and in a wrapper


def read_bytes(path: str) -> bytes:
    """The contents of a file, or of standard input for `-`."""
    try:
        if path != "-":
            with open(path, "rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        elif sys.stdin is None:
            raise InputError("standard input is closed")
        else:
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or error}", Place(display_name(path))) from None
    except ValueError:
        raise InputError(f"{path!r} is not a file name") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(
            f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MiB", Place(display_name(path))
        )
    return data


def display_name(path: str) -> str:
    return "<stdin>" if path == "-" else path


def decode(name: str, data: bytes) -> Source:
    """Text from UTF-8, UTF-16 or UTF-32, which YAML and JSON tell apart alike. Line endings are kept."""
    try:
        source = Source(name, data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError as error:
        place = Place(name, error.object.count(b"\n", 0, error.start) + 1)
        raise InputError(f"it is not {error.encoding.upper()} text; save it as UTF-8", place) from None
    if (offset := source.text.find("\0")) >= 0:
        raise InputError("it is not text: it holds a zero byte", Place(name, source.place(offset).line))
    return source


def as_printed(source: Source) -> Source:
    """Without a terminal's colours or the Markdown fence of a bug report. Its lines keep their numbers."""
    text = _COLOUR.sub("", source.text) if "\x1b" in source.text else source.text
    fenced = _FENCED.fullmatch(text)
    return Source(source.name, fenced[1] + fenced[2] if fenced else text)


def is_mir(name: str, data: bytes) -> bool:
    """Whether it is machine IR: by its name or, as for standard input, by how it starts."""
    start = data[:_GLANCE].decode(json.detect_encoding(data), errors="ignore")
    return name.lower().endswith(".mir") or bool(_FIRST_DOCUMENT.match(start))


def is_bitcode(data: bytes) -> bool:
    return data.startswith(_BITCODE_MAGIC)


def read_source(path: str) -> Source:
    return decode(display_name(path), read_bytes(path))
