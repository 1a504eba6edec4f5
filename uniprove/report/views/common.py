"""Pieces that several reports share."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from uniprove.errors import Place
from uniprove.ir.launch import show_shape
from uniprove.report.document import (
    Block,
    Finding,
    Line,
    Paragraph,
    Section,
    ShapeMap,
    Span,
    Style,
    Table,
    WavePicture,
    code,
)
from uniprove.report.lanes import describe_lanes
from uniprove.report.strings import clip
from uniprove.results import (
    Condition,
    Counterexample,
    FunctionResult,
    Hazard,
    KernelResult,
    Lane,
    RewriteResult,
    Shown,
    Site,
)

_STYLES: dict[str, Style] = {
    **dict.fromkeys(("uniform", "safe", "valid", "confirmed"), "good"),
    **dict.fromkeys(("unknown", "timeout"), "warning"),
}
_MAX_COLUMNS = 8
_MAX_NAMED = 24

_HAZARD_CURE = "Remove the metadata. `uniprove patch --block` states the shape in a way that is safe."


def verdict(word: str) -> Span:
    return Span(word, _STYLES.get(word, "bad"))


def tally(words: Iterable[str]) -> str:
    """Such as `3 uniform, 1 divergent`."""
    return ", ".join(f"{number:,} {word}" for word, number in Counter(words).most_common())


def assuming(assumptions: Sequence[str], lead: str = "Assuming") -> list[Block]:
    return [Paragraph(f"{lead}: {'; '.join(assumptions)}.")] if assumptions else []


def common_to(assumptions: Sequence[Sequence[str]]) -> list[str]:
    """Those that every result makes."""
    return [one for one in assumptions[0] if all(one in others for others in assumptions)]


def way_compiled(result: FunctionResult | KernelResult | RewriteResult) -> list[str]:
    """What tells apart the compilations of one file."""
    return [*filter(None, [result.gpu]), *([f"entry {result.entry}"] if result.entry else [])]


def best_place(site: Site) -> Place:
    """A line of IR is no place in a file of source or bitcode."""
    is_text = site.place.file.lower().endswith((".ll", ".mir", ">"))
    return site.source or (site.place if is_text else Place(site.place.file))


def where(site: Site) -> str:
    place = best_place(site)
    return f"{place.file}:{place.line}" if place.line else place.file


def instruction(site: Site) -> Line:
    return [code(clip(site.text.strip() or site.name, 100)), Span(f"  ({where(site)})", "faint")]


def condition_blocks(lead: str, condition: Condition) -> list[Block]:
    strength = "exact" if condition.exact else "sufficient, and perhaps not necessary"
    return [
        Paragraph([f"{lead} ", code(condition.text), Span(f"  ({strength})", "faint")]),
        ShapeMap(condition),
    ]


def counterexample_blocks(example: Counterexample, subject: Line, changed: Line = "") -> list[Block]:
    """The launch, the lanes side by side and the whole wave. `changed` names each lane's second result."""
    inputs = {**example.args, **example.memory}
    blocks: list[Block] = [Paragraph(example.summary)] if example.summary else []
    blocks.append(Paragraph([describe_launch(example), *([", with ", _bindings(inputs)] if inputs else [])]))
    if changed:
        active = describe_lanes(lane for lane in range(example.wave) if example.active >> lane & 1)
        blocks.append(
            Paragraph(["Active mask ", code(f"{example.active:#0{example.wave // 4 + 2}x}"), f": {active}"])
        )
    if lanes := example.lanes[:_MAX_COLUMNS]:
        header = ["", *(f"lane {lane.lane}" for lane in lanes)]
        blocks.append(Table(header, list(_rows(lanes, subject, changed)), numbers_from=1))
    if rest := example.lanes[_MAX_COLUMNS:]:
        blocks.append(Paragraph(f"The JSON report also has {describe_lanes(lane.lane for lane in rest)}."))
    if example.wave_values:
        blocks.append(WavePicture(example))
    return blocks


def describe_launch(example: Counterexample) -> str:
    return (
        f"Wave {example.wave_index} of blockIdx {example.block_idx}: warpSize {example.wave}, "
        f"blockDim {show_shape(example.block_dim)}, gridDim {show_shape(example.grid_dim)}"
    )


def describe_difference(example: Counterexample) -> str:
    """A counterexample in one sentence."""
    lanes = (
        f"lane {lane.lane} gives {lane.value}"
        + ("" if lane.target_value is None else f" then {lane.target_value}")
        for lane in example.lanes[:_MAX_COLUMNS]
    )
    return f"{describe_launch(example)}; {example.summary.rstrip('.') or ', '.join(lanes)}."


def _bindings(values: Mapping[str, Shown]) -> Line:
    pieces = [piece for name, value in values.items() for piece in (", ", code(f"{name} = {value}"))]
    return pieces[1 : 2 * _MAX_NAMED] + ([", ..."] if len(values) > _MAX_NAMED else [])


def _rows(lanes: Sequence[Lane], subject: Line, changed: Line) -> Iterator[list[Line]]:
    yield [code("threadIdx"), *(str(lane.thread_idx) for lane in lanes)]
    for values in ([lane.varying for lane in lanes], [lane.named for lane in lanes]):
        names = [name for name in dict.fromkeys(itertools.chain(*values)) if code(name) != subject]
        if len(names) > _MAX_NAMED:
            yield [f"({len(names) - _MAX_NAMED} earlier values)", *("" for _ in lanes)]
        for name in names[-_MAX_NAMED:]:
            yield [code(name), *(str(of_lane.get(name, "-")) for of_lane in values)]
    for title, paths in (
        ("path", [x.path for x in lanes]),
        (["path, ", changed], [x.target_path for x in lanes]),
    ):
        if any(len(path) > 1 for path in paths):
            yield [title, *map(_path, paths)]
    yield [subject, *(str(lane.value) for lane in lanes)]
    if any(lane.target_value is not None for lane in lanes):
        yield [changed, *("-" if lane.target_value is None else str(lane.target_value) for lane in lanes)]


def _path(blocks: Sequence[str]) -> str:
    """Such as `entry > loop (3 times) > exit`."""
    runs = [(name, len(list(run))) for name, run in itertools.groupby(blocks)]
    steps = [name if times == 1 else f"{name} ({times} times)" for name, times in runs]
    return " > ".join(steps if len(steps) <= 8 else [*steps[:4], "...", *steps[-3:]])


def _hazard_cause(hazard: Hazard) -> str:
    when = "after -O3, " * hazard.optimised
    return f"{when}reqd_work_group_size makes LLVM call {hazard.site.name} uniform, but lanes differ in it"


def hazard_section(hazard: Hazard) -> Section:
    title: Line = [Span("warning", "bad"), f": {_hazard_cause(hazard)}"]
    blocks: list[Block] = [
        Paragraph(instruction(hazard.site)),
        *counterexample_blocks(hazard.counterexample, code(hazard.site.name)),
        Paragraph(f"LLVM may miscompile this kernel. {_HAZARD_CURE}"),
    ]
    return Section(title, blocks)


def hazard_finding(hazard: Hazard) -> Finding:
    evidence = describe_difference(hazard.counterexample)
    message = f"LLVM may miscompile this: {_hazard_cause(hazard)}. {evidence} {_HAZARD_CURE}"
    return Finding("llvm-contradicted", "warning", message, best_place(hazard.site))
