"""The report of `lint`: what is not proved, and one line of counts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from uniprove.ir.launch import show_shape
from uniprove.report.document import Block, Finding, Items, Line, Paragraph, Section, Span, Table, code, faint
from uniprove.report.strings import clip, count
from uniprove.report.views.common import assuming, best_place, common_to, way_compiled
from uniprove.results import BlockCounterexample, KernelResult, Site, SiteResult, Step

_Found = list[tuple[KernelResult, SiteResult]]

_MAX_STEPS = 6


def lint_document(kernels: Sequence[KernelResult]) -> Iterator[Block]:
    # A line of a template or an unrolled loop has many sites, and is shown once.
    groups: dict[object, _Found] = {}
    for kernel in kernels:
        for site in kernel.sites:
            if site.verdict != "proved" and not site.allowed:
                groups.setdefault(_identity(site), []).append((kernel, site))
    for level in ("error", "warning"):
        yield from (_violation(group) for group in groups.values() if group[0][1].level == level)
    for verdict, title in (("conditional", "Right under a condition"), ("unknown", "Undecided")):
        if lines := [_open_site(group) for group in groups.values() if group[0][1].verdict == verdict]:
            yield Section(title, [Items(lines)])
    yield Paragraph(_counts(kernels))
    yield from assuming(common_to([kernel.assumptions for kernel in kernels]))


def lint_findings(kernel: KernelResult) -> Iterator[Finding]:
    for site in {_identity(it): it for it in reversed(kernel.sites) if it.verdict != "proved"}.values():
        subject, place = f"In {clip(kernel.demangled, 200)}", best_place(site.site)
        if (example := site.counterexample) and site.level:
            threads = "; ".join(f"thread {it.thread_idx} {it.does}" for it in example.threads)
            parting = "".join(
                f" At {best_place(it.site)}, {it.why}." for it in site.steps[:1] if not it.site.name
            )
            message = f"{subject}: {example.summary} With {_launch(example)}: {threads}.{parting}"
            yield Finding(site.rule, site.level, message, place, site.allowed)
        else:
            outcome = f"holds if {site.condition.text}" if site.condition else f"is undecided: {site.reason}"
            yield Finding(site.rule, "note", f"{subject}, this {outcome}.", place, site.allowed)


def _identity(site: SiteResult) -> object:
    condition = site.condition and site.condition.text
    return best_place(site.site), site.rule, site.verdict, site.level, site.reason, condition, site.allowed


def _counts(kernels: Sequence[KernelResult]) -> str:
    words = ["allowed" if site.allowed else site.level or site.verdict for it in kernels for site in it.sites]
    parts = [count(words.count(level), level) for level in ("error", "warning")]
    parts += (
        f"{words.count(it):,} {it}" for it in ("proved", "conditional", "unknown", "allowed") if it in words
    )
    return f"{count(len(words), 'site')} in {count(len(kernels), 'kernel')}: {', '.join(parts)}."


def _kernel(group: _Found) -> Line:
    kernel = group[0][0]
    way = "".join(f", {it}" for it in way_compiled(kernel))
    more = f", and {count(len(group) - 1, 'more site')} here" if group[1:] else ""
    return [code(clip(kernel.demangled, 100)), faint(way + more)]


def _text(site: Site) -> Span:
    return code(clip((site.source and site.source.line_text.strip()) or site.text, 100))


def _launch(example: BlockCounterexample) -> str:
    arguments = "".join(f", {name} = {value}" for name, value in list(example.args.items())[:12])
    return (
        f"blockDim {show_shape(example.block_dim)}, gridDim {show_shape(example.grid_dim)}, "
        f"blockIdx {example.block_idx}, warpSize {example.wave}{arguments}"
    )


def _violation(group: _Found) -> Section:
    _, site = group[0]
    example = site.counterexample
    assert example and site.level
    level = Span(site.level, "bad" if site.level == "error" else "warning")
    rows = [[str(it.thread_idx), str(it.wave_index), str(it.lane), it.does] for it in example.threads]
    blocks: list[Block] = [
        Paragraph(_text(site.site)),
        Paragraph(["In ", _kernel(group), *(faint(f", called from {it}") for it in site.called_from[-2:])]),
        Paragraph(example.summary),
        Paragraph(f"With {_launch(example)}:"),
        Table(["threadIdx", "wave", "lane", "what it does"], rows),
    ]
    if site.steps:
        blocks.append(Items(list(_walk(site.steps))))
    return Section([f"{best_place(site.site)}: ", level, f": {site.rule}"], blocks)


def _walk(steps: Sequence[Step]) -> Iterator[Line]:
    """The first step, the last, and between them one for each line of source."""
    lines = {
        (best_place(it.site).file, best_place(it.site).line): it
        for it in steps[1:-1]
        if it.site.source or not steps[0].site.source
    }
    for end in (steps[0], steps[-1]):
        lines.pop((best_place(end.site).file, best_place(end.site).line), None)
    for step in [steps[0], *list(lines.values())[: _MAX_STEPS - 2], *steps[1:][-1:]]:
        yield [f"{best_place(step.site)}: {step.why}: ", _text(step.site)]


def _open_site(group: _Found) -> Line:
    _, site = group[0]
    outcome: Line = ["if ", code(site.condition.text)] if site.condition else site.reason
    return [f"{best_place(site.site)}: {site.rule}, in ", _kernel(group), ": ", outcome]
