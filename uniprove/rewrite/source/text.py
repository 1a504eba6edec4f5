"""Writes edits into the text of a source file."""

from __future__ import annotations

import codecs
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from uniprove.errors import Place
from uniprove.frontend.source.tokens import code_only

MACRO = "WAVE_UNIFORM"

_ON_AMD = "#if defined(__HIP_DEVICE_COMPILE__) && defined(__AMDGCN__)"
_DEFINITIONS = {
    32: f"""\
// Keeps an integer in a scalar register on AMD GPUs. Every lane of a wave must have the same value.
{_ON_AMD}
#define {MACRO}(...) static_cast<decltype(+(__VA_ARGS__))>(__builtin_amdgcn_readfirstlane(__VA_ARGS__))
#else
#define {MACRO}(...) (__VA_ARGS__)
#endif
""",
    64: f"""\
// Keeps a 64-bit integer in scalar registers on AMD GPUs. Every lane of a wave must have the same value.
{_ON_AMD}
#define {MACRO}_64(...) __extension__({{ \\
    typedef int halves_ __attribute__((ext_vector_type(2))); \\
    halves_ both_ = __builtin_bit_cast(halves_, static_cast<long long>(__VA_ARGS__)); \\
    both_ = halves_{{__builtin_amdgcn_readfirstlane(both_.x), __builtin_amdgcn_readfirstlane(both_.y)}}; \\
    static_cast<decltype(+(__VA_ARGS__))>(__builtin_bit_cast(long long, both_)); }})
#else
#define {MACRO}_64(...) (__VA_ARGS__)
#endif
""",
}
_DIRECTIVE = re.compile(rb"\s*#\s*(\w+)\s*(\w*)")
_LINE_END = re.compile(rb"\r\n|\r|\n")

_Insertion = tuple[int, int, bytes]  # the offset, a rank among those there, and the text


@dataclass(frozen=True, order=True)
class Span:
    """An integer expression in a file."""

    file: str  # a real path
    start: int  # in bytes
    stop: int
    bits: int

    @property
    def macro(self) -> str:
        return MACRO if self.bits == 32 else f"{MACRO}_64"


