"""The ways in which `opt` gives no module."""

from __future__ import annotations

import re

from uniprove.errors import InputError, Source
from uniprove.frontend.opt import Pipeline

HANG = "it does not finish"

_EXCUSES = {
    r":\d+:\d+: error: |input module is broken": "opt cannot read them",  # as an older one may not
    "did not reach a fixpoint": "instcombine asks for a fixpoint; name it as instcombine<no-verify-fixpoint>",
}
_PASS = re.compile(r" crashed \(.*?\) in ([\w-]+)")
# What differs between two inputs that fail for one reason.
_PARTICULAR = re.compile(r"[%@][\w.]+|\bf\d+\b|\b0x[0-9a-f]+\b")


def excuse_for(error: InputError) -> str:
    """Why it is no fault of `opt`, if it is not."""
    return next((excuse for pattern, excuse in _EXCUSES.items() if re.search(pattern, error.cause)), "")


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
        return None if excuse_for(error) else failure_of(error)
    return None
