"""Analyse one function, then one ten times as long, for each shape of control flow.

usage: python benchmarks/scaling.py [--pieces N]
"""

from __future__ import annotations

import argparse
import gc
import sys
from dataclasses import dataclass

from generated_kernels import SHAPES, kernel
from measuring import Target, cpu_seconds, judge, print_table

import uniprove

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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pieces", type=int, default=100, help="in the shorter function (default: 100)")
    pieces = parser.parse_args().pieces
    measure("loops", 2)  # pays for the imports
    pairs = {shape: (measure(shape, pieces), measure(shape, 10 * pieces)) for shape in SHAPES}
    rows = [(shape, one) for shape, pair in pairs.items() for one in pair]
    rows.append((f"{BLOCKS:,} blocks of diamonds", measure("diamonds", BLOCKS // _BLOCKS_IN_A_DIAMOND + 1)))
    print_table(
        ("", "values", "CPU seconds", "% of wave ids proved"),
        ((name, one.values, one.seconds, one.proved) for name, one in rows),
    )
    return judge(
        *(
            Target(f"{shape}: cost of ten times the length", long.seconds / short.seconds, at_most=15)
            for shape, (short, long) in pairs.items()
        )
    )


if __name__ == "__main__":
    sys.exit(main())
