"""Patch every module of a corpus, and measure the results again with llc. Prints a Markdown report.

Exits 1 if patching takes over five times llc's CPU time, or harms a kernel.

usage: python benchmarks/patch_corpus.py FOLDER [--llc PROGRAM] [--no-facts]
"""

from __future__ import annotations

import argparse
import gc
import json
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from measuring import Target, cpu_seconds, judge
from tabulate import tabulate

import uniprove
from uniprove.frontend.load import load_module
from uniprove.ir.launch import Launch, Shape
from uniprove.ir.model import Function
from uniprove.results import Cost
from uniprove.rewrite.assembly import Assembler
from uniprove.rewrite.changes import Change
from uniprove.rewrite.costs import costs_in, is_no_worse
from uniprove.rewrite.metadata import metadata_change
from uniprove.tools import run_tool

LAUNCHES = {
    "darktable": "64x4",
    "rocprim": "one row of the kernel's launch bound, or of 256 threads if that is less",
    "viennacl": "128",
}
TOTALS = ("vector_loads", "scalar_loads", "exec_branches", "valu", "salu", "weighted", "spills", "occupancy")


@dataclass(frozen=True)
class Row:
    """One kernel. `metadata` has only the flat size and the bounds on the thread ids."""

    original: Cost
    metadata: Cost
    patch: Cost


@dataclass
class Family:
    rows: list[Row] = field(default_factory=list)
    edits: Counter[str] = field(default_factory=Counter)
    modules: int = 0
    seconds: float = 0.0  # of CPU time, with the code generator's
    llc_seconds: float = 0.0


def block_of(family: str, kernel: Function) -> Shape:
    if family == "darktable":
        return 64, 4, 1
    bound = int(kernel.attributes.get("amdgpu-flat-work-group-size", "1,1024").split(",")[1])
    return min(bound, 256 if family == "rocprim" else 128), 1, 1


def measure(path: Path, name: str, family: Family, llc: str, *, with_facts: bool) -> None:
    module = load_module(str(path), path.read_bytes())
    blocks = {f: block_of(name, f) for f in module.definitions if f.is_kernel}
    entries = [{"kernel": f.name, "block": block, "partial_blocks": False} for f, block in blocks.items()]
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as launch:
        json.dump(entries, launch)
        launch.flush()
        gc.collect()  # this script's own garbage
        start = cpu_seconds()
        report = uniprove.patch(path, facts=uniprove.Facts(launch_file=launch.name if with_facts else None))
    if psutil.Process().children():
        sys.exit("the code generator is still running, so its time would not be counted")
    family.seconds += cpu_seconds() - start
    family.modules += 1
    for error in report.errors:
        raise error
    [result] = report.results
    family.edits["failed"] += sum("no answer for" in note for note in report.notes)
    for kernel in result.kernels:
        family.edits["kept"] += len(kernel.edits)
        family.edits["flagless"] += sum("poison flags" in edit.description for edit in kernel.edits)
        family.edits["unchecked"] += sum(
            note.startswith(("dropped", "edits dropped")) for note in kernel.notes
        )
    print(path.name, *report.notes, sep="\n  ", file=sys.stderr)

    assembler = Assembler(module)
    stated = {
        kernel: metadata_change(assembler.text, kernel, Launch(blocks=(block,)), overloaded=True)
        for kernel, block in blocks.items()
    }
    shapes = {kernel: [change] for kernel, change in stated.items() if isinstance(change, Change)}
    texts = result.original, assembler.patched(shapes if with_facts else {}), result.patched
    compiled = {}
    for text in dict.fromkeys(texts):
        start = cpu_seconds()
        assembly = run_tool([llc, "-O3"], text.encode()).stdout
        family.llc_seconds += cpu_seconds() - start if text == result.original else 0
        compiled[text] = costs_in(assembly.decode())
    family.rows += (Row(*(compiled[text][kernel.name] for text in texts)) for kernel in blocks)


def improves(new: Cost, old: Cost) -> bool:
    return is_no_worse(new, old) and not is_no_worse(old, new)


def outcomes(rows: Sequence[Row]) -> list[int]:
    improved = [row for row in rows if improves(row.patch, row.original)]
    return [
        len(rows),
        sum(improves(row.metadata, row.original) for row in rows),
        sum(not is_no_worse(row.metadata, row.original) for row in rows),
        len(improved),
        sum(row.patch.weighted < row.metadata.weighted for row in improved),
        sum(not is_no_worse(row.patch, row.original) for row in rows),
    ]


