"""`uniprove verify`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import uniprove
from uniprove.cli import options
from uniprove.cli.streams import emit
from uniprove.errors import InputError

SUMMARY = "check that a rewrite of LLVM IR or machine IR is valid for a whole wavefront"
EXAMPLES = """\
  uniprove verify fold.ll                       each @src* against its @tgt*
  uniprove verify before.ll after.ll --block 256
  uniprove verify test.ll --passes=instcombine --mtriple amdgcn-amd-amdhsa
  uniprove verify --lit llvm/test/Transforms/InstCombine/AMDGPU --reduce bugs
  uniprove verify test.mir --passes=machine-sink --mcpu gfx90a
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="FILE", help="a module, a folder of them, or - for stdin")
    parser.add_argument(
        "others",
        metavar="TARGET",
        nargs="*",
        default=[],
        help="FILE as rewritten; functions pair by name. With --lit, more tests or folders",
    )
    group = parser.add_argument_group("checking a pass")
    group.add_argument(
        "--passes", metavar="PIPELINE", help="run opt on FILE, and check each function it changes"
    )
    group.add_argument(
        "--lit",
        action="store_true",
        help="do so for each opt or llc RUN line of LLVM tests; nothing else is run",
    )
    group.add_argument("--opt", metavar="PROGRAM", help="(default: the newest on PATH, or ROCm's)")
    group.add_argument("--llc", metavar="PROGRAM", help="in its place, for machine IR")
    group.add_argument(
        "--mtriple", metavar="TRIPLE", help="the target, if neither FILE nor its RUN line has one"
    )
    group.add_argument(
        "--reduce", metavar="DIR", help="write a reduced @src/@tgt file for each function that is invalid"
    )
    options.add_host_launches(parser)
    options.add_for_modules(parser)


def run(arguments: Namespace) -> int:
    paths = [arguments.source, *arguments.others]
    if len(paths) > 2 and not arguments.lit:
        raise InputError("give one input, or a source and a target; only --lit takes more")
    return emit(options.call(uniprove.verify, arguments, *([paths] if arguments.lit else paths)), arguments)
