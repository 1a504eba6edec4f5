"""What one `opt` says of itself: its options, its passes and how it was built."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache, cached_property

from uniprove.tools import run_tool

# Options are indented by two spaces, and the old-style names of passes by six.
_OPTION = re.compile(r"^  --?([\w.-]+)(\[?)(?:[= ]<([^>\n]*))?", re.MULTILINE)
_LEGACY_PASS = re.compile(r"^      --([\w.-]+) ", re.MULTILINE)
_SECTION = re.compile(r"^(\w[^\n]*):\r?\n((?:  .*\n)*)", re.MULTILINE)
_PASS = re.compile(r"^  ([\w.-]+)", re.MULTILINE)
_ADAPTORS = {
    "Module": "{}",
    "CGSCC": "cgscc({})",
    "Function": "function({})",
    "LoopNest": "function(loop({}))",
    "Loop": "function(loop({}))",
}
_NEED_MEMORY_SSA = ("licm", "lnicm")


class Catalogue:
    """Each question runs the program at most once."""

    def __init__(self, program: str) -> None:
        self.program = program

    @cached_property
    def options(self) -> Mapping[str, frozenset[str]]:
        """The kinds of value that each takes, such as `uint` or `filename`; "" for a switch."""
        kinds: dict[str, frozenset[str]] = {}
        for name, is_optional, kind in _OPTION.findall(self._help):
            kinds[name] = kinds.get(name, frozenset()) | {kind, "" if is_optional else kind}
        return kinds

    @cached_property
    def legacy_passes(self) -> frozenset[str]:
        return frozenset(_LEGACY_PASS.findall(self._help))

    @cached_property
    def analyses(self) -> frozenset[str]:
        return frozenset(name for title, names in self._sections if "analyses" in title for name in names)

    @cached_property
    def passes(self) -> Mapping[str, str]:
        """The unit of IR that each runs on: the largest, if there are several."""
        units: dict[str, str] = {}
        for title, names in self._sections:
            if (unit := title.split()[0]) in _ADAPTORS and "passes" in title:
                units = dict.fromkeys(names, unit) | units
        return units

    def on_module(self, element: str) -> str:
        """One pass, perhaps with `<parameters>`, inside the adaptors that run it on a whole module."""
        name = element.partition("<")[0]
        if name in _NEED_MEMORY_SSA:
            return f"function(loop-mssa({element}))"
        return _ADAPTORS[self.passes.get(name, "Module")].format(element)

    @cached_property
    def version(self) -> str:
        found = re.search(r"LLVM version \S+", self._banner)
        return found[0] if found else "LLVM of an unknown version"

    @cached_property
    def has_assertions(self) -> bool:
        return "with assertions" in self._banner

    @cached_property
    def default_triple(self) -> str:
        found = re.search(r"Default target: (\S+)", self._banner)
        return found[1] if found else ""

    @cached_property
    def _sections(self) -> list[tuple[str, list[str]]]:
        return [(title, _PASS.findall(body)) for title, body in _SECTION.findall(self._ask("--print-passes"))]

    @cached_property
    def _help(self) -> str:
        return self._ask("--help-hidden")

    @cached_property
    def _banner(self) -> str:
        return self._ask("--version")

    def _ask(self, option: str) -> str:
        return run_tool([self.program, option], check=False).stdout.decode(errors="replace")


@cache
def catalogue_of(program: str) -> Catalogue:
    return Catalogue(program)
