"""Cuts a log of LLVM's passes, such as `-print-after-all` writes, down to the last dump of each function."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from uniprove.errors import InputError, Source

_BANNER = re.compile(
    r"^[ \t]*(?:[;#][ \t]*)?\*\*\* IR (?:Dump|Pass|Deleted|for) [^\n]*?\*\*\*:?"
    r"(?:\s+\((?:loop|function|scc): [^\n]*\))?",
    re.MULTILINE,
)
_MODULE_ID = re.compile(r"^; ModuleID = ", re.MULTILINE)
_HEAD_OF_A_MODULE = re.compile(r"^(?:; ModuleID|source_filename|target triple) = ", re.MULTILINE)
_FUNCTION = re.compile(
    r"""^[ \t]*(?: (define) | declare ) \ [^@\n]*+ (@(?:"[^"\n]*"|[-\w$.]+))
        (?(1) (?:[^\n]*\}[ \t\r]*$ | .*?^[ \t]*\}) | [^\n]*)""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
# No pass changes these. Metadata and groups are numbered afresh in each dump, and globals may change unseen.
_LASTING = re.compile(r'^(?:target \w+|%(?:"[^"\n]*"|[-\w$.]+)) = [^\n]*', re.MULTILINE)
_LINE_OF_IR = re.compile(
    r"^[ \t]*(?:[@%!$]\S+ = |; RUN:|(?:target|source_filename|define|declare|attributes) )", re.M
)
_NUMBERED = re.compile(r"^(?:attributes #|!)[0-9]+ = ", re.MULTILINE)
_CHATTER = re.compile(r"^(?:Printing <null> Function|[0-9]+ warnings? generated)[^\n]*", re.MULTILINE)
_DIFF = re.compile(r"^[-+]", re.MULTILINE)
_PARTIAL = {
    re.compile(r"^# Machine code for function", re.MULTILINE): (
        "machine code without its arguments; `llc -stop-after=PASS` writes the machine IR that uniprove reads"
    ),
    re.compile(r"^ +(?:br|ret|switch|unreachable)\b", re.MULTILINE): (
        "a loop or a region without its function; print it with -print-module-scope"
    ),
}

_Span = tuple[int, int]


@dataclass(frozen=True)
class Dump:
    """What is left of a log. Its lines have the numbers that they had there."""

    source: Source
    is_excerpt: bool = False
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Section:
    banner: _Span
    stop: int
    functions: list[re.Match[str]]
    is_module: bool
    partial: str  # what it shows, if that cannot be read

    @property
    def span(self) -> _Span:
        return self.banner[1], self.stop

    @property
    def defined(self) -> set[str]:
        return {function[2] for function in self.functions if function[1]}


def last_dump(source: Source) -> Dump:
    """Text that has no banner stays as it is."""
    text = source.text
    if "*** IR " not in text or not _BANNER.search(text):
        return Dump(source)
    sections = _sections(source)
    readable = [section for section in sections if not section.partial]
    showing = [section for section in readable if section.defined]
    if not showing:
        raise _nothing_shown(source, sections)
    first = max((n for n, section in enumerate(readable) if section.is_module), default=0)
    kept, is_whole = _kept(text, readable[first:])
    left = Source(source.name, _CHATTER.sub("", _only(text, kept)))
    return Dump(left, not is_whole, tuple(_notes(source, sections, showing)))


def _sections(source: Source) -> list[_Section]:
    text, sections = source.text, []
    banners = [banner.span() for banner in _BANNER.finditer(text)]
    modules = [(head.start(), head.start()) for head in _MODULE_ID.finditer(text)]  # `-S` prints one, too
    for banner, (stop, _) in pairwise([*sorted({(0, 0), *banners, *modules}), (len(text), 0)]):
        start, functions = banner[1], list(_FUNCTION.finditer(text, banner[1], stop))
        if start and not functions and _DIFF.search(text, start, stop):
            cause = "this dump is a diff, which lacks the function's header; use -print-changed or =quiet"
            raise InputError(cause, source.place(banner[0]))
        partial = (
            "" if functions else next((v for k, v in _PARTIAL.items() if k.search(text, start, stop)), "")
        )
        if functions or partial or _LINE_OF_IR.search(text, start, stop):
            is_module = bool(functions and _HEAD_OF_A_MODULE.search(text, start, stop))
            sections.append(_Section(banner, stop, functions, is_module, partial))
    return sections


def _kept(text: str, sections: list[_Section]) -> tuple[list[_Span], bool]:
    """The stretches to read, of sections among which only the first may be a module; and if that is whole."""
    last: dict[str, re.Match[str]] = {}
    for function in (function for section in sections for function in section.functions):
        if function[1] or function[2] not in last:
            last[function[2]] = function
    kept, is_whole = list[_Span](), sections[0].is_module
    for section in sections:
        (start, stop), stale = section.span, [it for it in section.functions if last[it[2]] is not it]
        # A later function's `#0` and `!0` are not this module's, even if it stands for none of those here.
        is_followed = section.is_module and any(it.defined for it in sections[1:])
        if section.is_module and (stale or (is_followed and _NUMBERED.search(text, start, stop))):
            kept += (line.span() for line in _LASTING.finditer(text, start, stop))
            kept += (it.span() for it in section.functions if it[1] and last[it[2]] is it)
            is_whole = False
        else:
            edges = [start, *(edge for function in stale for edge in function.span()), stop]
            kept += zip(edges[::2], edges[1::2], strict=True)
    return sorted(kept), is_whole


def _only(text: str, spans: list[_Span]) -> str:
    parts, position = list[str](), 0
    for start, stop in spans:
        parts += "\n" * text.count("\n", position, start), text[start:stop]
        position = stop
    return "".join(parts)


def _notes(source: Source, sections: list[_Section], showing: list[_Section]) -> list[str]:
    notes, last = [], showing[-1]
    if sum(len(section.defined) for section in showing) > len(set().union(*(it.defined for it in showing))):
        line = source.place(last.banner[0]).line
        notes.append(
            f"{source.name} holds {len(showing)} dumps; each function is read from the last that shows it, "
            f"up to the one at line {line}"
        )
    if unread := next((it for it in sections if it.partial and it.stop > last.stop), None):
        notes.append(
            f"{source.place(unread.banner[0])}: this later dump is not read, as it shows {unread.partial}"
        )
    return notes


def _nothing_shown(source: Source, sections: list[_Section]) -> InputError:
    for section in sections:
        if section.partial:
            return InputError(f"this dump shows {section.partial}", source.place(section.banner[0]))
    return InputError("no dump in it shows a whole function", source.place(0))
