"""The report of `verify`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

from uniprove.frontend.demangle import fitting
from uniprove.report.document import Block, Finding, Items, Line, Paragraph, Section, Span, Table, code, faint
from uniprove.report.strings import clip, count
from uniprove.report.views.common import (
    assuming,
    common_to,
    counterexample_blocks,
    describe_difference,
    tally,
    verdict,
    way_compiled,
)
from uniprove.results import RewriteResult, Validity

_INACTIVE_LANE = (
    "This verdict rests on uniprove's own rule that reading an inactive lane gives poison, as does a "
    "divergent operand that must be uniform. LLVM does not say what either gives."
)
_NO_FAULT = " So this is not evidence of a compiler bug."
_POISON_BY_LANE = (
    "This verdict rests on uniprove's own rule that each lane has its own poison, and its own choice for "
    "undef and freeze. LLVM defines these for one thread."
)
_NO_RULE = "This verdict rests on neither of uniprove's own rules, for inactive lanes and for poison by lane."
_LOCAL_NAME = re.compile(r'%(?:[-\w$.#/]+|"[^"]*")')


def verify_document(results: Sequence[RewriteResult]) -> Iterator[Block]:
    shared = common_to([result.assumptions for result in results])
    is_lit = any(result.run_line for result in results)
    rows = [[_name(r), _verdict(r), *(_run_line(r) if is_lit else ()), faint(r.place)] for r in results]
    yield Table(["rewrite", "verdict", *(("RUN line", "passes", "GPU") if is_lit else ()), "where"], rows)
    for result in results:
        own = [a for a in result.assumptions if a not in shared]
        # Each RUN line has its own GPU, which would give every valid function a section.
        if blocks := _details(result, [] if is_lit and result.verdict != "invalid" else own):
            asked = f" (RUN line {result.run_line} of {result.file})" if is_lit else ""
            yield Section([_name(result), " is ", _verdict(result), faint(asked)], blocks)
    if is_lit:
        yield from _summary(results)
    yield Paragraph(f"{count(len(results), 'rewrite')}: {tally(_verdict(r).text for r in results)}.")
    yield from assuming(shared)
    if is_lit:
        yield from _other_assumptions(results, shared)


def _run_line(result: RewriteResult) -> list[Line]:
    return [str(result.run_line), code(clip(result.passes, 40)), result.gpu or "any"]


def _summary(results: Sequence[RewriteResult]) -> Iterator[Block]:
    counts = Counter((result.passes, result.verdict) for result in results)
    verdicts = get_args(Validity)
    rows: list[list[Line]] = [
        [code(clip(passes, 80)), *(str(counts[passes, word]) for word in verdicts)]
        for passes in dict.fromkeys(result.passes for result in results)
    ]
    yield Table(["passes", *verdicts], rows, numbers_from=1)
    blamed = Counter(r.blame.pass_name for r in results if r.blame and r.blame.pass_name)
    # A value's name would make each reason a row of its own.
    reasons = Counter(
        _LOCAL_NAME.sub("%_", reason)
        for result in results
        if result.verdict == "unknown"
        for reason in result.reason.split("; ")
    )
    for title, found in (("first pass at fault", blamed), ("reason for unknown", reasons)):
        if found:
            rows = [[clip(text, 100), str(number)] for text, number in found.most_common()]
            yield Table([title, "rewrites"], rows, numbers_from=1)


def _other_assumptions(results: Sequence[RewriteResult], shared: Sequence[str]) -> list[Block]:
    counts = Counter(a for result in results for a in result.assumptions if a not in shared)
    return assuming([f"{text}, for {number:,}" for text, number in counts.items()], "Assuming for some")


def _name(result: RewriteResult) -> Span:
    return code(fitting(result.name) + _way(result))


def _way(result: RewriteResult) -> str:
    is_ir = result.run_line or result.file.lower().endswith((".ll", ".bc", ">"))
    return f" ({', '.join(way_compiled(result))})" if result.gpu and not is_ir else ""


def _verdict(result: RewriteResult) -> Span:
    if result.reads_inactive_lane and result.verdict != "unknown":
        return Span(f"{result.verdict} (by the inactive-lane rule)", "warning")
    return verdict(result.verdict)


def _details(result: RewriteResult, assumptions: Sequence[str]) -> list[Block]:
    blocks = assuming(assumptions)
    if result.reason:
        blocks.append(Paragraph(result.reason))
    if (blame := result.blame) and blame.pass_name:
        blocks.append(Paragraph(["The first pass at fault is ", code(blame.pass_name), "."]))
    if blame and blame.reduced_file:
        blocks.append(Paragraph(["Reduced to ", code(blame.reduced_file)]))
    if result.reads_inactive_lane:
        blocks.append(Paragraph(_INACTIVE_LANE + _NO_FAULT * (result.verdict == "invalid")))
    if "poison-by-lane" in result.rests_on:
        blocks.append(Paragraph(_POISON_BY_LANE))
    if result.passes and result.verdict == "invalid" and not result.rests_on:
        blocks.append(Paragraph(_NO_RULE))
    if result.counterexample:
        blocks += counterexample_blocks(result.counterexample, "source", "target")
    return [*blocks, Items(result.notes)] if result.notes else blocks


def verify_findings(result: RewriteResult) -> Iterator[Finding]:
    name = f"{result.name} (RUN line {result.run_line})" if result.run_line else result.name + _way(result)
    if result.verdict == "unknown":
        yield Finding("undecided", "warning", f"{name} is undecided: {result.reason}", result.place)
    elif result.verdict == "invalid":
        message = f"The target does not refine {name}."
        if result.counterexample:
            message += f" {describe_difference(result.counterexample)}"
        if result.blame and result.blame.pass_name:
            message += f" The first pass at fault is {result.blame.pass_name}."
        if "poison-by-lane" in result.rests_on:
            message += f" {_POISON_BY_LANE}"
        if result.miscompile:
            yield Finding("invalid-rewrite", "error", message, result.place)
        else:
            yield Finding("reads-inactive-lane", "warning", f"{message} {_INACTIVE_LANE}", result.place)
