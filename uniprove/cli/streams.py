"""Standard output and standard error, either of which may be closed or full."""

from __future__ import annotations

import argparse
import contextlib
import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, TextIO

import uniprove
from uniprove.errors import InputError

if TYPE_CHECKING:
    from uniprove.report.model import Report

_CHUNK = 1 << 16  # characters


def emit(report: Report[object], arguments: argparse.Namespace, *, aside: bool = False) -> int:
    """Print a report as the options ask, and return its exit code. `aside` is on standard error."""
    from uniprove.report.strings import printable

    colour = not aside and bool(sys.stdout and sys.stdout.isatty())
    colour &= not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    write = _write_aside if aside else write_out
    try:
        write(uniprove.render(report, arguments.format, stats=arguments.stats, colour=colour))
    finally:  # last, where a person sees them
        _write_aside("".join(f"note: {printable(note)}\n" for note in report.notes))
        write_errors(report.errors)
    return report.exit_code


def write_out(text: str, errors: str = "backslashreplace") -> None:
    try:
        _write(sys.stdout, text, errors)
    except BrokenPipeError:
        pass  # the reader has seen all that it wants
    except OSError as error:
        raise InputError(f"cannot write the output: {error.strerror}") from None


def _write_aside(text: str) -> None:
    with contextlib.suppress(OSError):  # there is nowhere left to complain
        _write(sys.stderr, text)


def write_errors(errors: Iterable[InputError]) -> None:
    from uniprove.report.diagnostics import format_error

    _write_aside("".join(f"{format_error(error)}\n" for error in errors))


def _write(stream: TextIO | None, text: str, errors: str = "backslashreplace") -> None:
    """As UTF-8 in any locale, and with the text's own line endings."""
    if stream is None:
        return
    try:
        for start in range(0, len(text), _CHUNK):  # a second copy of a long report costs more than writing it
            stream.buffer.write(text[start : start + _CHUNK].encode(errors=errors))
        stream.flush()
    except OSError:
        # Python flushes again on its way out, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
