"""The report of `verify`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from uniprove.report.document import (
    Block,
    Finding,
    Items,
    Paragraph,
    Section,
    Span,
    Table,
    clip,
    code,
    count,
    faint,
)
from uniprove.report.views.common import (
    assuming,
    common_to,
    counterexample_blocks,
    describe_difference,
    tally,
    verdict,
    way_compiled,
)
from uniprove.results import RewriteResult

_INACTIVE_LANE = (
    "This verdict rests on uniprove's own rule that reading an inactive lane gives poison, as does a "
    "divergent operand that must be uniform. LLVM does not say what either gives."
)
_NO_FAULT = " So this is not evidence of a compiler bug."


def verify_document(results: Sequence[RewriteResult]) -> Iterator[Block]:
    shared = common_to([result.assumptions for result in results])
    rows = [[_name(result), _verdict(result), faint(result.place)] for result in results]
    yield Table(["rewrite", "verdict", "where"], rows)
    for result in results:
        if blocks := _details(result, [a for a in result.assumptions if a not in shared]):
            yield Section([_name(result), " is ", _verdict(result)], blocks)
    yield Paragraph(f"{count(len(results), 'rewrite')}: {tally(_verdict(r).text for r in results)}.")
    yield from assuming(shared)


def _name(result: RewriteResult) -> Span:
    return code(clip(result.name, 80) + _way(result))


def _way(result: RewriteResult) -> str:
    return f" ({', '.join(way_compiled(result))})" if result.gpu else ""


def _verdict(result: RewriteResult) -> Span:
    if result.reads_inactive_lane and result.verdict != "unknown":
        return Span(f"{result.verdict} (by the inactive-lane rule)", "warning")
    return verdict(result.verdict)


def _details(result: RewriteResult, assumptions: Sequence[str]) -> list[Block]:
    blocks = assuming(assumptions)
    if result.reason:
        blocks.append(Paragraph(result.reason))
    if result.reads_inactive_lane:
        blocks.append(Paragraph(_INACTIVE_LANE + _NO_FAULT * (result.verdict == "invalid")))
    if result.counterexample:
        blocks += counterexample_blocks(result.counterexample, "source", "target")
    return [*blocks, Items(result.notes)] if result.notes else blocks


def verify_findings(result: RewriteResult) -> Iterator[Finding]:
    name = result.name + _way(result)
    if result.verdict == "unknown":
        yield Finding("undecided", "warning", f"{name} is undecided: {result.reason}", result.place)
    elif result.verdict == "invalid":
        message = f"The target does not refine {name}."
        if result.counterexample:
            message += f" {describe_difference(result.counterexample)}"
        if result.miscompile:
            yield Finding("invalid-rewrite", "error", message, result.place)
        else:
            yield Finding("reads-inactive-lane", "warning", f"{message} {_INACTIVE_LANE}", result.place)
