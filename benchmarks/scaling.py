"""Ten times the input: a longer function in each shape of control flow, and more of each other thing.

usage: python benchmarks/scaling.py [--pieces N] [KIND...]
"""

from __future__ import annotations

import argparse
import gc
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from generated_inputs import KINDS, Kind
from generated_kernels import SHAPES, kernel
from measuring import UNIPROVE, Run, Target, cpu_seconds, judge, print_table, run

import uniprove

MOST = 15
BLOCKS = 5000
_BLOCKS_IN_A_DIAMOND = 3


@dataclass(frozen=True)
class Measurement:
    values: int
    seconds: float
    proved: float  # the percentage of its wave ids


def measure(shape: str, pieces: int) -> Measurement:
    """In this process and uncached, so that no cost of starting up flatters the ratio."""
    source = uniprove.Source(f"{shape}.ll", kernel(shape, pieces))
    gc.collect()
    start = cpu_seconds()
    report = uniprove.analyze(source, facts=uniprove.Facts(block="256"))
    seconds = cpu_seconds() - start
    for error in report.errors:
        raise error
    [function] = report.results
    if function.failure:
        sys.exit(f"{pieces} pieces of {shape}: {function.failure}")
    proved = sum(value.name.startswith("%wave") and value.verdict == "uniform" for value in function.values)
    return Measurement(len(function.values), seconds, 100 * proved / pieces)


def growth(kind: Kind) -> tuple[Run, Run]:
    """Each in a process of its own, so that its memory can be measured. Start-up counts in both."""

    def cost(size: int) -> Run:
        with TemporaryDirectory() as folder:
            path = Path(folder, "input.yaml" if kind.command == "prove" else "input.ll")
            path.write_text(kind.generate(size))
            facts = ["--block", "256"] if kind.command == "analyze" else []
            return run(*UNIPROVE, kind.command, path, *facts, "--no-cache", "--jobs", "1", exit_codes=(0, 3))

    return cost(kind.size), cost(10 * kind.size)


def of_kinds(names: Sequence[str]) -> Iterator[Target]:
    pairs = {name: growth(KINDS[name]) for name in names}
    print_table(
        ("", "how many", "CPU seconds", "MiB"),
        (
            (name, times * KINDS[name].size, one.cpu_seconds, one.peak_bytes >> 20)
            for name, pair in pairs.items()
            for times, one in zip((1, 10), pair, strict=True)
        ),
    )
    for name, (small, large) in pairs.items():
        yield Target(f"ten times the {name}: time", large.cpu_seconds / small.cpu_seconds, at_most=MOST)
        yield Target(f"ten times the {name}: memory", large.peak_bytes / small.peak_bytes, at_most=MOST)


def of_shapes(pieces: int) -> Iterator[Target]:
    measure("loops", 2)  # pays for the imports
    pairs = {shape: (measure(shape, pieces), measure(shape, 10 * pieces)) for shape in SHAPES}
    rows = [(shape, one) for shape, pair in pairs.items() for one in pair]
    rows.append((f"{BLOCKS:,} blocks of diamonds", measure("diamonds", BLOCKS // _BLOCKS_IN_A_DIAMOND + 1)))
    print_table(
        ("", "values", "CPU seconds", "% of wave ids proved"),
        ((name, one.values, one.seconds, one.proved) for name, one in rows),
    )
    for shape, (short, long) in pairs.items():
        yield Target(f"{shape}: cost of ten times the length", long.seconds / short.seconds, at_most=MOST)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pieces", type=int, default=100, help="in the shorter function (default: 100)")
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"only these of: {', '.join(KINDS)}")
    options = parser.parse_args()
    for name in set(options.kinds) - KINDS.keys():
        parser.error(f"there is no kind `{name}`")
    return judge(
        *(() if options.kinds else of_shapes(options.pieces)), *of_kinds(options.kinds or list(KINDS))
    )


if __name__ == "__main__":
    sys.exit(main())
