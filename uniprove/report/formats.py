"""A report in each format."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from uniprove import premises
from uniprove.report.diagnostics import format_error
from uniprove.report.document import Block, Finding, Listing, Paragraph, Section, Table, clip, count
from uniprove.report.model import Format, Report, Stats
from uniprove.report.views import checks, claims, functions, hunts, kernels, patches, rewrites
from uniprove.report.views.common import assuming

_SLOWEST = 10

# What a command's counterexamples and conditions take for granted too. A proof may add to them.
_OF_SPECS = (*premises.GENERAL, premises.DENSE_EDGES)
_OF_IR = (*premises.GENERAL, premises.EITHER_EDGES)


@dataclass(frozen=True)
class _View:
    document: Callable[[Sequence[Any]], Iterable[Block]]  # of one result or more
    findings: Callable[[Any], Iterable[Finding]]  # of one result
    premises: tuple[str, ...] = ()


_VIEWS = {
    "prove": _View(claims.prove_document, claims.prove_findings, _OF_SPECS),
    "infer": _View(claims.infer_document, claims.infer_findings, _OF_SPECS),
    "analyze": _View(functions.analyze_document, functions.analyze_findings, _OF_IR),
    "lint": _View(kernels.lint_document, kernels.lint_findings, _OF_IR),
    "verify": _View(rewrites.verify_document, rewrites.verify_findings, _OF_IR),
    "hunt": _View(hunts.hunt_document, hunts.hunt_findings, _OF_IR),
    "patch": _View(patches.patch_document, patches.patch_findings, _OF_IR),
    "check": _View(checks.check_document, checks.check_findings),
}


def render(
    report: Report[object], format: Format = "text", *, stats: bool = False, colour: bool = False
) -> str:
    """A report as the command line prints it. Text leaves out the errors and notes; the others have them."""
    view = _VIEWS[report.command]
    match format:
        case "json":
            from uniprove.report.json import render_json

            return render_json(report, _premises(report), stats)
        case "sarif":
            from uniprove.report.sarif import render_sarif

            return render_sarif(report, [finding for r in report.results for finding in view.findings(r)])
        case "text":
            from uniprove.report.text import render_text

            return render_text(_document(report, stats), colour)
        case "markdown":
            from uniprove.report.markdown import render_markdown

            return render_markdown([*_errors_and_notes(report), *_document(report, stats)])
        case "html":
            from uniprove.report.html import render_html

            return render_html(
                f"uniprove {report.command}", [*_errors_and_notes(report), *_document(report, stats)]
            )
    raise ValueError(f"unknown format {format!r}")


def _premises(report: Report[object]) -> list[str]:
    of_proofs = (premise for result in report.results for premise in getattr(result, "premises", ()))
    return list(dict.fromkeys([*_VIEWS[report.command].premises, *of_proofs]))


def _document(report: Report[object], stats: bool) -> list[Block]:
    view = _VIEWS[report.command]
    blocks = (
        [*view.document(report.results), *assuming(_premises(report), "Premises")] if report.results else []
    )
    return [*blocks, _times(report.stats)] if stats else blocks


def _errors_and_notes(report: Report[object]) -> list[Block]:
    """A page is read far from the terminal, and must not look complete when it is not."""
    lines = [*map(format_error, report.errors), *(f"note: {note}" for note in report.notes)]
    return [Listing("\n".join(lines))] if lines else []


def _times(stats: Stats) -> Section:
    counts = f"{count(len(stats.timings), 'result')} computed, {stats.cached:,} from the cache"
    slowest = sorted(stats.timings, key=lambda timing: -timing[1])[:_SLOWEST]
    rows = [[clip(label, 100), f"{seconds:.3f}"] for label, seconds in slowest]
    table = [Table(["slowest", "seconds"], rows, numbers_from=1)] if rows else []
    return Section("Times", [Paragraph(f"{stats.seconds:.2f} s in all: {counts}."), *table])
