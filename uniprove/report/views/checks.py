"""The report of `check`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from uniprove.errors import Place
from uniprove.report.document import Block, Finding, Items, Paragraph, Table, code
from uniprove.report.strings import clip, count
from uniprove.report.views.common import tally, verdict
from uniprove.results import CheckResult


def check_document(results: Sequence[CheckResult]) -> Iterator[Block]:
    rows = [[verdict(result.verdict), code(result.file), code(clip(result.claim, 70))] for result in results]
    yield Table(["verdict", "certificate", "claim"], rows)
    if failed := [result for result in results if result.verdict != "confirmed"]:
        yield Items([[code(result.file), f": {result.detail}"] for result in failed])
    yield Paragraph(f"{count(len(results), 'certificate')}: {tally(result.verdict for result in results)}.")


def check_findings(result: CheckResult) -> Iterator[Finding]:
    if result.verdict == "timeout":
        yield Finding("undecided", "warning", result.detail, Place(result.file))
    elif result.verdict != "confirmed":
        yield Finding("failed-certificate", "error", f"{result.verdict}: {result.detail}", Place(result.file))
