"""A unified diff that `git apply` takes."""

from __future__ import annotations

import difflib
import os
import re

_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # `splitlines` would also break at a lone carriage return
_NEEDS_QUOTES = re.compile(rb'["\\\x00-\x1f\x7f-\xff]')


def unified_diff(path: str, original: str, patched: str) -> str:
    """It applies in the working directory or, for a file outside that, in the file's own folder."""
    if original == patched:
        return ""
    relative = os.path.relpath(path)
    name = os.path.basename(path) if relative.split(os.sep)[0] == os.pardir else relative
    lines = difflib.unified_diff(
        _LINE.findall(original), _LINE.findall(patched), _quoted(f"a/{name}"), _quoted(f"b/{name}")
    )
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _quoted(name: str) -> str:
    raw = os.fsencode(name)
    if _NEEDS_QUOTES.search(raw):
        return '"' + _NEEDS_QUOTES.sub(lambda match: b"\\%03o" % match[0][0], raw).decode() + '"'
    return f"{name}\t" if " " in name else name
