"""A rough parse of kernel source, to find the statement around an error. clang checks each guess."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from uniprove.frontend.source.tokens import code_only, launch_brackets

_QUALIFIER = re.compile(
    rb"\b__(global|device|host|shared|constant|managed|forceinline|noinline|grid_constant)__\b"
    rb"|\b__(launch_bounds|align|cluster_dims)__\s*\((?:[^()]|\([^()]*\))*\)"
)


@lru_cache(maxsize=16)
def parse(text: bytes) -> Node:
    """The grammar is that of C++, so qualifiers become spaces and `k<<<a, b>>>(c)` becomes `k(a, b)(c)`."""
    code, plain = code_only(text), bytearray(re.sub(rb"\r(?!\n)", b"\n", text))
    for match in _QUALIFIER.finditer(code):
        plain[match.start() : match.end()] = re.sub(rb"\S", b" ", match[0])
    for opening, closing in launch_brackets(code):
        plain[opening.start() : opening.end()] = b"(".ljust(len(opening[0]))
        plain[closing.start() : closing.end()] = b")".rjust(len(closing[0]))
    return Parser(Language(tree_sitter_cpp.language())).parse(bytes(plain)).root_node


def enclosing(text: bytes, offset: int) -> list[Node]:
    """Innermost first."""
    nodes, node = [], parse(text).descendant_for_byte_range(offset, offset + 1)
    while node:
        nodes.append(node)
        node = node.parent
    return nodes


def descendants(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += node.named_children


def declared_names(declaration: Node) -> list[Node]:
    """Of a declaration, a parameter, a function, a class or a macro."""
    found = []
    pending = [*declaration.children_by_field_name("declarator"), *declaration.children_by_field_name("name")]
    while pending:
        node = pending.pop(0)
        if node.type in ("identifier", "field_identifier", "type_identifier"):
            found.append(node)
        elif inner := node.child_by_field_name("declarator") or node.child_by_field_name("name"):
            pending.append(inner)
        else:  # such as a reference, parentheses, or a structured binding
            pending += node.named_children
    return found
