"""Conditions on a launch and its shared arguments, compiled to functions that return i1."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from tree_sitter import Node

from uniprove.errors import Place, Source
from uniprove.frontend.c.builder import Builder, Operand
from uniprove.frontend.c.builtins import VARIABLE_NAMES, LaunchValues
from uniprove.frontend.c.expressions import Context, Expressions, UnknownName
from uniprove.frontend.c.snippet import Snippet
from uniprove.frontend.c.syntax import Syntax, child, without_parentheses
from uniprove.frontend.c.tokens import IDENTIFIER, is_free_name
from uniprove.frontend.c.types import BOOL, SIGNED, CType
from uniprove.frontend.c.variables import Unusable, Variable
from uniprove.frontend.llvm.module import parse_module
from uniprove.ir.launch import Assumption
from uniprove.ir.model import Argument, plain_name

__all__ = ["Parameter", "UnknownName", "argument_spellings", "compile_assumption", "compile_conjuncts"]

_IDENTIFIER = re.compile(rf"(?<![.\w]){IDENTIFIER}")


class Parameter(NamedTuple):
    ir_name: str
    type: CType


def argument_spellings(arguments: Sequence[Argument]) -> list[str | None]:
    """For each argument, a word that a condition reads as that very argument, if there is one."""
    words = {argument.index: name for name, argument in _arguments_by_name(arguments).items()}
    return [words.get(argument.index) if _c_type(argument) else None for argument in arguments]


def _arguments_by_name(arguments: Sequence[Argument]) -> dict[str, Argument]:
    """A real name wins over a position, and comes after it. The launch's own words win over both."""
    named = {
        name: argument
        for argument in arguments
        if is_free_name(name := plain_name(argument.name)) and name not in VARIABLE_NAMES
    }
    placed = {f"arg{argument.index}": argument for argument in arguments}
    return {name: argument for name, argument in placed.items() if name not in named} | named


def _c_type(argument: Argument) -> CType | None:
    return {1: BOOL, **SIGNED}.get(argument.type.bits) if argument.type.kind == "int" else None


def compile_assumption(
    text: str, place: Place | None, arguments: Sequence[Argument]
) -> tuple[Assumption, ...]:
    """One assumption for each conjunct of a fact about an IR function.

    An IR integer has no sign, so each is read as the signed C type of its width. Raises `UnknownName` if the
    text names something that is not an integer argument.
    """
    names: dict[str, Parameter | Unusable] = {}
    for name, argument in _arguments_by_name(arguments).items():
        ctype = _c_type(argument)
        not_integer = Unusable(f"`{name}` has the type `{argument.type}`, which is not a C integer type")
        names[name] = Parameter(argument.name, ctype) if ctype else not_integer
    refused = {
        **dict.fromkeys(
            ("threadIdx", "lane"), "an assumption is about the whole launch, so it cannot name a lane"
        ),
        "get_global_size": "`get_global_size` is not supported here; use `gridDim` and `blockDim`",
    }
    conjuncts = compile_conjuncts(Snippet.at(text, place), names, refused, block_size="enqueued_local_size")

    def cast(word: re.Match[str]) -> str:
        meaning = names.get(word[0])
        return f"({meaning.type.name}){word[0]}" if isinstance(meaning, Parameter) else word[0]

    return tuple(replace(each, with_casts=_IDENTIFIER.sub(cast, each.text)) for each in conjuncts)


def compile_conjuncts(
    snippet: Snippet,
    names: Mapping[str, Parameter | Unusable],
    refused: Mapping[str, str],
    *,
    block_size: str,
) -> tuple[Assumption, ...]:
    syntax = Syntax(snippet, condition=True)
    return tuple(
        _compile(syntax, conjunct, names, LaunchValues(Builder(), refused, block_size))
        for conjunct in _conjuncts(syntax.root)
    )


def _conjuncts(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = without_parentheses(pending.pop())
        if node.type == "binary_expression" and child(node, "operator").type == "&&":
            pending += child(node, "right"), child(node, "left")
        else:
            yield node


def _compile(
    syntax: Syntax, node: Node, names: Mapping[str, Parameter | Unusable], launch: LaunchValues
) -> Assumption:
    builder, context = launch.builder, Context.over(launch, guarded=True)
    variables: dict[Parameter, Variable] = {}
    for name, meaning in names.items():
        if isinstance(meaning, Parameter) and meaning not in variables:
            variables[meaning] = context.variables.define(
                name, Operand(meaning.type, builder.fresh(name)), const=True
            )
        context.variables.scopes[0][name] = variables[meaning] if isinstance(meaning, Parameter) else meaning
    expressions = Expressions(syntax, context)
    holds = expressions.value_as(node, BOOL)
    builder.block.terminator = f"ret {holds.typed}"
    for block in context.arithmetic.left_out:
        builder.finish(block, "ret i1 false")

    used = {parameter: variable for parameter, variable in variables.items() if variable in expressions.reads}
    operands = (context.variables.values[variable] for variable in used.values())
    signature = ", ".join(f"{operand.type.ir} inreg noundef {operand}" for operand in operands)
    [function] = parse_module(Source("<assume>", builder.module(f"i1 @assume({signature})"))).definitions
    for argument, parameter in zip(function.arguments, used, strict=True):
        argument.name = parameter.ir_name  # which may be a number, or need quotes
    return Assumption(syntax.text(node), function, syntax.snippet.place)
