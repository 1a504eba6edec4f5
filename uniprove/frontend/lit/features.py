"""The conditions of `REQUIRES:`, `UNSUPPORTED:`, `XFAIL:` and `%if`."""

from __future__ import annotations

import ast
import platform
import re

from uniprove.errors import InputError
from uniprove.frontend.opt_catalogue import Catalogue

_FEATURE = re.compile(r"(?:[-+=.\w]|\{\{.+?\}\})+")


def holds(condition: str, catalogue: Catalogue) -> bool:
    """As in lit, a feature that is not known is absent."""
    values = _FEATURE.sub(lambda name: f" {_is_present(name[0], catalogue)} ", condition)
    spelled = values.replace("&&", " and ").replace("||", " or ").replace("!", " not ")
    try:
        return _value(ast.parse(spelled.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(f"'{condition.strip()}' is not a condition that lit reads") from None


def _value(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value=bool(value)):
            return value
        case ast.UnaryOp(op=ast.Not()):
            return not _value(node.operand)
        case ast.BoolOp():
            return (all if isinstance(node.op, ast.And) else any)(map(_value, node.values))
    raise ValueError


def _is_present(feature: str, catalogue: Catalogue) -> bool:
    if feature.endswith("-registered-target"):
        return True  # `opt` does not list its targets, and says so if it lacks that of a line
    present = ["true", "shell", f"system-{platform.system().lower()}", f"target={catalogue.default_triple}"]
    present += ["asserts"] if catalogue.has_assertions else []
    parts = re.split(r"\{\{(.+?)\}\}", feature)
    pattern = "".join(f"(?:{part})" if n % 2 else re.escape(part) for n, part in enumerate(parts))
    try:
        return any(re.fullmatch(pattern, name) for name in present)
    except re.error as error:
        raise InputError(f"'{feature}' has a bad regular expression: {error}") from None
