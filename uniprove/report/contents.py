"""What a whole report holds, through the view of its command."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from uniprove.report.diagnostics import format_error
from uniprove.report.document import Block, Finding, Listing, Paragraph, Section, Table
from uniprove.report.model import Report, Stats
from uniprove.report.strings import clip, count
from uniprove.report.views import checks, claims, functions, hunts, kernels, patches, rewrites
from uniprove.report.views.common import assuming

_SLOWEST = 10


class _View(NamedTuple):
    document: Callable[[Sequence[Any]], Iterable[Block]]  # of one result or more
    findings: Callable[[Any], Iterable[Finding]]  # of one result


_VIEWS = {
    "prove": _View(claims.prove_document, claims.prove_findings),
    "infer": _View(claims.infer_document, claims.infer_findings),
    "analyze": _View(functions.analyze_document, functions.analyze_findings),
    "lint": _View(kernels.lint_document, kernels.lint_findings),
    "verify": _View(rewrites.verify_document, rewrites.verify_findings),
    "hunt": _View(hunts.hunt_document, hunts.hunt_findings),
    "patch": _View(patches.patch_document, patches.patch_findings),
    "check": _View(checks.check_document, checks.check_findings),
}


def findings(report: Report[object]) -> list[Finding]:
    return [finding for result in report.results for finding in _VIEWS[report.command].findings(result)]


def document(report: Report[object], premises: Sequence[str], stats: bool) -> list[Block]:
    view = _VIEWS[report.command]
    blocks = [*view.document(report.results), *assuming(premises, "Premises")] if report.results else []
    return [*blocks, _times(report.stats)] if stats else blocks


def page(report: Report[object], premises: Sequence[str], stats: bool) -> list[Block]:
    """A page is read far from the terminal, and must not look complete when it is not."""
    lines = [*map(format_error, report.errors), *(f"note: {note}" for note in report.notes)]
    blocks = document(report, premises, stats)
    return [Listing("\n".join(lines)), *blocks] if lines else blocks


def _times(stats: Stats) -> Section:
    counts = f"{count(len(stats.timings), 'result')} computed, {stats.cached:,} from the cache"
    slowest = sorted(stats.timings, key=lambda timing: -timing[1])[:_SLOWEST]
    rows = [[clip(label, 100), f"{seconds:.3f}"] for label, seconds in slowest]
    table = [Table(["slowest", "seconds"], rows, numbers_from=1)] if rows else []
    return Section("Times", [Paragraph(f"{stats.seconds:.2f} s in all: {counts}."), *table])
