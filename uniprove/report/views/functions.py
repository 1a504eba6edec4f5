"""The report of `analyze`: first what a person can act on, then the totals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from uniprove.frontend.demangle import fitting
from uniprove.report.document import Block, Finding, Items, Line, Paragraph, Section, Span, Table, code, faint
from uniprove.report.model import OPENCL_COPY
from uniprove.report.strings import clip, count
from uniprove.report.views.common import (
    assuming,
    best_place,
    common_to,
    condition_blocks,
    counterexample_blocks,
    describe_difference,
    hazard_finding,
    hazard_section,
    instruction,
    tally,
    verdict,
    way_compiled,
)
from uniprove.results import Explanation, FunctionResult, LaneRead, LlvmComparison, Root, Site

_LIBRARY = ("__ocml_", "__ockl_", "__oclc_", "__nv_", "__hip_", "__clc_", "__internal_", "std::")
_NAME_WIDTH = 80
_MAX_LISTED = 8


def analyze_document(functions: Sequence[FunctionResult]) -> Iterator[Block]:
    shown = _worth_showing(functions)
    shared = common_to([function.assumptions for function in shown or functions])
    quiet: list[tuple[list[Span], Span]] = []
    builds = Counter(file for file, _, _ in {_build(function) for function in functions})
    for function in shown:
        own = [assumption for assumption in function.assumptions if assumption not in shared]
        way = way_compiled(function) if builds[function.file] > 1 else []
        if blocks := list(_function_blocks(function)):
            where = ", ".join([function.file, *way])
            yield Section([_name(function), faint(f"  ({where})")], [*assuming(own), *blocks])
        else:
            name = [_name(function, 60), faint(f" ({', '.join(way)})" if way else "")]
            quiet.append((name, faint(f", assuming: {'; '.join(own)}" if own else "")))
    if quiet:
        # What they assume is of interest only when they are all that there is.
        lines: Sequence[Line] = [
            [*name, facts] if len(quiet) == len(shown) else name for name, facts in quiet
        ]
        listed = [Items(lines)] if len(quiet) <= _MAX_LISTED else []
        yield Section(f"Nothing to act on in {count(len(quiet), 'function')}", listed)
    yield Section("Totals", list(_totals(functions, hidden=len(functions) - len(shown))))
    yield from assuming(shared, "Assuming throughout")


def _build(function: FunctionResult) -> tuple[str, str, int]:
    return function.file, function.gpu, function.entry


def _worth_showing(functions: Sequence[FunctionResult]) -> list[FunctionResult]:
    by_name = {(_build(function), function.name): function for function in functions}

    def adds_something(function: FunctionResult) -> bool:
        if function.is_kernel:
            return True
        if function.name.startswith(OPENCL_COPY):
            kernel = by_name.get((_build(function), function.name.removeprefix(OPENCL_COPY)))
            return (
                not kernel or len(function.roots) > len(kernel.roots) or _alarms(function) > _alarms(kernel)
            )
        return not function.demangled.startswith(_LIBRARY) or _alarms(function) > 0

    return list(filter(adds_something, functions))


def _alarms(function: FunctionResult) -> int:
    """How many things in a function were asked about, or may be wrong."""
    doubtful = sum(read.verdict != "safe" for read in function.lane_reads)
    contradicted = len(function.llvm.contradicted) if function.llvm else 0
    return (
        doubtful + contradicted + len(function.hazards) + len(function.explanations) + bool(function.failure)
    )


def _name(function: FunctionResult, width: int = _NAME_WIDTH) -> Span:
    return code(fitting(function.demangled or function.name, width))


def _function_blocks(function: FunctionResult) -> Iterator[Block]:
    if function.failure:
        yield Paragraph([Span("Not analysed", "bad"), f": {function.failure}"])
        return
    yield from map(hazard_section, function.hazards)
    yield from (_root(root) for root in function.roots if root.loads or root.branches)
    if idle := [root.site for root in function.roots if not (root.loads or root.branches)]:
        yield Section(
            [verdict("uniform"), ", with no load or branch that depends on it:"], [Items(_listed("", idle))]
        )
    for conditional in function.conditional_roots:
        blocks = [*_source_line(conditional.site), *condition_blocks("if", conditional.condition)]
        yield Section(["would be uniform: ", instruction(conditional.site)], blocks)
    yield from (_lane_read(read) for read in function.lane_reads if read.verdict != "safe")
    if safe := [read.site for read in function.lane_reads if read.verdict == "safe"]:
        title: Line = [verdict("safe"), f": {count(len(safe), 'readfirstlane call')}"]
        yield Section(title, [Items(_listed("", safe))])
    yield from (_explanation([code(e.name), " is ", verdict(e.verdict)], e) for e in function.explanations)
    if function.llvm:
        yield from _comparison(function.llvm)


def _root(root: Root) -> Section:
    uses = [*_listed("load ", root.loads), *_listed("branch ", root.branches)]
    blocks = [*_source_line(root.site), Items(uses)]
    return Section([verdict("uniform"), ": ", instruction(root.site)], blocks)


def _source_line(site: Site) -> list[Block]:
    text = site.source.line_text.strip() if site.source else ""
    return [Paragraph([faint("source: "), code(clip(text, 100))])] if text else []


def _listed(kind: str, sites: Sequence[Site]) -> list[Line]:
    lines: list[Line] = [[faint(kind), instruction(site)] for site in sites[:_MAX_LISTED]]
    return lines + ([f"and {len(sites) - _MAX_LISTED:,} more"] if len(sites) > _MAX_LISTED else [])


def _lane_read(read: LaneRead) -> Section:
    blocks = _source_line(read.site)
    if read.reason:
        blocks.append(Paragraph(read.reason))
    if read.counterexample and not read.allowed:
        blocks += counterexample_blocks(read.counterexample, "with readfirstlane", "without it")
    return Section([verdict(read.verdict), " (allowed)" * read.allowed, ": ", instruction(read.site)], blocks)


def _explanation(title: Line, explanation: Explanation) -> Section:
    steps = [[instruction(step.site), f": {step.why}"] for step in explanation.steps]
    blocks: list[Block] = [Items(steps)] if steps else []
    if explanation.counterexample:
        blocks += counterexample_blocks(explanation.counterexample, code(explanation.name))
    return Section(title, blocks)


def _comparison(llvm: LlvmComparison) -> Iterator[Block]:
    for wrong in llvm.contradicted:
        title: Line = [Span("LLVM is wrong", "bad"), ": it calls ", code(wrong.name), " uniform"]
        yield _explanation(title, wrong)
    if llvm.missed:
        yield Section(
            f"LLVM misses {count(len(llvm.missed), 'uniform value')}", [Items(_listed("", llvm.missed))]
        )


def _totals(functions: Sequence[FunctionResult], hidden: int) -> Iterator[Block]:
    kinds = Counter((v.role, v.verdict, v.reason) for function in functions for v in function.values)
    verdicts = ("uniform", "divergent", "unknown")

    def row(title: str, role: str | None) -> list[Line]:
        numbers = (
            sum(n for (r, v, _), n in kinds.items() if v == word and role in (r, None)) for word in verdicts
        )
        return [title, *(f"{number:,}" for number in numbers)]

    rows = [row("all values", None), row("branch conditions", "branch"), row("load addresses", "address")]
    yield Table([count(len(functions), "function"), *verdicts], rows, numbers_from=1)
    reasons = Counter[str]()
    for (_, word, reason), number in kinds.items():
        reasons[reason] += number * (word == "unknown")
    if ranked := (+reasons).most_common():
        if rest := ranked[2 * _MAX_LISTED :]:
            ranked[2 * _MAX_LISTED :] = [(count(len(rest), "other reason"), sum(n for _, n in rest))]
        yield Table(["unknown because", "values"], [[why, f"{n:,}"] for why, n in ranked], numbers_from=1)
    yield Items(list(_remarks(functions, hidden)))


def _remarks(functions: Sequence[FunctionResult], hidden: int) -> Iterator[str]:
    roots = sum(len(function.roots) for function in functions)
    yield f"{count(roots, 'root')}: values proved uniform that plain data flow calls divergent."
    if reads := [read.verdict for function in functions for read in function.lane_reads]:
        yield f"{count(len(reads), 'readfirstlane call')}: {tally(reads)}."
        if "safe" in reads:
            yield "Safe: that one call could be replaced by its operand. Two such proofs do not compose."
        if "unsafe" in reads:
            yield "Unsafe: the call changes what some lane computes, as a deliberate broadcast also does."
    if compared := [function.llvm for function in functions if function.llvm]:
        missed, wrong = sum(len(c.missed) for c in compared), sum(len(c.contradicted) for c in compared)
        yield f"LLVM misses {count(missed, 'uniform value')}, and calls {wrong:,} uniform that can differ."
    if hidden:
        yield f"Counted but not shown: {count(hidden, 'function')} (library helpers and copies of kernels)."


def analyze_findings(function: FunctionResult) -> Iterator[Finding]:
    def finding(rule: str, site: Site, message: str, *, warn: bool = False, allowed: bool = False) -> Finding:
        way = f" ({', '.join(way_compiled(function))})" if function.gpu else ""
        text = f"In {_name(function).text}{way}, {site.name} {message}"
        return Finding(rule, "warning" if warn else "note", text, best_place(site), allowed)

    yield from map(hazard_finding, function.hazards)
    for root in function.roots:
        uses = f"{count(len(root.loads), 'load')} and {count(len(root.branches), 'branch', 'branches')}"
        yield finding("uniform-root", root.site, f"is proved uniform, and feeds {uses}.")
    for conditional in function.conditional_roots:
        yield finding("uniform-if", conditional.site, f"is uniform if {conditional.condition.text}.")
    for read in function.lane_reads:
        if read.verdict == "unknown":
            yield finding(
                "undecided", read.site, f"is an undecided readfirstlane: {read.reason}", allowed=read.allowed
            )
        elif read.verdict == "unsafe":
            evidence = f" {describe_difference(read.counterexample)}" if read.counterexample else ""
            message = f"is a readfirstlane that changes a result.{evidence}"
            yield finding("unsafe-readfirstlane", read.site, message, warn=True, allowed=read.allowed)
    for wrong in function.llvm.contradicted if function.llvm else ():
        for step in wrong.steps[:1]:
            yield finding("llvm-contradicted", step.site, "can differ, but LLVM calls it uniform.", warn=True)
