"""The report of `patch`: each kernel's edits and what they cost. The diff itself is not part of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from uniprove.frontend.demangle import fitting
from uniprove.report.document import (
    Block,
    Finding,
    Items,
    Line,
    Listing,
    Paragraph,
    Section,
    Table,
    code,
    faint,
)
from uniprove.report.strings import count
from uniprove.report.views.common import assuming, best_place, hazard_finding, hazard_section, where
from uniprove.results import Edit, KernelPatch, PatchResult

_COUNTS = {
    "vgprs": "VGPRs",
    "sgprs": "SGPRs",
    "occupancy": "occupancy",
    "spills": "spills",
    "valu": "VALU",
    "salu": "SALU",
    "vector_loads": "vector loads",
    "scalar_loads": "scalar loads",
    "exec_branches": "exec-mask branches",
    "weighted": "weighted",
}


def patch_document(results: Sequence[PatchResult]) -> Iterator[Block]:
    for result in results:
        for kernel in result.kernels:
            if kernel.edits or kernel.notes or kernel.hazards:
                title = [code(fitting(kernel.demangled or kernel.name)), faint(f"  ({result.file})")]
                yield Section(title, list(_kernel_blocks(kernel)))
        if result.notes:
            yield Items(result.notes)
    kernels = [kernel for result in results for kernel in result.kernels]
    yield Paragraph(
        f"{sum(bool(kernel.edits) for kernel in kernels)} of {count(len(kernels), 'kernel')} patched."
    )
    if any(kernel.costs for kernel in kernels):
        yield Paragraph(
            "The costs are static counts from the generated code. Nothing was run on a GPU. "
            "The weighted cost covers every instruction, and counts memory accesses and loops for more."
        )


def _kernel_blocks(kernel: KernelPatch) -> Iterator[Block]:
    yield from assuming(kernel.assumptions)
    yield from map(hazard_section, kernel.hazards)
    if kernel.edits:
        yield Items([_edit(edit) for edit in kernel.edits])
    if kernel.costs:
        # Any code has some weight, so a cost with none was made without these two counts.
        is_weighed = any(cost.weighted for cost in kernel.costs.values())
        shown = [name for name in _COUNTS if is_weighed or name not in ("salu", "weighted")]
        rows = [[variant, *(str(getattr(cost, n)) for n in shown)] for variant, cost in kernel.costs.items()]
        yield Table(["", *(_COUNTS[name] for name in shown)], rows, numbers_from=1)
    if kernel.host_check:
        yield Section(
            "Check this on the host: a wrong fact miscompiles silently", [Listing(kernel.host_check)]
        )
    if kernel.notes:
        yield Items(kernel.notes)


def _edit(edit: Edit) -> Line:
    place = faint(f"  ({where(edit.site)})") if edit.site else ""
    return [
        edit.description,
        place,
        ["; in the source: ", code(edit.source_edit)] if edit.source_edit else "",
    ]


def patch_findings(result: PatchResult) -> Iterator[Finding]:
    for kernel in result.kernels:
        yield from map(hazard_finding, kernel.hazards)
        for edit in kernel.edits:
            if edit.site:
                message = edit.description + (
                    f"; in the source: {edit.source_edit}" if edit.source_edit else ""
                )
                yield Finding("patch", "note", message, best_place(edit.site))
