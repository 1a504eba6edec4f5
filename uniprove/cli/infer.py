"""`uniprove infer`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import uniprove
from uniprove.cli import options
from uniprove.cli.streams import emit

SUMMARY = "find the launches under which each claim of YAML specs is uniform"
EXAMPLES = """\
  uniprove infer kernel.yaml
  uniprove infer kernel.yaml --format html > shapes.html
  echo '{claims: [{uniform: threadIdx.x / warpSize}]}' | uniprove infer -

Each condition is proved sufficient, and can be pasted under `assume`. An exact one is necessary as well.
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a spec, a folder of them, or - for stdin")
    options.add_output(parser, proofs=False)
    options.add_running(parser)


def run(arguments: Namespace) -> int:
    return emit(options.call(uniprove.infer, arguments, *arguments.paths), arguments)
