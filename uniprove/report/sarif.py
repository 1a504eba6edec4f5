"""Findings as SARIF 2.1.0, for code scanning."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from uniprove.errors import Place
from uniprove.report.document import Finding
from uniprove.report.model import Report
from uniprove.report.strings import legible_json, printable
from uniprove.versions import version

_RULES = {
    "refuted-claim": "A claim's verdict is not the one that its spec expects",
    "undecided": "Neither a proof nor a counterexample was found",
    "uniform-root": "A value is proved uniform, although data flow calls it divergent",
    "uniform-if": "A value is uniform under a condition on the launch",
    "unsafe-readfirstlane": "A readfirstlane changes what some lane computes",
    "llvm-contradicted": "LLVM calls a value uniform that can differ between lanes",
    "invalid-rewrite": "A rewrite's target does not refine its source",
    "reads-inactive-lane": "A rewrite is invalid by uniprove's inactive-lane rule",
    "opt-fails": "opt crashes or hangs on a well-formed module",
    "patch": "An edit that moves work to the scalar unit",
    "failed-certificate": "A certificate is refuted, altered or out of date",
    "barrier": "All the threads that a barrier waits for must reach it",
    "sync-mask": "A member mask must hold its caller, and each lane that it names must arrive",
    "absent-lane": "No result that matters may be read from a lane that is inactive or does not exist",
    "scalar-operand": "An operand that the hardware reads once for a wave must be uniform",
    "narrow-ballot": "The high half of a ballot must not be dropped on wave64",
    "wave-size": "A kernel must store the same values on wave32 and wave64",
}


def render_sarif(report: Report[object], findings: Sequence[Finding]) -> str:
    rules = [
        {"id": rule, "shortDescription": {"text": _RULES[rule]}}
        for rule in sorted({finding.rule for finding in findings})
    ]
    notifications = [_message("error", error.cause, error.place) for error in report.errors]
    notifications += [_message("note", note, None) for note in report.notes]
    invocation = {
        "executionSuccessful": not report.errors,
        "exitCode": report.exit_code,
        "toolExecutionNotifications": notifications,
    }
    run = {
        "tool": {"driver": {"name": "uniprove", "version": version(), "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in findings],
    }
    return legible_json(json.dumps({"version": "2.1.0", "runs": [run]}, indent=2)) + "\n"


def _result(finding: Finding) -> dict[str, Any]:
    result = {"ruleId": finding.rule, **_message(finding.level, finding.message, finding.place)}
    return {**result, "suppressions": [{"kind": "external"}]} if finding.allowed else result


def _message(level: str, text: str, place: Place | None) -> dict[str, Any]:
    # SARIF reads `[text](target)` as a link, even in plain text.
    message = {"level": level, "message": {"text": printable(text).replace("](", "] (")}}
    return {**message, "locations": [{"physicalLocation": _location(place)}]} if place else message


def _location(place: Place) -> dict[str, Any]:
    path = Path(place.file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    location: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    if place.line:
        location["region"] = {"startLine": place.line, "startColumn": place.column or 1}
    return location
