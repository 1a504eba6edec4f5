"""The reports of `prove` and `infer`."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from uniprove.report.document import Block, Finding, Line, Paragraph, Section, Span, Table, code, faint
from uniprove.report.strings import clip, count
from uniprove.report.views.common import (
    assuming,
    condition_blocks,
    counterexample_blocks,
    describe_difference,
    tally,
    verdict,
)
from uniprove.results import ClaimResult, InferResult

_LEFT_OUT = (
    "* A lane may divide by zero, or shift by the width or more. Such a lane is left out of the claim."
)
_CLAIM_WIDTH = 70


def prove_document(results: Sequence[ClaimResult]) -> Iterator[Block]:
    for (file, spec), group in itertools.groupby(results, lambda result: (result.file, result.spec)):
        yield Section([code(spec), faint(f"  ({file})")], list(_spec_blocks(list(group))))
    refuted = sum(not result.holds and result.verdict != "unknown" for result in results)
    if all(result.holds for result in results):
        outcome = Span("Every verdict is as expected.", "good")
    elif refuted:
        outcome = Span(f"{count(refuted, 'claim is', 'claims are')} refuted.", "bad")
    else:
        outcome = Span("Not every claim is decided.", "warning")
    yield Paragraph([f"{count(len(results), 'claim')}: {tally(r.verdict for r in results)}. ", outcome])


def _spec_blocks(results: Sequence[ClaimResult]) -> Iterator[Block]:
    yield from assuming(results[0].assumptions)
    rows: list[list[Line]] = [
        [str(result.place.line or ""), _claim(result), _verdict(result)] for result in results
    ]
    yield Table(["line", "claim", "verdict"], rows)
    if any(result.leaves_lanes_out for result in results):
        yield Paragraph(_LEFT_OUT)
    for result in results:
        if result.verdict == "unknown":
            yield Paragraph([_claim(result), f" is undecided: {result.reason}"])
        elif example := result.counterexample:
            blocks = counterexample_blocks(example, code(clip(result.claim, _CLAIM_WIDTH)))
            if (condition := result.would_hold_if) and condition.text != "false":
                blocks += condition_blocks("It would hold if", condition)
            yield Section(["Two lanes differ in ", _claim(result), faint(f"  ({result.place})")], blocks)


def _claim(result: ClaimResult | InferResult) -> Line:
    guard: list[Line] = [" when ", code(clip(result.when, _CLAIM_WIDTH))] if result.when else []
    is_of_block = isinstance(result, ClaimResult) and result.across == "block"
    return [code(clip(result.claim, _CLAIM_WIDTH)), " across the block" * is_of_block, guard]


def _verdict(result: ClaimResult) -> Line:
    mark = " *" * result.leaves_lanes_out
    if result.holds:
        return [Span(result.verdict, "good"), ", as expected" * (result.verdict == "divergent"), mark]
    if result.verdict == "unknown":
        return [verdict("unknown"), mark]
    return [Span("REFUTED", "bad"), f": {result.verdict}, not {result.expected}", mark]


def prove_findings(result: ClaimResult) -> Iterator[Finding]:
    if result.verdict == "unknown":
        yield Finding("undecided", "warning", f"{result.claim} is undecided: {result.reason}", result.place)
    elif not result.holds:
        message = f"{result.claim} is {result.verdict}, not {result.expected}."
        if result.counterexample:
            message += f" {describe_difference(result.counterexample)}"
        if result.would_hold_if and result.would_hold_if.text != "false":
            message += f" It would hold if {result.would_hold_if.text}."
        yield Finding("refuted-claim", "error", message, result.place)


def infer_document(results: Sequence[InferResult]) -> Iterator[Block]:
    for (file, spec), group in itertools.groupby(results, lambda result: (result.file, result.spec)):
        claims = [Section(_claim(result), _condition(result)) for result in group]
        yield Section([code(spec), faint(f"  ({file})")], claims)


def _condition(result: InferResult) -> list[Block]:
    if plain := _in_plain_words(result):
        return [Paragraph(f"is {plain}")]
    return condition_blocks("is uniform if", result.condition)


def _in_plain_words(result: InferResult) -> str | None:
    never = "never uniform" if result.condition.exact else "not proved uniform under any condition"
    return {"true": "always uniform", "false": never}.get(result.condition.text)


def infer_findings(result: InferResult) -> Iterator[Finding]:
    answer = _in_plain_words(result) or f"uniform if {result.condition.text}"
    yield Finding("uniform-if", "note", f"{result.claim} is {answer}.", result.place)
