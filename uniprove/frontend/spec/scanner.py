"""PyYAML's scanner and parser, changed where YAML would take a character of C for its own."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import yaml

# Stands in a scalar's value for a line break that YAML would turn into a space. No YAML file can hold it.
FOLD = "\uffff"

_COMMENT = re.compile(r"#.*")
_FOLDED_BREAK = re.compile(r"^(\S.*)\n(?=\S)", re.MULTILINE)

if TYPE_CHECKING:
    _Loader = Any  # the stubs give the scanner's methods no types
else:
    _Loader = yaml.BaseLoader


class Scanner(_Loader):  # type: ignore[misc]
    """There are no tags and no `?` keys, and an alias arrives as the plain scalar `*name`."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.text = text
        self.taken: list[Any] = []  # the tokens that the parser has used
        self._spaced = "\n".join(map(_spaces_for_inner_tabs, text.split("\n"))) + "\0"
        self._gap: list[str] | None = None  # the white space after a plain scalar's last word

    def comments(self) -> Iterator[tuple[int, str]]:
        """Each `#` comment with its offset. They lie between tokens, or after a `|` or `>`."""
        spans = [(left.end_mark.index, right.start_mark.index) for left, right in pairwise(self.taken)]
        headers = (token.start_mark.index for token in self.taken if getattr(token, "style", "") == "|")
        spans += [(start, self.text.find("\n", start)) for start in headers]
        for start, end in sorted(spans):
            yield from ((found.start(), found[0]) for found in _COMMENT.finditer(self.text, start, end))

    def get_token(self) -> Any:
        self.taken.append(super().get_token())
        return self.taken[-1]

    def peek(self, index: int = 0) -> str:
        offset: int = self.index + index
        return self._spaced[offset]

    def fetch_tag(self) -> None:
        self.fetch_plain()

    def fetch_alias(self) -> None:
        self.fetch_plain()

    def fetch_key(self) -> None:
        self.fetch_plain()

    def fetch_value(self) -> None:
        if self.prefix(2) == "::":
            self.fetch_plain()
        else:
            super().fetch_value()

    def fetch_folded(self) -> None:
        self.fetch_literal()
        self.tokens[-1].value = _FOLDED_BREAK.sub(rf"\1{FOLD}", self.tokens[-1].value)

    def scan_flow_scalar_spaces(self, double: bool, start_mark: yaml.Mark) -> list[str] | None:
        return self._marking_folds(super().scan_flow_scalar_spaces, double, start_mark)

    def scan_plain_spaces(self, indent: int, start_mark: yaml.Mark) -> list[str] | None:
        self._gap = self._marking_folds(super().scan_plain_spaces, indent, start_mark)
        return self._gap

    def _marking_folds(self, scan: Callable[..., list[str] | None], *arguments: object) -> list[str] | None:
        line, chunks = self.line, scan(*arguments)
        return [FOLD] if chunks == [" "] and self.line > line else chunks

    def scan_plain(self) -> yaml.ScalarToken:
        """Goes on past the punctuation of `a ? b : c`, `p[i]` and `min(a, b)`."""
        start = end = self.get_mark()
        chunks: list[str] = []
        seen = Counter[str]()
        self._gap = []
        while self._may_go_on(end):
            piece = super().scan_plain()
            if piece.value:
                chunks.append(piece.value)
                end = piece.end_mark
                seen.update(piece.value.replace("'('", "").replace("')'", ""))
                chunks += self._gap or ()
            if not (self._may_go_on(end) and self._is_c(start.index, seen)):
                break
            chunks.append(self.peek())
            seen[self.peek()] += 1
            self.forward()
            end, self.allow_simple_key = self.get_mark(), False
            chunks += self.scan_plain_spaces(self.indent + 1, start) or ()
        return yaml.ScalarToken("".join(chunks).rstrip(f" \t\n{FOLD}"), True, start, end)

    def _may_go_on(self, end: yaml.Mark) -> bool:
        in_scalar = self.flow_level or self.line == end.line or self.column > self.indent
        return bool(in_scalar) and self._gap is not None  # None: a document ends here

    def _is_c(self, start: int, seen: Counter[str]) -> bool:
        """Whether the character at which YAML ends a plain scalar goes on with the C that is in it."""
        character, before = self.peek(), self.text[max(start, self.index - 1) : self.index]
        if character == ":":
            if ":" in (before, self.peek(1)):
                return True
            question = self.text.rfind("?", start, self.index)
            # On a later line, `word:` is a key that is indented too far.
            return question >= 0 and (before.isspace() or self.text.find("\n", question, self.index) < 0)
        in_brackets = seen["["] > seen["]"]
        if character == ",":
            return in_brackets or seen["("] > seen[")"]
        return character in "?[" or (character == "]" and in_brackets)


def _spaces_for_inner_tabs(line: str) -> str:
    """YAML allows a tab between words, but PyYAML does not. One in the indentation stays an error."""
    words = line.lstrip(" \t")
    return line[: len(line) - len(words)] + words.replace("\t", " ")