def sections(families: dict[str, Family], llc: str) -> Iterator[str]:
    def table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
        return tabulate(rows, headers, tablefmt="github", intfmt=",")

    rows = [row for family in families.values() for row in family.rows]
    edits = sum((family.edits for family in families.values()), Counter[str]())
    yield "# Patches for real kernels"
    yield f"```sh\npython benchmarks/patch_corpus.py FOLDER --llc {llc} > reports/patches.md\n```"
    yield (
        "`FOLDER` holds the IR that clang 22 makes at `-O3`, for gfx90a, of the kernels in Debian's\n"
        "darktable, rocPRIM and ViennaCL. `uniprove patch` chose its edits with the bundled LLVM.\n"
        f"The counts below come from compiling each whole module again with `{llc} -O3`,\n"
        "and every patched module compiled. They are static counts: nothing ran on a GPU."
    )
    yield "## Launch facts"
    yield (
        "No kernel states its block. These shapes are plausible, and were not taken from the host code;\n"
        "darktable's has rows of a whole wave, which favours both the metadata and the patch.\n"
        "No block is partial."
    )
    yield table(["family", "block"], [(name, LAUNCHES[name]) for name in families])
    yield "## Kernels"
    yield (
        "A variant harms a kernel if its [weighted cost](../docs/patch.md#what-pays), occupancy or spills\n"
        "get worse. It improves one if none does and one gets better. The metadata is an exact flat size,\n"
        "ranges on the thread ids and zeros for unused dimensions."
    )
    yield table(
        [
            *("family", "kernels", "metadata alone improves", "metadata alone harms"),
            *("patch improves", "and costs less than metadata alone", "patch harms"),
        ],
        [*([name, *outcomes(family.rows)] for name, family in families.items()), ["all", *outcomes(rows)]],
    )
    yield "## Sums over all kernels"
    yield table(
        ["", *(name.replace("_", " ") for name in TOTALS)],
        [
            [variant, *(sum(getattr(getattr(row, variant), name) for row in rows) for name in TOTALS)]
            for variant in ("original", "metadata", "patch")
        ],
    )
    if improved := [row for row in rows if improves(row.patch, row.original)]:
        median = statistics.median(row.patch.weighted / row.original.weighted - 1 for row in improved)
        yield f"In the kernels that improve, the median change in weighted cost is {median:+.1%}."
    yield "## Edits and time"
    yield (
        f"{edits['kept']} edits were kept, {edits['flagless']} of them only with poison flags dropped. "
        f"{edits['unchecked']} were dropped because they could not be checked,\n"
        f"and {edits['failed']} functions were lost to a crash. All the modules were patched in one process."
    )
    yield table(
        ["family", "modules", "CPU seconds of patch", f"of {llc} -O3"],
        [[name, it.modules, round(it.seconds, 1), round(it.llc_seconds, 1)] for name, it in families.items()],
    )


def targets(families: Collection[Family]) -> list[Target]:
    ratio = sum(family.seconds for family in families) / sum(family.llc_seconds for family in families)
    harmed = sum(not is_no_worse(row.patch, row.original) for family in families for row in family.rows)
    return [Target("CPU time over llc's", ratio, at_most=5), Target("kernels harmed", harmed, at_most=0)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--llc", default="llc-22")
    parser.add_argument(
        "--no-facts", action="store_true", help="give no block shapes, and print only the targets"
    )
    arguments = parser.parse_args()
    gc.set_threshold(500_000)  # as in the command's own processes
    families: dict[str, Family] = {}
    for name in LAUNCHES:
        for path in sorted(arguments.folder.glob(f"{name}*.ll")):
            family = families.setdefault(name, Family())
            measure(path, name, family, arguments.llc, with_facts=not arguments.no_facts)
    if not families:
        parser.error(f"{arguments.folder} has no module whose name starts with {', '.join(LAUNCHES)}")
    if not arguments.no_facts:
        print("\n\n".join(sections(families, arguments.llc)), end="\n\n")
    return judge(*targets(families.values()))


if __name__ == "__main__":
    sys.exit(main())
