"""The command line that repeats a call of the Python API, for certificates and notes."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from uniprove.options import Effort, Facts


def command_line(
    words: Sequence[str],
    facts: Facts,
    effort: Effort,
    options: Sequence[tuple[str, object]] = (),
    clang_flags: Sequence[str] = (),
) -> str:
    """An option is left out if its value is false, and is a switch if that is True."""
    flags = [
        *options,
        ("--block", facts.block),
        ("--wave", facts.wave),
        ("--mcpu", facts.mcpu),
        *(("--assume", condition) for condition in facts.assume),
        ("--launch", facts.launch_file),
        ("--budget", effort.budget != Effort.budget and effort.budget),
        ("--no-partial-blocks", facts.partial_blocks is False),
    ]
    given = (word for flag, value in flags if value for word in (flag, str(value))[: 1 + (value is not True)])
    return shlex.join(["uniprove", *words, *given, *(["--", *clang_flags] if clang_flags else ())])
