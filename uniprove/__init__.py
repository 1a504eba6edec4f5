"""Prove that a GPU value is the same in every lane of a wavefront, or see two lanes that differ.

Each command is a function that returns a `Report`. The types of its results are in `uniprove.results`.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from uniprove.api.analyze import analyze
    from uniprove.api.check import check
    from uniprove.api.hunt import hunt
    from uniprove.api.infer import infer
    from uniprove.api.lint import lint
    from uniprove.api.patch import patch
    from uniprove.api.prove import prove
    from uniprove.api.verify import verify
    from uniprove.errors import InputError, Place, Source
    from uniprove.options import Effort, Facts
    from uniprove.report.formats import render
    from uniprove.report.model import Report
    from uniprove.run.execution import Execution

__all__ = [
    "Effort",
    "Execution",
    "Facts",
    "InputError",
    "Place",
    "Report",
    "Source",
    "analyze",
    "check",
    "hunt",
    "infer",
    "lint",
    "patch",
    "prove",
    "render",
    "verify",
]

# Each name is imported on first use, so that `--help` and a worker's start stay quick.
_HOMES = {
    **{
        command: f"api.{command}"
        for command in ("analyze", "check", "hunt", "infer", "lint", "patch", "prove", "verify")
    },
    **dict.fromkeys(("InputError", "Place", "Source"), "errors"),
    **dict.fromkeys(("Effort", "Facts"), "options"),
    "Execution": "run.execution",
    "render": "report.formats",
    "Report": "report.model",
}

if not TYPE_CHECKING:  # a type checker should still reject a misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'uniprove' has no attribute {name!r}")
        return getattr(importlib.import_module(f"uniprove.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
