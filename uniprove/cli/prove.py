"""`uniprove prove`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import uniprove
from uniprove.cli import options
from uniprove.cli.streams import emit

SUMMARY = "decide the claims of YAML specs: a proof for each, or two lanes that differ"
EXAMPLES = """\
  uniprove prove specs/
  uniprove prove kernel.yaml --format html > report.html
  uniprove prove kernel.yaml --proofs proofs/ --reproducer repro.hip
  echo '{block: 64x4, claims: [{uniform: threadIdx.y}]}' | uniprove prove -

The exit code is 0 when each verdict is the one that its spec expects.
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a spec, a folder of them, or - for stdin")
    parser.add_argument(
        "--reproducer",
        metavar="FILE",
        help="write a HIP (.hip, .cpp) or CUDA (.cu) program that launches a counterexample",
    )
    options.add_output(parser)
    options.add_running(parser)


def run(arguments: Namespace) -> int:
    return emit(options.call(uniprove.prove, arguments, *arguments.paths), arguments)
