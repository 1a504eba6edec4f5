"""A report as one JSON object. Keys are the fields of the result types, but for the changes below."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping, Sequence
from typing import Any

from uniprove.errors import InputError
from uniprove.report.model import Report
from uniprove.results import ClaimResult, Condition, RewriteResult, Site, ValueResult

_EXACT_IN_A_DOUBLE = 2**53
_RENAMED = {
    "block_dim": "blockDim",
    "grid_dim": "gridDim",
    "block_idx": "blockIdx",
    "thread_idx": "threadIdx",
}
_LEFT_OUT = {"certificate", "block_values", "line_text", "original", "patched", "lit_test"}


def render_json(report: Report[object], premises: Sequence[str], stats: bool) -> str:
    """One line for each result: indenting every value would take Python's slow encoder."""
    key = "functions" if report.command == "analyze" else "results"
    results = ",".join(f"\n{json.dumps(_plain(result))}" for result in report.results)
    rest = {
        "errors": report.errors,
        "notes": report.notes,
        "premises": premises,
        "exit_code": report.exit_code,
    }
    tail = json.dumps(_plain({**rest, "stats": report.stats} if stats else rest)).removeprefix("{")
    return f'{{"version": 1, "command": {json.dumps(report.command)}, "{key}": [{results}\n], {tail}\n'


def _plain(item: Any) -> Any:
    match item:
        case ValueResult():
            return _value(item)
        case str() | bool() | float() | None:
            return item
        case int():
            return item if abs(item) <= _EXACT_IN_A_DOUBLE else str(item)
        case tuple() | list():
            return [_plain(element) for element in item]
        case Mapping():
            return {key: _plain(value) for key, value in item.items()}
        case InputError():
            return {"message": item.cause, "place": _plain(item.place)}
        case Condition():
            return {"condition": item.text, "exact": item.exact}
        case ClaimResult():
            return {**_fields(item), "holds": item.holds, "blocks": item.blocks or "any"}
        case RewriteResult():
            return {**_fields(item), "miscompile": item.miscompile}
    return _fields(item)


def _fields(item: Any) -> dict[str, Any]:
    """A result's site and its `condition` are merged into it."""
    plain: dict[str, Any] = {}
    for field in dataclasses.fields(item):
        value = getattr(item, field.name)
        if isinstance(value, Site) or field.name == "condition":
            plain.update(_plain(value))
        elif field.name not in _LEFT_OUT:
            plain[_RENAMED.get(field.name, field.name)] = _plain(value)
    return plain


def _value(value: ValueResult) -> dict[str, Any]:
    """There are very many of these, so they have only the keys that say something."""
    plain = {"name": value.name, "verdict": value.verdict, "divergent_uses": value.divergent_uses}
    if value.reason:
        plain["reason"] = value.reason
    if value.role:
        plain["role"] = value.role
    return plain
