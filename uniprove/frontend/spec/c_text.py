"""The C in a YAML value, with its line breaks; or a refusal, where YAML's layout gives it two meanings."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from uniprove.errors import InputError
from uniprove.frontend.c.slips import ORDERINGS, WITHOUT_COMMA, is_grouped_number, outermost
from uniprove.frontend.c.snippet import COMMENTS, Snippet
from uniprove.frontend.c.syntax import Syntax
from uniprove.frontend.c.tokens import Token, tokenize
from uniprove.frontend.spec.documents import Node
from uniprove.frontend.spec.scanner import FOLD

_QUOTES = ("'", '"')
_WRAP_COLUMN = 80  # past which programs that write YAML start a new line
_WORDS = re.compile(r"\w[\w ,']*(?:\.(?: [\w ,']*)?)*")
_NO_STATEMENT = re.compile(r"[\w(#][^;{}]*")
_TESTS = frozenset({*ORDERINGS, "==", "!=", "!", "&"})


def read_statements(node: Node) -> Snippet:
    return _snippet(node, "C statements", statements=True)


def read_expression(node: Node) -> Snippet:
    return _snippet(node, "a C expression")


def read_condition(node: Node, *, is_item: bool = False) -> Snippet:
    snippet = _snippet(node, "a C condition")
    if node.style in _QUOTES:
        return snippet
    place = snippet.place
    if snippet.text.startswith("-") and not is_item and not place.line_text[: place.column - 1].strip(" \t"):
        cure = "start an item with `- ` and no `|`, or put the negation in parentheses"
        raise snippet.error(f"this `-` could start a list item or negate; {cure}")
    if "\n" in snippet.text:
        _refuse_joined_items(snippet)
    return snippet


def read_conditions(node: Node) -> tuple[Snippet, ...]:
    items = node.items()
    snippets = tuple(read_condition(item, is_item=node.is_list) for item in items)
    for left, right in pairwise(items):
        between = node.source.text[left.end : right.start]
        if left.style or right.style or left.alias or right.alias or between.strip(" ") != ",":
            continue
        last, first = re.split(r"\W", left.value)[-1], re.split(r"\W", right.value)[0]
        # `[n < 64, 128 < m]` is two conditions.
        is_whole = between == "," or first == right.value or first.startswith("0")
        if is_whole and is_grouped_number(f"{last}, {first}"):
            raise right.error(f"a comma ends an item inside `[...]`; {WITHOUT_COMMA}")
        if "//" in left.value.rpartition(FOLD)[2]:
            raise right.error("this item is inside a `//` comment; start the comment with `#`")
    return snippets


def _snippet(node: Node, expected: str, *, statements: bool = False) -> Snippet:
    if node.kind != "scalar":
        cure = "if this is C, put it on lines of its own under `|`"
        raise node.error(f"expected {expected}, but YAML reads this as a {node.kind}; {cure}")
    node.text(expected)
    whole, quote = node.source.text, node.style if node.style in _QUOTES else ""
    start = node.start + len(quote)
    if node.style == "|":
        start = node.end - len(whole[whole.index("\n", start) : node.end].lstrip())
    place, end = node.source.place(start), whole.find("\n", node.end)
    written = whole[start - place.column + 1 : end if end >= 0 else None]
    snippet = Snippet(node.value.replace(FOLD, "\n"), place, written, quote)
    return replace(snippet, text=_with_wrapped_comments(node, snippet, statements).strip())


def _with_wrapped_comments(node: Node, lines: Snippet, statements: bool) -> str:
    """A `//` comment ends with its line, unless it was plainly wrapped onto the next."""
    folded = [found for found in COMMENTS.finditer(node.value) if FOLD in (found["line"] or "")]
    if not folded:
        return lines.text
    # Whoever spells out line breaks, or stops just past the column, may rely on YAML to join the other lines.
    raw = node.source.text[node.start : node.end].rstrip()
    spells_breaks = (node.style and re.search(r"\n *\n", raw)) or (node.style == '"' and "\\n" in raw)
    is_long = any("//" in line and len(line) >= _WRAP_COLUMN for line in lines.written.split("\n")[:-1])
    may_be_wrapped = spells_breaks or is_long
    remark = _NO_STATEMENT if spells_breaks and node.style in _QUOTES else _WORDS
    is_c, text = _parses(lines, statements), list(lines.text)
    for comment in folded:
        rest = [line for line in comment[0].split(FOLD)[1:] if not line.startswith("//")]
        if not rest:
            continue
        if (statements or may_be_wrapped) and not is_c and all(map(remark.fullmatch, rest)):
            text[comment.start() : comment.end()] = comment[0].replace(FOLD, " ")
        elif may_be_wrapped:
            cause = "YAML joins the next line to this `//` comment, but C would not"
            raise lines.error(f"{cause}; put the C on lines of its own under `|`", comment.start())
    return "".join(text)


def _parses(snippet: Snippet, statements: bool) -> bool:
    try:
        Syntax(snippet, statements=statements)
    except InputError:
        return False
    return True


def _refuse_joined_items(snippet: Snippet) -> None:
    """A line that starts with `-` subtracts only if one side of it cannot be meant as a condition."""
    tokens = tokenize(snippet)
    outer = set(outermost(tokens))
    parts: list[list[Token]] = [[]]  # divided at each such `-`, and by the logical operators
    dashes: dict[int, Token] = {}
    for before, token in zip([None, *tokens], tokens, strict=False):
        ends_value = before and (before.kind != "symbol" or before.text in ")];")
        starts_line = before and "\n" in snippet.text[before.end : token.start]
        if token in outer and token.text == "-" and ends_value and starts_line:
            dashes[len(parts)] = token
            parts.append([])
        elif token in outer and token.text in ("&&", "||"):
            parts.append([])
        else:
            parts[-1].append(token)
    for index, dash in dashes.items():
        if _may_be_condition(parts[index - 1]) and _may_be_condition(parts[index]):
            cure = "line it up with the other items, or end the line above with the `-`"
            raise snippet.error(f"this `-` could start a list item or subtract; {cure}", dash.start)


def _may_be_condition(tokens: Sequence[Token]) -> bool:
    is_flag = len(tokens) == 1 and (tokens[0].kind == "name" or tokens[0].text in ("true", "false"))
    return is_flag or any(token.text in _TESTS for token in list(outermost(tokens)) or tokens)
