"""Tokens of LLVM text, with their positions."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from uniprove.errors import InputError, Source
from uniprove.frontend.llvm.keywords import KEYWORDS
from uniprove.frontend.llvm.names import canonical

MAX_NESTING = 100
CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
END = ""

# The commonest types of several words are one token each, so that a dictionary can look them up.
# A match includes the space before its token, so the lengths of the matches add up to positions.
_TOKEN = re.compile(
    r"""\s*+(?: [%@][-A-Za-z0-9_$.]++ | [,=()\[\]{}*>]
              | ptr\ addrspace\([0-9]+\) | <[0-9]+\ x\ [a-z0-9_]+> | c"[^"]*+"
              | [-A-Za-z0-9_$.][-+A-Za-z0-9_$.]*+:?+
              | [%@!]?"[^"]*+":? | [+!\#^][-+A-Za-z0-9_$.\\]*+
              | \S )""",
    re.VERBOSE,
)
_PLAIN_COMMENT = re.compile(r"(;[^\r\n]*)")
_STRING_OR_COMMENT = re.compile(r'"[^"]*"|;[^\r\n]*|/\*.*?(?:\*/|(\Z))', re.DOTALL)
_WORD = re.compile(r"[A-Za-z_][\w.]*", re.ASCII)
# Steps over strings, names, numbers, integer types, and the fields and constants of debug information.
_BARE_WORD = re.compile(
    r'(?:\w++: ?!?\w*|[^-+\w"%@!#^$]++|c?"[^"]*+"|(?:[-+%@!#^$\d]|DW_|DI|[usf]0x)[-+\w$.\\]*+|i\d+\b)*+(\w*)'
)
_LOOKAHEAD = 4


def blank_comments(text: str) -> str:
    """The text with spaces in place of its comments, so that all offsets stay as they are."""
    parts = _PLAIN_COMMENT.split(text)  # far quicker, and right unless a string holds a `;`
    if "/*" not in text and not any(code.count('"') % 2 for code in parts[::2]):
        parts[1::2] = [" " * len(comment) for comment in parts[1::2]]
        return "".join(parts)
    return _STRING_OR_COMMENT.sub(lambda m: m[0] if m[0][0] == '"' or m[1] == "" else " " * len(m[0]), text)


@lru_cache(maxsize=4096)
def is_word(token: str) -> bool:
    return _WORD.fullmatch(token) is not None


def has_stray_word(text: str) -> bool:
    return not KEYWORDS.issuperset(filter(None, _BARE_WORD.findall(text)))


class Tokens:
    """A cursor over one stretch of a module. Past the last token it reads `END`."""

    __slots__ = ("_ends", "_written", "at", "is_newer", "items", "noted", "source", "text")

    def __init__(self, source: Source, text: str, start: int, stop: int) -> None:
        self.source = source
        self.is_newer = False  # whether the text comes from an LLVM with more words than are known
        self.noted: dict[str, int] | None = None  # where each unfamiliar word that was let pass first stands
        self.text = text  # without comments
        stretch = text[start:stop].rstrip()
        matches = _TOKEN.findall(stretch)
        self._written: list[str] = [*map(str.lstrip, matches), *[END] * _LOOKAHEAD]
        self._ends = list(accumulate(map(len, matches), initial=start))  # token n ends at entry n + 1
        self._ends += self._ends[-1:] * _LOOKAHEAD
        self.items = self._written
        if '"' in stretch:
            self.items = [canonical(token) if '"' in token else token for token in self.items]
        self.at = 0

    def peek(self, ahead: int = 0) -> str:
        return self.items[self.at + ahead]

    def take(self) -> str:
        token = self.items[self.at]
        if token == END:
            raise self.error("the text ends too early")
        self.at += 1
        return token

    def accept(self, token: str) -> bool:
        if self.items[self.at] == token:
            self.at += 1
            return True
        return False

    def expect(self, token: str) -> None:
        if self.items[self.at] != token:
            raise self.expected(f"'{token}'" if token else "nothing more")
        self.at += 1

    def number(self) -> int:
        token = self.peek()
        if not (token.isascii() and token.isdigit() and len(token) <= 20):
            raise self.expected("a number")
        self.at += 1
        return int(token)

    def string(self) -> str:
        token = self.peek()
        if len(token) < 2 or token[0] != '"' or token[-1] != '"':
            raise self.expected("a string")
        self.at += 1
        return token[1:-1]

    def listed(self, opener: str) -> Iterator[None]:
        """Step through brackets, and stop before each of the items that commas part."""
        self.expect(opener)
        first = self.at
        while not self.accept(CLOSERS[opener]):
            if self.at > first:
                self.expect(",")
            yield

    def after(self, index: int) -> int:
        """The index that follows a token or, if it opens a bracket, the matching one."""
        items = self.items
        if items[index] not in CLOSERS:
            return index + (items[index] != END)
        awaited = []
        for position in range(index, len(items)):
            token = items[position]
            if token in CLOSERS:
                awaited.append(CLOSERS[token])
                if len(awaited) > MAX_NESTING:
                    raise self.too_deep(position)
            elif token == awaited[-1]:
                awaited.pop()
                if not awaited:
                    return position + 1
        raise self.error(f"this '{items[index]}' is never closed", index)

    def after_arguments(self, index: int) -> int:
        """The index that follows a word and its parenthesised arguments, if it has any."""
        return self.after(index + 1) if self.items[index + 1] == "(" else index + 1

    def span(self, start: int, stop: int) -> tuple[int, int]:
        return self._ends[start + 1] - len(self._written[start]), self._ends[stop]

    def written(self, start: int, stop: int) -> str:
        first, last = self.span(start, stop)
        return self.text[first:last]

    def spelled(self, start: int, stop: int) -> str:
        """Tokens as text that does not depend on how they were spaced."""
        parts: list[str] = []
        previous = "("
        for token in self.items[start:stop]:
            joined = previous in CLOSERS or previous == "!" or token in (",", "(", ")", "]", "}", ">", "*")
            parts.append(token if joined else " " + token)
            previous = token
        return "".join(parts)

    def starts_line(self, index: int) -> bool:
        return "\n" in self.text[self._ends[index] : self._ends[index + 1]]

    def error(self, cause: str, index: int | None = None) -> InputError:
        index = self.at if index is None else index
        offset, _ = self.span(index, index)
        return InputError(cause, self.source.place(offset))

    def expected(self, what: str) -> InputError:
        found = self.peek()
        return self.error(f"expected {what}, found '{found[:40]}'" if found else f"expected {what} here")

    def unfamiliar(self, what: str, index: int, *, tolerated: bool = False) -> None:
        """Refuse a word that is not known in its place, or note it if a newer LLVM may have written it."""
        cause = f"'{self.items[index][:40]}' is not a known {what}"
        if self.noted is None or not (self.is_newer or (tolerated and self.items[index] not in KEYWORDS)):
            raise self.error(cause, index)
        self.noted.setdefault(cause, self.span(index, index)[0])

    def check_words(self, start: int, stop: int) -> None:
        """Among tokens whose syntax is not followed."""
        for word in _BARE_WORD.finditer(self.text, *self.span(start, stop)):
            if word[1] and word[1] not in KEYWORDS:
                self.unfamiliar("word", bisect_right(self._ends, word.start(1)) - 1)

    def too_deep(self, index: int | None = None) -> InputError:
        return self.error(f"this is nested more than {MAX_NESTING} levels deep", index)
