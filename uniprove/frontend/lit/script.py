"""The script of a test: its `RUN:` lines, joined and expanded as lit would."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.lit.features import holds
from uniprove.frontend.opt_catalogue import Catalogue

_DIRECTIVE = re.compile(
    r"(RUN:|DEFINE:|REDEFINE:|REQUIRES:|UNSUPPORTED:|XFAIL:|END\.(?=\s*$))([^\r\n]*)", re.M
)
_DEFINITION = re.compile(r"(%\{[A-Za-z_][-\w:]*\})\s*=(.*)")
_INNERMOST_IF = re.compile(
    r"%if\s((?:(?!%\{).)*)%\{((?:(?!%if\s|%\}).)*)%\}(?:\s*%else\s*%\{((?:(?!%if\s|%\}).)*)%\}|(?!\s*%else))"
)
_MAX_LINE = 100_000  # characters, since definitions can double one another


@dataclass(frozen=True)
class RunLine:
    place: Place
    text: str  # `%s` and `%t` are still in it


@dataclass(frozen=True)
class Skipped:
    place: Place
    reason: str


def run_lines(source: Source, catalogue: Catalogue) -> Iterator[RunLine | Skipped | InputError]:
    directives = list(_directives(source))
    excluded = next(filter(None, (_exclusion(*directive, catalogue) for directive in directives)), "")
    definitions: dict[str, str] = {}
    for keyword, place, text in directives:
        try:
            if text.endswith("\\"):
                raise InputError(f"this line ends in a backslash, but no '{keyword}' line continues it")
            if keyword == "RUN:":
                yield (
                    Skipped(place, excluded)
                    if excluded
                    else RunLine(place, _expanded(text, definitions, catalogue))
                )
            elif keyword in ("DEFINE:", "REDEFINE:"):
                if not (definition := _DEFINITION.fullmatch(text)):
                    raise InputError(f"expected '%{{name}} = value' after '{keyword}'")
                definitions[definition[1]] = definition[2].strip()
        except InputError as error:
            yield InputError(error.cause, place)


def _directives(source: Source) -> Iterator[tuple[str, Place, str]]:
    """lit finds a keyword anywhere in a line, and not just at the start of a comment."""
    held: tuple[str, Place, str] | None = None
    for found in _DIRECTIVE.finditer(source.text):
        keyword, place, text = found[1], source.place(found.start()), found[2].strip()
        if keyword == "END.":
            break
        if held and held[0] == keyword and held[2].endswith("\\"):
            place, text = held[1], f"{held[2][:-1]} {text}"
        elif held:
            yield held
        held = keyword, place, text
    if held:
        yield held


def _exclusion(keyword: str, place: Place, text: str, catalogue: Catalogue) -> str:
    """Why lit would not run the file, or would expect it to fail."""
    if keyword in ("REQUIRES:", "UNSUPPORTED:", "XFAIL:"):
        for condition in filter(None, map(str.strip, text.split(","))):
            try:
                is_met = condition == "*" or holds(condition, catalogue)
            except InputError as error:
                raise InputError(error.cause, place) from None
            if is_met != (keyword == "REQUIRES:"):
                return f"the file says '{keyword} {condition}', which {'holds' if is_met else 'is not met'}"
    return ""


def _expanded(text: str, definitions: dict[str, str], catalogue: Catalogue) -> str:
    # The latest first, so that a definition may use those above it.
    for name, value in reversed(definitions.items()):
        if len(text := text.replace(name, value)) > _MAX_LINE:
            raise InputError(f"this line expands to more than {_MAX_LINE:,} characters")
    while found := _INNERMOST_IF.search(text):
        chosen = found[2] if holds(found[1], catalogue) else found[3] or ""
        text = text[: found.start()] + chosen + text[found.end() :]
    if re.search(r"%if\s", text):
        raise InputError("expected '%if condition %{ ... %}', with perhaps an '%else %{ ... %}'")
    return text
