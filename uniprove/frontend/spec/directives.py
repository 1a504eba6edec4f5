"""Preprocessor lines that YAML drops as comments, though they would change what the C means."""

from __future__ import annotations

import re
from collections.abc import Iterable, Set

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.c.builtins import AXES, VARIABLE_NAMES
from uniprove.frontend.c.snippet import COMMENTS
from uniprove.frontend.c.tokens import is_free_name

# `# if n > 0` and `# else` are English too, so they count only without the space.
_CONDITIONAL = re.compile(r"#(?:(?:el)?if\b(.+)|else|\s*(?:el)?ifn?def\s+\w+)")
_MACRO = re.compile(r"#(?P<space>\s*)(?:define|undef)\s+(?P<name>\w+)(?P<body>.*)")


def refuse_directives(source: Source, comments: Iterable[tuple[int, str]], words: Set[str]) -> None:
    """`words` are those of the rest of the file: a macro of another name changes nothing."""
    known = {*words, *VARIABLE_NAMES, *AXES}
    for offset, comment in comments:
        line, place = COMMENTS.sub(" ", comment).strip(), source.place(offset)
        if macro := _MACRO.fullmatch(line):
            matters = macro["name"] in words and not _is_remark(macro, place, known)
        elif conditional := _CONDITIONAL.fullmatch(line):
            matters = place.line_text.lstrip() == comment and not _has_prose(conditional[1] or "")
        else:
            matters = line[1:].strip() == "endif"
        if matters:
            cause = "YAML drops this line as a comment, and preprocessor lines are not supported"
            cure = "write a macro as a `const` variable, or start a real comment with `##`"
            raise InputError(f"{cause}; {cure}", place)


def _is_remark(macro: re.Match[str], place: Place, known: Set[str]) -> bool:
    body = macro["body"].strip()
    if place.column == 1 and body.isdigit() and macro["name"] not in VARIABLE_NAMES:
        return True  # it records where a constant that the spec declares comes from
    is_value = re.match(r"[-\w(]", body) and all(name in known for name in re.findall(r"\b[^\W\d]\w*", body))
    return _has_prose(body) or bool(macro["space"] and not is_value)


def _has_prose(text: str) -> bool:
    """Two names in a row are not C."""
    pairs = re.findall(r"\b(\w+)\s+(?=(\w+))", text)
    return any(is_free_name(a) and is_free_name(b) and a != "defined" for a, b in pairs)
