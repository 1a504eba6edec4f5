"""The integer expressions of a function, with their spans and types, from clang's syntax tree."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from uniprove.frontend.clang import Compiler, compile_source

Node = dict[str, Any]

_BITS = {"int": 32, "unsigned int": 32, **dict.fromkeys(("long", "long long"), 64)}
_BITS |= dict.fromkeys(("unsigned long", "unsigned long long"), 64)
_KINDS = ("BinaryOperator", "CallExpr", "CXXMemberCallExpr", "ConditionalOperator", "PseudoObjectExpr")
_DEPENDENT = ("<dependent type>", "auto")


@dataclass(frozen=True)
class Position:
    file: str  # a real path
    line: int
    column: int  # in bytes, from 1


@dataclass(frozen=True)
class Expression:
    start: Position
    stop: Position  # just after it
    bits: int  # 0 if it is no `int`, `long` or their kin, and so in some instance of a template
    ends_in_macro: bool


def syntax_trees(path: str, compiler: Compiler, name: str) -> list[Node]:
    """Of the declarations whose qualified name holds `name`. Each location in them has its file and line."""
    dumping = ("-Xclang", "-ast-dump=json", "-Xclang", f"-ast-dump-filter={name}")
    text = compile_source(path, replace(compiler, flags=(*compiler.flags, *dumping))).ir.text
    last: Node = {}

    def complete(node: Node) -> Node:
        if "tokLen" in node:  # clang leaves out what the location before it has said
            if "file" in node:
                node["file"] = os.path.realpath(os.path.join(compiler.directory or "", node["file"]))
            last.update({key: node[key] for key in ("file", "line") if key in node})
            node.update(last)
        return node

    decoder, trees, offset = json.JSONDecoder(object_hook=complete), [], 0
    while (offset := text.find("{", offset)) >= 0:
        tree, offset = decoder.raw_decode(text, offset)
        trees.append(tree)
    return trees


def nodes_of(tree: Node) -> Iterator[Node]:
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        pending += node.get("inner", ())


def span_of(node: Node) -> tuple[Position, Position] | None:
    """None if the text of a macro's argument is at either end."""
    ends = [end.get("expansionLoc", end) for end in node.get("range", {}).values()]
    if len(ends) != 2 or any("file" not in end or end.get("isMacroArgExpansion") for end in ends):
        return None
    first, last = ends
    start = Position(first["file"], first["line"], first["col"])
    return start, Position(last["file"], last["line"], last["col"] + last["tokLen"])


def expressions_in(tree: Node) -> Iterator[Expression]:
    """Those that compute a value. A template gives each of its own once for every instance."""
    for node in nodes_of(tree):
        if node.get("kind") not in _KINDS or node.get("valueCategory") != "prvalue":
            continue
        spelled = node["type"].get("desugaredQualType", node["type"]["qualType"]).removeprefix("const ")
        span = span_of(node)
        if span and span[0].file == span[1].file and spelled not in _DEPENDENT and node.get("opcode") != ",":
            yield Expression(*span, _BITS.get(spelled, 0), "expansionLoc" in node["range"]["end"])
