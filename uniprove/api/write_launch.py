"""`analyze --write-launch`: inferred conditions as a launch file, for the user to confirm."""

from __future__ import annotations

import glob
from collections.abc import Sequence
from contextlib import suppress

from uniprove.errors import InputError, Source
from uniprove.frontend.demangle import spellings
from uniprove.output import Outputs
from uniprove.report.strings import clip, count, printable
from uniprove.results import FunctionResult

_HEADER = """\
# Written by `uniprove analyze --write-launch`. Nothing here is known to be true of your launches.
# Keep the conditions that hold for every launch of a kernel, and delete the others. Then pass this with
# `--launch`, along with the facts that were given when it was written.
"""


def add_launch_file(outputs: Outputs, path: str, functions: Sequence[FunctionResult]) -> str:
    """Returns a note on what it did."""
    called: dict[str, list[FunctionResult]] = {}
    for function in functions:
        for spelling in spellings(function.name):
            called.setdefault(spelling, []).append(function)
    names = dict.fromkeys(function.name for function in functions if function.conditional_roots)
    # Unescaped, a `*` is exact in the kernel's own module and a wildcard in any other.
    patterns = {name: name if glob.escape(name) in called else glob.escape(name) for name in names}
    entries = [entry for name in names if (entry := _entry(name, patterns[name], called[name]))]
    if not entries:
        return f"no condition was found, so {path} was not written"
    outputs.add(path, _HEADER + "".join(entries))
    return f"{path} has conditions for {count(len(entries), 'kernel')}; confirm them before you use it"


def _entry(name: str, pattern: str, covered: Sequence[FunctionResult]) -> str | None:
    """For the kernels of one name, which may come from several modules. None if it would be misread."""
    from uniprove.frontend.spec.launch_file import read_launch_file

    kernels, values = [it for it in covered if it.name == name], dict[str, dict[str, None]]()
    for kernel in kernels:
        for root in kernel.conditional_roots:
            where = f" in {kernel.file}" if len(kernels) > 1 else ""
            values.setdefault(root.condition.text, {})[root.site.name + where] = None
    notes = [kernels[0].demangled] if kernels[0].demangled != name else []
    if len(covered) > 1:
        notes += ["No pattern tells these apart, so keep only what holds for each:"]
        notes += [f"- {it.demangled} in {it.file}" for it in covered]
    lines = ["", *map(_comment, notes), f"- kernel: {_quoted(pattern)}", "  assume:"]
    lines += [f"    - {_quoted(text)}  {_comment('for ' + ', '.join(values[text]))}" for text in values]
    entry = "".join(f"{line}\n" for line in lines)
    with suppress(InputError):
        [read] = read_launch_file(Source("launch file", entry))
        if read.pattern == pattern and [condition.text for condition in read.conditions] == list(values):
            return entry
    return None


def _quoted(text: str) -> str:
    return '"' + "".join(c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08x}" for c in text) + '"'


def _comment(text: str) -> str:
    return f"# {printable(clip(' '.join(text.split()), 200))}"
