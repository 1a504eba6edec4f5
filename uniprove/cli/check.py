"""`uniprove check`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

import uniprove
from uniprove.cli import options
from uniprove.cli.interrupts import fatal_ctrl_c
from uniprove.cli.streams import emit

SUMMARY = "replay the certificates that --proofs wrote with a second solver, cvc5"
EXAMPLES = """\
  uniprove prove specs/ --proofs proofs/
  uniprove check proofs/ --jobs auto
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a certificate, a folder of them, or - for stdin"
    )
    options.add_output(parser, proofs=False)
    options.add_running(parser, proving=False)


def run(arguments: Namespace) -> int:
    with nullcontext() if arguments.jobs else fatal_ctrl_c():  # cvc5 keeps Python's global lock
        report = options.call(uniprove.check, arguments, *arguments.paths)
    return emit(report, arguments)
