"""The report of `hunt`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from uniprove.errors import Place
from uniprove.report.document import Block, Finding, Line, Listing, Paragraph, Section, Table, code
from uniprove.report.strings import clip, count
from uniprove.results import HuntFinding, HuntResult

_OWN_RULES = "These rest on uniprove's rules for what LLVM leaves open, so they need not be faults of LLVM."


def hunt_document(results: Sequence[HuntResult]) -> Iterator[Block]:
    for result in results:
        if result.miscompiles:
            yield Section("Miscompiles", list(_listed(result.miscompiles)))
        if result.by_own_rules:
            yield Section("By uniprove's own rules", [Paragraph(_OWN_RULES), *_listed(result.by_own_rules)])
        if result.crashes:
            yield Section("Crashes of opt", list(_listed(result.crashes)))
        yield Paragraph(
            f"{count(result.functions, 'function')} tried, {result.changed:,} changed, "
            f"{result.suspects:,} suspect: {count(len(result.miscompiles), 'miscompile')}, "
            f"{len(result.by_own_rules):,} by uniprove's own rules, "
            f"{count(len(result.crashes), 'crash', 'crashes')}."
        )


def hunt_findings(result: HuntResult) -> Iterator[Finding]:
    def told(finding: HuntFinding) -> tuple[str, Place]:
        return f"{finding.pass_name or result.passes}: {_what(finding)}", Place(finding.file or "<hunt>")

    yield from (Finding("invalid-rewrite", "error", *told(it)) for it in result.miscompiles)
    yield from (Finding("invalid-rewrite", "warning", *told(it)) for it in result.by_own_rules)
    yield from (Finding("opt-fails", "warning", *told(it)) for it in result.crashes)


def _listed(findings: Sequence[HuntFinding]) -> Iterator[Block]:
    rows: list[list[Line]] = [
        [
            code(it.pass_name or "?"),
            clip(_what(it), 70),
            it.reproducer.gpu or "any",
            code(it.file),
            f"{it.hits:,}",
        ]
        for it in findings
    ]
    yield Table(["pass", "what it does", "GPU", "file", "hits"], rows, numbers_from=4)
    # With no folder to go to, a reproducer would be lost.
    yield from (Listing(it.reproducer.text.rstrip()) for it in findings if not it.file)


def _what(finding: HuntFinding) -> str:
    removed, added = set(finding.removed), set(finding.added)
    parts = {"removes": removed - added, "adds": added - removed, "alters": removed & added}
    told = (f"{verb} {', '.join(sorted(map(_short, names)))}" for verb, names in parts.items() if names)
    rules = "".join(f" ({rule})" for rule in finding.reproducer.rests_on)
    return finding.failure or ("; ".join(told) or "alters attributes") + rules


def _short(operation: str) -> str:
    return operation.removeprefix("llvm.").removeprefix("amdgcn.").removeprefix("nvvm.")
