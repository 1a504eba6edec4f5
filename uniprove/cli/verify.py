"""`uniprove verify`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import uniprove
from uniprove.cli import options
from uniprove.cli.streams import emit

SUMMARY = "check that a rewrite of LLVM IR is valid for a whole wavefront"
EXAMPLES = """\
  uniprove verify fold.ll                       each @src* against its @tgt*
  uniprove verify before.ll after.ll --block 256
  uniprove verify test.ll --passes=instcombine --mtriple amdgcn-amd-amdhsa
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="FILE", help="a module, a folder of them, or - for stdin")
    parser.add_argument(
        "target", metavar="TARGET", nargs="?", help="FILE as rewritten; functions pair by name"
    )
    group = parser.add_argument_group("checking a pass")
    group.add_argument(
        "--passes", metavar="PIPELINE", help="run opt on FILE, and check each function it changes"
    )
    group.add_argument("--opt", metavar="PROGRAM", help="(default: the newest on PATH, or ROCm's)")
    group.add_argument(
        "--mtriple", metavar="TRIPLE", help="the target, if neither FILE nor its RUN line has one"
    )
    options.add_for_modules(parser)


def run(arguments: Namespace) -> int:
    return emit(options.call(uniprove.verify, arguments, arguments.source, arguments.target), arguments)
