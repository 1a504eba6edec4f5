"""`uniprove lint`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import uniprove
from uniprove.cli import options
from uniprove.cli.streams import emit

SUMMARY = "prove or refute every barrier, shuffle mask and scalar operand"
EXAMPLES = """\
  uniprove lint kernel.cu
  uniprove lint kernel.hip --block 256 --mcpu gfx90a --wave-sizes
  uniprove lint build/compile_commands.json --jobs auto --format sarif > uniprove.sarif

A comment `// uniprove: allow` or `// uniprove: allow(barrier)` accepts the sites of its line.
"""


def configure(parser: ArgumentParser) -> None:
    options.add_module_paths(parser)
    group = parser.add_argument_group("questions")
    options.add_functions(group, "lint only the kernels")
    group.add_argument(
        "--wave-sizes", action="store_true", help="compare what each AMD kernel stores on wave32 and wave64"
    )
    group.add_argument(
        "--strict",
        action="store_true",
        help="exit 1 on a warning too, and 3 if a site is conditional or unknown",
    )
    options.add_host_launches(parser, default=True)
    options.add_for_modules(parser, proofs=False)


def run(arguments: Namespace) -> int:
    return emit(options.call(uniprove.lint, arguments, *arguments.paths), arguments)
