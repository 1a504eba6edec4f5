"""Analyse a folder of real kernels: the cost beside `llc -O3`, and the verdicts beside LLVM's own.

usage: python benchmarks/corpus.py FOLDER [--llc PROGRAM] [--opt PROGRAM] [--one-row] [--deeper]
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from measuring import UNIPROVE, Run, Target, bytecode_kept, judge, print_table, run

from uniprove.frontend.load import load_module
from uniprove.frontend.opt import llvm_divergent

ONE_ROW = "blockDim.y == 1 && blockDim.z == 1"

_TURNS = 3

OUT_OF_BUDGET = ("unknown: budget", "unknown: timeout")

Json = dict[str, Any]


def analyze(paths: Sequence[Path], *options: str) -> Run:
    return run(*UNIPROVE, "analyze", *paths, "--format", "json", "--jobs", "1", *options, exit_codes=(0, 3))


def functions_of(analysis: Run) -> list[Json]:
    return list(json.loads(analysis.output)["functions"])


def cached_rerun(paths: Sequence[Path]) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["UNIPROVE_CACHE_DIR"] = folder
        analyze(paths)
        return analyze(paths)


def uniform_for_llvm(paths: Sequence[Path], functions: Sequence[Json], opt: str) -> Iterator[Json]:
    divergent = {str(path): llvm_divergent(load_module(str(path), path.read_bytes()), opt) for path in paths}
    for function in functions:
        names = divergent[function["file"]][function["name"]]
        yield from (value for value in function["values"] if value["name"] not in names)


def outcome(value: Json) -> str:
    """A verdict, with the kind of reason if it is unknown."""
    kind = value.get("reason", "").partition(":")[0]
    return f"unknown: {kind}" if kind else value["verdict"]


def shares(title: str, values: Sequence[Json]) -> defaultdict[str, float]:
    """Prints the outcomes of some values, and gives each one's percentage."""
    counts = Counter(map(outcome, values))
    percent = defaultdict(float, {name: 100 * count / len(values) for name, count in counts.items()})
    print_table((title, "count", "%"), ((name, count, percent[name]) for name, count in counts.most_common()))
    return percent


def print_roots(paths: Sequence[Path], unassumed: Sequence[Json]) -> None:
    before, after = (
        Counter(Path(function["file"]).name for function in functions for _ in function["roots"])
        for functions in (unassumed, functions_of(analyze(paths, "--no-cache", "--assume", ONE_ROW)))
    )
    rows = ((name, before[name], after[name]) for name in sorted(before | after))
    print_table(("roots", "with no facts", f"if {ONE_ROW}"), rows)


def cut_short(paths: Sequence[Path], functions: Sequence[Json]) -> float:
    """The percentage of conditions and addresses that end on a budget, whatever reason they are given.

    It counts those that say so, and those that get a verdict once the budget is ten times as large.
    """
    deeper = steering_values(functions_of(analyze(paths, "--no-cache", "--budget", "10")))
    shares("the same, with --budget 10", deeper)
    pairs = zip(steering_values(functions), deeper, strict=True)
    short = [
        outcome(usual) in OUT_OF_BUDGET or (usual["verdict"] == "unknown" and more["verdict"] != "unknown")
        for usual, more in pairs
    ]
    return 100 * sum(short) / len(short)


def steering_values(functions: Sequence[Json]) -> list[Json]:
    return [value for function in functions for value in function["values"] if "role" in value]


def compile_all(paths: Sequence[Path], llc: str) -> Run:
    runs = [run(llc, "-O3", path, "-o", os.devnull) for path in paths]
    return Run("", sum(it.cpu_seconds for it in runs), max(it.peak_bytes for it in runs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of .ll files")
    parser.add_argument("--llc", default="llc-22")
    parser.add_argument("--opt", default="opt-22")
    parser.add_argument("--one-row", action="store_true", help=f"also count the roots if {ONE_ROW}")
    parser.add_argument("--deeper", action="store_true", help="also count what --budget 10 decides")
    arguments = parser.parse_args()
    if not (paths := sorted(arguments.folder.glob("*.ll"))):
        parser.error(f"{arguments.folder} has no .ll file")

    # In turns, and the quickest of each, since a shared machine's speed drifts.
    with bytecode_kept():
        turns = [
            (
                compile_all(paths, arguments.llc),
                analyze(paths, "--no-cache"),
                analyze(paths, "--no-cache", "--no-witnesses"),
            )
            for _ in range(_TURNS)
        ]
        cached = cached_rerun(paths)
    theirs, ours, brief = (min(own, key=lambda it: it.cpu_seconds) for own in zip(*turns, strict=True))
    runs = {
        "uniprove analyze": ours,
        "--no-witnesses": brief,
        "cached": cached,
        f"{arguments.llc} -O3": theirs,
    }
    functions = functions_of(ours)
    print(f"{len(paths)} modules, {sum(function['is_kernel'] for function in functions)} kernels\n")
    print_table(
        ("", "CPU seconds", "peak MB"), ((n, r.cpu_seconds, r.peak_bytes // 10**6) for n, r in runs.items())
    )

    values = [value for function in functions for value in function["values"]]
    overall = shares("all values", values)
    proved = shares("without witnesses", [value for it in functions_of(brief) for value in it["values"]])
    agreed = shares("uniform for LLVM", list(uniform_for_llvm(paths, functions, arguments.opt)))
    steering = shares("branch conditions and load addresses", steering_values(functions))
    if arguments.one_row:
        print_roots(paths, functions)
    out_of_budget = (
        cut_short(paths, functions) if arguments.deeper else sum(steering[r] for r in OUT_OF_BUDGET)
    )
    return judge(
        Target(
            "functions lost to a crash", sum(bool(function["failure"]) for function in functions), at_most=0
        ),
        Target("CPU time, as a multiple of llc's", ours.cpu_seconds / theirs.cpu_seconds, at_most=0.8),
        Target("the same without witnesses", brief.cpu_seconds / theirs.cpu_seconds, at_most=0.4),
        Target("% uniform", overall["uniform"], at_least=16.08),
        Target("the same without witnesses", proved["uniform"], at_least=16.08),
        Target("% unknown", 100 - overall["uniform"] - overall["divergent"], at_most=7.85),
        Target("peak memory in GB", ours.peak_bytes / 10**9, at_most=1),
        Target("% of LLVM's uniform values proved", agreed["uniform"], at_least=98),
        Target("% of conditions and addresses that end on a budget", out_of_budget, at_most=5),
        Target("times faster when cached", ours.cpu_seconds / cached.cpu_seconds, at_least=5),
    )


if __name__ == "__main__":
    sys.exit(main())
