"""The target that an LLVM test names in its `RUN:` lines. The lines are read, never run."""

from __future__ import annotations

import re
from dataclasses import dataclass

from uniprove.errors import Source

_RUN = re.compile(r"^[ \t]*[;#]+[ \t]*RUN:(.*)$", re.MULTILINE)
_OPTION = re.compile(r"""(?<!\S)--?(mtriple|march|mcpu|mattr)[= ]\s*["']?([-+\w.,:]+)""")


@dataclass(frozen=True)
class RunTarget:
    """Each is "" if it is not named."""

    triple: str = ""
    cpu: str = ""
    features: str = ""


def run_line_target(source: Source) -> RunTarget:
    """The target of the first command that names one."""
    if "RUN:" not in source.text:  # far quicker than the search below
        return RunTarget()
    commands = "\n".join(line.strip() for line in _RUN.findall(source.text)).replace("\\\n", " ")
    for command in commands.splitlines():
        if options := _OPTION.findall(command):
            named = dict(options)
            features = ",".join(value for option, value in options if option == "mattr")
            return RunTarget(named.get("mtriple") or named.get("march", ""), named.get("mcpu", ""), features)
    return RunTarget()
