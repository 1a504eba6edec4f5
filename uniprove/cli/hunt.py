"""`uniprove hunt`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import uniprove
from uniprove.cli import options
from uniprove.cli.streams import emit

SUMMARY = "search for the miscompiles that an opt pipeline makes of cross-lane code"
EXAMPLES = """\
  uniprove hunt --passes instcombine --out bugs
  uniprove hunt --passes 'default<O3>' --count 20000 --seed 7 -j auto --out bugs
  uniprove hunt test.ll --passes sink --opt build/bin/opt --out bugs     with mutants of test.ll
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "seeds", metavar="SEED", nargs="*", default=[], help=".ll files to mutate, or folders"
    )
    group = parser.add_argument_group("hunting")
    group.add_argument("--passes", metavar="PIPELINE", required=True, help="as opt's -passes takes it")
    group.add_argument(
        "--count", metavar="N", type=int, default=1000, help="functions to try (default: 1000)"
    )
    group.add_argument("--seed", metavar="S", type=int, default=0, help="it fixes the run (default: 0)")
    group.add_argument("--out", metavar="DIR", help="write a reduced file for each finding; none is replaced")
    group.add_argument("--opt", metavar="PROGRAM", help="(default: the newest on PATH, or ROCm's)")
    group.add_argument(
        "--mcpu", metavar="GPU", help="generate only for this one (default: six of both makers)"
    )
    group.add_argument("--mtriple", metavar="TRIPLE", help="generate only for this; a seed with none gets it")
    options.add_output(parser, proofs=False)
    options.add_running(parser)


def run(arguments: Namespace) -> int:
    return emit(options.call(uniprove.hunt, arguments, arguments.seeds), arguments)
