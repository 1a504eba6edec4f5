"""The ways in which `opt` gives no module."""

from __future__ import annotations

import re

from uniprove.errors import InputError, Source
from uniprove.frontend.opt import Pipeline

HANG = "it does not finish"

_REFUSAL = re.compile(r":\d+:\d+: error: |input module is broken")
_PASS = re.compile(r" crashed \(.*?\) in ([\w-]+)")
# What differs between two inputs that fail for one reason.
_PARTICULAR = re.compile(r"[%@][\w.]+|\bf\d+\b|\b0x[0-9a-f]+\b")


def is_refusal(error: InputError) -> bool:
    """An older `opt` cannot read all that a newer one can, which is no fault."""
    return bool(_REFUSAL.search(error.cause))


def failure_of(error: InputError) -> tuple[str, str]:
    """The pass that was running, if LLVM says so, and the gist of its complaint."""
    heading, *complaint = error.cause.splitlines()
    if "did not finish" in heading:
        return "", HANG
    running = _PASS.search(heading)
    how = re.search(r"crashed \(.*?\)", heading)
    gist = _PARTICULAR.sub("_", complaint[0].strip()) if complaint else f"it {how[0] if how else 'fails'}"
    return running[1] if running else "", gist


def failure_on(source: Source, pipeline: Pipeline) -> tuple[str, str] | None:
    try:
        pipeline.apply(source)
    except InputError as error:
        return None if is_refusal(error) else failure_of(error)
    return None