class SourceText:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._first = len(codecs.BOM_UTF8) * data.startswith(codecs.BOM_UTF8)
        self._code = b" " * self._first + code_only(data[self._first :])
        self._starts = [0, *(match.end() for match in _LINE_END.finditer(data))]
        self._newline = match[0] if (match := _LINE_END.search(data)) else b"\n"

    def offset(self, line: int, column: int) -> int:
        return self._starts[min(line, len(self._starts)) - 1] + column - 1

    def place(self, name: str, offset: int) -> Place:
        line = sum(start <= offset for start in self._starts)
        start = self._starts[line - 1]
        text = _LINE_END.split(self.data[start:], maxsplit=1)[0].decode("utf-8-sig", errors="replace")
        return Place(name, line, offset - start + 1, text)

    def spelling(self, span: Span) -> str:
        return " ".join(self.data[span.start : span.stop].decode(errors="replace").split())

    def can_wrap(self, start: int, stop: int, *, ends_in_macro: bool) -> bool:
        """Whether it is whole as the argument of a macro, and a comment can go above its line."""
        code, line = self._code[start:stop], self._line_start(start)
        takes_arguments = ends_in_macro and self._code[stop:].lstrip().startswith(b"(")
        indent = len(self.data[line:start]) - len(self.data[line:start].lstrip())
        starts_in_code = self._code[line + indent : line + indent + 1].strip() != b""
        is_continued = self.data[:line].rstrip(b"\r\n").endswith(b"\\")
        is_whole = bool(code) and code.count(b"(") == code.count(b")") and b"#" not in code
        return is_whole and starts_in_code and not (takes_arguments or is_continued)

    def probed(self, sites: Mapping[Span, int]) -> bytes:
        return self._with(_around({span: (f"__uniprove_probe({n}, +(", "))") for span, n in sites.items()}))

    def edited(self, spans: Collection[Span], comments: Mapping[Span, str] | None = None) -> bytes:
        """Without `comments`, no line changes its number, so that `__LINE__` does not change the code."""
        insertions = list(_around({span: (f"{span.macro}(", ")") for span in spans}))
        at = self._place_for_macros(spans)
        needed = {span.bits for span in spans if not self._has_macro(span)}
        macros = "\n".join(_DEFINITIONS[bits] for bits in sorted(needed))
        if comments is None:
            macros += f"#line {self.place('', at).line}\n"
        elif macros:
            is_apart = not self.data[self._first : at].strip() or not self._line(at - 1).strip()
            macros = "\n" * (not is_apart) + macros + "\n" * bool(self._line(at).strip())
        insertions.append((at, -(2**62), macros.encode().replace(b"\n", self._newline)))
        lines = dict.fromkeys(
            (self._line_start(span.start), text) for span, text in sorted((comments or {}).items())
        )
        for start, text in lines:
            indent = self._line(start)[: -len(self._line(start).lstrip())]
            insertions.append((start, -(2**61), indent + f"// {text}".encode() + self._newline))
        return self._with(insertions)

    def _has_macro(self, span: Span) -> bool:
        """Whether it is defined whenever the span is read."""
        whole = _DEFINITIONS[span.bits].encode().replace(b"\n", self._newline)
        found = (self.data.find(text, 0, span.start) for text in (whole, f"#define {span.macro}(".encode()))
        around = self._groups_at(span.start)
        return any(at >= 0 and set(self._groups_at(at)) <= set(around) for at in found)

    def _groups_at(self, offset: int) -> list[int]:
        """Where each conditional group that is open there starts."""
        branches: list[int] = []
        for start, stop in pairwise(it for it in self._starts if it <= offset):
            directive = _DIRECTIVE.match(self._code[start:stop])
            word = directive[1] if directive else b""
            if word.startswith((b"el", b"endif")):
                del branches[-1:]
            if word.startswith((b"if", b"el")):
                branches.append(start)
        return branches

    def _place_for_macros(self, spans: Collection[Span]) -> int:
        """After the last `#include` that is read whenever the edits are, or else above the first code."""
        first = min(span.start for span in spans)
        places, around_edits = list[tuple[int, list[int]]](), [self._groups_at(span.start) for span in spans]
        for start, stop in zip(self._starts, [*self._starts[1:], len(self.data)], strict=True):
            directive = _DIRECTIVE.match(self._code[start:stop])
            word = directive[1] if directive else b""
            is_plain = not re.search(rb"/\*|\\\s*$", self.data[start:stop])
            is_heading = word == b"include" or (directive and directive[2] == b"once")
            if is_heading and is_plain and stop <= first:
                places.append((stop, self._groups_at(stop)))
        for offset, groups in reversed(places):
            if all(around[: len(groups)] == groups for around in around_edits):
                return offset
        return self._first

    def _line_start(self, offset: int) -> int:
        return max(self._first, *(start for start in self._starts if start <= offset))

    def _line(self, offset: int) -> bytes:
        return _LINE_END.split(self.data[self._line_start(offset) :], maxsplit=1)[0]

    def _with(self, insertions: Iterable[_Insertion]) -> bytes:
        parts, position = list[bytes](), 0
        for offset, _, text in sorted(insertions):
            parts += self.data[position:offset], text
            position = offset
        return b"".join([*parts, self.data[position:]])


def _around(wrappers: Mapping[Span, tuple[str, str]]) -> Iterable[_Insertion]:
    """Of two that start together, the longer opens first. All that end together close alike."""
    for span, (opening, closing) in wrappers.items():
        yield span.start, -span.stop, opening.encode()
        yield span.stop, -(2**60), closing.encode()
