"""A piece of C text that knows where each of its characters was written."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import islice

from uniprove.errors import InputError, Place, Source

# YAML changes only the white space of a scalar, and its escapes. So the n-th visible character of the text
# is the n-th match of group 1 in what was written.
_VISIBLE = {
    "": re.compile(r"(\S)"),
    "'": re.compile(r"(''|\S)"),
    '"': re.compile(r"\\[nrtvfNLP_\s]|(\\x..|\\u.{4}|\\U.{8}|\\.|\S)"),
}

# As compilers read them: a bare CR ends a line, and a `\` joins two lines even if spaces follow it.
SPLICE = r"\\[ \t]*(?:\r\n?|\n)"
LINE_COMMENT = rf"//(?:{SPLICE}|[^\r\n])*"
COMMENTS = re.compile(rf"(?P<block>/\*[\s\S]*?(?:\*/|\Z))|(?P<line>{LINE_COMMENT})|{SPLICE}")


@dataclass(frozen=True)
class Snippet:
    text: str
    place: Place  # where the text starts
    written: str = ""  # the whole lines that hold it, if they are known
    quote: str = ""  # the YAML quote around it

    @staticmethod
    def at(text: str, place: Place | None) -> Snippet:
        """Text that starts at `place` or, with no place, was given as an option."""
        if place is None:
            return Snippet(text, Source("<assume>", text).place(0), text)
        on_its_line = place.column and place.line_text.startswith(text, place.column - 1)
        return Snippet(text, place, place.line_text if on_its_line else "")

    @property
    def one_line(self) -> str:
        return on_one_line(self.text)

    def place_of(self, offset: int) -> Place:
        if not self.written:
            return self.place
        before = len("".join(self.text[:offset].split()))
        matches = _VISIBLE[self.quote].finditer(self.written, self.place.column - 1)
        visible = list(islice((match for match in matches if match[1]), before + 1))
        if not visible:
            return self.place
        found = visible[-1].start() if len(visible) > before else visible[-1].end()
        place = Source(self.place.file, self.written).place(found)
        return replace(place, line=place.line + self.place.line - 1)

    def error(self, cause: str, offset: int = 0) -> InputError:
        return InputError(cause, self.place_of(offset))


def on_one_line(text: str) -> str:
    """The same C, so without the `//` comments that would swallow what follows them."""
    return " ".join(COMMENTS.sub(lambda found: found["block"] or " ", text).split())


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message that names the nearest known word, or nothing if none is near."""
    by_lower_case = {name.lower(): name for name in sorted(known)}
    near = get_close_matches(word.lower()[:100], by_lower_case, n=1, cutoff=0.65)
    return f"; did you mean `{by_lower_case[near[0]]}`?" if near else ""
