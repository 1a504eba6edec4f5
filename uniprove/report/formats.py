"""A report in each format. Only the code for the one that is asked for is imported."""

from __future__ import annotations

from uniprove import premises
from uniprove.report.model import Format, Report

# What a command's counterexamples and conditions take for granted too. A proof may add to them.
_OF_SPECS = (*premises.GENERAL, premises.DENSE_EDGES)
_OF_IR = (*premises.GENERAL, premises.EITHER_EDGES)
_PREMISES = {
    **dict.fromkeys(("prove", "infer"), _OF_SPECS),
    **dict.fromkeys(("analyze", "lint", "verify", "hunt", "patch"), _OF_IR),
    "check": (),
}


def render(
    report: Report[object], format: Format = "text", *, stats: bool = False, colour: bool = False
) -> str:
    """A report as the command line prints it. Text leaves out the errors and notes; the others have them."""
    match format:
        case "json":
            from uniprove.report.json import render_json

            return render_json(report, _premises(report), stats)
        case "sarif":
            from uniprove.report.contents import findings
            from uniprove.report.sarif import render_sarif

            return render_sarif(report, findings(report))
        case "text":
            from uniprove.report.contents import document
            from uniprove.report.text import render_text

            return render_text(document(report, _premises(report), stats), colour)
        case "markdown":
            from uniprove.report.contents import page
            from uniprove.report.markdown import render_markdown

            return render_markdown(page(report, _premises(report), stats))
        case "html":
            from uniprove.report.contents import page
            from uniprove.report.html import render_html

            return render_html(f"uniprove {report.command}", page(report, _premises(report), stats))
    raise ValueError(f"unknown format {format!r}")


def _premises(report: Report[object]) -> list[str]:
    of_proofs = (premise for result in report.results for premise in getattr(result, "premises", ()))
    return list(dict.fromkeys([*_PREMISES[report.command], *of_proofs]))
