"""`uniprove analyze`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import uniprove
from uniprove.cli import options
from uniprove.cli.streams import emit

SUMMARY = "find the uniform values of real kernels, and audit each readfirstlane"
EXAMPLES = """\
  uniprove analyze kernel.ll --block 64x4 --wave 64
  uniprove analyze kernel.hip --assume 'blockDim.x % 64 == 0' -- -Iinclude -DTILE=16
  uniprove analyze kernel.ll --function 'reduce*' --explain %row
  uniprove analyze kernel.ll --infer --write-launch launch.yaml
  uniprove analyze build/compile_commands.json --jobs auto --format sarif > uniprove.sarif
  uniprove analyze kernels/ --strict --allow 'broadcast*'
"""


def configure(parser: ArgumentParser) -> None:
    options.add_module_paths(parser, ".ll, .bc, .mir")
    group = parser.add_argument_group("questions")
    options.add_functions(group, "analyse only the functions")
    group.add_argument(
        "--explain",
        action="append",
        default=[],
        metavar="VALUE",
        help="walk from a value, such as %%row, to its source of divergence (repeatable)",
    )
    group.add_argument(
        "--no-witnesses",
        dest="witnesses",
        action="store_false",
        help="look only for proofs, which is quicker: all other values are unknown",
    )
    group.add_argument(
        "--infer",
        action="store_true",
        help="find launch conditions that would make loads and branches uniform",
    )
    group.add_argument(
        "--write-launch",
        metavar="FILE",
        help="do as --infer, and write the conditions as a launch file for you to confirm",
    )
    group.add_argument("--compare-llvm", action="store_true", help="list what LLVM misses or gets wrong")
    group.add_argument(
        "--opt",
        metavar="PROGRAM",
        help="the opt to ask what LLVM calls uniform (default: the newest on PATH)",
    )
    group.add_argument(
        "--strict", action="store_true", help="exit 1 if a readfirstlane is unsafe, 3 if undecided"
    )
    group.add_argument(
        "--allow",
        action="append",
        default=[],
        metavar="PATTERN",
        help="accept the readfirstlane calls at FUNCTION, FUNCTION:%%VALUE, FILE or FILE:LINE (repeatable)",
    )
    options.add_host_launches(parser)
    options.add_for_modules(parser)


def run(arguments: Namespace) -> int:
    return emit(options.call(uniprove.analyze, arguments, *arguments.paths), arguments)
