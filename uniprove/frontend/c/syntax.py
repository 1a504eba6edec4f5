"""Parsing, by tree-sitter's C++ grammar.

That grammar has no symbol table, so it must guess at `(n) - x * y`, `(uint) -x` or `a < b || c > -1`, and it
guesses wrongly. It is therefore given a skeleton of the text, in which every type is `int` and every value is
`true`. Nothing in a skeleton is ambiguous. Each token has a slot of one width, which leads a node back to it.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from uniprove.errors import InputError
from uniprove.frontend.c.slips import check_condition, check_expression, check_numbers
from uniprove.frontend.c.snippet import Snippet, on_one_line
from uniprove.frontend.c.tokens import ASSIGNMENTS, STEPS, Token, tokenize

_SLOT = 8


class Syntax:
    """A parsed snippet. `root` is an expression in parentheses, or a compound statement."""

    def __init__(self, snippet: Snippet, *, statements: bool = False, condition: bool = False) -> None:
        self.snippet = snippet
        self.tokens = tokenize(snippet)
        if not statements and self.tokens and self.tokens[-1].text == ";":
            self.tokens.pop()
        if not statements and not self.tokens:
            raise snippet.error("expected a C expression")
        check_numbers(snippet, self.tokens)
        if not statements:
            check_expression(snippet, self.tokens)
        if condition:
            check_condition(snippet, self.tokens)
        opening, closing = ("{", "}") if statements else ("{return(", ");}")
        slots = ["void f()", opening, *self._skeleton(), closing]
        tree = cpp_parser().parse("".join(slot.ljust(_SLOT) for slot in slots).encode())
        if tree.root_node.has_error:
            raise self._syntax_error(tree.root_node, "statement" if statements else "expression")
        body = child(tree.root_node.children[0], "body")
        self.root = body if statements else body.named_children[0].named_children[0]

    def span(self, node: Node) -> list[Token]:
        return self.tokens[self._index(node.start_byte) : self._index(node.end_byte - 1) + 1]

    def token(self, node: Node) -> Token:
        """The first token of a node."""
        return self.tokens[self._index(node.start_byte)]

    def text(self, node: Node) -> str:
        last = self.tokens[self._index(node.end_byte - 1)]
        return on_one_line(self.snippet.text[self.token(node).start : last.end])

    def error(self, node: Node, cause: str) -> InputError:
        return self.snippet.error(cause, self.token(node).start)

    def _index(self, byte: int) -> int:
        return min(max(byte // _SLOT - 2, 0), len(self.tokens) - 1)

    def _skeleton(self) -> Iterator[str]:
        depth, declaring_at = 0, None
        for index, token in enumerate(self.tokens):
            before = self.tokens[max(index - 2, 0) : index]
            follows_type = bool(before) and before[-1].kind == "type"
            previous = before[-1].text if before else ""
            following = self.tokens[index + 1].text if index + 1 < len(self.tokens) else ""
            if follows_type and token.text in ("*", "&", "&&"):
                cause = "pointer and reference types are supported only under `args`; keep an index instead"
                raise self.snippet.error(cause, token.start)
            if token.kind == "symbol":
                depth += (token.text in "([{") - (token.text in ")]}")
                declaring_at = None if token.text == ";" else declaring_at
                is_postfix = token.text in STEPS and bool(before) and before[-1].kind == "name"
                yield f"{token.text})" if is_postfix else token.text
            elif token.kind == "type":
                # `sizeof(int) - 1` could be the size of a cast.
                measured = [*(t.text for t in before), following] == ["sizeof", "(", ")"]
                yield "true" if measured else "int"
            elif token.kind == "name" and (follows_type or (previous == "," and depth == declaring_at)):
                declaring_at = depth
                yield "v"
            elif token.kind == "name" and following in STEPS:
                yield "(true"  # or `-i++` would be `(-i)++`
            elif previous == "." and token.kind == "name":
                yield "v"
            else:
                yield "(true)" if following in ASSIGNMENTS else "true"  # the grammar assigns to no literal

    def _syntax_error(self, node: Node, expected: str) -> InputError:
        while not node.is_missing and (inner := next((c for c in node.children if c.has_error), None)):
            node = inner
        if node.is_missing:
            last = self.tokens[self._index(node.start_byte - 1)]
            missing = "a value" if node.is_named else f"`{node.type}`"
            return self.snippet.error(f"expected {missing} after `{last.text}`", last.start)
        token = self.token(node)
        return self.snippet.error(f"this is not a valid C {expected}, at `{token.text}`", token.start)


def child(node: Node, field: str) -> Node:
    """A part that the grammar always gives such a node."""
    found = node.child_by_field_name(field)
    assert found is not None, (node.type, field)
    return found


def without_parentheses(node: Node) -> Node:
    while node.type == "parenthesized_expression":
        node = node.named_children[0]
    return node


@cache
def cpp_parser() -> Parser:
    return Parser(Language(tree_sitter_cpp.language()))
