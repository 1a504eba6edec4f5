"""The warning about `reqd_work_group_size`, which `analyze` and `patch` share."""

from __future__ import annotations

from uniprove.report.document import Block, Finding, Line, Paragraph, Section, Span, code
from uniprove.report.views.common import best_place, counterexample_blocks, describe_difference, instruction
from uniprove.results import Hazard

_CURE = "Remove the metadata. `uniprove patch --block` states the shape in a way that is safe."


def _cause(hazard: Hazard) -> str:
    when = "after -O3, " * hazard.optimised
    return f"{when}reqd_work_group_size makes LLVM call {hazard.site.name} uniform, but lanes differ in it"


def hazard_section(hazard: Hazard) -> Section:
    title: Line = [Span("warning", "bad"), f": {_cause(hazard)}"]
    blocks: list[Block] = [
        Paragraph(instruction(hazard.site)),
        *counterexample_blocks(hazard.counterexample, code(hazard.site.name)),
        Paragraph(f"LLVM may miscompile this kernel. {_CURE}"),
    ]
    return Section(title, blocks)


def hazard_finding(hazard: Hazard) -> Finding:
    message = (
        f"LLVM may miscompile this: {_cause(hazard)}. {describe_difference(hazard.counterexample)} {_CURE}"
    )
    return Finding("llvm-contradicted", "warning", message, best_place(hazard.site))
