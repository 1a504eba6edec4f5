"""`uniprove patch`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import uniprove
from uniprove.cli import options
from uniprove.cli.streams import emit, write_out

SUMMARY = "move proved-uniform work to the scalar unit, with a checked patch to AMDGPU IR or to source"
EXAMPLES = """\
  uniprove patch --source kernel.hip | git apply
  uniprove patch --source build/compile_commands.json --jobs auto | git apply
  uniprove patch kernel.ll --block 64x4 | git apply
  uniprove patch kernel.ll --assume 'blockDim.x % 64 == 0' -o patched.ll --llc llc-22
  uniprove patch kernel.hip --block 256 --emit-ir kernel.ll -- -Iinclude
  uniprove patch spec.yaml --emit-ir spec.ll -o patched.ll
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=".ll, .bc, .hip or .cl; a spec; or - for IR on stdin")
    group = parser.add_argument_group("the patch")
    group.add_argument(
        "--source",
        action="store_true",
        help="edit the source, or that of a compile_commands.json, with the launches of its host code",
    )
    group.add_argument("-o", "--output", metavar="FILE", help="write the patched module, and print no diff")
    group.add_argument("--emit-ir", metavar="FILE", help="write the module that the diff applies to")
    group.add_argument("--emit-test", metavar="FILE", help="write a lit test that needs the patch to pass")
    group.add_argument(
        "--all",
        dest="everything",
        action="store_true",
        help="keep edits that do not improve the generated code",
    )
    group.add_argument("--llc", metavar="PROGRAM", help="the llc to measure with (default: the bundled LLVM)")
    options.add_host_launches(parser)
    options.add_for_modules(parser)


def run(arguments: Namespace) -> int:
    if to_stdout := arguments.output == "-":
        arguments.output = None
    report = options.call(uniprove.patch, arguments, arguments.file)
    if arguments.format != "text" and not to_stdout:
        return emit(report, arguments)
    # Standard output is for `git apply` or `llc`, so the report goes beside it.
    for result in report.results:
        write_out(result.patched if to_stdout else "" if arguments.output else result.diff, "surrogateescape")
    return emit(report, arguments, aside=True)
