"""Valid C that means something else than it seems to, and is therefore refused."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from uniprove.frontend.c.snippet import Snippet
from uniprove.frontend.c.tokens import ASSIGNMENTS, STEPS, Token

ORDERINGS = frozenset({"<", "<=", ">", ">="})
WITHOUT_COMMA = "write a number without commas, or with `'` as in `1'024`"

_SIZE = r"(?:[1-9][0-9]*u?|warpSize|(?:thread|block|grid)(?:Idx|Dim)\.[xyz])"
_DIVISOR = re.compile(rf" *(//) *{_SIZE}(?: *[-+*%<>=!&]+ *[\w.]+)*")
_LOOSER_THAN_ORDERINGS = frozenset({"==", "!=", "&", "^", "|", "&&", "||", "?", ":", ",", *ASSIGNMENTS})


def outermost(tokens: Sequence[Token]) -> Iterator[Token]:
    """The tokens that no brackets enclose, without the brackets."""
    depth = 0
    for token in tokens:
        step = (token.text in "([{") - (token.text in ")]}")
        depth += step
        if not depth and not step:
            yield token


def is_grouped_number(written: str) -> bool:
    """Whether two literals with a comma between them look like one number, as `1,024` and `0,5` do."""
    return bool(re.fullmatch(r"[0-9]{1,3}(?:,[0-9]+|\s*,\s*[0-9]{3})[uUlL]*", written))


def check_numbers(snippet: Snippet, tokens: Sequence[Token]) -> None:
    in_call = [False]
    for index, (before, token) in enumerate(zip([None, *tokens], tokens, strict=False)):
        if token.text in "([{":
            in_call.append(token.text == "(" and before is not None and before.kind == "name")
        elif token.text in ")]}":
            in_call.pop()
        elif token.text == "," and before and index + 1 < len(tokens):
            after = tokens[index + 1]
            # In `min(n + 1,128)` the number of arguments settles it. Nobody writes 20 as `024` there.
            is_argument = in_call[-1] and not re.match("0[0-9]{2}", after.text)
            if not is_argument and is_grouped_number(snippet.text[before.start : after.end]):
                cause = f"C reads `{before.text},{after.text}` as two values; {WITHOUT_COMMA}"
                raise snippet.error(cause, token.start)


def check_expression(snippet: Snippet, tokens: Sequence[Token]) -> None:
    """Refuse `a, b` written as a list, and Python's `a // 64`."""
    is_complete = any(token.text in ("/", ">>", "==", "!=", *ORDERINGS) for token in tokens)
    if not is_complete and (division := _DIVISOR.fullmatch(snippet.text, tokens[-1].end)):
        cause = "`//` starts a comment in C; divide with `/`, or write the comment as `/* ... */`"
        raise snippet.error(cause, division.start(1))
    commas, conditionals = [], 0
    for token in outermost(tokens):
        conditionals += (token.text == "?") - (token.text == ":")
        if token.text == "," and not conditionals:
            commas.append(token)
    effects = [token for token in tokens if token.text in ASSIGNMENTS or token.text in STEPS]
    if commas and not (effects and effects[0].start < commas[0].start):
        cause = "C's comma discards the value before it; give each expression on its own, or join with `&&`"
        raise snippet.error(cause, commas[0].start)


def check_condition(snippet: Snippet, tokens: Sequence[Token]) -> None:
    """Refuse `i = 0` and `0 < i < n`."""
    outer = list(outermost(tokens))
    if [token.text for token in outer[1:2]] == ["="] and all(token.text != "," for token in outer):
        raise snippet.error("this assigns; to compare, write `==`", outer[1].start)
    ordered = [False]
    for token in tokens:
        if token.text in "([{":
            ordered.append(False)
        elif token.text in ")]}":
            ordered.pop()
        elif token.text in ORDERINGS and ordered[-1]:
            cause = "C compares the 0 or 1 of the first comparison here; write `a < b && b < c`"
            raise snippet.error(cause, token.start)
        elif token.text in ORDERINGS or token.text in _LOOSER_THAN_ORDERINGS:
            ordered[-1] = token.text in ORDERINGS
