"""A report as one JSON object. Keys are the fields of the result types, but for the changes below."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from uniprove.errors import InputError
from uniprove.report.model import Report
from uniprove.report.strings import legible_json
from uniprove.results import ClaimResult, Condition, FunctionResult, RewriteResult, Site, ValueResult

_EXACT_IN_A_DOUBLE = 2**53
_quoted = json.JSONEncoder().encode
_RENAMED = {
    "block_dim": "blockDim",
    "grid_dim": "gridDim",
    "block_idx": "blockIdx",
    "thread_idx": "threadIdx",
}
_LEFT_OUT = {"certificate", "block_values", "line_text", "original", "patched", "lit_test", "reduced_text"}


def render_json(report: Report[object], premises: Sequence[str], stats: bool) -> str:
    """One line for each result: indenting every value would take Python's slow encoder."""
    key = "functions" if report.command in ("analyze", "lint") else "results"
    spelled: dict[int, str] = {}
    pieces = [f'{{"version": 1, "command": {json.dumps(report.command)}, "{key}": [']
    for position, result in enumerate(report.results):
        pieces += ",\n" if position else "\n", *_line(result, spelled)
    rest = {
        "errors": report.errors,
        "notes": report.notes,
        "premises": premises,
        "exit_code": report.exit_code,
    }
    tail = _dumped({**rest, "stats": report.stats} if stats else rest).removeprefix("{")
    return "".join([*pieces, "\n], ", tail, "\n"])  # it may be many megabytes, so it is put together once


def _dumped(item: object) -> str:
    return legible_json(json.dumps(_plain(item)))


def _line(result: object, spelled: dict[int, str]) -> list[str]:
    """`spelled` has the values so far by identity, since functions share most of theirs."""
    if not isinstance(result, FunctionResult):
        return [_dumped(result)]
    # There are very many values, so they skip `_plain`. A quote inside a string is escaped, and cannot match.
    before, _, after = _dumped(dataclasses.replace(result, values=())).partition('"values": []')
    values = [spelled.get(id(it)) or spelled.setdefault(id(it), _value(it)) for it in result.values]
    return [before, '"values": [', ", ".join(values), "]", after]


def _plain(item: Any) -> Any:
    match item:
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
        if isinstance(value, Site) or (field.name == "condition" and value):
            plain.update(_plain(value))
        elif field.name not in _LEFT_OUT:
            plain[_RENAMED.get(field.name, field.name)] = _plain(value)
    return plain


def _value(value: ValueResult) -> str:
    rest = _after_name(value.verdict, value.divergent_uses, value.reason, value.role)
    return legible_json(f'{{"name": {_quoted(value.name)}, {rest}')


@lru_cache(maxsize=256)
def _after_name(verdict: str, divergent_uses: tuple[str, ...], reason: str, role: str) -> str:
    """A value has only the keys that say something."""
    optional = {key: text for key, text in (("reason", reason), ("role", role)) if text}
    return json.dumps({"verdict": verdict, "divergent_uses": divergent_uses, **optional}).removeprefix("{")
