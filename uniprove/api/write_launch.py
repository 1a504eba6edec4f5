"""`analyze --write-launch`: inferred conditions as a launch file, for the user to confirm."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from uniprove.output import Outputs
from uniprove.report.document import clip, count, printable
from uniprove.results import FunctionResult

_HEADER = """\
# Written by `uniprove analyze --write-launch`. Nothing here is known to be true of your launches.
# Keep the conditions that hold for every launch of a kernel, and delete the others. Then pass this with
# `--launch`, along with the facts that were given when it was written.
"""


def add_launch_file(outputs: Outputs, path: str, functions: Sequence[FunctionResult]) -> str:
    """Returns a note on what it did."""
    kernels: dict[str, list[FunctionResult]] = {}
    for function in functions:
        if function.conditional_roots:
            kernels.setdefault(function.name, []).append(function)
    if not kernels:
        return f"no condition was found, so {path} was not written"
    outputs.add(path, _HEADER + "".join(f"{line}\n" for alike in kernels.values() for line in _entry(alike)))
    return f"{path} has conditions for {count(len(kernels), 'kernel')}; confirm them before you use it"


def _entry(alike: Sequence[FunctionResult]) -> Iterator[str]:
    """For the kernels of one name, which may come from several modules."""
    kernel, values = alike[0], dict[str, dict[str, None]]()
    for root in (root for function in alike for root in function.conditional_roots):
        values.setdefault(root.condition.text, {})[root.site.name] = None
    yield ""
    if kernel.demangled != kernel.name:
        yield _comment(kernel.demangled)
    yield f"- kernel: {json.dumps(kernel.name, ensure_ascii=False)}"
    yield "  assume:"
    for text, names in values.items():
        yield f"    - {json.dumps(text)}  {_comment('for ' + ', '.join(names))}"


def _comment(text: str) -> str:
    return f"# {printable(clip(' '.join(text.split()), 200))}"
