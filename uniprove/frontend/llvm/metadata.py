"""The content of metadata nodes, spelled so that it does not depend on their numbers."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Container, Mapping

from uniprove.frontend.llvm.omissions import Kind, Omissions
from uniprove.frontend.llvm.tokens import CLOSERS, Tokens

_STRING = r'"[^"]*"'
_REFERENCE = re.compile(rf"{_STRING}|![0-9]+")
_PUNCTUATION = re.compile(rf"{_STRING}|[,()\[\]{{}}<>]")
_NODE = re.compile(r'![0-9]+|!".*"|!|!(?:Generic)?DI\w+', re.DOTALL)  # how one starts
_WHOLE_NODE = re.compile(r"(?:distinct\s+)?!(?: ?\{.*\}|\w+\s*\(.*\))", re.DOTALL)
_OPERAND = re.compile(  # exact for integers, since they alone state facts
    r'null|!"[^"]*"|!(\{.*\}|\w+\(.*\))|i\d+ (-?\d+|[us]0x\w+|true|false|undef|poison|zeroinitializer)'
    r"|(half|b?float|double|\w*fp\d+) [^\s!]+|([\w ]+[*(]|ptr |[<\[{%])[^!]*[^*!]"
)
_ALWAYS_EMPTY = frozenset({"!noundef", "!nonnull", "!invariant.load", "!amdgpu.uniform", "!amdgpu.noclobber"})
_MAX_CONTENT = 200  # characters; a graph with more is given by its digest


def fields(node: str) -> list[str]:
    """The operands of a tuple such as `!{i32 1, !"name"}`; none for another kind of node."""
    if not (node := node.removeprefix("distinct").strip()).startswith(("!{", "! {")):
        return []
    inner, found, start, depth = node.partition("{")[2][:-1] + ",", [], 0, 0
    for mark in _PUNCTUATION.finditer(inner):
        depth += (mark[0] in CLOSERS) - (mark[0] in CLOSERS.values())
        if mark[0] == "," and not depth:
            found.append(" ".join(inner[start : mark.start()].split()))
            start = mark.end()
    return [] if inner.strip() == "," else found + [inner[start:]] * (start < len(inner))


def node_fault(node: str, defined: Container[str]) -> str:
    for operand in (it for it in fields(node) if it not in defined and not _OPERAND.fullmatch(it)):
        return f"has the operand '{operand[:40]}', which is neither a value nor a node that is defined"
    return "" if _WHOLE_NODE.fullmatch(node) else "is not a complete node"


class MetadataReader:
    def __init__(self, nodes: Mapping[str, str], omissions: Omissions) -> None:
        self._nodes, self._omissions = nodes, omissions
        self._contents: dict[tuple[str, bool], str] = {}
        self._twins: dict[str, dict[str, int]] = {}  # numbers for the scopes that are spelled alike

    def kind(self, tokens: Tokens) -> str:
        if tokens.peek()[:1] != "!" or tokens.peek()[1:2] in '"0123456789':
            raise tokens.expected("a kind of metadata")
        return tokens.take()

    def reference(self, tokens: Tokens) -> str:
        """Step over `!12`, `!{...}`, `!"text"` or `!DIExpression(...)`, and give it as written."""
        start, token = tokens.at, tokens.peek()
        if not _NODE.fullmatch(token) or (token == "!" and tokens.peek(1) != "{"):
            raise tokens.expected("metadata")
        tokens.at = tokens.after(start + 1) if token == "!" else tokens.after_arguments(start)
        tokens.check_words(start + 1, tokens.at)
        return tokens.written(start, tokens.at)

    def attached(self, tokens: Tokens, kind: str) -> dict[str, str]:
        """Step over the node of an attachment, and give the attributes that it amounts to."""
        reference = tokens.peek()
        if not self._is_left_out(reference, tokens):
            return {kind: self.content(tokens, has_scopes=kind in ("!alias.scope", "!noalias"))}
        stand_in = self._omissions.stand_in(tokens.take())
        if kind in _ALWAYS_EMPTY:
            return {kind: ""}
        # Nothing understands this attribute. `!fpmath` is no promise that can be done without, but a licence.
        return {f"the missing {kind}": stand_in} | ({kind: stand_in} if kind == "!fpmath" else {})

    def _is_left_out(self, reference: str, tokens: Tokens) -> bool:
        is_undefined = reference[:1] == "!" and reference[1:].isdigit() and reference not in self._nodes
        return is_undefined and self._omissions.excuses(Kind.METADATA, reference, tokens)

    def content(self, tokens: Tokens, *, has_scopes: bool = False) -> str:
        """Step over a node, and give its operands followed by those of each node that it leads to."""
        start, reference = tokens.at, self.reference(tokens)
        if self._is_left_out(reference, tokens):
            return self._omissions.stand_in(reference)
        if (key := (reference, has_scopes)) not in self._contents:
            if reference[1:].isdigit() and reference not in self._nodes:
                raise tokens.error(f"use of undefined metadata '{reference}'", start)
            self._contents[key] = self._spell(*key)
        return self._contents[key]

    def _spell(self, root: str, has_scopes: bool) -> str:
        order, numbers = [root], {root: 0}

        def renumber(match: re.Match[str]) -> str:
            if match[0][0] == '"':
                return match[0]
            if match[0] not in numbers:
                numbers[match[0]] = len(order)
                order.append(match[0])
            return f"!{numbers[match[0]]}"

        # Debug nodes have no `fields`, so the walk never enters the debug information.
        spelled: list[str] = []
        for reference in order:  # which grows
            operands = [reference] if reference[1:2] == '"' else fields(self._nodes.get(reference, reference))
            spelled.append(_REFERENCE.sub(renumber, ", ".join(operands)))
            if has_scopes and reference != root:  # two scopes are not one for being spelled alike
                twins = self._twins.setdefault(re.sub("![0-9]+", "", spelled[-1]), {})
                spelled[-1] += f" #{twins.setdefault(reference, len(twins))}"
        content = "; ".join(spelled)
        if len(spelled) > 1 and len(content) > _MAX_CONTENT:
            return hashlib.sha256(content.encode()).hexdigest()
        return content
